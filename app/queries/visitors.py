"""The members who are served together. What one of them needs is read for all, in one query."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from bson import ObjectId

from app.boards.board import Board
from app.boards.entries import Entry, load_entries
from app.boards.teams import Team, load_teams
from app.communities.members import Member
from app.communities.state import State, cached_members
from app.queries.caching.shared_pages import own_records
from app.queries.viewers.permissions import prizes_of
from app.results.payouts import Payout
from app.standings.live_ranking import Group, LiveRanking, Memory
from app.standings.ranking import Ranking, Row
from app.standings.seats import load_seats
from app.standings.tables import Entrant, Table

T = TypeVar("T")


class Visitors:
    """`state` was read after all their requests arrived."""

    def __init__(self, state: State, entrants: Iterable[str] = ()) -> None:
        self.state, self._entrants = state, list(entrants)
        self._read: dict[Hashable, Any] = {}
        self._teams: dict[str, Team] = {}

    def once(self, key: Hashable, read: Callable[[], T]) -> T:
        if key not in self._read:
            self._read[key] = read()
        found: T = self._read[key]
        return found

    def look_up(self, key: Hashable, entrant: str, read: Callable[[list[str]], Mapping[str, T]]) -> T | None:
        """The first to ask for a `key` has it read for all."""
        if entrant not in self._entrants:
            return read([entrant]).get(entrant)
        return self.once(key, partial(read, self._entrants)).get(entrant)

    def entrant(self, table: Table, member: Member) -> Entrant:
        id, terms = member.entrant, table.terms
        entry = self.entry(table.board, id) if terms.reads_entries else None
        seat = self.look_up(("seat", table.id), id, partial(self._seats, table)) if terms.is_league else None
        return table.entrant(id, member, entry, seat)

    def entry(self, board: ObjectId, entrant: str) -> Entry | None:
        return self.look_up(("entry", board), entrant, partial(self._entries, board))

    def prizes(self, board: Board, entrant: str) -> list[Payout]:
        return self.look_up(("prizes", board.id), entrant, partial(prizes_of, board)) or []

    def row(self, ranking: Ranking, entrant: str) -> Row | None:
        """`ranking` is whole, not one division."""

        def read(entrants: list[str]) -> dict[str, Row]:
            return {row.entrant: row for row in ranking.among(entrants).rows}

        return self.look_up((type(ranking), ranking.table.id), entrant, read)

    def read_groups(self, ranking: Ranking) -> None:
        """Bring all their groups of a live league into memory, with the members in those."""

        def read(live: LiveRanking, memory: Memory) -> None:
            codes = set(self._seats(live.table, self._entrants).values())
            pages = memory.windows(live, list(map(Group, codes))) if codes else ()
            cached_members(self.state, (row.entrant for page in pages for row in page.rows))

        if isinstance(ranking, LiveRanking) and ranking.memory and ranking.table.terms.is_league:
            self.once(("groups", ranking.table.id), partial(read, ranking, ranking.memory))

    def teams(self, board: ObjectId, ids: Iterable[str]) -> Mapping[str, Team]:
        """These at least."""
        if missing := set(ids) - self._teams.keys():
            theirs = (entry.team for entry in self._entries(board, self._entrants).values() if entry)
            self._teams |= load_teams(self.state.community, (*missing, *theirs))
        return self._teams

    def _entries(self, board: ObjectId, entrants: list[str]) -> dict[str, Entry | None]:
        def read(keys: list[tuple[ObjectId, str]]) -> dict[tuple[ObjectId, str], Entry | None]:
            return dict.fromkeys(keys) | load_entries(self.state.community, keys)

        return own_records(self.state, board, entrants, read)

    def _seats(self, table: Table, entrants: list[str]) -> dict[str, str]:
        """Unlike that of an entry, the lack of a seat is not kept, since a score ends it."""
        return own_records(self.state, table.id, entrants, partial(load_seats, self.state.community))
