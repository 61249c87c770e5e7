"""A period's draws, and the tickets held in them."""

from flask import Response
from marshmallow import fields

from app.api.campaigns.access import readable, viewer, visible_period
from app.api.campaigns.envelope import Paging, Reply, Routes
from app.api.campaigns.periods import RevisionQuery
from app.api.campaigns.schemas.members import PersonSchema
from app.api.campaigns.schemas.results import RankedGroupSchema
from app.api.campaigns.teams import PastQuery
from app.http.downloads import download
from app.http.fields import Choice, Instant, Schema
from app.queries.draws import draws_of, find_draw, holdings, tickets_file, winner_changes, winners_of
from app.queries.periods import period_ranking
from app.queries.spreadsheets import FileFormat
from app.results.draw_changes import ChangeCause

routes = Routes("Draws", __name__, url_prefix="/v1/leaderboards/<id>/periods/<period>/draws")


class DrawChangeSchema(Schema):
    revision = fields.Integer(required=True)
    at = Instant(data_key="createdAt", required=True)
    causes = fields.List(Choice(ChangeCause), required=True)
    added = fields.List(fields.Nested(PersonSchema), required=True)
    removed = fields.List(fields.Nested(PersonSchema), required=True)


class DrawSchema(Schema):
    number = fields.Integer(required=True)
    prizeName = fields.String(required=True)
    commitment = fields.String(required=True, metadata={"description": "The seed's SHA-256, in hex."})
    seed = fields.String(required=True, allow_none=True, metadata={"description": "In hex, once archived."})
    winners = fields.List(fields.Nested(PersonSchema), required=True)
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


class HoldingSchema(Schema):
    entrant = fields.String(data_key="userId", required=True)
    division = fields.Nested(RankedGroupSchema, data_key="group", required=True, allow_none=True)
    tickets = fields.Integer(required=True)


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
            "winners": winners_of(viewer(), board, ranking, draw),
            "changes": winner_changes(viewer(), board, ranking, draw),
            "seedRenewedAt": draw.renewed_at,
        }
        for draw in paging.of(draws).data
    ]
    return paging.reply(listed, len(draws))


@routes.get("/<draw>/tickets")
@readable
@routes.query(PastQuery)
@routes.replies(HoldingSchema, "Read tickets success.", many=True)
def get_tickets(id: str, period: str, draw: str, paging: Paging, revision: int | None = None) -> Reply:
    """List how many tickets each ranked member holds in the draw with this number"""
    board, found = visible_period(id, period)
    ranking = period_ranking(board, found, revision)
    chosen = find_draw(ranking, draw)
    rows, total = ranking.page(paging.offset, paging.limit)
    return paging.reply(list(holdings(viewer(), board, ranking, chosen, rows)), total)


@routes.exports("/<draw>/tickets")
@readable
@routes.query(RevisionQuery)
def export_tickets(
    file_format: FileFormat, id: str, period: str, draw: str, revision: int | None = None
) -> Response:
    """Export the tickets held in a draw, which are all that it takes to check it beside its seed"""
    board, found = visible_period(id, period)
    ranking = period_ranking(board, found, revision)
    file = tickets_file(file_format, viewer(), board, ranking, find_draw(ranking, draw))
    return download(file_format, file, board.slug, found.label, "tickets")
