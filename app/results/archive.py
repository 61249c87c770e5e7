"""The archive: a period's ranked result, one revision beside another."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from bson import ObjectId
from mongoengine import BooleanField, DateTimeField, IntField, ListField, ObjectIdField, StringField
from msgspec import structs

from app.errors import NotFoundError
from app.results.periods import Period
from app.results.summaries import drop_summaries
from app.rules.divisions import Movement
from app.rules.holds import Hold
from app.rules.prizes import Award, AwardKind, PrizeList
from app.rules.ranks import window_start
from app.rules.rewards import Reward
from app.rules.scoring import Score
from app.rules.teams import TeamRow
from app.standings.ranking import Page, Row
from app.standings.tables import Rulings, Table
from app.storage.connection import Raw
from app.storage.documents import Stored, unpack, value_field

BY_POSITION = "community_1_revision_1_position_1"
WINNERS = "winners"
BY_ENTRANT = "community_1_entrant_1_revision_1"


class Revision(Stored):
    """One attempt at a period's result. It counts once it has a number, and never changes after."""

    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    period: ObjectId = ObjectIdField(required=True)
    number: int | None = IntField()
    rulings: Rulings = value_field(Rulings, required=True)
    prizes: PrizeList = value_field(PrizeList, required=True)
    entrants: int = IntField(default=0)
    winners: int = IntField(default=0)
    winners_within: int = IntField(default=0)
    """Every winner is among this many leading rows."""
    total: Reward = value_field(Reward, default=Reward())
    moves_told: int | None = IntField()
    """While webhooks are being told who changes tier: up to which position they have been."""
    created_at: datetime = DateTimeField(required=True)
    author: str | None = StringField()
    reason: str | None = StringField()
    unclaimed: tuple[str, ...] = value_field(tuple[str, ...], default=())
    """Those whose deadline brought it about. No person answers for such a revision."""
    reinstated: tuple[str, ...] = value_field(tuple[str, ...], default=())
    """Those to whom it gives another chance to claim."""

    meta = {
        "collection": "revisions",
        "indexes": [
            ("community", "period", "number"),
            ("number", "created_at"),
            {"fields": ["moves_told"], "sparse": True},
        ],
    }


class ArchiveRow(Stored):
    community = ObjectIdField(required=True)
    revision = ObjectIdField(required=True)
    position = IntField(required=True)
    rank = IntField(required=True)
    entrant = StringField(required=True)
    score = value_field(Score, required=True)
    award = value_field(Award)
    is_excluded = BooleanField()
    shared_fields = ListField(StringField(), default=None)
    holds = value_field(tuple[Hold, ...])
    division = StringField()
    movement = value_field(Movement)
    is_ranked = BooleanField()
    won_in = StringField()

    meta = {
        "collection": "archive_rows",
        "indexes": [
            ("community", "revision", "position"),
            ("community", "entrant", "revision"),
            {
                "fields": ["community", "revision", "position", "rank"],
                "partialFilterExpression": {"award": {"$exists": True}},
                "name": WINNERS,
            },
            {
                "fields": ["community", "revision", "division", "position"],
                "partialFilterExpression": {"division": {"$exists": True}},
            },
        ],
    }


class ArchiveTeam(Stored):
    community: ObjectId = ObjectIdField(required=True)
    revision: ObjectId = ObjectIdField(required=True)
    position: int = IntField(required=True)
    row: TeamRow = value_field(TeamRow, required=True)

    meta = {"collection": "archive_teams", "indexes": [("community", "revision", "position")]}


class ArchivedRanking:
    def __init__(self, table: Table, revision: Revision, division: str | None = None) -> None:
        self.table = table.under(revision.rulings, revision.prizes)
        self.revision = revision
        self._positions = range(revision.entrants) if division is None else _positions_of(revision, division)

    @property
    def whole(self) -> "ArchivedRanking":
        return ArchivedRanking(self.table, self.revision)

    def page(self, offset: int, limit: int) -> Page:
        wanted = self._positions[offset : offset + limit]
        return self._page(archive_rows(self.revision, wanted.start, wanted.stop))

    def among(self, entrants: Sequence[str]) -> Page:
        rows = (row for row in rows_of(self.revision, entrants).values() if row.position in self._positions)
        return self._page(sorted(rows, key=lambda row: row.position))

    def around(self, entrant: str, radius: int) -> Page:
        own, total = self.among([entrant])
        if own and own[0].division and len(self._positions) == self.revision.entrants:
            division = self.within(own[0].division)
            return division._window(division.among([entrant]), radius)
        return self._window(Page(own, total), radius)

    def winners(self, start: int = 0, limit: int | None = None) -> Iterator[Row]:
        if len(self._positions) == self.revision.entrants:
            return winning_rows(self.revision, start, limit or 0)
        rows = winning_rows(self.revision, self._positions.start + start, limit or 0, self._positions.stop)
        return iter(self._page(rows).rows)

    def within(self, division: str) -> "ArchivedRanking":
        return ArchivedRanking(self.table, self.revision, division)

    def teams(self) -> list[TeamRow]:
        return archived_teams(self.revision)

    def _window(self, own: Page, radius: int) -> Page:
        return (
            self.page(window_start(own.rows[0].position, radius, own.total), 2 * radius + 1)
            if own.rows
            else own
        )

    def _page(self, rows: Iterable[Row]) -> Page:
        start = self._positions.start
        return Page(
            [structs.replace(row, position=row.position - start) for row in rows], len(self._positions)
        )


