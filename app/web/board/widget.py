"""What a campaign's `widget` settings come to. They are stored as sent, so each is checked here."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from app.boards.display import Display
from app.http.fields import is_web_address
from app.rules.exact_json import from_json

DEFAULT_WIDTH, DEFAULT_HEIGHT = "100%", "720"

# Nothing that this lets through can end a source or a directive in a content security policy.
_SITE = re.compile(r"((?:https?://)?(?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)*(?::(?:[0-9]{1,5}|\*))?)(?:/\S*)?")
_LENGTH = re.compile(r"([1-9][0-9]{0,3}%?)(?:px)?")


class Button(NamedTuple):
    text: str
    link: str


@dataclass(frozen=True)
class Widget:
    sites: tuple[str, ...] = ()
    """Those that may frame the board, as a content security policy names them."""
    ignored: tuple[str, ...] = ()
    """The entries of `whitelistedDomains` that name no site."""
    width: str = DEFAULT_WIDTH
    height: str = DEFAULT_HEIGHT
    button: Button | None = None

    @classmethod
    def of(cls, display: Display) -> "Widget":
        sent = from_json(display.widget or "{}") or {}
        if not sent.get("enabled", True):
            return cls()
        sites = {
            entry: _SITE.fullmatch(entry.strip().lower()) for entry in sent.get("whitelistedDomains", ())
        }
        size, button = sent.get("size") or {}, sent.get("button") or {}
        lengths = (size.get("value") or {}) if size.get("type", "custom") == "custom" else {}
        has_button = button.get("enabled", True) and is_web_address(button.get("link") or "")
        return cls(
            sites=tuple(dict.fromkeys(site[1] for site in sites.values() if site)),
            ignored=tuple(entry for entry, site in sites.items() if not site),
            width=_length(lengths.get("width")) or DEFAULT_WIDTH,
            height=_length(lengths.get("height")) or DEFAULT_HEIGHT,
            button=Button(button.get("text") or "Take part", button["link"]) if has_button else None,
        )


def _length(sent: object) -> str | None:
    """Pixels or a percentage, as an iframe's attributes take them."""
    length = _LENGTH.fullmatch(str(sent))
    return length[1] if length else None
