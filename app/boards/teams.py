"""A board's teams, each made when an entry first names it."""

from collections.abc import Collection, Iterable, Sequence

from bson import ObjectId
from mongoengine import ObjectIdField, StringField
from msgspec import Struct

from app.boards.entries import Entry
from app.boards.prize_rows import PrizeRow, check_conditions, prizes_of
from app.errors import Field, InvalidError
from app.rules.formulas import check_formula
from app.rules.names import name_key, visible
from app.rules.numbers import Amount
from app.rules.scoring import SCORE
from app.rules.teams import TeamAggregate, TeamPayout, TeamRules
from app.storage.documents import Stored, derived_id, object_id
from app.storage.lanes import mark_edit

LONGEST_TEAM_NAME = 100


class TeamSettings(Struct, frozen=True):
    aggregate: TeamAggregate = TeamAggregate.SUM
    best: int | None = None
    min_members: int | None = None
    max_members: int | None = None
    prize_rows: tuple[PrizeRow, ...] = ()
    payout: TeamPayout = TeamPayout.EACH
    weight: str | None = None
    finish_at: Amount | None = None

    def rules(self, pays_prizes: bool) -> TeamRules:
        prizes = prizes_of(self.prize_rows, at=Field("teams", "prizes"))
        weight = (self.weight or SCORE) if self.payout is TeamPayout.WEIGHTED else None
        return TeamRules(
            self.aggregate,
            self.best,
            self.min_members,
            self.payout,
            prizes if pays_prizes else (),
            weight,
            self.finish_at,
        )

    def check(self, measures: Collection[str]) -> None:
        self.rules(pays_prizes=True)
        check_conditions(self.prize_rows, (), Field("teams", "prizes"))
        if self.weight:
            check_formula(self.weight, [*measures, SCORE], at := Field("teams", "weight"))
            if self.payout is not TeamPayout.WEIGHTED:
                raise InvalidError(
                    "{field} needs {other} to be weighted.", field=at, other=Field("teams", "payout")
                )
        for name in ("min_members", "best"):
            if self.max_members and (getattr(self, name) or 0) > self.max_members:
                fields = {"field": Field("teams", name), "other": Field("teams", "max_members")}
                raise InvalidError("{field} cannot be more than {other}.", **fields)


class Team(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    name: str = StringField(required=True)
    founder: str | None = StringField()
    """The member who made it, unless staff did."""
    alias: ObjectId | None = ObjectIdField()
    """The `name_id` of its name, once it has been renamed. Its id is that of its first name."""

    meta = {
        "collection": "teams",
        "indexes": [
            ("community", "board", "name"),
            ("community", "board", "founder"),
            ("community", "board", "alias"),
        ],
    }


def name_id(board: ObjectId, name: str) -> ObjectId:
    return derived_id(board, "team", name_key(visible(name)))


def store_name(team: Team, name: str) -> None:
    team.name, team.alias = name, name_id(team.board, name)
    team.save()
    mark_edit()


def team_named(community: ObjectId, board: ObjectId, reference: str) -> tuple[Team, bool]:
    """By name, first name or id, and whether it is stored yet."""
    identifier = name_id(board, reference)
    stored = Team.first(
        community=community, board=board, id__in=[identifier, object_id(reference) or identifier]
    ) or Team.first(community=community, board=board, alias=identifier)
    return stored or Team(id=identifier, community=community, board=board, name=reference.strip()), bool(
        stored
    )


def load_teams(community: ObjectId, ids: Iterable[str | ObjectId | None]) -> dict[str, Team]:
    wanted = list({each for each in ids if each})
    return {str(team.id): team for team in Team.each(community=community, id__in=wanted)} if wanted else {}


def teams_of(community: ObjectId, entries: Sequence[Entry]) -> dict[str, Team]:
    """Those that these entries have, or have asked for."""
    asked_for = (entry.request.team for entry in entries if entry.request)
    return load_teams(community, (*(entry.team for entry in entries), *asked_for))
