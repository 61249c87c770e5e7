"""The language of the request being answered: its catalogue of messages, and its locale."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from babel import Locale, localedata
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from flask import g, request

CATALOGUES = Path(__file__).parent / "translations"
SOURCE = "en"
DEFAULT_TAG = "en-GB"
LONGEST_TAG, MOST_ACCEPTED = 35, 30
LANGUAGES = (SOURCE, *sorted(path.stem for path in CATALOGUES.glob("*.po")))


class Language(NamedTuple):
    locale: Locale
    messages: NullTranslations

    @property
    def tag(self) -> str:
        return str(self.locale).replace("_", "-")


_spoken = ContextVar[Language | None]("language", default=None)


@contextmanager
def speaking(tag: str | None) -> Iterator[None]:
    """For a message, whose reader is not the one who asks."""
    outer = _spoken.set(_language(tag or DEFAULT_TAG) or _language(DEFAULT_TAG))
    try:
        yield
    finally:
        _spoken.reset(outer)


def language() -> Language:
    """The first that the request asks for and the page is known in. Never an error: error pages need one."""
    if spoken := _spoken.get():
        return spoken
    if "language" not in g:
        wanted = (request.args.get("lang", "")[:LONGEST_TAG], *accepted_languages(), DEFAULT_TAG)
        g.language = next(filter(None, map(_language, wanted)))
    chosen: Language = g.language
    return chosen


def accepted_languages() -> tuple[str, ...]:
    """The browser's, best first. They are bounded, because pages are cached by them."""
    return tuple(tag[:LONGEST_TAG] for tag, quality in request.accept_languages[:MOST_ACCEPTED] if quality)


def gettext(message: str) -> str:
    return language().messages.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return language().messages.ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    return language().messages.pgettext(context, message)


@lru_cache(maxsize=1_000)
def _language(tag: str) -> Language | None:
    primary, territory, *_ = *re.split("[-_]", tag.lower()), ""
    if primary not in LANGUAGES:
        return None
    is_regional = f"{primary}_{territory.upper()}" in localedata.locale_identifiers()
    return Language(Locale(primary, territory.upper() if is_regional else None), _messages(primary))


@cache
def _messages(primary: str) -> NullTranslations:
    """Compiled in memory, so that no build step can leave a stale copy."""
    if primary == SOURCE:
        return NullTranslations()
    compiled = BytesIO()
    with (CATALOGUES / f"{primary}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    return GNUTranslations(BytesIO(compiled.getvalue()))
