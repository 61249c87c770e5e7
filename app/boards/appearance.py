"""What a campaign's `widget` and `banner` come to. They are stored as sent, so each value is checked here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from app.boards.display import Display
from app.rules.addresses import is_web_address
from app.rules.exact_json import JsonText, from_json

DEFAULT_WIDTH = "100%"
THEMES = ("light", "dark")

# Nothing that this lets through can end a source or a directive in a content security policy.
_SITE = re.compile(r"((?:https?://)?(?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)*(?::(?:[0-9]{1,5}|\*))?)(?:/\S*)?")
_LOOPBACK = re.compile(r"((.+\.)?localhost|127(\.[0-9]{1,3}){3})(:[0-9*]+)?")
_LENGTH = re.compile(r"([1-9][0-9]{0,3}%?)(?:px)?")
_FAMILY = re.compile(r"""\s*(["']?)(\w[\w -]{0,99}?)\1\s*""")
_GENERIC_FAMILIES = ("serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui")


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
    height: str | None = None
    """None leaves it to the content."""
    button: Button | None = None
    theme: str | None = None
    """None leaves it to the visitor's preference."""
    font: str | None = None
    """A list of font families, as CSS writes it."""

    @classmethod
    def of(cls, display: Display) -> "Widget":
        return _widget_of(display.widget)

    @property
    def frame_ancestors(self) -> tuple[str, ...]:
        """A site without a scheme takes Laurel's own, but a developer's own machine seldom has HTTPS."""
        local = (site for site in self.sites if "://" not in site and _LOOPBACK.fullmatch(site))
        return tuple(dict.fromkeys([*self.sites, *(f"http://{site}" for site in local)]))


@dataclass(frozen=True)
class Banner:
    title: str = ""
    description: str = ""
    image: str | None = None

    @classmethod
    def of(cls, display: Display) -> "Banner":
        return _banner_of(display.banner)


def unused_settings(display: Display) -> list[str]:
    """A warning for each key or value of `widget` and `banner` that has no effect."""
    warnings: list[str] = []
    _widget(_Settings.of("widget", display.widget, warnings))
    _banner(_Settings.of("banner", display.banner, warnings))
    return warnings


class _Settings:
    """A JSON object that is being read. What cannot be used adds a warning; null and "" count as absent."""

    def __init__(self, path: str, sent: dict[str, Any], warnings: list[str]) -> None:
        self._path, self._warnings = path, warnings
        self._sent = {key: value for key, value in sent.items() if value not in (None, "")}

    @classmethod
    def of(cls, path: str, stored: JsonText | None, warnings: list[str]) -> "_Settings":
        return cls(path, from_json(stored or "{}") or {}, warnings)

    def __contains__(self, key: str) -> bool:
        return key in self._sent

    def warn(self, key: str, reason: str) -> None:
        self._warnings.append(f"{self._path}.{key[:100]} has no effect: {reason}.")

    def expect(self, *keys: str) -> None:
        for key in self._sent:
            if key not in keys:
                self.warn(key, f"{self._path} takes {', '.join(keys)}")

    def read(self, key: str, parse: Callable[[Any], Any], wanted: str) -> Any:
        """`parse` gives None for a value that is not what is `wanted`."""
        value = parse(self._sent[key]) if key in self else None
        if value is None and key in self:
            self.warn(key, f"it must be {wanted}")
        return value

    def part(self, key: str, *keys: str) -> "_Settings":
        part = _Settings(f"{self._path}.{key}", self.read(key, _a(dict), "an object") or {}, self._warnings)
        part.expect(*keys)
        return part

    def text(self, key: str) -> str:
        return self.read(key, _a(str), "text") or ""

    def address(self, key: str) -> str | None:
        address: str | None = self.read(key, _address, "an http or https address")
        return address

    def is_enabled(self) -> bool:
        return self.read("enabled", _a(bool), "true or false") is not False


def _widget(sent: _Settings) -> Widget:
    sent.expect("enabled", "whitelistedDomains", "size", "button", "ctaButton", "theme", "font")
    entries = sent.read("whitelistedDomains", _a(list), "a list") or []
    sites = [_SITE.fullmatch(entry.strip().lower()) for entry in entries]
    ignored = {index: entry for index, entry in enumerate(entries) if not sites[index]}
    for index in ignored:
        sent.warn(f"whitelistedDomains[{index}]", "it must name a site, such as www.example.com")
    width, height = _size(sent.part("size", "type", "value"))
    button, other = (_button(sent.part(key, "enabled", "text", "link")) for key in ("button", "ctaButton"))
    if button and other and button != other:
        sent.warn("ctaButton", "widget.button is shown in its place")
    theme = sent.read("theme", _one_of(*THEMES, "auto"), "light, dark or auto")
    widget = Widget(
        sites=tuple(dict.fromkeys(site[1] for site in sites if site)),
        ignored=tuple(ignored.values()),
        width=width or DEFAULT_WIDTH,
        height=height,
        button=button or other,
        theme=theme if theme in THEMES else None,
        font=sent.read("font", _font, "font families with commas between, such as Georgia, serif"),
    )
    return widget if sent.is_enabled() else Widget()


def _size(sent: _Settings) -> tuple[str | None, str | None]:
    kind = sent.read("type", _one_of("custom", "dynamic"), "custom or dynamic")
    lengths = sent.part("value", "width", "height")
    if "type" in sent and kind != "custom":
        if "width" in lengths or "height" in lengths:
            sent.warn("value", "it needs the type custom")
        return None, None
    width, height = (lengths.read(key, _length, "pixels or a percentage") for key in ("width", "height"))
    return width, height


def _button(sent: _Settings) -> Button | None:
    if not sent.is_enabled():
        return None
    text, link = sent.text("text"), sent.address("link")
    if "link" not in sent and ("text" in sent or "enabled" in sent):
        sent.warn("text" if "text" in sent else "enabled", "the button needs a link")
    return Button(text, link) if link else None


def _banner(sent: _Settings) -> Banner:
    sent.expect("enabled", "title", "description", "image", "imageUrl")
    image, other = sent.address("image"), sent.address("imageUrl")
    if image and other and image != other:
        sent.warn("imageUrl", "banner.image is shown in its place")
    banner = Banner(sent.text("title"), sent.text("description"), image or other)
    return banner if sent.is_enabled() else Banner()


def _a(kind: type) -> Callable[[object], object]:
    return lambda sent: sent if isinstance(sent, kind) else None


def _one_of(*words: str) -> Callable[[object], str | None]:
    return lambda sent: sent.lower() if isinstance(sent, str) and sent.lower() in words else None


def _address(sent: object) -> str | None:
    return sent if isinstance(sent, str) and is_web_address(sent) else None


def _length(sent: object) -> str | None:
    """Pixels or a percentage, as an iframe's attributes take them."""
    length = _LENGTH.fullmatch(str(sent))
    return length[1] if length else None


def _font(sent: object) -> str | None:
    matches = [_FAMILY.fullmatch(each) for each in sent.split(",")] if isinstance(sent, str) else [None]
    if not all(matches):
        return None
    families = (match[2] for match in matches if match)
    return ", ".join(each if each.lower() in _GENERIC_FAMILIES else f'"{each}"' for each in families)


@lru_cache(maxsize=1_000)
def _widget_of(stored: JsonText | None) -> Widget:
    return _widget(_Settings.of("widget", stored, []))


@lru_cache(maxsize=1_000)
def _banner_of(stored: JsonText) -> Banner:
    return _banner(_Settings.of("banner", stored, []))
