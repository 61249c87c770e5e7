"""From the cells of a row to the events that it states."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial

from msgspec import Struct

from app.errors import InvalidError
from app.importing.cells import Conventions, cell_at, identifier, joined, read_cell
from app.importing.importer import LeftOutError
from app.importing.mapping import ACTIONS, FileMapping
from app.importing.metrics import Metrics
from app.importing.numbers import is_blank, is_no_result
from app.importing.people import read_user, required
from app.importing.problems import Option, extended
from app.importing.report import Omission
from app.importing.sheet import Sheet
from app.importing.times import means_never
from app.importing.total_rows import is_label
from app.rules.measures import Action
from app.rules.numbers import LIMIT, SCALE, Amount

_ACTIONS = {each.value: each for each in ACTIONS}


class EventRow(Struct, frozen=True, gc=False):
    user: str
    values: list[tuple[str, Amount]]
    action: Action
    occurred_at: datetime
    key: str | None
    is_bare: bool
    """It has no time of its own and, if the file is one member's, no first cell: as a total has not."""


class EventReader:
    def __init__(
        self, sheet: Sheet, mapping: FileMapping, metrics: Metrics, on_blank: Callable[[int], None]
    ) -> None:
        self._mapping, self._on_blank = mapping, on_blank
        self._metric_of = lru_cache(1_024)(partial(read_cell, "metric", read=metrics.key))
        self._default_time, self._names = mapping.default_time, sheet.header.names
        self._sums = [(metrics.key(metric), sheet.terms(titles)) for metric, titles in mapping.values]
        self._metric, self._value = (
            None if self._sums else sheet.place(each) for each in ("metric", "value")
        )
        self._user = None if mapping.user else sheet.place("user")
        self._times, self._action = sheet.places("occurredAt"), sheet.place("action")
        self._id = sheet.place("id")
        # A file with a column of values keeps its ids even then: it may have been imported with them.
        if self._sums and self._id == self._user and "id" not in mapping.columns:
            self._id = None
        numbers = [at for _, places in self._sums for at in places] if self._value is None else [self._value]
        self._conventions = Conventions(sheet, mapping, numbers, self._times)

    def read(self, line: int, cells: list[str]) -> EventRow:
        if self._user is None and is_label(next(filter(None, cells))):
            raise LeftOutError(Omission.TOTAL)
        try:
            return self._read(line, cells)
        except InvalidError:
            labels = next(filter(None, cells)), cell_at(cells, self._user), joined(cells, self._times)
            if any(map(is_label, labels)):
                raise LeftOutError(Omission.TOTAL) from None
            raise

    def _read(self, line: int, cells: list[str]) -> EventRow:
        mapping = self._mapping
        sums = [(metric, terms) for metric, places in self._sums if (terms := _terms(cells, places))]
        if self._sums and not sums and not (mapping.skip_empty and self._is_empty(cells)):
            self._note_blanks(line, len(self._sums) - 1)
            raise LeftOutError(Omission.BLANK)
        user = read_user(mapping.user or cell_at(cells, self._user), mapping)
        time, key = joined(cells, self._times), cell_at(cells, self._id)
        row = EventRow(
            user=user,
            occurred_at=self._occurred_at(time),
            values=[(metric, self._sum(metric, cells, terms)) for metric, terms in sums]
            or [self._one(cells)],
            action=self._action_of(cell_at(cells, self._action)),
            key=read_cell("id", key, identifier) if key else None,
            is_bare=not time and not (mapping.user and cells[0]),
        )
        self._note_blanks(line, len(self._sums) - len(sums))
        return row

    def _is_empty(self, cells: list[str]) -> bool:
        has_user = self._mapping.user or cell_at(cells, self._user)
        return not (has_user and (self._default_time or joined(cells, self._times)))

    def _note_blanks(self, line: int, count: int) -> None:
        for _ in range(count):
            self._on_blank(line)

    def _occurred_at(self, text: str) -> datetime:
        if not text and self._default_time:
            return self._default_time
        if self._mapping.skip_empty and (is_blank(text) or means_never(text)):
            raise LeftOutError(Omission.EMPTY)
        try:
            return read_cell(
                "occurredAt", required("occurredAt", text, self._mapping), self._conventions.time
            )
        except InvalidError as error:
            if means_never(text):
                raise extended(error, "{} {skip} leaves such rows out.", skip=Option("skip_empty")) from None
            raise

    def _one(self, cells: list[str]) -> tuple[str, Amount]:
        metric = self._metric_of(cell_at(cells, self._metric) or self._mapping.metric or "")
        return metric, read_cell(
            "value", cell_at(cells, self._value), partial(self._conventions.number, metric=metric)
        )

    def _sum(self, metric: str, cells: list[str], places: list[int]) -> Amount:
        number = partial(self._conventions.number, metric=metric)
        total = sum(int(read_cell(self._names[at], cells[at], number)) for at in places)
        if abs(total) >= LIMIT * SCALE:
            raise InvalidError(f"The sum for {metric} is too large.")
        return Amount(total)

    def _action_of(self, text: str) -> Action:
        return read_cell("action", text, _action) if text else self._mapping.action or Action.ADD


def _terms(cells: list[str], places: list[int]) -> list[int]:
    """Those that hold something. A sum of laps has no value if one was not finished."""
    if any(is_no_result(cells[at]) for at in places):
        return []
    return [at for at in places if not is_blank(cells[at])]


def _action(text: str) -> Action:
    if text.casefold() not in _ACTIONS:
        raise InvalidError(
            "is not one of {actions}. If the column means something else, say {option}.",
            actions=", ".join(_ACTIONS),
            option=Option("columns", "action", ""),
        )
    return _ACTIONS[text.casefold()]
