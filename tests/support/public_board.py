"""The public board as a test reads it over HTTP."""

import re
from html import unescape

from bson import ObjectId

from app.boards.board import Board
from app.web.board.embedding import embed_of
from tests.support.api import paying, prize

ASKS = [{"name": "Address", "isRequired": True}, {"name": "Shirt size"}]


def address_of(board):
    return f"/c/{board.api.community}/{board.created['slug']}"


def snippet_at(transport, site, board):
    with transport.app.test_request_context(base_url=site):
        return embed_of(Board.one(id=ObjectId(board.id))).snippet


def visit(viewer, board, query="", **headers):
    """`viewer` is an `Api`; a header's name is written with underscores."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return viewer.get(address_of(board) + query, headers=named)


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", re.sub(r"</?(bdi|code)[^>]*>", "", html))).split())


def part(answer, start, end):
    """The words from the first match of `start` to the next of `end`; None without one."""
    found = re.search(f"{start}(.*?){end}", answer.text, re.DOTALL)
    return words(found[1]) if found else None


def rows(answer):
    """The words of each row, without what only a phone shows."""
    assert answer.status == 200, words(answer.text)
    body = answer.text.partition("<tbody>")[2]
    return [
        words(row.partition('<td class="narrow')[0]) for row in re.findall(r"<tr.*?</tr>", body, re.DOTALL)
    ]


def pinned(answer):
    return part(answer, '<div class="pinned"[^>]*>', "</div>")


def open_to_guests(api, **settings):
    assert api.patch("/v1/community", {"allowGuestPreview": True}).status == 200
    return api.board(isPreviewEnabled=True, **settings)


def won_by_ann(api, **settings):
    """A finished board on which ann has a trophy to claim, and bob has been paid."""
    board = api.board(**paying(prize(1, 100, prizeName="Trophy", customFields=ASKS), 50), **settings)
    api.score(ann=20, bob=10)
    board.finish()
    return board


def advice(answer):
    """What stands under the member's own row."""
    return part(answer, '<p class="advice[^>]*>', "(?:<a|</p>)")


def reasons(viewer, board, query=""):
    return part(visit(viewer, board, f"?view=why{query}"), '<ul class="reasons">', "</ul>")


def act(viewer, board, action, **fields):
    return viewer.post(f"{address_of(board)}/{action}", {"fields": fields})