def archived_teams(revision: Revision) -> list[TeamRow]:
    return [each.row for each in ArchiveTeam.each("position", **_of(revision))]


def best_team(revision: Revision) -> str | None:
    """The first that may win."""
    found = ArchiveTeam.first("position", __raw__={"row.may_win": True}, **_of(revision))
    return found.row.team if found else None


def find_revision(period: Period, number: int | None = None) -> Revision:
    """The latest, unless `number` names another."""
    number = number or period.revision
    revision = Revision.first(community=period.community, period=period.id, number=number) if number else None
    if revision is None:
        raise NotFoundError(f"The period {period.label} has no revision {number or 1}.", "REVISION_NOT_FOUND")
    return revision


def revisions_of(period: Period) -> list[Revision]:
    return list(Revision.each("number", community=period.community, period=period.id, number__gte=1))


def archive_rows(revision: Revision, start: int = 0, end: int | None = None) -> Iterator[Row]:
    positions = {"$gte": start, "$lt": revision.entrants if end is None else end}
    return _rows(_of(revision) | {"position": positions}, BY_POSITION, sort=[("position", 1)])


def winning_rows(revision: Revision, start: int = 0, limit: int = 0, end: int | None = None) -> Iterator[Row]:
    end = revision.winners_within if end is None else min(end, revision.winners_within)
    winning = {"position": {"$gte": start, "$lt": end}, "award": {"$exists": True}}
    return _rows(_of(revision) | winning, WINNERS, sort=[("position", 1)], limit=limit)


def total_owed(revision: Revision) -> Reward:
    """Unlike its `total`, with the prizes that are only a name."""
    return sum((row.award.owed.counted for row in winning_rows(revision) if row.award), Reward())


def drawn_entrants(revision: Revision, award: int) -> list[str]:
    """The winners of the draw that is at this index among its awards."""
    won = {"kind": AwardKind.DRAW.value, "prize_index": award}
    alone = {f"award.{name}": value for name, value in won.items()}
    query = _of(revision) | {
        "position": {"$lt": revision.winners_within},
        "$or": [alone, {"award.parts": {"$elemMatch": won}}],
    }
    return [row.entrant for row in _rows(query, BY_POSITION, sort=[("position", 1)])]


def rows_of(revision: Revision, entrants: Sequence[str]) -> dict[str, Row]:
    return {row.entrant: row for row in _rows(_of(revision) | {"entrant": {"$in": entrants}}, BY_ENTRANT)}


def placings_of(community: ObjectId, entrant: str) -> list[tuple[Period, Row]]:
    """An entrant's row in the latest revision of every archived period, newest first."""
    found = ArchiveRow.collection().find({"community": community, "entrant": entrant}, hint=BY_ENTRANT)
    rows = {stored["revision"]: unpack(stored, Row) for stored in found if stored.get("is_ranked", True)}
    revisions = {
        (each.period, each.number): each.id for each in Revision.each(id__in=list(rows), number__gte=1)
    }
    periods = Period.each("-end", id__in=list({period for period, _ in revisions}))
    return [
        (period, rows[latest])
        for period in periods
        if (latest := revisions.get((period.id, period.revision)))
    ]


def discard(revision: Revision) -> None:
    """Remove an attempt, unless it was published. Once it is marked, it no longer can be."""
    unpublished = {"_id": revision.id, "number": {"$in": [None, 0]}}
    if Revision.collection().find_one_and_update(unpublished, {"$set": {"number": 0}}):
        for kind in (ArchiveRow, ArchiveTeam):
            kind.collection().delete_many(_of(revision))
        drop_summaries(revision.community, revision.id)
        Revision.collection().delete_one(unpublished)


def _positions_of(revision: Revision, division: str) -> range:
    query = _of(revision) | {"division": division}
    first, last = (
        ArchiveRow.collection().find_one(query, ["position"], sort=[("position", way)]) for way in (1, -1)
    )
    return range(first["position"], last["position"] + 1) if first and last else range(0)


def _of(revision: Revision) -> Raw:
    return {"community": revision.community, "revision": revision.id}


def _rows(query: Raw, index: str, **options: Any) -> Iterator[Row]:
    with ArchiveRow.collection().find(query, hint=index, batch_size=5_000, **options) as cursor:
        for stored in cursor:
            yield unpack(stored, Row)
