"""Reading a run board. The top and the pages are the same for all; the rest is as one player sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.boards.catalog import Catalog
from app.boards.display import MASKED_BY_DEFAULT
from app.communities.directory import find_member
from app.communities.members import Member, load_members
from app.communities.names import masked_names
from app.errors import NotFoundError
from app.queries.caching.shared_pages import shared_page
from app.queries.periods import period_ranking
from app.results.periods import period_at
from app.rules.numbers import Amount
from app.runs.friends import friends_of
from app.runs.run import Status
from app.runs.series import read_board_id
from app.runs.undecided import OwnRuns
from app.standings.ranking import Page, Ranking, Row
from app.standings.what_if import WhatIfRanking
from app.storage.clock import clock
from app.storage.transactions import snapshot

TOP = 100
DEEPEST_RANK = 10_000


@dataclass(frozen=True, slots=True)
class PlayerRow:
    rank: int
    player_id: int
    name: str
    best: Amount
    status: Status


class RunBoard:
    """A week that lies before the first, or in the future, is simply empty."""

    def __init__(self, boards: Catalog, board_id: str) -> None:
        now = clock.now()
        self._board_id = board_id
        self._series, instant = read_board_id(board_id, now)
        self._board = board = self._series.board(boards)
        slot = board.timeline.at(instant)
        self._ranking: Ranking | None = period_ranking(board, period_at(board, slot, now)) if slot else None

    def top(self) -> list[PlayerRow]:
        return shared_page(self._board, None, self._board_id, lambda: self.page(1, TOP))

    def page(self, from_rank: int, limit: int) -> list[PlayerRow]:
        limit = min(limit, DEEPEST_RANK - from_rank + 1)
        return self._named(self._ranking.page(from_rank - 1, limit).rows if self._ranking else [])

    def around(self, member: Member, radius: int) -> list[PlayerRow]:
        return self._seen_by(member, lambda ranking: ranking.around(member.entrant, radius))

    def friends(self, member: Member) -> list[PlayerRow]:
        return self._among(member, [member.entrant, *friends_of(member)])

    def player(self, member: Member, player_id: str) -> PlayerRow:
        """Only the player themselves is shown anything but their public rank."""
        player = find_member(member.community, f"id:{player_id}")
        if player.id == member.id:
            rows = self._among(member, [member.entrant])
        else:
            rows = self._named(self._ranking.among([player.entrant]).rows if self._ranking else [])
        if not rows:
            raise NotFoundError(f"The player {player_id} has no rank on {self._board_id}.", "NOT_RANKED")
        return rows[0]

    def _among(self, member: Member, entrants: Sequence[str]) -> list[PlayerRow]:
        return self._seen_by(member, lambda ranking: ranking.among(entrants))

    def _seen_by(self, member: Member, read: Callable[[Ranking], Page]) -> list[PlayerRow]:
        if self._ranking is None:
            return []
        table = self._ranking.table
        with snapshot():
            # A week freezes only once it has no provisional run, so with one the table is live.
            if provisional := OwnRuns(member.community, member.entrant).results(self._series, table.span):
                own = WhatIfRanking(table, member.entrant, provisional)
                return self._named(read(own).rows, None if own.best is own.stored else member.entrant)
        return self._named(read(self._ranking).rows)

    def _named(self, rows: Sequence[Row], provisional: str | None = None) -> list[PlayerRow]:
        members = load_members(self._board.community, (row.entrant for row in rows))
        return [
            PlayerRow(
                rank=row.rank,
                player_id=members[row.entrant].number,
                name=masked_names(members[row.entrant], MASKED_BY_DEFAULT)[1],
                best=row.score.value,
                status=Status.PROVISIONAL if row.entrant == provisional else Status.ACCEPTED,
            )
            for row in rows
        ]
