"""The first page of standings, made once for everyone who would see the same."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from flask import Response, g

from app.api.campaigns.access import boards, viewer
from app.boards.board import Board
from app.http.repeats import allow_repeats
from app.queries.periods import freshness
from app.queries.permissions import Viewer
from app.storage.page_cache import PageCache


class Rendered(NamedTuple):
    body: bytes
    entrants: frozenset[str]

    def response(self) -> Response:
        return Response(self.body, mimetype="application/json")


_pages: PageCache[Rendered] = PageCache(most=500)


def top_page(board: Board, query: Hashable, render: Callable[[Viewer], Rendered]) -> Response:
    reader = viewer()
    # An edit to what may be seen makes a new version, and so takes effect at once.
    key = (board.id, boards().version, reader.sees_all, query)
    anyone = Viewer(reader.community, reader.sees_all)
    shared = _pages.get(key, lambda: freshness(board), lambda: render(anyone))
    if reader.member and reader.member.entrant in shared.entrants:
        return render(reader).response()  # Members see their own row neither blurred nor masked.
    response = shared.response()
    if reader.sees_all:  # What a member may see can change without a new version.
        allow_repeats(response, g.caller)
    return response
