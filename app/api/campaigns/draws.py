"""A period's draws, and the tickets held in them."""

from flask import Response
from marshmallow import fields

from app.api.campaigns.access import readable, viewer, visible_period
from app.api.campaigns.envelope import Paging, Reply, Routes
from app.api.campaigns.periods import RevisionQuery
from app.api.campaigns.schemas.members import PersonSchema
from app.api.campaigns.schemas.results import AgedListMetaSchema, RankedGroupSchema, age_meta
from app.api.campaigns.teams import PastQuery
from app.http.downloads import download
from app.http.fields import Choice, Instant, Schema
from app.queries.periods import period_ranking
from app.queries.prizes.draws import (
    Winner,
    draws_of,
    find_draw,
    holdings,
    own_holding,
    tickets_file,
    winner_changes,
    winners_of,
)
from app.results.draw_changes import ChangeCause
from app.storage.spreadsheets import FileFormat

routes = Routes("Draws", __name__, url_prefix="/v1/leaderboards/<id>/periods/<period>/draws")


def _ids(of: str) -> fields.List[str]:
    description = f"The `userId` in this draw of all who {of}, named or not."
    return fields.List(fields.String(), required=True, metadata={"description": description})


class HoldingSchema(Schema):
    id = fields.String(
        data_key="userId", required=True, metadata={"description": "The holder's id in this draw alone."}
    )
    entrant = fields.String(
        data_key="memberId",
        required=True,
        allow_none=True,
        metadata={"description": "Their `_id`; for API keys, and for that member."},
    )
    division = fields.Nested(RankedGroupSchema, data_key="group", required=True, allow_none=True)
    tickets = fields.Integer(required=True)


class DrawChangeSchema(Schema):
    revision = fields.Integer(required=True)
    at = Instant(data_key="createdAt", required=True)
    causes = fields.List(Choice(ChangeCause), required=True)
    added = fields.List(fields.Nested(PersonSchema), required=True)
    removed = fields.List(fields.Nested(PersonSchema), required=True)
    addedIds = _ids("began to win")
    removedIds = _ids("stopped winning")


class DrawSchema(Schema):
    number = fields.Integer(required=True)
    prizeName = fields.String(required=True)
    commitment = fields.String(required=True, metadata={"description": "The seed's SHA-256, in hex."})
    seed = fields.String(required=True, allow_none=True, metadata={"description": "In hex, once archived."})
    winners = fields.List(
        fields.Nested(PersonSchema), required=True, metadata={"description": "Those who may be named."}
    )
    winnerIds = _ids("win")
    own = fields.Nested(
        HoldingSchema, required=True, allow_none=True, metadata={"description": "For a member token."}
    )
    changes = fields.List(
        fields.Nested(DrawChangeSchema),
        required=True,
        metadata={"description": "The corrections that have changed its winners, oldest first."},
    )
    seedRenewedAt = Instant(
        required=True,
        allow_none=True,
        metadata={"description": "When a restore replaced its seed and commitment."},
    )


@routes.get("")
@readable
@routes.query(PastQuery)
@routes.replies(DrawSchema, "Read draws success.", many=True)
def get_draws(id: str, period: str, paging: Paging, revision: int | None = None) -> Reply:
    """List a period's draws: each one's commitment and, once it is archived, its seed and winners"""
    board, found = visible_period(id, period)
    ranking = period_ranking(board, found, revision)
    draws = draws_of(ranking)
    listed = [
        {
            "number": draw.rule.draw,
            "prizeName": draw.rule.name,
            "commitment": draw.commitment,
            "seed": draw.seed,
            **_listed(winners_of(viewer(), board, ranking, draw), "winners", "winnerIds"),
            "own": own_holding(viewer(), board, ranking, draw),
            "changes": [
                each._asdict()
                | _listed(each.added, "added", "addedIds")
                | _listed(each.removed, "removed", "removedIds")
                for each in winner_changes(viewer(), board, ranking, draw)
            ],
            "seedRenewedAt": draw.renewed_at,
        }
        for draw in paging.of(draws).data
    ]
    return paging.reply(listed, len(draws))


@routes.get("/<draw>/tickets")
@readable
@routes.query(PastQuery)
@routes.replies(HoldingSchema, "Read tickets success.", many=True, meta=AgedListMetaSchema)
def get_tickets(id: str, period: str, draw: str, paging: Paging, revision: int | None = None) -> Reply:
    """List how many tickets each ranked member holds in the draw with this number, by their ids in it"""
    board, found = visible_period(id, period)
    ranking = period_ranking(board, found, revision)
    wanted = slice(paging.offset, paging.offset + paging.limit)
    listed, total, age = holdings(viewer(), board, ranking, find_draw(ranking, draw), wanted)
    return paging.reply(listed, total, **age_meta(age))


@routes.exports("/<draw>/tickets")
@readable
@routes.query(RevisionQuery)
def export_tickets(
    file_format: FileFormat, id: str, period: str, draw: str, revision: int | None = None
) -> Response:
    """Export the tickets held in a draw, which are all that it takes to check it beside its seed"""
    board, found = visible_period(id, period)
    ranking = period_ranking(board, found, revision)
    file, age = tickets_file(file_format, viewer(), board, ranking, find_draw(ranking, draw))
    response = download(file_format, file, board.slug, found.label, "tickets")
    if age:
        response.last_modified = age.made_at
    return response


def _listed(winners: list[Winner], people: str, ids: str) -> dict[str, object]:
    return {
        people: [each.person for each in winners if each.person],
        ids: sorted(each.id for each in winners),
    }
