"""Prizes, as they are defined and as they are won."""

from decimal import Decimal
from typing import Any

from marshmallow import RAISE, fields, post_dump, post_load, validate

from app.api.campaigns.schemas.scoring import FormulaText
from app.boards.award_rows import AwardRow
from app.boards.prize_rows import LAST_POSITION, MOST_PRIZE_ROWS, PrizeRow
from app.http.fields import Choice, Flag, FreeForm, Items, Number, Object, Schema, Text, Whole
from app.results.vouchers import POOL_NAME
from app.rules.awards import MOST_AWARDS
from app.rules.cash import Cash
from app.rules.claims import LONGEST_CLAIM_MINUTES, MOST_UNIQUE_FIELDS, Unclaimed
from app.rules.draws import MOST_DRAWN, MOST_TICKETS
from app.rules.limits import MOST_BUDGET_LINES, Budget
from app.rules.prizes import AwardKind
from app.rules.rewards import Reward


def pool_name(**options: Any) -> Text:
    return Text(1, 100, pattern=POOL_NAME, **options)


class CashSchema(Schema):
    amount = Number(required=True)
    currency = Text(1, 20, required=True, doc="An ISO 4217 code, such as USD.")

    @post_load
    def typed(self, cash: dict[str, Any], **_: object) -> Cash:
        return Cash.of(**cash)


class CustomFieldSchema(Schema):
    name = Text(1, 100, required=True)
    type = Text(0, 100, allow_none=True)
    isRequired = Flag()


def custom_fields(**options: Any) -> FreeForm:
    return FreeForm(Items(Object(CustomFieldSchema), 20), data_key="customFields", largest=4096, **options)


class RewardRowSchema(Schema):
    read_only = ("_id",)

    cash = Object(CashSchema, allow_none=True)
    item = Text(1, 200, allow_none=True, doc="A thing that staff send, and mark as delivered.")
    voucher_pool = pool_name(data_key="voucherPool", allow_none=True, doc="Gives one code from this pool.")

    @post_dump
    def as_sent(self, row: dict[str, Any], **_: object) -> dict[str, Any]:
        return {key: value for key, value in row.items() if value is not None}


class PrizeRowSchema(RewardRowSchema):
    is_range = Flag(data_key="isRange", required=True)
    position = Whole(0, LAST_POSITION, allow_none=True)
    position_from = Whole(0, LAST_POSITION, data_key="positionFrom", allow_none=True)
    position_to = Whole(0, LAST_POSITION, data_key="positionTo", allow_none=True)
    name = Text(0, 200, data_key="prizeName", required=True)
    named_by_reward = Flag(data_key="useRewardAsPrizeName", required=True)
    tier = Text(1, 100, allow_none=True, doc="Only for the groups of this tier, or this fixed division.")
    coins = Number(required=True)
    xp = Number(required=True)
    custom_fields = custom_fields(required=True)

    @post_load
    def typed(self, row: dict[str, Any], **_: object) -> PrizeRow:
        return PrizeRow(**row)


def prize_rows() -> Items:
    return Items(Object(PrizeRowSchema), MOST_PRIZE_ROWS)


class Stake(FormulaText):
    """A number is a formula too."""

    def __init__(self, doc: str) -> None:
        super().__init__(doc)
        self.metadata = {**self.metadata, "type": ["string", "number"]}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
        return str(Number().deserialize(value)) if is_number else super()._deserialize(value)


class AwardRowSchema(RewardRowSchema):
    """Its formulas may use the measures, `score`, `rank` and `topScore`."""

    kind = Choice(AwardKind, required=True)
    name = Text(1, 200, data_key="prizeName", required=True)
    coins = Number()
    xp = Number()
    custom_fields = custom_fields()
    when = FormulaText("What a member must meet to take part.")
    times = Stake("Of a threshold: what the reward is multiplied by. 1 by default.")
    max_winners = Whole(1, LAST_POSITION, data_key="maxWinners", allow_none=True, doc="Of a threshold.")
    weight = Stake("Of a share. `score` by default.")
    tickets = Stake(f"Of a draw: 1 by default, rounded down, and at most {MOST_TICKETS}.")
    winners = Whole(1, MOST_DRAWN, allow_none=True, doc="Of a draw. 1 by default.")

    @post_load
    def typed(self, row: dict[str, Any], **_: object) -> AwardRow:
        return AwardRow(**row)


