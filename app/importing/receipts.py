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
from app.importing.problems import extended
from app.importing.stored.uploads import PREVIEW_LIMITS
from app.importing.tables.cells import identifier, read_cell
from app.importing.tables.isolation import parsed
from app.importing.tables.layout import read_table
from app.journal.audit import Actor
from app.results.payouts import Payout
from app.rules.rewards import Reward
from app.storage.documents import object_id

LARGEST_FILE = 10 * 2**20
_NEEDED = ("payoutId", "step", "reference")
_COLUMNS = (*_NEEDED, "toSend", "amount", "currency", "items")
_AMOUNT = re.compile(r"[0-9]+(\.[0-9]+)?")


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
        try:
            if row["payoutId"] in receipts:
                raise InvalidError("an earlier line has the same payout.")
            receipts[row["payoutId"]] = _receipt(row, payouts)
        except InvalidError as error:
            raise extended(error, "Line {line}: {} Nothing was marked.", line=line) from None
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
                yield line, {title: cells[at] for title, at in places.items()}


def _payouts(community: ObjectId, ids: list[str]) -> dict[str, Payout]:
    found = Payout.each(community=community, id__in=list(filter(None, map(object_id, ids))))
    return {str(payout.id): payout for payout in found}


def _receipt(row: dict[str, str], payouts: dict[str, Payout]) -> Receipt:
    if (payout := payouts.get(row["payoutId"])) is None:
        raise InvalidError("no payout has the id {id}.", id=repr(row["payoutId"][:30]))
    asked = {str(step): each.to_deliver for step, each in enumerate(payout.history, 1)}
    if not (due := asked.get(row["step"])):
        raise InvalidError("its step is not the one that was downloaded.")
    if not _is_as_downloaded(row, due):
        raise InvalidError("it was downloaded as {due}, and only that can be recorded.", due=str(due))
    return Receipt(
        read_cell("reference", row["reference"], identifier, LONGEST_REFERENCE), step=int(row["step"])
    )


def _is_as_downloaded(row: dict[str, str], due: Reward) -> bool:
    """A changed amount would otherwise be ignored. A spreadsheet may have changed how it is written."""
    texts = {"toSend": str(due), "items": ", ".join(due.item_names)}
    if len(due.cash) == 1:
        texts["currency"] = due.cash[0].currency
        amount = row.get("amount", "").replace(",", ".")
        if amount and not (_AMOUNT.fullmatch(amount) and Decimal(amount) == Decimal(due.cash[0].digits)):
            return False
    # An export puts an apostrophe before what looks like a formula.
    return all(
        row[title].replace("'", "") == text.replace("'", "")
        for title, text in texts.items()
        if row.get(title)
    )
