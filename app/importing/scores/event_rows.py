"""From the cells of a row to the events that it states."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from typing import NamedTuple

from msgspec import Struct

from app.actions.scores.submissions import Submission, check_metric, check_time
from app.errors import InvalidError, LaurelError
from app.importing.importer import Importer, LeftOutError
from app.importing.mapping import ACTIONS
from app.importing.problems import Option, extended
from app.importing.report import Omission
from app.importing.rosters.people import read_user, required
from app.importing.scores.field_cells import FieldReader
from app.importing.scores.metrics import Metrics
from app.importing.tables.cells import cell_at, identifier, is_error, joined, read_cell
from app.importing.tables.second_header import SecondHeader
from app.importing.tables.total_rows import is_label, is_plain_total
from app.importing.values.gaps import Gaps
from app.importing.values.numbers import is_blank, is_no_result
from app.importing.values.times import is_nearly_a_date, lacks_seconds, means_never
from app.rules.event_fields import Fields
from app.rules.measures import Action
from app.rules.numbers import LIMIT, SCALE, Amount
from app.storage.clock import clock

_ACTIONS = {each.value: each for each in ACTIONS}


class EventRow(Struct, frozen=True, gc=False):
    user: str
    values: list[tuple[str, Amount, datetime]]
    action: Action
    key: str | None
    is_bare: bool
    """It has no time of its own and, if the file is one member's, no first cell: as a total has not."""
    could_be_header: bool
    fields: Fields | None = None


class _Source(NamedTuple):
    """The columns whose sum is one event's value. The row gives what this does not."""

    places: list[int]
    metric: str | None = None
    day: datetime | None = None


