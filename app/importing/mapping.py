"""A mapping: all that has to be said about a file in order to read it."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Self

from msgspec import Struct

from app.errors import InvalidError, LaurelError
from app.importing.numbers import DecimalMark
from app.importing.problems import Option, extended
from app.importing.times import DateOrder, RepeatedHour, TimeStyle, read_time, read_zone
from app.rules.measures import Action
from app.rules.names import search_key

ACTIONS = (Action.ADD, Action.SUBTRACT, Action.OVERWRITE)
MOST_VALUES = 50
LONGEST_OPTION = 2_000

_WHOLE = re.compile(r"(-?\d+)[.,]00?")


class Kind(StrEnum):
    EVENTS = "events"
    MEMBERS = "members"
    ENTRIES = "entries"


COLUMNS = {
    Kind.EVENTS: ("user", "metric", "value", "occurredAt", "action", "id"),
    Kind.MEMBERS: (
        *("username", "externalId", "email", "displayName"),
        *("roles", "tags", "status", "tier", "level", "badges"),
    ),
    Kind.ENTRIES: ("user", "team", "group", "acceptTerms"),
}
ONLY_FOR = {
    **dict.fromkeys(("user", "metric", "action", "replace"), (Kind.EVENTS,)),
    **dict.fromkeys(("values", "occurred_at", "create_fields"), (Kind.EVENTS, Kind.MEMBERS)),
    **dict.fromkeys(("leaderboard", "accept_terms"), (Kind.ENTRIES,)),
}


class Condition(NamedTuple):
    """Which rows count: `Type=buy,sell` or `Type!=balance`."""

    title: str
    texts: frozenset[str]
    is_negated: bool
    written: str
    """The texts as they were given."""

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := re.fullmatch(r"(.+?)(!?)=([^\r\n]*)", text)):
            raise _mistake("where", "takes COLUMN=A,B or COLUMN!=A, and not {text}.", text=repr(text))
        texts = next(csv.reader([match[3]], skipinitialspace=True)) or [""]
        return cls(match[1].strip(), frozenset(map(_comparable, texts)), bool(match[2]), match[3])

    def holds(self, cell: str) -> bool:
        return (_comparable(cell) in self.texts) != self.is_negated


class FileMapping(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: Kind = Kind.EVENTS
    encoding: str | None = None
    sheet: str | None = None
    section: str | None = None
    columns: dict[str, str] = {}
    """What the file calls a column, where that is not its usual name. "" says that it has none."""
    values: tuple[tuple[str, str], ...] = ()
    """Metrics, each with the column or the sum of columns that holds it."""
    where: tuple[str, ...] = ()
    skip_empty: bool = False
    user: str | None = None
    metric: str | None = None
    action: Action | None = None
    occurred_at: str | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    time_zone: str | None = None
    repeated_hour: RepeatedHour | None = None
    replace: bool = False
    create_users: bool = False
    create_fields: bool = False
    leaderboard: str | None = None
    accept_terms: bool = False

    @property
    def conditions(self) -> list[Condition]:
        return list(map(Condition.parse, self.where))

    @property
    def times(self) -> TimeStyle:
        zone = read_zone(self.time_zone) if self.time_zone else None
        if self.time_zone and zone is None:
            sentence = "{name} is neither an IANA zone, such as Europe/London, nor an offset, such as +02:00."
            raise _mistake("time_zone", sentence, name=self.time_zone)
        return TimeStyle(self.date_order, zone, self.repeated_hour)

    @property
    def default_time(self) -> datetime | None:
        times = self.times
        try:
            return read_time(self.occurred_at, times) if self.occurred_at else None
        except InvalidError as error:
            said = {"field": Option("occurred_at"), "text": repr(self.occurred_at)}
            raise extended(error, "{field} {text} {}", **said) from None

    def checked(self) -> Self:
        """Refuses what is wrong with it whatever the file. The error's `field` is the part at fault."""
        _ = self.conditions, self.default_time
        for mistake in self._mistakes():
            raise mistake
        return self

    def _mistakes(self) -> Iterator[LaurelError]:
        for name, kinds in ONLY_FOR.items():
            if getattr(self, name) and self.kind not in kinds:
                yield _mistake(name, "does not apply to a file of {kind}.", kind=self.kind)
        if self.kind is Kind.ENTRIES and not self.leaderboard:
            yield _mistake("leaderboard", "must say which leaderboard the entries are for.")
        for column in self.columns.keys() - COLUMNS[self.kind]:
            known = ", ".join(COLUMNS[self.kind])
            yield _mistake("columns", "knows no column {column}, only {known}.", column=column, known=known)
        if not _is_text_encoding(self.encoding or "utf-8"):
            yield _mistake("encoding", "{name} is not a text encoding.", name=self.encoding)
        if self.user and self.columns.get("user"):
            yield _mistake("user", "cannot go together with a column of members.")
        if self.values and (self.metric or self.columns.get("metric") or self.columns.get("value")):
            yield _mistake("values", "names metrics and their columns, so name no other metric or value.")
        if not all(metric.strip() and titles.strip() for metric, titles in self.values):
            yield _mistake("values", "needs a metric and a column, as in steps=Total Steps.")
        if len(self.values) > MOST_VALUES:
            yield _mistake("values", "takes at most {most} metrics.", most=MOST_VALUES)


def _comparable(text: str) -> str:
    """Some programs write every 6 as 6.0."""
    return whole[1] if (whole := _WHOLE.fullmatch(text.strip())) else search_key(text)


def _mistake(option: str, sentence: str, **params: object) -> InvalidError:
    return InvalidError(f"{{field}} {sentence}", field=Option(option), **params)


def _is_text_encoding(name: str) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), codecs.lookup(name).name)
    except (LookupError, ValueError):
        return False
    return True
