"""Entering the best of a finished period in another campaign, as a final follows its heats."""

from collections.abc import Iterator
from typing import NamedTuple

from app.actions.entries.changes import Application, Entered, enter
from app.boards.board import Board
from app.boards.teams import load_teams
from app.communities.members import Member, load_members
from app.errors import ConflictError, Field, InvalidError
from app.journal.audit import Actor
from app.queries.divisions import named_division
from app.results.archive import archive_rows, find_revision
from app.results.periods import Period
from app.standings.entrants import load_entrants
from app.standings.ranking import Row
from app.storage.batches import batches

MOST_RANKS = 1_000
ENTERED_AT_ONCE = 1_000


class Leaders(NamedTuple):
    members: list[Member]
    """By rank, and then group by group. `result.rejected` goes by their index."""
    result: Entered


def enter_leaders(
    actor: Actor,
    board: Board,
    period: Period,
    top: int,
    accepts_terms: bool = False,
    division: str | None = None,
) -> Leaders:
    """Those who rank `top` or better, in each group. They keep their team and division, if they can."""
    if period.board == board.id:
        raise InvalidError("{field} must be of another campaign.", field=Field("period"))
    period.require_archived()
    if period.outdated_by:
        detail = f"Scores of {period.label} have changed since it closed. Correct or accept it first."
        raise ConflictError(detail, "PERIOD_OUTDATED")
    # If places run out, the best of every group have had theirs.
    rows = sorted(_leading(period, top), key=lambda row: row.rank)
    leaders = Leaders([], Entered())
    for some in batches(rows, ENTERED_AT_ONCE):
        applications = [
            each._replace(accepts_terms=accepts_terms, division=division or each.division)
            for each in _applications(board, period, some)
        ]
        part, whole = enter(actor, board.id, applications), leaders.result
        whole.entered += part.entered
        whole.changed += part.changed
        whole.duplicates += part.duplicates
        whole.rejected |= {len(leaders.members) + index: error for index, error in part.rejected.items()}
        members = load_members(board.community, (row.entrant for row in some))
        leaders.members.extend(members[row.entrant] for row in some)
    return leaders


def _leading(period: Period, top: int) -> Iterator[Row]:
    for row in archive_rows(find_revision(period)):
        if row.rank <= top:
            yield row
        elif not row.division:
            return


def _applications(board: Board, period: Period, rows: list[Row]) -> Iterator[Application]:
    table, terms = period.table(Board.one(id=period.board)), board.terms
    table = table.under(find_revision(period).rulings, table.terms.prizes)
    entrants = load_entrants([(table, row.entrant) for row in rows])
    teams = load_teams(board.community, (each.team for each in entrants.values() if terms.teams))
    for row in rows:
        team = teams.get(entrants[table, row.entrant].team or "")
        name = named_division(table, row.division).name if row.division else ""
        has_division = terms.divisions and terms.divisions.names and terms.divisions.named(name)
        yield Application(
            f"_id:{row.entrant}", team=team.name if team else None, division=name if has_division else None
        )
