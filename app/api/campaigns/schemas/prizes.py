"""Prizes, as they are won."""

from typing import Any

from marshmallow import fields, post_dump

from app.http.campaign_settings.prizes import CashSchema
from app.http.fields import Choice, Number, Schema
from app.rules.prizes import AwardKind
from app.rules.rewards import Reward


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
    when = fields.String(allow_none=True)
    pool_percent = Number(data_key="poolPercent", allow_none=True)
    name = fields.String(data_key="prizeName", required=True)

    @post_dump
    def _omit_unset(self, row: dict[str, object], **_: object) -> dict[str, object]:
        return {name: value for name, value in row.items() if value is not None}
