"""A page of a ranking, live or archived, or the rows in it that a search finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from app.actions.scores.games import MOST_ENTRIES
from app.boards.board import Board, Kind
from app.boards.teams import Team, load_teams
from app.communities.listing import search_members
from app.communities.members import Member
from app.http.fields import Text
from app.queries.caching.summary_parts import Age
from app.queries.divisions import NamedDivision, find_division
from app.queries.prizes.awards import age_of_awards, with_present_awards
from app.rules.names import accentless_key
from app.standings.entrants import load_entrants
from app.standings.live_ranking import LiveRanking
from app.standings.movement import previous_ranks
from app.standings.ranking import Page, Ranking, Row
from app.web.staff.labels import player_name
from app.web.staff.lookups import members_on
from app.web.staff.parameters import MOST_FOUND, Paging, asked, search_text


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
    division: NamedDivision | None = None
    """The one that was asked for."""
    teams: Mapping[str, Team] = field(default_factory=dict)
    """By entrant."""
    age: Age | None = None


def standings_of(board: Board, ranking: Ranking) -> Standings:
    table, wanted = ranking.table, asked("group", Text(1, 200))
    division = find_division(table, wanted) if wanted else None
    found = _found(board, ranking.within(division.code) if division else ranking)
    entrants = load_entrants([(table, row.entrant) for row in found.rows if table.terms.teams]).values()
    teams = load_teams(board.community, (each.team for each in entrants))
    return replace(
        found,
        age=age_of_awards(board, ranking, may_wait=True),
        rows=with_present_awards(board, ranking, found.rows),
        division=division,
        teams={each.id: teams[each.team] for each in entrants if each.team},
    )


def _found(board: Board, ranking: Ranking) -> Standings:
    paging, search = Paging(), search_text()
    previous = previous_ranks(ranking.table.id, board.noted_at) if isinstance(ranking, LiveRanking) else {}
    if not search:
        rows, entrants = ranking.page(paging.offset, paging.limit)
        members = members_on(board, (row.entrant for row in rows))
        return Standings(ranking, paging, search, rows, entrants, entrants, members, previous)
    if not board.terms.audience:
        rows, entrants = _players_called(board, ranking, search)
        return Standings(ranking, paging, search, paging.of(rows), len(rows), entrants, {}, previous)
    found = search_members(board.community, search, MOST_FOUND + 1)
    members = {member.entrant: member for member in found}
    rows, entrants = ranking.among(list(members))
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
        is_cut_short=len(found) > MOST_FOUND,
    )


def _players_called(board: Board, ranking: Ranking, search: str) -> Page:
    """By whole id. A game board also has names, and so few rows that all can be read."""
    if board.kind is not Kind.GAME:
        return ranking.among([search])
    wanted, (rows, entrants) = accentless_key(search), ranking.page(0, MOST_ENTRIES)
    named = (
        row
        for row in rows
        if wanted in accentless_key(player_name(board, row) or "") or row.entrant == search
    )
    return Page(list(named), entrants)
