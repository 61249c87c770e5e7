"""A cell's text, and the checks that every cell gets whatever it holds."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TypeVar

from app.errors import InvalidError
from app.importing.problems import extended

T = TypeVar("T")

LONGEST_TEXT = 200
EXACT_DIGITS = 15
UNSAVED = "#NOT CALCULATED"
"""Stands for a formula whose result is not in the file."""

_ROUNDED_BY_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d\d")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# A CSV file has them in the spreadsheet's language, and a row of signs where a column was too narrow.
_ERROR = re.compile(
    r"#N/A .+|#N/?[ADBV]|#GETTING_DATA|#\u041d/\u0414|#[\u0410-\u042f]{3,6}(?:/0)?[!?]"
    r"|#[¡¿]?(?:REF|BEZUG|RIF|VERW|DIV/0|NULL?O?|NUM|ZAHL|NOMBRE|NOME?|NAME|NAAM"
    r"|VALUE|VALOR|VALORE|VALEUR|WERT|WAARDE|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|ERROR)[!?]"
    r"|Err:5\d\d|#{3,}"
)


class TypedCell(str):
    """One of which a workbook says more than its text."""

    is_number = False
    """Then it has a decimal point, whatever the file's texts have."""
    unit: str | None = None
    """The currency or other word in a number's format."""
    country: str | None = None
    """Whose $, ¥ or kr it is, if the format says."""
    shows_plus = False
    merged_with: int | None = None
    """The line above of whose cell it is a part."""


def is_typed_number(text: str) -> bool:
    return isinstance(text, TypedCell) and text.is_number


def is_error(text: str) -> bool:
    return text == UNSAVED or (text.startswith(("#", "Err:")) and bool(_ERROR.fullmatch(text)))


def cell_at(cells: list[str], place: int | None) -> str:
    return "" if place is None else cells[place]


def joined(cells: list[str], places: Sequence[int]) -> str:
    return " ".join([cells[at] for at in places]).strip()


def read_cell(column: str, text: str, read: Callable[[str], T], longest: int = LONGEST_TEXT) -> T:
    if not text:
        raise InvalidError(f"{column} is empty.")
    if len(text) > longest:
        raise InvalidError(f"{column} is longer than {longest:,} characters.")
    if text == UNSAVED:
        raise InvalidError(
            f"{column} is a formula with no saved result. Open the file in a spreadsheet, "
            "recalculate it and save it."
        )
    try:
        if is_error(text):
            raise InvalidError("is a spreadsheet's error. Mend its formula, or clear the cell.")
        return read(text)
    except InvalidError as error:
        raise extended(error, "{column} {text} {}", column=column, text=repr(text)) from None


def identifier(text: str) -> str:
    if _CONTROL.search(text):
        raise InvalidError("holds a control character.")
    is_rounded = is_typed_number(text) and Decimal(text).adjusted() >= EXACT_DIGITS
    if is_rounded or _ROUNDED_BY_SPREADSHEET.fullmatch(text):
        raise InvalidError("has lost digits in a spreadsheet; export that column as text.")
    return str(text)
