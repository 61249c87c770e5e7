"""Periods whose scores have changed since they closed."""

from typing import Any

from marshmallow import fields

from app.actions.periods.acceptance import accept_period
from app.api.campaigns.access import actor, requires, viewer, visible_period
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.api.campaigns.schemas.corrections import reason
from app.api.campaigns.schemas.events import OutdatedSchema
from app.communities.credentials import Permission
from app.http.fields import Schema, Text
from app.queries.oversight.outdated import list_outdated

routes = Routes("Outdated periods", __name__, url_prefix="/v1")


class OutdatedPeriodSchema(OutdatedSchema):
    asOf = fields.String(
        attribute="period.outdated_by", required=True, metadata={"description": "Stands for its last change."}
    )


class AcceptanceSchema(Schema):
    reason = reason()
    asOf = Text(
        1,
        19,
        pattern=("[0-9]+", "must be as the list of outdated periods gave it."),
        doc="Refuse if more scores have changed since the list gave this.",
    )


class AcceptedPeriodSchema(Schema):
    accepted = fields.Boolean(required=True, metadata={"description": "False if it was not outdated."})


@routes.get("/outdated-periods")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS)
@routes.query(PageQuery)
@routes.replies(OutdatedPeriodSchema, "Read outdated periods success.", many=True)
def get_outdated_periods(paging: Paging) -> Reply:
    """List the closed periods whose scores have changed, until they are corrected or accepted"""
    return paging.reply(*list_outdated(viewer().community, paging.offset, paging.limit))


@routes.post("/leaderboards/<id>/periods/<period>/accept")
@requires(Permission.PAYOUTS)
@routes.body(AcceptanceSchema)
@routes.replies(AcceptedPeriodSchema, "Accept period success.")
def accept_result(body: dict[str, Any], id: str, period: str) -> dict[str, bool]:
    """Keep an outdated period's result as it is, and release what was held for that alone"""
    seen = int(body["asOf"]) if "asOf" in body else None
    return {"accepted": accept_period(actor(), visible_period(id, period)[1], body["reason"], seen)}