class EventReader:
    def __init__(self, importer: Importer, metrics: Metrics) -> None:
        sheet, mapping = importer.sheet, importer.mapping
        self._sheet = sheet
        self._mapping, self._conventions, self._now = mapping, importer.conventions, clock.now()
        self._on_blank: Callable[[int], None] = partial(importer.report.leave_out, reason=Omission.BLANK)
        self._default_time, self._names = mapping.default_time, sheet.header.names
        self._user = None if mapping.user else sheet.place("user")
        self._metric = None if mapping.values else sheet.place("metric")
        self._action, self._id = sheet.place("action"), None if sheet.days else sheet.place("id")
        self._times = [] if sheet.days else sheet.places("occurredAt")
        self._value = None if mapping.values or sheet.days else sheet.place("value")
        self._sources = [_Source(sheet.terms(titles), metrics.key(name)) for name, titles in mapping.values]
        self._sources += self._days(importer) if self._value is None else [_Source([self._value])]
        # A file with a column of values keeps its ids even then: it may have been imported with them.
        if mapping.values and self._id == self._user and "id" not in mapping.columns:
            self._id = None
        self._time_title = "+".join(self._names[at] for at in self._times) or "The time"
        self._metric_of = lru_cache(1_024)(partial(read_cell, self._title(self._metric), read=metrics.key))
        self.has_used_default_time = self.has_time_without_seconds = False
        self._gaps = defaultdict[tuple[str, int], Gaps](Gaps)
        self._metrics, self._used = metrics, importer.report.metrics
        self._check_use = cache(self._note_use)
        self._conventions.numbers += [at for each in self._sources for at in each.places]
        self._conventions.times.append(self._times)
        self._fields = FieldReader(importer)
        self._second_header = SecondHeader(self._title(self._user), self._now.date())
        zone = mapping.times.zone or UTC
        self._day_of = {
            each.places[0]: each.day.astimezone(zone).date() for each in self._sources if each.day
        }

    def read(self, line: int, cells: list[str]) -> EventRow:
        first = next(filter(None, cells))
        if self._user is None and is_label(first):
            raise LeftOutError(Omission.TOTAL)
        try:
            return self._read(line, cells)
        except InvalidError:
            user, time = cell_at(cells, self._user), joined(cells, self._times)
            # A member called Sum, with a fault in their row, has still filled it in.
            needed = [cells[at] for at in (self._user, self._metric, *self._times) if at is not None]
            is_total = is_plain_total if all(needed) else is_label
            if is_total(first) or is_total(user) or is_label(time):
                raise LeftOutError(Omission.TOTAL) from None
            raise

    def gaps(self) -> Iterator[tuple[int, InvalidError]]:
        """Once every row has been read."""
        for (_, at), column in self._gaps.items():
            if suspect := column.suspect(cells[at] for _, cells in self._sheet):
                detail = (
                    f"{self._names[at]} {suspect.text!r} looks like a gap to the winner, unlike others in "
                    "its column. Write each result in full and in the same form, as in 31:14.750 or 0:45."
                )
                yield suspect.line, InvalidError(detail, "GAP_TO_WINNER")

    def _days(self, importer: Importer) -> list[_Source]:
        header, places = importer.sheet.header, dict[datetime, int]()
        for at, title in enumerate(header.titles if importer.sheet.days else ()):
            if at in header.days or is_error(title) or is_nearly_a_date(title):
                day = read_cell(f"Line {header.line}: the title", title, self._conventions.time)
                if places.setdefault(day, at) != at:
                    raise InvalidError(f"Line {header.line}: two columns are for the day {title}.")
            elif places and not title and not all(is_blank(cells[at]) for _, cells in self._sheet):
                raise InvalidError(
                    f"Line {header.line}: column {at + 1} stands among the days, but has no title. "
                    "Add its values to their day's or, if they do not count, give it a title."
                )
        return [_Source([at], day=day) for day, at in places.items()]

    def _read(self, line: int, cells: list[str]) -> EventRow:
        mapping = self._mapping
        filled = [(each, terms) for each in self._sources if (terms := self._terms(cells, each.places))]
        if not filled and not (mapping.skip_empty and self._is_empty(cells)):
            self._note_blanks(line, len(self._sources) - 1)
            raise LeftOutError(Omission.BLANK)
        user = read_user(mapping.user or cell_at(cells, self._user), mapping, self._title(self._user))
        time, key, values = joined(cells, self._times), cell_at(cells, self._id), []
        action = self._action_of(cell_at(cells, self._action))
        occurred_at = None if mapping.date_columns else self._occurred_at(time)
        for source, terms in filled:
            metric = source.metric or self._metric_of(cell_at(cells, self._metric) or mapping.metric or "")
            instant = source.day or occurred_at
            assert instant is not None
            self._check_time(instant, f"The day {self._names[terms[0]]}" if source.day else self._time_title)
            self._check_use(metric, action)
            values.append((metric, self._sum(line, metric, cells, terms), instant))
        places = [at for _, terms in filled for at in terms]
        row = EventRow(
            user=user,
            values=values,
            action=action,
            key=read_cell(self._title(self._id), key, identifier) if key else None,
            is_bare=not time and not (mapping.user and cells[0]),
            could_be_header=not time
            and self._second_header.could_be(
                user, [cells[at] for at in places], [self._day_of.get(at) for at in places]
            ),
            fields=self._fields.read(cells),
        )
        self._note_blanks(line, len(self._sources) - len(filled))
        return row

    def _title(self, place: int | None) -> str:
        return "The option" if place is None else self._names[place]

    def _terms(self, cells: list[str], places: list[int]) -> list[int]:
        """Those that hold something. A sum of laps has no value if one was not finished."""
        if self._value is not None and not cells[self._value]:
            return places  # A row that is there for its one value must at least say that it has none.
        if any(is_no_result(cells[at]) for at in places):
            return []
        return [at for at in places if not is_blank(cells[at])]

    def _is_empty(self, cells: list[str]) -> bool:
        has_user = self._mapping.user or cell_at(cells, self._user)
        has_time = self._mapping.date_columns or self._default_time or joined(cells, self._times)
        return not (has_user and has_time)

    def _note_blanks(self, line: int, count: int) -> None:
        for _ in range(count):
            self._on_blank(line)

    def _occurred_at(self, text: str) -> datetime:
        if not text and self._default_time:
            self.has_used_default_time = True
            return self._default_time
        if self._mapping.skip_empty and (is_blank(text) or means_never(text)):
            raise LeftOutError(Omission.EMPTY)
        self.has_time_without_seconds |= lacks_seconds(text)
        try:
            title = self._time_title
            return read_cell(title, required(title, text, self._mapping), self._conventions.time)
        except InvalidError as error:
            if means_never(text):
                raise extended(error, "{} {skip} leaves such rows out.", skip=Option("skip_empty")) from None
            raise

    def _note_use(self, metric: str, action: Action) -> None:
        check_metric(Submission("", metric, action=action), self._metrics.fields)
        if metric not in self._used:
            self._used.append(metric)

    def _check_time(self, instant: datetime, title: str) -> None:
        try:
            check_time(instant, self._now)
        except LaurelError as error:
            raise InvalidError(error.worded(lambda _: title), error.code) from None

    def _sum(self, line: int, metric: str, cells: list[str], places: list[int]) -> Amount:
        read, total = partial(self._conventions.number, metric=metric), 0
        for at in places:
            total += int(number := read_cell(self._names[at], cells[at], read))
            self._gaps[metric, at].add(line, cells[at], number)
        if abs(total) >= LIMIT * SCALE:
            raise InvalidError(f"The sum for {metric} is too large.")
        return Amount(total)

    def _action_of(self, text: str) -> Action:
        return (
            read_cell(self._title(self._action), text, _action)
            if text
            else self._mapping.action or Action.ADD
        )


def _action(text: str) -> Action:
    if text.casefold() not in _ACTIONS:
        raise InvalidError(
            "is not one of {actions}. If the column means something else, say {option}.",
            actions=", ".join(_ACTIONS),
            option=Option("columns", "action", ""),
        )
    return _ACTIONS[text.casefold()]
