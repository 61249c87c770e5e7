"""A page of a ranking, live or archived, or the rows in it that a search finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.boards.board import Board
from app.communities.directory import list_members
from app.communities.members import Member
from app.standings.movement import previous_ranks
from app.standings.ranking import LiveRanking, Ranking, Row
from app.web.staff.lookups import members_on
from app.web.staff.queries import Paging, search_text

MOST_FOUND = 100


@dataclass(frozen=True)
class Standings:
    ranking: Ranking
    paging: Paging
    search: str
    rows: Sequence[Row]
    total: int
    entrants: int
    members: Mapping[str, Member]
    previous: Mapping[str, int]
    unranked: Sequence[Member] = ()
    """Members whom the search finds, and who have no row."""
    is_cut_short: bool = False


def standings_of(board: Board, ranking: Ranking) -> Standings:
    paging, search = Paging(), search_text()
    previous = previous_ranks(ranking.table.id, board.noted_at) if isinstance(ranking, LiveRanking) else {}
    if not search:
        rows, entrants = ranking.page(paging.offset, paging.limit)
        members = members_on(board, (row.entrant for row in rows))
        return Standings(ranking, paging, search, rows, entrants, entrants, members, previous)
    found, fitting = list_members(board.community, 0, MOST_FOUND, search) if board.terms.audience else ([], 0)
    members = {member.entrant: member for member in found}
    rows, entrants = ranking.among(list(members) if board.terms.audience else [search])
    ranked = {row.entrant for row in rows}
    return Standings(
        ranking,
        paging,
        search,
        paging.of(rows),
        len(rows),
        entrants,
        members,
        previous,
        unranked=[member for member in found if member.entrant not in ranked],
        is_cut_short=fitting > MOST_FOUND,
    )
