"""Payouts: listing, approving, cancelling, claiming and reclaiming."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from flask import Response
from marshmallow import fields, validate
from msgspec import structs

from app.actions.payouts.decisions import approve_payouts, cancel_payouts, claim_payout, reclaim_payout
from app.api.campaigns.access import actor, requires, viewer, visible_period
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.api.campaigns.schemas.corrections import reason
from app.api.campaigns.schemas.payouts import PayoutSchema
from app.communities.credentials import Permission
from app.communities.directory import resolve_members
from app.communities.members import load_members
from app.http.downloads import csv_download
from app.http.fields import Choice, Identifier, Items, Schema, Text, Whole
from app.queries.exports import payouts_csv
from app.queries.masking import Person
from app.results.payouts import Payout, find_payout, list_payouts, unknown_payout
from app.rules.exact_json import to_json
from app.rules.payouts import PayoutState

routes = Routes("Payouts", __name__, url_prefix="/v1")

OF_PERIOD = "/leaderboards/<id>/periods/<period>"


class Answer(Text):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return super()._deserialize(to_json(value) if isinstance(value, int | Decimal) else value)


class PayoutsQuery(PageQuery):
    state = Choice(PayoutState)


class ApprovalSchema(Schema):
    revision = Whole(1, doc="Refuse this if the period has moved on from that revision.")


class CancellationSchema(ApprovalSchema):
    reason = reason()
    users = Items(Identifier(), 1_000, 1, doc="Only these members' payouts.")


class ClaimSchema(Schema):
    answers = fields.Dict(
        keys=Text(1, 100),
        values=Answer(0, 2_000, multiline=True, metadata={"type": ["string", "number", "boolean"]}),
        data_key="fields",
        required=True,
        validate=validate.Length(max=100, error="must hold at most {max} fields."),
        error_messages={"required": "is required.", "null": "is required.", "invalid": "must be an object."},
    )


class ReclaimSchema(ApprovalSchema):
    reason = reason(required=False)


class ApprovedSchema(Schema):
    approved = fields.Integer(required=True)


class CancelledSchema(Schema):
    cancelled = fields.Integer(required=True)


@routes.get(f"{OF_PERIOD}/payouts")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS, or_member=True)
@routes.query(PayoutsQuery)
@routes.replies(PayoutSchema, "Read payouts success.", many=True)
def get_payouts(id: str, period: str, paging: Paging, **conditions: object) -> Reply:
    """List a period's payouts in rank order; a member token gets its own"""
    _, found = visible_period(id, period)
    if member := viewer().member:
        conditions["entrant"] = member.entrant
    payouts, total = list_payouts(found, paging.offset, paging.limit, **conditions)
    return paging.reply(presented_payouts(payouts), total)


@routes.get(f"{OF_PERIOD}/payouts.csv")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS)
@routes.replies_with_csv
def export_payouts(id: str, period: str) -> Response:
    """Export a period's payouts, with what winners filled in"""
    board, found = visible_period(id, period)
    return csv_download(payouts_csv(found), board.slug, found.label, "payouts")


@routes.post(f"{OF_PERIOD}/approve")
@requires(Permission.PAYOUTS)
@routes.body(ApprovalSchema, required=False)
@routes.replies(ApprovedSchema, "Approve payouts success.")
def approve(body: dict[str, Any], id: str, period: str) -> dict[str, int]:
    """Release a period's held payouts"""
    return {"approved": approve_payouts(actor(), visible_period(id, period)[1], body.get("revision"))}


@routes.post(f"{OF_PERIOD}/cancel")
@requires(Permission.PAYOUTS)
@routes.body(CancellationSchema)
@routes.replies(CancelledSchema, "Cancel payouts success.")
def cancel(body: dict[str, Any], id: str, period: str) -> dict[str, int]:
    """Cancel a period's unpaid payouts"""
    _, found = visible_period(id, period)
    entrants = (
        resolve_members(found.community, body["users"], "users", with_erased=True)
        if "users" in body
        else None
    )
    return {"cancelled": cancel_payouts(actor(), found, body["reason"], entrants, body.get("revision"))}


@routes.get("/payouts/<payoutId>")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS, or_member=True)
@routes.replies(PayoutSchema, "Read payout success.")
def get_payout(payoutId: str) -> dict[str, object]:
    """Read a payout with its history"""
    payout = find_payout(viewer().community, payoutId)
    if not (viewer().sees_all or viewer().is_self(payout.entrant)):
        raise unknown_payout(payoutId)
    return presented_payouts([payout])[0]


@routes.post("/payouts/<payoutId>/claim")
@requires(Permission.PAYOUTS, or_member=True)
@routes.body(ClaimSchema)
@routes.replies(PayoutSchema, "Claim payout success.")
def claim(body: dict[str, Any], payoutId: str) -> dict[str, object]:
    """Fill in what a prize asks of its winner"""
    member = viewer().member
    return presented_payouts(
        [claim_payout(actor(), payoutId, body["answers"], member.entrant if member else None)]
    )[0]


@routes.post("/payouts/<payoutId>/reclaim")
@requires(Permission.PAYOUTS)
@routes.body(ReclaimSchema, required=False)
@routes.replies(PayoutSchema, "Reclaim payout success.")
def reclaim(body: dict[str, Any], payoutId: str) -> dict[str, object]:
    """Take back an overpayment, even into a negative balance"""
    return presented_payouts([reclaim_payout(actor(), payoutId, **body)])[0]


def presented_payouts(payouts: Sequence[Payout]) -> list[dict[str, object]]:
    """Who acted, and the reasons that they noted, are for keys alone."""
    members = load_members(viewer().community, (payout.entrant for payout in payouts))
    sees_all = viewer().sees_all

    def presented(payout: Payout) -> dict[str, object]:
        account, answers = payout.account, dict(payout.account.answers)
        return {
            "_id": payout.id,
            "leaderboardId": payout.board,
            "periodId": payout.period,
            "user": Person.in_full(members[payout.entrant])._replace(shows_external_id=sees_all),
            "rank": payout.rank,
            "prizeName": account.prize_name,
            "coins": account.owed.coins,
            "xp": account.owed.xp,
            "items": account.owed.items,
            "credited": account.credited,
            "claimFields": [
                {
                    "name": each.name,
                    "type": each.type,
                    "isRequired": each.required,
                    "value": answers.get(each.name),
                }
                for each in account.claim_fields
            ],
            "state": payout.state,
            "holdReason": account.hold if payout.state is PayoutState.HELD and sees_all else None,
            "revision": payout.revision,
            "history": [
                each if sees_all else structs.replace(each, by=None, reason=None) for each in payout.history
            ],
        }

    return [presented(payout) for payout in payouts]
