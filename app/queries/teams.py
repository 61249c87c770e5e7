"""Teams as one viewer may see them."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec import structs

from app.boards.board import Board
from app.boards.teams import Team, load_teams
from app.communities.members import Member, load_members
from app.errors import InvalidError
from app.queries.masking import BlurredRow, Person, is_blurred, person_for
from app.queries.permissions import Viewer
from app.queries.shared_pages import shared_page
from app.results.archive import ArchivedRanking, Revision
from app.results.payouts import Payout
from app.rules.numbers import Amount
from app.rules.payouts import PayoutState
from app.rules.prizes import Award
from app.rules.teams import Contribution, TeamRow
from app.standings.entrants import entrant_in
from app.standings.ranking import LiveRanking, Ranking


@dataclass(frozen=True, slots=True)
class ShownTeam:
    rank: int
    team: Team
    score: Amount | None
    """None where members' scores are masked."""
    members: int
    may_win: bool
    award: Award | None
    is_own: bool
    missing: int
    cancelled_award: Award | None


class ShownContribution(NamedTuple):
    person: Person | None
    """None, like the score, where the viewer would see this member's row blurred."""
    score: Amount | None
    counts: bool
    is_masked: bool = False


def team_rows(board: Board, ranking: Ranking) -> list[TeamRow]:
    if ranking.table.terms.teams is None:
        raise InvalidError("These standings have no teams.", "NO_TEAMS")
    if isinstance(ranking, ArchivedRanking):
        cancelled = cancelled_teams(ranking.revision)
        return [
            structs.replace(row, award=None, cancelled_award=row.award) if row.team in cancelled else row
            for row in ranking.teams()
        ]
    if not isinstance(ranking, LiveRanking):
        return ranking.teams()
    return shared_page(board, None, ("teams", ranking.table.id), ranking.teams, may_be_slow=True)


def cancelled_teams(revision: Revision) -> set[str]:
    """Those that won a prize of which every member's payout is cancelled."""

    def teams(state: object) -> set[str]:
        where = {"community": revision.community, "period": revision.period, "revision": revision.number}
        paths = "account.award.team", "account.award.parts.team"
        return {
            team for path in paths for team in Payout.collection().distinct(path, where | {"state": state})
        }

    cancelled = teams(PayoutState.CANCELLED)
    return cancelled and cancelled - teams({"$ne": PayoutState.CANCELLED})


def show_teams(
    viewer: Viewer, board: Board, ranking: Ranking, rows: list[TeamRow]
) -> list[ShownTeam | BlurredRow]:
    own = entrant_in(ranking.table, viewer.member).team if viewer.member else None
    teams = load_teams(board.community, (row.team for row in rows))
    seen = None if viewer.sees_all else board.visibility(ranking.table.terms)
    return [
        BlurredRow(row.rank)
        if seen and seen.is_blurred(row.rank) and row.team != own
        else ShownTeam(
            row.rank,
            teams[row.team],
            None if seen and not seen.shows_score else row.score,
            row.members,
            row.may_win,
            row.award,
            row.team == own,
            row.missing,
            row.cancelled_award,
        )
        for row in rows
    ]


def own_team_row(board: Board, ranking: Ranking, member: Member) -> TeamRow | None:
    team = entrant_in(ranking.table, member).team
    return next((row for row in team_rows(board, ranking) if row.team == team), None) if team else None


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

    return list(map(shown, team.contributions))
