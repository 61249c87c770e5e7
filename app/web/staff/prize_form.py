"""Prize rows in a form. A row keeps whatever its cells do not show, or were not changed in."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from marshmallow import fields
from msgspec import structs

from app.boards.prize_rows import LAST_POSITION, MOST_PRIZE_ROWS, PrizeRow
from app.http.fields import QueryWhole, Text
from app.rules.cash import Cash
from app.rules.exact_json import JsonText, from_json, to_json
from app.rules.numbers import ZERO
from app.rules.prizes import Prize
from app.web.staff.forms import Figure, Form, lines_of, tidy

T = TypeVar("T")

MOST_ASKED = 20
_PLACE, _NAME, _QUESTION, _AMOUNT = QueryWhole(1, LAST_POSITION), Text(1, 200), Text(1, 100), Figure()
_NEW = PrizeRow(is_range=False, name="", named_by_reward=True)


class Cells(NamedTuple):
    origin: str = ""
    """Which stored row it began as."""
    first: str = ""
    last: str = ""
    name: str = ""
    coins: str = ""
    xp: str = ""
    cash: str = ""
    currency: str = ""
    item: str = ""
    pool: str = ""
    asks: str = ""
    tier: str = ""


def cells_of(rows: Sequence[PrizeRow]) -> list[Cells]:
    return [_cells(index, row) for index, row in enumerate(rows)]


def as_values(rows: Sequence[PrizeRow], noun: str = "prize") -> Iterator[tuple[str, str]]:
    for cells in cells_of(rows):
        yield from ((f"{noun}_{name}", text) for name, text in cells._asdict().items())


def cells_in(form: Form, noun: str = "prize") -> list[Cells]:
    """Without the rows that were left empty."""
    columns = (map(tidy, form.ticked(f"{noun}_{name}")) for name in Cells._fields)
    return [Cells(*texts) for texts in zip_longest(*columns, fillvalue="") if any(texts[1:])]


def read_prizes(form: Form, stored: Sequence[PrizeRow], noun: str = "prize") -> tuple[PrizeRow, ...]:
    filled = cells_in(form, noun)
    if len(filled) > MOST_PRIZE_ROWS:
        form.errors[f"{noun}s"] = f"There can be at most {MOST_PRIZE_ROWS:,} prizes."
        return ()
    origins = {cells.origin: (row, cells) for row, cells in zip(stored, cells_of(stored), strict=True)}
    return tuple(
        _edited(form, f"{noun}-{number}", cells, *origins.get(cells.origin, (_NEW, Cells())))
        for number, cells in enumerate(filled, 1)
    )


def row_of(prize: Prize) -> PrizeRow:
    """An archive keeps prizes, and not the rows that they were written as."""
    asked = [
        {"name": each.name, "isRequired": each.required, "type": each.type} for each in prize.claim_fields
    ]
    row = PrizeRow(
        is_range=False,
        name=prize.name,
        named_by_reward=prize.named_by_reward,
        coins=prize.reward.coins,
        xp=prize.reward.xp,
        cash=next(iter(prize.reward.cash), None),
        item=next(iter(prize.reward.item_names), None),
        voucher_pool=next(iter(prize.reward.voucher_pools), None),
        custom_fields=to_json(asked),
        tier=prize.tier,
    )
    return _placed(row, prize.first, prize.last)


def _cells(index: int, row: PrizeRow) -> Cells:
    prize = row.prize
    return Cells(
        origin=str(index),
        first=str(prize.first),
        last=str(prize.last) if prize.last != prize.first else "",
        name="" if row.named_by_reward else tidy(row.name),
        coins=str(row.coins) if row.coins else "",
        xp=str(row.xp) if row.xp else "",
        cash=row.cash.digits if row.cash else "",
        currency=row.cash.currency if row.cash else "",
        item=tidy(row.item or ""),
        pool=row.voucher_pool or "",
        asks=tidy("\n".join(field.name for field in prize.claim_fields)),
        tier=tidy(row.tier or ""),
    )


def _edited(form: Form, key: str, cells: Cells, row: PrizeRow, shown: Cells) -> PrizeRow:
    def read(cell: str, kind: fields.Field[T], subject: str) -> T | None:
        return form.checked(f"{key}-{cell}", kind, getattr(cells, cell), subject)

    if not cells.first:
        form.errors[f"{key}-first"] = "Say which place wins this prize."
    if (cells.first, cells.last) != (shown.first, shown.last):
        first, last = (read(cell, _PLACE, "A place") for cell in ("first", "last"))
        row = _placed(row, first, last or first)
    if cells.name != shown.name:
        name = read("name", _NAME, "The name")
        row = structs.replace(row, name=name or row.name, named_by_reward=not name)
    if cells.asks != shown.asks:
        asked = custom_fields(form, f"{key}-asks", cells.asks, row.custom_fields)
        row = structs.replace(row, custom_fields=asked)
    coins, xp, cash = (read(cell, _AMOUNT, "An amount") or ZERO for cell in ("coins", "xp", "cash"))
    if (cells.cash, cells.currency) != (shown.cash, shown.currency):
        if cash and not cells.currency:
            form.errors[f"{key}-currency"] = "Say which currency the cash is in."
        row = structs.replace(
            row, cash=Cash.of(cash, read("currency", _NAME, "The currency") or "") if cash else None
        )
    if cells.tier != shown.tier:
        row = structs.replace(row, tier=read("tier", _NAME, "The tier"))
    if cells.item != shown.item:
        row = structs.replace(row, item=read("item", _NAME, "The item"))
    row = structs.replace(row, coins=coins, xp=xp, voucher_pool=read("pool", _NAME, "The pool"))
    if not (row.reward or cells.name or row.name):
        form.errors.setdefault(f"{key}-coins", "Give this prize a name or a reward.")
    return row


def _placed(row: PrizeRow, first: int | None, last: int | None) -> PrizeRow:
    if first == last:
        return structs.replace(row, is_range=False, position=first, position_from=None, position_to=None)
    return structs.replace(row, is_range=True, position=None, position_from=first, position_to=last)


def custom_fields(form: Form, key: str, asks: str, *stored: JsonText) -> JsonText:
    known = {field["name"].strip(): field for each in stored for field in from_json(each)}
    names = [form.checked(key, _QUESTION, line, "A question") or "" for line in lines_of(asks)]
    if len(names) > MOST_ASKED:
        form.errors[key] = f"A prize can ask for at most {MOST_ASKED} things."
    return to_json([known.get(name, {"name": name, "isRequired": True}) for name in names])
