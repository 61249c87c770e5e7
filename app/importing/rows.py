"""From a file's cells to submissions, under the conventions that the options or the file itself settle."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache, partial
from typing import TextIO, TypeVar

from app.actions.scores.submissions import Naming, Submission
from app.communities.fields import UserField
from app.errors import InvalidError
from app.importing.numbers import DecimalMark, mark_shown_by, read_number
from app.importing.sheet import Cells, Sheet
from app.importing.times import TimeStyle, order_shown_by, read_time
from app.rules.measures import Action
from app.rules.metrics import BUILT_IN
from app.rules.names import search_key

T = TypeVar("T")

LONGEST_TEXT = 200
ACTIONS = {each.value: each for each in (Action.ADD, Action.SUBTRACT, Action.OVERWRITE)}
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d\d")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Options:
    """What the operator says about a file."""

    titles: Mapping[str, str] = field(default_factory=dict)
    metric: str | None = None
    occurred_at: datetime | None = None
    decimal: DecimalMark | None = None
    times: TimeStyle = field(default_factory=TimeStyle)
    creates_members: bool = False


def open_sheet(file: TextIO, options: Options) -> Sheet:
    sheet = Sheet(file, ["user", "value", *([] if options.metric else ["metric"])], options.titles)
    if not sheet.has("occurredAt") and not options.occurred_at:
        raise InvalidError(
            "The file has no occurredAt column. Say when its events occurred with --occurred-at, "
            "or which column holds that: --column occurredAt=Date."
        )
    return sheet


class RowReader:
    def __init__(self, sheet: Sheet, options: Options, fields: Mapping[str, UserField]) -> None:
        self._options = options = _settled(sheet, options)
        self._metrics = _metric_spellings(fields)
        self._number = lru_cache(4_096)(partial(read_number, mark=options.decimal))
        self._time = lru_cache(4_096)(partial(read_time, style=options.times))

    def submission(self, cells: Cells) -> Submission:
        options = self._options
        is_timed = cells.occurred_at or not options.occurred_at
        return Submission(
            entrant=_cell("user", cells.user, _identifier),
            metric=_cell("metric", cells.metric or options.metric or "", self._metric),
            value=_cell("value", cells.value, self._number),
            action=_cell("action", cells.action or Action.ADD, _action),
            occurred_at=_cell("occurredAt", cells.occurred_at, self._time)
            if is_timed
            else options.occurred_at,
            key=_cell("id", cells.id, _identifier) if cells.id else None,
            naming=Naming.MEMBER_OR_NEW if options.creates_members else Naming.MEMBER,
        )

    def _metric(self, text: str) -> str:
        return self._metrics.get(text) or self._metrics.get(search_key(text)) or _identifier(text)


def _settled(sheet: Sheet, options: Options) -> Options:
    """Where no option says, the first cell that can be read in only one way speaks for the whole file."""
    decimal, order, has_points = options.decimal, options.times.order, False
    for _, cells in sheet:
        if decimal and order:
            break
        if isinstance(cells, Cells):
            decimal = decimal or mark_shown_by(cells.value)
            order = order or order_shown_by(cells.occurred_at)
            has_points = has_points or "." in cells.value
    # Programs that write decimal commas separate their cells with something else.
    if decimal is None and has_points and sheet.separator == ",":
        decimal = DecimalMark.POINT
    return replace(options, decimal=decimal, times=replace(options.times, order=order))


def _metric_spellings(fields: Mapping[str, UserField]) -> dict[str, str]:
    """Each metric under its key and, where that can mean no other, under its key or name in any case."""
    exact = {key: key for key in (*BUILT_IN, *fields)}
    meanings: dict[str, set[str]] = {}
    for text, key in (*exact.items(), *((each.name, each.key) for each in fields.values())):
        meanings.setdefault(search_key(text), set()).add(key)
    return {text: keys.pop() for text, keys in meanings.items() if len(keys) == 1} | exact


def _cell(column: str, text: str, read: Callable[[str], T]) -> T:
    if not text:
        raise InvalidError(f"{column} is empty.")
    if len(text) > LONGEST_TEXT:
        raise InvalidError(f"{column} is longer than {LONGEST_TEXT} characters.")
    try:
        return read(text)
    except InvalidError as error:
        raise InvalidError(f"{column} {text!r} {error.detail}") from None


def _identifier(text: str) -> str:
    if _CONTROL.search(text):
        raise InvalidError("holds a control character.")
    if _ROUNDED_BY_SPREADSHEET.fullmatch(text):
        raise InvalidError("has lost digits in a spreadsheet; export that column as text.")
    return text


def _action(text: str) -> Action:
    if text.casefold() not in ACTIONS:
        raise InvalidError(f"is not one of {', '.join(ACTIONS)}.")
    return ACTIONS[text.casefold()]
