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

LAST_PAGE = 1_000_000


class View(StrEnum):
    """What stands in place of the members' table."""

    WHY = "why"
    PERIODS = "periods"
    TEAMS = "teams"
    GROUPS = "groups"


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
        return cls(
            view=_read("view", Choice(View)),
            time_filter=_read("timeFilter", Choice(TimeFilter)),
            period=_read("period", Text(1, 100)),
            group=_read("group", Text(1, 200)),
            page=_read("page", QueryWhole(1, LAST_PAGE)) or 1,
            language=_read("lang", Text(1, 35)),
            accepted_languages=tuple(language for language, quality in request.accept_languages if quality),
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


def _read(name: str, field: fields.Field[Any]) -> Any:
    text = request.args.get(name)
    return load_field(name, field, text) if text else None
