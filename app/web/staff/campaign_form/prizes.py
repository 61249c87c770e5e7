"""Prizes that go by place."""

from msgspec import structs

from app.boards.prize_rows import LAST_POSITION, PrizeRow
from app.http.campaign_settings.prizes import PrizeRowSchema
from app.http.campaign_settings.table import setting
from app.http.fields import Whole
from app.rules.exact_json import to_json
from app.rules.prizes import Prize
from app.web.staff.campaign_form.inputs import Values, written
from app.web.staff.campaign_form.rewards import RewardInputs
from app.web.staff.campaign_form.rows import RowList
from app.web.staff.forms import Form


class PrizeInputs(RewardInputs[PrizeRow]):
    def __init__(self) -> None:
        super().__init__(
            PrizeRowSchema(),
            blank=PrizeRow(is_range=False, name="", named_by_reward=True),
            cells=["first", "last", "name"],
            without=["is_range", "position", "position_from", "position_to", "name", "named_by_reward"],
        )

    def values(self, row: PrizeRow) -> Values:
        first, last = row.prize.first, row.prize.last
        yield from written({"first": first, "last": None if last == first else last})
        yield "name", "" if row.named_by_reward else row.name
        yield from super().values(row)

    def edited(self, form: Form, old: PrizeRow) -> PrizeRow:
        if not form.text("first"):
            form.errors["first"] = "Say which place wins this prize."
        row = super().edited(form, old)
        if form.changed("first", "last"):
            first, last = (form.read(cell, Whole(1, LAST_POSITION)) for cell in ("first", "last"))
            row = _placed(row, first, last or first)
        if form.changed("name"):
            name = form.read("name", setting("prize_rows", "name"))
            row = structs.replace(row, name=name or row.name, named_by_reward=not name)
        if not (row.reward or row.pool_percent or row.name or form.errors):
            form.errors["coins"] = "Give this prize a name or a reward."
        return row


PRIZES = RowList.of("prize_rows", inputs=PrizeInputs())
TEAM_PRIZES = RowList.of("teams", "prize_rows", inputs=PrizeInputs())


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
        when=prize.when,
        pool_percent=prize.pool_percent,
    )
    return _placed(row, prize.first, prize.last)


def _placed(row: PrizeRow, first: int | None, last: int | None) -> PrizeRow:
    if first == last:
        return structs.replace(row, is_range=False, position=first, position_from=None, position_to=None)
    return structs.replace(row, is_range=True, position=None, position_from=first, position_to=last)
