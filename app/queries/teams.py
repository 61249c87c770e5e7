"""Teams as one viewer may see them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from msgspec import structs

from app.boards.board import Board
from app.boards.teams import Team, load_teams
from app.communities.members import load_members
from app.errors import InvalidError
from app.queries.caching.summaries import Recipe, summary_of
from app.queries.caching.summary_parts import Age, Writer
from app.queries.viewers.masking import BlurredRow, Person, is_blurred, person_for
from app.queries.viewers.permissions import Viewer
from app.results.archive import ArchivedRanking, Revision
from app.results.payouts import BY_TEAM, Payout
from app.results.summaries import Subject
from app.rules.numbers import Amount
from app.rules.order import finish_time
from app.rules.payouts import PayoutState
from app.rules.prizes import Award
from app.rules.teams import Contribution, TeamRow
from app.standings.entrants import entrant_in
from app.standings.ranking import Ranking


@dataclass(frozen=True, slots=True)
class ShownTeam:
    rank: int
    team: Team
    score: Amount | None
    """None where members' scores are masked."""
    members: int
    may_win: bool | None
    """None where it would tell whether its members meet a hidden condition."""
    award: Award | None
    is_own: bool
    missing: int
    cancelled_award: Award | None
    finished_at: datetime | None
    """Hidden with the score."""


class ShownContribution(NamedTuple):
    person: Person | None
    """None, like the score, where the viewer would see this member's row blurred."""
    score: Amount | None
    counts: bool
    is_masked: bool = False


class TeamsPage(NamedTuple):
    rows: list[TeamRow]
    """Without their contributions."""
    total: int
    age: Age | None


def team_rows(ranking: Ranking) -> list[TeamRow]:
    """All of them as they are now, for an export."""
    _require_teams(ranking)
    return _with_cancellations(ranking, ranking.teams())


def teams_page(board: Board, ranking: Ranking, offset: int, limit: int, may_wait: bool) -> TeamsPage:
    _require_teams(ranking)
    summary = summary_of(TEAMS, board, ranking, may_wait)
    rows, total = summary.items("ranked", TeamRow, offset, limit)
    return TeamsPage(_with_cancellations(ranking, rows), total, summary.age)


def team_row(board: Board, ranking: Ranking, team: str | None, may_wait: bool) -> TeamRow | None:
    return rows_of_teams(board, ranking, [team], may_wait).get(team) if team else None


def rows_of_teams(board: Board, ranking: Ranking, teams: Iterable[str], may_wait: bool) -> dict[str, TeamRow]:
    rows = summary_of(TEAMS, board, ranking, may_wait).indexed("by id", TeamRow, teams)
    return {row.team: row for row in _with_cancellations(ranking, list(rows.values()))}


def is_cancelled(revision: Revision, team: str) -> bool:
    """Whether it won a prize of which every member's payout is cancelled."""

    def any_payout(*states: PayoutState) -> bool:
        where = {"community": revision.community, "period": revision.period, "revision": revision.number}
        return any(
            Payout.collection().find_one(where | {path: team, "state": {"$in": states}}, ["_id"], hint=index)
            for index, path in BY_TEAM.items()
        )

    others = (state for state in PayoutState if state is not PayoutState.CANCELLED)
    return any_payout(PayoutState.CANCELLED) and not any_payout(*others)


def _with_cancellations(ranking: Ranking, rows: list[TeamRow]) -> list[TeamRow]:
    if not (isinstance(ranking, ArchivedRanking) and any(row.award for row in rows)):
        return rows
    revision = ranking.revision
    if not Payout.exists(state=PayoutState.CANCELLED, community=revision.community, period=revision.period):
        return rows
    return [
        structs.replace(row, award=None, cancelled_award=row.award)
        if row.award and is_cancelled(revision, row.team)
        else row
        for row in rows
    ]


def _require_teams(ranking: Ranking) -> None:
    if ranking.table.terms.teams is None:
        raise InvalidError("These standings have no teams.", "NO_TEAMS")


def _write(_board: Board, ranking: Ranking, summary: Writer) -> None:
    rows = ranking.teams()
    summary.items("ranked", (structs.replace(row, contributions=()) for row in rows))
    summary.index("by id", {row.team: row for row in rows})


TEAMS = Recipe(Subject.TEAMS, _write)


def show_teams(
    viewer: Viewer, board: Board, ranking: Ranking, rows: list[TeamRow]
) -> list[ShownTeam | BlurredRow]:
    own = entrant_in(ranking.table, viewer.member).team if viewer.member else None
    teams = load_teams(board.community, (row.team for row in rows))
    return masked_teams(viewer, board, ranking, rows, teams, own)


def masked_teams(
    viewer: Viewer,
    board: Board,
    ranking: Ranking,
    rows: list[TeamRow],
    teams: Mapping[str, Team],
    own: str | None,
) -> list[ShownTeam | BlurredRow]:
    """As `show_teams`, for a caller who has read the teams, and knows the viewer's `own`."""
    seen = None if viewer.sees_all else board.visibility(ranking.table.terms)
    rules = ranking.table.terms.teams
    last_place = max((prize.last for prize in rules.prizes), default=0) if rules else 0

    def shows_prize(row: TeamRow) -> bool:
        return (
            not seen or seen.shows_team_prizes or (row.team == own and isinstance(ranking, ArchivedRanking))
        )

    def tells_may_win(row: TeamRow) -> bool:
        """In the places that pay, the prizes tell it."""
        return not seen or seen.shows_who_counts or row.rank <= last_place or row.team == own

    return [
        BlurredRow(row.rank)
        if seen and seen.is_blurred(row.rank) and row.team != own
        else ShownTeam(
            row.rank,
            teams[row.team],
            None if seen and not seen.shows_score else row.score,
            row.members,
            row.may_win if tells_may_win(row) else None,
            row.award if shows_prize(row) else None,
            row.team == own,
            row.missing,
            row.cancelled_award if shows_prize(row) else None,
            None if seen and not seen.shows_score else finish_time(row.finished),
        )
        for row in rows
    ]


def show_contributions(
    viewer: Viewer, board: Board, ranking: Ranking, team: TeamRow
) -> list[ShownContribution]:
    entrants = [each.entrant for each in team.contributions]
    members, seen = load_members(board.community, entrants), board.visibility(ranking.table.terms)
    clear = set(entrants)
    if seen.display.top_only and not viewer.sees_all:
        clear = {row.entrant for row in ranking.among(entrants).rows if not is_blurred(viewer, board, row)}

    def shown(each: Contribution) -> ShownContribution:
        in_full = viewer.sees_all or viewer.is_self(each.entrant)
        if not (in_full or each.entrant in clear):
            return ShownContribution(None, None, each.counts)
        person = person_for(viewer, board, members[each.entrant])
        if in_full or seen.shows_score:
            return ShownContribution(person, each.score, each.counts)
        return ShownContribution(person, None, each.counts, is_masked=True)

    # Their order would tell who counts, as those who do not qualify come last.
    lists_all = viewer.sees_all or seen.shows_who_counts
    return [shown(each) for each in team.contributions if lists_all or viewer.is_self(each.entrant)]