def award_rows(**options: Any) -> Items:
    return Items(Object(AwardRowSchema), MOST_AWARDS, **options)


class CountsField(fields.Dict):
    default_error_messages = {
        "invalid": "must be an object of names and numbers.",
        "null": "must be an object.",
    }

    def __init__(self, name: Text, **options: Any) -> None:
        length = validate.Length(max=MOST_BUDGET_LINES, error="must hold at most {max} names.")
        super().__init__(name, Whole(0, LAST_POSITION), validate=length, **options)

    def _serialize(self, value: Any, *_: Any, **__: Any) -> dict[str, int] | None:
        return dict(value) or None


class BudgetSchema(Schema):
    """The most that one period gives out. A payout that would pass it is held."""

    class Meta:
        unknown = RAISE  # A misspelt limit would be no limit.

    error_messages = {"unknown": "is not one of coins, xp, cash, items and vouchers."}

    coins = Number()
    xp = Number()
    cash = Items(Object(CashSchema), MOST_BUDGET_LINES)
    goods = CountsField(Text(1, 200), data_key="items")
    vouchers = CountsField(pool_name())

    @post_load
    def typed(self, budget: dict[str, Any], **_: object) -> Budget:
        goods, vouchers = (tuple(sorted(budget.get(name, {}).items())) for name in ("goods", "vouchers"))
        return Budget(budget.get("coins"), budget.get("xp"), tuple(budget.get("cash", ())), goods, vouchers)

    @post_dump
    def as_sent(self, budget: dict[str, Any], **_: object) -> dict[str, Any]:
        return {key: value for key, value in budget.items() if value not in (None, [])}


class PrizeSettings(Schema):
    enablePrizePool = Flag()
    prizes = prize_rows()
    awards = award_rows(allow_none=True)
    requirePrizeApproval = Flag(allow_none=True)
    budget = Object(BudgetSchema, allow_none=True)
    claimWithinMinutes = Whole(
        1, LONGEST_CLAIM_MINUTES, allow_none=True, doc="From when a payout comes to await its claim."
    )
    unclaimedPrizes = Choice(Unclaimed, allow_none=True)
    holdWinnersSharing = Items(
        Text(1, 100),
        MOST_UNIQUE_FIELDS,
        allow_none=True,
        doc="Keys of user fields, and names of custom fields.",
    )


class RewardSchema(Schema):
    coins = Number(required=True)
    xp = Number(required=True)


class VoucherSchema(Schema):
    pool = fields.String(required=True)
    code = fields.String(
        allow_none=True, metadata={"description": "Once issued, for its winner and keys with `payouts`."}
    )


class TotalSchema(RewardSchema):
    """Empty lists are left out."""

    cash = fields.List(fields.Nested(CashSchema))

    @post_dump
    def _omit_empty(self, given: dict[str, object], **_: object) -> dict[str, object]:
        return {name: value for name, value in given.items() if value != []}


class GivenSchema(TotalSchema):
    """Empty lists are left out."""

    items = fields.List(fields.String(), attribute="item_names")
    vouchers = fields.List(fields.Nested(VoucherSchema))

    def get_attribute(self, obj: Any, attr: str, default: Any) -> Any:
        """A prize or an award reads as its reward, for what it does not have itself."""
        reward: Reward = getattr(obj, "reward", obj)
        if attr == "vouchers":
            return [{"pool": pool} for pool in reward.voucher_pools]
        return getattr(reward if hasattr(reward, attr) else obj, attr, default)


class WinSchema(GivenSchema):
    name = fields.String(data_key="prizeName", required=True)
    place = fields.Integer(
        required=True, metadata={"description": "Among those who may win. For an award, their rank."}
    )
    kind = Choice(AwardKind, doc="If it is an award.")

    def get_attribute(self, obj: Any, attr: str, default: Any) -> Any:
        if attr == "kind" and (obj.parts or not obj.kind):
            return default
        return super().get_attribute(obj, attr, default)


class AwardSchema(WinSchema):
    parts = fields.List(fields.Nested(WinSchema), metadata={"description": "If several wins add up to it."})


class PrizeRowUsedSchema(GivenSchema):
    first = fields.Integer(data_key="positionFrom", required=True)
    last = fields.Integer(data_key="positionTo", required=True)
    name = fields.String(data_key="prizeName", required=True)
