"""Divisions as people know them: by name, and by how far a member is from going up."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from app.communities.members import Member
from app.communities.state import State
from app.errors import Field, InvalidError, NotFoundError
from app.queries.visitors import Visitors
from app.rules.divisions import RANK, Division, DivisionRules, Movement
from app.rules.formulas import exact, formula
from app.rules.names import name_key
from app.rules.numbers import SCALE, Amount
from app.standings.divisions import divisions_numbered, divisions_of, some_divisions
from app.standings.ranking import Ranking, Row
from app.standings.tables import Table
from app.storage.documents import derived_id


class NamedDivision(NamedTuple):
    id: str
    code: str
    name: str
    tier: str | None


class Prospects(NamedTuple):
    """Where a member's place in a league takes them."""

    division: NamedDivision
    movement: Movement | None = None
    next_tier: str | None = None
    last_promoted: Row | None = None
    """The last row in a place that goes up, if theirs is below it."""
    gap: Amount | None = None
    unmet: str | None = None
    """The condition for going up with their numbers in it, if they fail it."""


def named_division(table: Table, code: str) -> NamedDivision:
    rules, division = table.terms.divisions or DivisionRules(), Division.of(code)
    name = rules.name_of(division)
    # A fixed one goes by its name, as its code changes when the list is reordered.
    identifier = (
        str(derived_id(table.period))[: -len(code)] + code
        if rules.is_league
        else str(derived_id(table.board, "division", name_key(name)))
    )
    return NamedDivision(identifier, code, name, rules.tier_name(division.tier))


def named_divisions(table: Table, wanted: slice = slice(None)) -> tuple[list[NamedDivision], int]:
    """Some of them, the highest tier first, and how many there are."""
    divisions, total = some_divisions(table, wanted)
    return [named_division(table, division.code) for division in divisions], total


def find_division(table: Table, reference: str) -> NamedDivision:
    """By id or name."""
    rules = table.terms.divisions
    if rules is None:
        raise InvalidError(
            "{field} cannot be used, as these standings have no groups.", field=Field("division")
        )
    number = re.search(r"\d{1,7}$", name_key(reference))  # A league group's id and name both end in it.
    every = (
        divisions_numbered(table, int(number[0]) if number else 0) if rules.is_league else divisions_of(table)
    )
    by_id = (
        each
        for each in every
        if (rules.names or reference.endswith(each.code)) and named_division(table, each.code).id == reference
    )
    by_name = (each for each in every if name_key(rules.name_of(each)) == name_key(reference))
    if division := next(by_id, None) or next(by_name, None):
        return named_division(table, division.code)
    raise NotFoundError(f"These standings have no group {reference}.", "GROUP_NOT_FOUND")


def own_division(table: Table, member: Member, state: State) -> NamedDivision | None:
    code = Visitors(state).entrant(table, member).division if table.terms.divisions else None
    return named_division(table, code) if code else None


def prospects_of(ranking: Ranking, row: Row) -> Prospects | None:
    table, rules = ranking.table, ranking.table.terms.divisions
    if rules is None or row.division is None:
        return None
    tier = Division.of(row.division).tier
    found = Prospects(
        named_division(table, row.division), row.movement, rules.tier_name(rules.moved(tier, row.movement))
    )
    if tier >= rules.top_tier or row.movement is Movement.PROMOTED:
        return found
    values = table.terms.scoring.values(row.score) | {RANK: exact(row.rank * SCALE)}
    if rules.promote_when and not (condition := formula(rules.promote_when)).holds(values):
        found = found._replace(unmet=f"{condition.text}, which is {condition.filled_in(values)}")
    above: Sequence[Row] = ranking.within(row.division).page(0, rules.promote or 0).rows
    if row.rank > (rules.promote or 0) and above:
        last = above[-1].score
        gap = None if last.finished else Amount(abs(last.value - row.score.value))
        found = found._replace(last_promoted=above[-1], gap=gap)
    return found
