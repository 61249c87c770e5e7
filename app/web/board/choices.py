"""What the request asks to see."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import urlencode

from flask import request
from marshmallow import fields

from app.boards.appearance import THEMES
from app.boards.display import TimeFilter
from app.http.fields import Choice, QueryWhole, Text
from app.http.parsing import load_field
from app.web.board.languages import LONGEST_TAG, accepted_languages

LAST_PAGE = 1_000_000


class View(StrEnum):
    """What the middle of the page shows. Without one, that is the teams' table, or else the members'."""

    MEMBERS = "members"
    WHY = "why"
    PERIODS = "periods"
    TEAMS = "teams"
    GROUPS = "groups"
    DRAWS = "draws"
    SCREEN = "screen"


_QUERY: dict[str, fields.Field[Any]] = {
    "view": Choice(View),
    "timeFilter": Choice(TimeFilter),
    "period": Text(1, 100),
    "group": Text(1, 200),
    "page": QueryWhole(1, LAST_PAGE),
    "lang": Text(1, LONGEST_TAG),
}


@dataclass(frozen=True)
class Choices:
    view: View | None
    time_filter: TimeFilter | None
    period: str | None
    group: str | None
    page: int
    language: str | None
    accepted_languages: tuple[str, ...]
    theme: str | None

    @classmethod
    def asked(cls) -> "Choices":
        query = request.args
        given = {
            name: load_field(name, field, text) for name, field in _QUERY.items() if (text := query.get(name))
        }
        return cls(
            view=given.get("view"),
            time_filter=given.get("timeFilter"),
            period=given.get("period"),
            group=given.get("group"),
            page=given.get("page", 1),
            language=given.get("lang"),
            accepted_languages=accepted_languages(),
            theme=asked_theme(),
        )

    @property
    def languages(self) -> tuple[str, ...]:
        """The most wanted first."""
        return (self.language,) if self.language else self.accepted_languages

    def link(
        self,
        time_filter: TimeFilter | None = None,
        period: str | None = None,
        page: int = 1,
        view: str | None = None,
        group: str | None = None,
    ) -> str:
        """To another view of the same board, in the same language and theme."""
        wanted = {
            "view": view,
            "timeFilter": time_filter,
            "period": period,
            "group": group,
            "page": page if page > 1 else None,
        }
        wanted |= {"lang": self.language, "theme": self.theme}
        return "?" + urlencode({name: value for name, value in wanted.items() if value})

    def link_to_page(self, page: int) -> str:
        return self.link(self.time_filter, self.period, page, self.view, self.group)


def asked_theme() -> str | None:
    """Never an error, because error pages have a theme too."""
    asked = request.args.get("theme")
    return asked if asked in THEMES else None


def is_on_a_wall() -> bool:
    return request.args.get("view") == View.SCREEN


def asks_why() -> bool:
    return request.args.get("view") == View.WHY


def asked_priority() -> str | None:
    """Only the page's script gives one."""
    return request.headers.get("Laurel-Priority")
