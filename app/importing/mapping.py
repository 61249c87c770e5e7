"""A mapping: all that has to be said about a file in order to read it."""

import codecs
import io
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Self

from msgspec import Struct

from app.errors import InvalidError, LaurelError
from app.importing.conditions import Condition
from app.importing.problems import Option, extended
from app.importing.values.numbers import DecimalMark
from app.importing.values.times import DateOrder, RepeatedHour, TimeStyle, read_time, read_zone
from app.rules.event_fields import MOST_FIELDS, name_problem
from app.rules.measures import Action

ACTIONS = (Action.ADD, Action.SUBTRACT, Action.OVERWRITE)
MOST_VALUES = 50
LONGEST_OPTION = 2_000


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
    **dict.fromkeys(("user", "metric", "action", "date_columns", "replace", "add", "move"), (Kind.EVENTS,)),
    "fields": (Kind.EVENTS,),
    "display_names": (Kind.EVENTS, Kind.ENTRIES),
    **dict.fromkeys(("values", "occurred_at", "create_fields"), (Kind.EVENTS, Kind.MEMBERS)),
    **dict.fromkeys(("leaderboard", "accept_terms"), (Kind.ENTRIES,)),
}


class FileMapping(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: Kind = Kind.EVENTS
    encoding: str | None = None
    sheet: str | None = None
    section: str | None = None
    columns: dict[str, str] = {}
    """What the file calls a column, where that is not its usual name. "" says that it has none."""
    values: tuple[tuple[str, str], ...] = ()
    """Metrics, each with the column or the sum of columns that holds it."""
    fields: tuple[tuple[str, str], ...] = ()
    """The fields of events, each with its column."""
    date_columns: bool = False
    """Whether each column whose title is a date holds the values of that day."""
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
    add: bool = False
    """The two answers to a row that has the member, metric and time of an earlier one, and another value."""
    move: bool = False
    """Whether a row may replace one that has its id, but another time or member."""
    display_names: bool = False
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
        _ = self.default_time, [each.bound(self.decimal, self.times) for each in self.conditions]
        self.check_layout()
        for mistake in self._mistakes():
            raise mistake
        return self

    def check_layout(self) -> None:
        """All that has to be right before a file's first rows can be shown."""
        if not _is_text_encoding(self.encoding or "utf-8"):
            raise _mistake("encoding", "{name} is not a text encoding.", name=self.encoding)

    def _mistakes(self) -> Iterator[LaurelError]:
        for name, kinds in ONLY_FOR.items():
            if getattr(self, name) and self.kind not in kinds:
                yield _mistake(name, "does not apply to a file of {kind}.", kind=self.kind)
        if self.kind is Kind.ENTRIES and not self.leaderboard:
            yield _mistake("leaderboard", "must say which leaderboard the entries are for.")
        for column in self.columns.keys() - COLUMNS[self.kind]:
            known = ", ".join(COLUMNS[self.kind])
            yield _mistake("columns", "knows no column {column}, only {known}.", column=column, known=known)
        if self.user and self.columns.get("user"):
            yield _mistake("user", "cannot go together with a column of members.")
        if self.values and (self.metric or self.columns.get("metric") or self.columns.get("value")):
            yield _mistake("values", "names metrics and their columns, so name no other metric or value.")
        if self.replace and self.add:
            yield _mistake("add", "cannot go together with {other}.", other=Option("replace"))
        if self.move and not self.replace:
            yield _mistake("move", "needs {other}.", other=Option("replace"))
        named = (self.columns.get(each) for each in ("value", "occurredAt", "id"))
        if self.date_columns and (self.values or self.occurred_at or any(named)):
            yield _mistake("date_columns", "gives the values and their times, so name no others, and no ids.")
        if not all(metric.strip() and titles.strip() for metric, titles in self.values):
            yield _mistake("values", "needs a metric and a column, as in steps=Total Steps.")
        if len(self.values) > MOST_VALUES:
            yield _mistake("values", "takes at most {most} metrics.", most=MOST_VALUES)
        if len(self.fields) > MOST_FIELDS:
            yield _mistake("fields", "takes at most {most} fields.", most=MOST_FIELDS)
        for index, (name, title) in enumerate(self.fields):
            if problem := "is given twice" if name in dict(self.fields[:index]) else name_problem(name):
                yield _mistake(
                    "fields", "has the name {name}, which {problem}.", name=repr(name), problem=problem
                )
            if not title.strip():
                yield _mistake("fields", "needs a name and a column, as in stake=Bet Size.")


def _mistake(option: str, sentence: str, **params: object) -> InvalidError:
    return InvalidError(f"{{field}} {sentence}", field=Option(option), **params)


def _is_text_encoding(name: str) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), codecs.lookup(name).name)
    except (LookupError, ValueError):
        return False
    return True
