"""A campaign's public address, and the snippet that puts it in another site."""

from dataclasses import dataclass
from html import escape

from flask import url_for

from app.boards.appearance import Widget
from app.boards.board import Board
from app.queries.viewers.permissions import Viewer

TOKEN_PLACEHOLDER = "MEMBER_TOKEN"
HEIGHT_WITHOUT_SCRIPT = "720"


@dataclass(frozen=True)
class Embed:
    address: str
    snippet: str
    """HTML as plain text. Unless guests are let in, the site puts a member's token in it."""
    is_open_to_guests: bool
    widget: Widget


def embed_of(board: Board) -> Embed:
    """Call it within a request, from which the address takes its host."""
    widget = Widget.of(board.display)
    address = url_for("board.page", community=board.community, slug=board.slug, _external=True)
    is_open = Viewer.guest(board.community).may_see(board)
    source = address if is_open else f"{address}#token={TOKEN_PLACEHOLDER}"
    return Embed(address, _snippet(source, board.name, widget), is_open, widget)


def _snippet(source: str, title: str, widget: Widget) -> str:
    """A percentage of the height is one of the window: the frame's parent seldom has a height of its own."""
    height = widget.height or ""
    is_fixed, limit = height.isdigit(), f"; max-height: {height[:-1]}vh" if height.endswith("%") else ""
    attributes = {
        "src": source,
        "title": title,
        "width": widget.width,
        "height": height if is_fixed else HEIGHT_WITHOUT_SCRIPT,
        "style": f"border: 0; max-width: 100%{limit}",
    }
    written = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
    if is_fixed:
        return f"<iframe {written}></iframe>"
    script = url_for("send_asset", package="board", name="embed.js", _external=True)
    return f'<iframe {written} data-laurel></iframe>\n<script src="{escape(script)}" async></script>'
