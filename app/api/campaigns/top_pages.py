"""The first page of standings, made once for everyone who would see the same."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from app.actions.rankings import freshness
from app.actions.viewing import Viewer
from app.api.campaigns.access import boards, viewer
from app.boards.board import Board
from app.storage.recent import Recent


class Rendered(NamedTuple):
    body: bytes
    entrants: frozenset[str]


_pages: Recent[Rendered] = Recent(most=500)


def top_page(board: Board, query: Hashable, render: Callable[[Viewer], Rendered]) -> Rendered:
    reader = viewer()
    # An edit to what may be seen makes a new version, and so takes effect at once.
    key = (board.id, boards().version, reader.sees_all, query)
    anyone = Viewer(reader.community, reader.sees_all)
    shared = _pages.get(key, lambda: freshness(board), lambda: render(anyone))
    # Members see their own row neither blurred nor masked.
    return render(reader) if reader.member and reader.member.entrant in shared.entrants else shared
