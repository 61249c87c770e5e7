"""Prizes that go by a threshold, a share or a draw."""

from typing import Any

from msgspec import structs

from app.boards.award_rows import LIMITS, STAKES, AwardRow
from app.boards.campaign import Campaign
from app.boards.prize_rows import LAST_POSITION
from app.http.fields import Choice, QueryWhole, Text
from app.rules.awards import MOST_AWARDS
from app.rules.cash import Cash
from app.rules.formulas import LONGEST_FORMULA
from app.rules.numbers import ZERO
from app.rules.prizes import AwardKind
from app.web.staff.campaign_form.edits import Edit, Values
from app.web.staff.campaign_form.rows import RowList
from app.web.staff.forms import Figure
from app.web.staff.prize_form import custom_fields

_FORMULA, _NAME = Text(1, LONGEST_FORMULA, multiline=True), Text(1, 200)
AWARDS = RowList(
    "award",
    {
        "kind": Choice(AwardKind),
        "name": _NAME,
        "when": _FORMULA,
        "stake": _FORMULA,
        "winners": QueryWhole(1, LAST_POSITION),
        "coins": Figure(),
        "xp": Figure(),
        "cash": Figure(),
        "currency": _NAME,
        "item": _NAME,
        "pool": _NAME,
        "asks": Text(1, 4_000, multiline=True),
    },
    required=("kind", "name"),
    most=MOST_AWARDS,
)


def values(campaign: Campaign) -> Values:
    return AWARDS.values(map(_cells, campaign.award_rows or ()))


def edited(form: Edit, old: Campaign) -> Campaign:
    if (rows := AWARDS.read(form)) is None:
        return old
    awards = (_award(form, f"award-{number}-", cells, old) for number, cells in enumerate(rows, 1))
    return structs.replace(old, award_rows=tuple(awards) or None)


def _cells(row: AwardRow) -> dict[str, object]:
    return {
        "kind": row.kind,
        "name": row.name,
        "when": row.when,
        "stake": row.rule.stake,
        "winners": row.rule.winners,
        "coins": row.coins or None,
        "xp": row.xp or None,
        "cash": row.cash and row.cash.digits,
        "currency": row.cash and row.cash.currency,
        "item": row.item,
        "pool": row.voucher_pool,
        "asks": "\n".join(field.name for field in row.claim_fields),
    }


def _award(form: Edit, key: str, cells: dict[str, Any], old: Campaign) -> AwardRow:
    kind, cash = cells["kind"], cells.get("cash")
    if cash and "currency" not in cells:
        form.errors[f"{key}currency"] = "Say which currency the cash is in."
    if "winners" in cells and kind not in LIMITS:
        form.errors[f"{key}winners"] = (
            "A share has no number of winners. Use a condition, such as rank <= 10."
        )
    # A question keeps its type, which the form does not show. Its own award's comes last, and so counts.
    stored = sorted(old.award_rows or (), key=lambda row: row.name == cells["name"])
    limit = {LIMITS[kind]: cells.get("winners")} if kind in LIMITS else {}
    return AwardRow(
        kind=kind,
        name=cells["name"],
        when=cells.get("when"),
        coins=cells.get("coins", ZERO),
        xp=cells.get("xp", ZERO),
        cash=Cash.of(cash, cells.get("currency", "")) if cash else None,
        item=cells.get("item"),
        voucher_pool=cells.get("pool"),
        custom_fields=custom_fields(
            form, f"{key}asks", cells.get("asks", ""), *(row.custom_fields for row in stored)
        ),
        **{STAKES[kind]: cells.get("stake")} | limit,
    )
