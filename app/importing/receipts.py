"""The file of prizes to send, as it comes back with references."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from shutil import copyfileobj
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

from bson import ObjectId

from app.actions.payouts.delivery import LONGEST_REFERENCE, Receipt, deliver_payouts
from app.errors import InvalidError, LaurelError
from app.importing.mapping import FileMapping
from app.importing.stored.uploads import PREVIEW_LIMITS
from app.importing.tables.isolation import parsed
from app.importing.tables.layout import read_table
from app.journal.audit import Actor
from app.results.payouts import Payout
from app.rules.rewards import Reward
from app.storage.documents import object_id

LARGEST_FILE = 10 * 2**20
_NEEDED = ("payoutId", "step", "reference")
_COLUMNS = (*_NEEDED, "toSend", "amount", "currency", "items")
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+")


class Returned(NamedTuple):
    receipts: dict[str, Receipt]
    """By payout id, as are the refusals."""
    refused: dict[str, LaurelError]
    blank: int
    """Rows without a reference, which are left as they are."""


def deliver_from_file(actor: Actor, file: IO[bytes]) -> Returned:
    """Nothing is marked if a row is malformed. The same file can be sent again with more references."""
    rows = list(_rows(file))
    filled = [(line, row) for line, row in rows if row["reference"]]
    if not filled:
        raise InvalidError("No row has a reference. Fill in that column for the prizes that you have sent.")
    payouts = _payouts(actor.community, [row["payoutId"] for _, row in filled])
    receipts: dict[str, Receipt] = {}
    for line, row in filled:
        if problem := _problem(row, payouts.get(row["payoutId"]), row["payoutId"] in receipts):
            raise InvalidError("Line {line}: {problem} Nothing was marked.", line=line, problem=problem)
        receipts[row["payoutId"]] = Receipt(row["reference"], step=int(row["step"]))
    return Returned(receipts, deliver_payouts(actor, receipts), len(rows) - len(filled))


def _rows(file: IO[bytes]) -> Iterator[tuple[int, dict[str, str]]]:
    wanted = [[title] for title in _NEEDED]
    with NamedTemporaryFile() as copy:
        copyfileobj(file, copy)
        copy.flush()
        with parsed(read_table, Path(copy.name), FileMapping(), wanted, limits=PREVIEW_LIMITS) as table:
            parts = iter(table)
            header, _ = next(parts)
            places = {title: found[0] for title in _COLUMNS if (found := header.find(title))}
            for line, cells in (row for rows, _ in parts for row in rows):
                yield line, {title: str(cells[at]) for title, at in places.items()}


def _payouts(community: ObjectId, ids: list[str]) -> dict[str, Payout]:
    found = Payout.each(community=community, id__in=list(filter(None, map(object_id, ids))))
    return {str(payout.id): payout for payout in found}


def _problem(row: dict[str, str], payout: Payout | None, is_repeated: bool) -> str | None:
    if payout is None:
        return f"no payout has the id {row['payoutId'][:30]!r}."
    if is_repeated:
        return "an earlier line has the same payout."
    if len(row["reference"]) > LONGEST_REFERENCE or not row["reference"].isprintable():
        return f"a reference is one line of at most {LONGEST_REFERENCE} characters."
    if _ROUNDED.fullmatch(row["reference"]):
        return f"the spreadsheet has rounded the reference to {row['reference']}. Format that column as text."
    asked = {str(step): each.to_deliver for step, each in enumerate(payout.history, 1)}
    if not (due := asked.get(row["step"])):
        return "its step is not the one that was downloaded."
    if not _is_as_downloaded(row, due):
        return f"it was downloaded as {due}, and only that can be recorded."
    return None


def _is_as_downloaded(row: dict[str, str], due: Reward) -> bool:
    """A changed amount would otherwise be ignored. A spreadsheet may have changed how it is written."""
    texts = {"toSend": str(due), "items": ", ".join(due.item_names)}
    if len(due.cash) == 1:
        texts["currency"] = due.cash[0].currency
        if amount := row.get("amount", "").replace(",", "."):
            if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", amount) or Decimal(amount) != Decimal(
                due.cash[0].digits
            ):
                return False
    # An export puts an apostrophe before what looks like a formula.
    return all(
        row[title].replace("'", "") == text.replace("'", "")
        for title, text in texts.items()
        if row.get(title)
    )
