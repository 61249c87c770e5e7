"""How a campaign is shown. Nothing here changes a result."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import Any

from msgspec import Struct

from app.rules.exact_json import JsonText, from_json
from app.rules.metrics import is_community_metric
from app.rules.score_format import ScoreFormat

MOST_COLUMNS = 50
MOST_MASKS = 100
MOST_LANGUAGES = 100
MOST_SITES = 50
LARGEST_TRANSLATIONS = 256 * 1024

USER_COLUMN = "user"
MEMBER_COLUMNS = ("tier", "level", "badges", "email")
WALLET_COLUMNS = ("xp", "coins")
BUILT_IN_COLUMNS = (USER_COLUMN, *MEMBER_COLUMNS, *WALLET_COLUMNS)
NAME_DETAILS = ("name", "username", "displayname", "externalid")
MASKED_BY_DEFAULT = ("email", "externalid")

_SPELLINGS = {name: name for name in (*BUILT_IN_COLUMNS, *NAME_DETAILS)} | {
    "xps": "xp",
    "coin": "coins",
    "currencies": "coins",
    "badge": "badges",
    "tiers": "tier",
    "levels": "level",
    "emailaddress": "email",
    "fullname": "name",
}


class TimeFilter(StrEnum):
    ALL_TIME = "all-time"
    DAILY = "daily"
    WEEKLY = "weekly"
    MONTHLY = "monthly"
    YEARLY = "yearly"


class Column(Struct, frozen=True):
    name: str
    is_visible: bool = True


class Display(Struct, frozen=True, kw_only=True, dict=True):
    """Settings whose shape is open are kept as the JSON that was sent."""

    description: str = ""
    image: str | None = None
    columns: tuple[Column, ...] = (Column(USER_COLUMN),)
    time_filters: tuple[TimeFilter, ...] = ()
    top_only: bool = False
    top_limit: int = 0
    includes_dummies: bool = False
    allows_preview: bool = False
    banner: JsonText = "{}"
    widget: JsonText | None = None
    page_config: JsonText | None = None
    translations: JsonText | None = None
    masks: JsonText = "[]"
    score_format: ScoreFormat | None = None
    score_description: str | None = None

    @property
    def visible_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.is_visible]

    @property
    def field_columns(self) -> list[str]:
        """The visible columns that may name a user field."""
        return [
            name
            for name in self.visible_columns
            if name not in BUILT_IN_COLUMNS and is_community_metric(name)
        ]

    @cached_property
    def mask_wishes(self) -> dict[str, bool]:
        """Each detail that a mask names, in lower case, and whether it is to be shown only in part."""
        wishes = filter(None, map(read_mask, from_json(self.masks)))
        return dict(sorted(wishes, key=lambda wish: wish[1]))  # Of two that disagree, the mask wins.

    @cached_property
    def masked_details(self) -> frozenset[str]:
        """The details, in lower case, of which other members and guests see only a part."""
        wishes = dict.fromkeys(MASKED_BY_DEFAULT, True) | self.mask_wishes
        masked = {detail for detail, is_partial in wishes.items() if is_partial}
        masked |= set(map(usual_spelling, masked))
        if masked & {"name", USER_COLUMN}:
            masked |= {"username", "displayname"}
        return frozenset(masked)

    def translated(self, subject: str, languages: Iterable[str]) -> str | None:
        """The `name` or `description` in the first of `languages` that it is known in."""
        rows = from_json(self.translations or "{}").get(subject) or []
        known = {_tag(row["languageCode"]): row["translation"] for row in rows if row["translation"]}
        for language in map(_tag, languages):
            primary = language.partition("-")[0]
            related = (text for tag, text in known.items() if tag.partition("-")[0] == primary)
            if text := known.get(language) or known.get(primary) or next(related, None):
                return str(text)
        return None


def arranged(columns: Iterable[Column]) -> tuple[Column, ...]:
    """`user` comes first and is always shown; of a repeated name, the first counts."""
    by_name = {USER_COLUMN: Column(USER_COLUMN)}
    for column in columns:
        by_name.setdefault(column.name, column)
    return tuple(by_name.values())


def read_mask(row: dict[str, Any]) -> tuple[str, bool] | None:
    """The detail that a row names, and whether it is shown only in part.

    The key beside `field` may have any name, so that a wish for privacy is not lost to its spelling.
    """
    detail = row.get("field")
    wishes = [value for key, value in row.items() if key != "field" and value in ("full", "partial")]
    return (detail.lower(), "partial" in wishes) if isinstance(detail, str) and wishes else None


def usual_spelling(name: str) -> str:
    """The built-in column or detail that a name is another spelling of; or else the name."""
    return _SPELLINGS.get(re.sub(r"[ _-]", "", name.lower()), name)


def _tag(language: str) -> str:
    return language.lower().replace("_", "-")
