"""The members whose pages are drawn together. What one of them needs is read for all, in one query."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from app.boards.board import Board
from app.communities.credentials import Holder, cached_credentials, digest_of
from app.communities.state import State, cached_members
from app.queries.viewers.permissions import prizes_of
from app.results.payouts import Payout
from app.standings.ranking import Ranking, Row

T = TypeVar("T")


class Visitors:
    """`state` was read after all their requests arrived. It admits nobody: each token is checked later."""

    def __init__(self, state: State | None, tokens: Iterable[str] = ()) -> None:
        self.state, self.entrants = state, list[str]()
        self._read: dict[Hashable, Mapping[Any, Any]] = {}
        if state:
            credentials = cached_credentials(state, map(digest_of, tokens)).values()
            subjects = {each.subject_or_id for each in credentials if each.holder is Holder.MEMBER}
            self.entrants = list(cached_members(state, subjects))

    def prizes(self, board: Board, entrant: str) -> list[Payout]:
        return self._look_up(("prizes", board.id), entrant, partial(prizes_of, board)) or []

    def row(self, ranking: Ranking, entrant: str) -> Row | None:
        def read(entrants: list[str]) -> dict[str, Row]:
            return {row.entrant: row for row in ranking.among(entrants).rows}

        if ranking.table.terms.divisions:  # The others are in other groups.
            return read([entrant]).get(entrant)
        return self._look_up((type(ranking), ranking.table.id), entrant, read)

    def _look_up(self, key: Hashable, entrant: str, read: Callable[[list[str]], Mapping[str, T]]) -> T | None:
        if entrant not in self.entrants:
            return read([entrant]).get(entrant)
        if key not in self._read:
            self._read[key] = read(self.entrants)
        return self._read[key].get(entrant)
