"""Prizes, awards and budgets, as they are defined."""

from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from marshmallow import RAISE, ValidationError, fields, post_dump, post_load, pre_load, validate

from app.boards.award_rows import AwardRow
from app.boards.prize_rows import LAST_POSITION, MOST_PRIZE_ROWS, PrizeRow
from app.http.campaign_settings.objects import RulesSchema, ValueSchema, not_known
from app.http.campaign_settings.scoring import FormulaText
from app.http.fields import Choice, Flag, FreeForm, Items, Number, Object, Schema, Text, Whole
from app.results.vouchers import POOL_NAME
from app.rules.awards import MOST_AWARDS
from app.rules.cash import Cash
from app.rules.claims import MOST_CLAIM_FIELDS
from app.rules.draws import MOST_DRAWN, MOST_TICKETS
from app.rules.limits import MOST_BUDGET_LINES, Budget
from app.rules.pools import Pool
from app.rules.prizes import AwardKind

_REQUIRED = "isRequired"


_CURRENCY = "An ISO 4217 code, such as USD, or one of the community's `currencies`."


def pool_name(**options: Any) -> Text:
    return Text(1, 100, pattern=POOL_NAME, **options)


class CashSchema(RulesSchema):
    amount = Number(required=True, label="the cash")
    currency = Text(1, 20, required=True, label="the currency", doc=_CURRENCY)

    @post_load
    def typed(self, cash: dict[str, Any], **_: object) -> Cash:
        return Cash.of(**cash)


class CustomFieldSchema(Schema):
    """Other keys are kept as they are sent, unless one looks like a misspelt `isRequired`."""

    name = Text(1, 100, required=True, label="the name")
    type = Text(0, 100, allow_none=True)
    is_required = Flag(data_key=_REQUIRED)

    @pre_load
    def well_spelt(self, question: object, **_: object) -> object:
        if key := _misspelt_required(question):
            raise ValidationError({key: [not_known(key, [_REQUIRED])]})
        return question


class Questions(FreeForm):
    def _serialize(self, value: Any, *_: Any, **__: Any) -> Any:
        """A stored misspelling is read with the setting that applies, so that it can be sent back."""
        questions = super()._serialize(value)
        return questions and [
            each | {_REQUIRED: False} if _misspelt_required(each) else each for each in questions
        ]


def _misspelt_required(question: object) -> str | None:
    if not isinstance(question, dict) or _REQUIRED in question:
        return None
    for key in map(str, question):
        if "required" in key.lower() or get_close_matches(key[:100].lower(), [_REQUIRED.lower()], cutoff=0.7):
            return key
    return None


def custom_fields(**options: Any) -> FreeForm:
    questions = Items(Object(CustomFieldSchema), MOST_CLAIM_FIELDS)
    return Questions(questions, data_key="customFields", largest=4096, noun="question", **options)


class RewardRowSchema(ValueSchema, RulesSchema):
    read_only = ("_id",)

    cash = Object(CashSchema, allow_none=True)
    item = Text(1, 200, allow_none=True, doc="A thing that staff send, and mark as delivered.")
    voucher_pool = pool_name(
        data_key="voucherPool",
        allow_none=True,
        label="the voucher pool",
        doc="Gives one code from this pool.",
    )


class PrizeRowSchema(RewardRowSchema):
    struct = PrizeRow

    is_range = Flag(data_key="isRange", required=True)
    position = Whole(0, LAST_POSITION, allow_none=True)
    position_from = Whole(0, LAST_POSITION, data_key="positionFrom", allow_none=True)
    position_to = Whole(0, LAST_POSITION, data_key="positionTo", allow_none=True)
    name = Text(0, 200, data_key="prizeName", required=True)
    named_by_reward = Flag(data_key="useRewardAsPrizeName", required=True)
    tier = Text(
        1,
        100,
        allow_none=True,
        label="the tier",
        doc="Only for the groups of this tier, or this fixed division.",
    )
    coins = Number(required=True)
    xp = Number(required=True)
    custom_fields = custom_fields(required=True)
    when = FormulaText(
        "What its winner must meet, from the measures and `score`. For a team, from its `score`.",
        label="the condition",
    )
    pool_percent = Number(
        data_key="poolPercent",
        allow_none=True,
        label="the part of the pool",
        doc="Each winner's part of the `prizePool`.",
    )


def prize_rows(**options: Any) -> Items:
    return Items(Object(PrizeRowSchema), MOST_PRIZE_ROWS, **options)


class Stake(FormulaText):
    """A number is a formula too."""

    def __init__(self, doc: str, **options: Any) -> None:
        super().__init__(doc, **options)
        self.metadata = {**self.metadata, "type": ["string", "number"]}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
        return str(Number().deserialize(value)) if is_number else super()._deserialize(value)


class PrizePoolSchema(ValueSchema, RulesSchema):
    struct = Pool

    amount = Stake(
        "A formula of `entrants` and `total(measure)`.", required=True, label="the amount of the pool"
    )
    currency = Text(1, 20, required=True, label="the currency of the pool", doc=_CURRENCY)
    amount.allow_none = False


class AwardRowSchema(RewardRowSchema):
    """Its formulas may use the measures, `score`, `rank` and `topScore`."""

    struct = AwardRow

    kind = Choice(AwardKind, required=True)
    name = Text(1, 200, data_key="prizeName", required=True)
    coins = Number()
    xp = Number()
    custom_fields = custom_fields()
    when = FormulaText("What a member must meet to take part.", label="the condition")
    times = Stake("Of a threshold: what the reward is multiplied by. 1 by default.", label="the multiple")
    max_winners = Whole(1, LAST_POSITION, data_key="maxWinners", allow_none=True, doc="Of a threshold.")
    weight = Stake("Of a share. `score` by default.", label="the weight")
    tickets = Stake(
        f"Of a draw: 1 by default, rounded down, and at most {MOST_TICKETS}.", label="the formula for tickets"
    )
    winners = Whole(
        1, MOST_DRAWN, allow_none=True, label="the number of winners", doc="Of a draw. 1 by default."
    )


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
