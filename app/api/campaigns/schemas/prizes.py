"""Prizes, as they are defined and as they are won."""

from typing import Any

from marshmallow import fields, post_dump, post_load

from app.boards.prize_rows import LAST_POSITION, MOST_PRIZE_ROWS, PrizeRow
from app.http.fields import Flag, FreeForm, Items, Number, Object, Schema, Text, Whole


class CustomFieldSchema(Schema):
    name = Text(1, 100, required=True)
    type = Text(0, 100, allow_none=True)
    isRequired = Flag()


class PrizeRowSchema(Schema):
    read_only = ("_id",)

    is_range = Flag(data_key="isRange", required=True)
    position = Whole(0, LAST_POSITION, allow_none=True)
    position_from = Whole(0, LAST_POSITION, data_key="positionFrom", allow_none=True)
    position_to = Whole(0, LAST_POSITION, data_key="positionTo", allow_none=True)
    name = Text(0, 200, data_key="prizeName", required=True)
    named_by_reward = Flag(data_key="useRewardAsPrizeName", required=True)
    coins = Number(required=True)
    xp = Number(required=True)
    custom_fields = FreeForm(
        Items(Object(CustomFieldSchema), 20), data_key="customFields", required=True, largest=4096
    )

    @post_load
    def typed(self, row: dict[str, Any], **_: object) -> PrizeRow:
        return PrizeRow(**row)

    @post_dump
    def as_sent(self, row: dict[str, Any], **_: object) -> dict[str, Any]:
        return {key: value for key, value in row.items() if value is not None}


def prize_rows() -> Items:
    return Items(Object(PrizeRowSchema), MOST_PRIZE_ROWS)


class PrizeSettings(Schema):
    enablePrizePool = Flag()
    prizes = prize_rows()
    requirePrizeApproval = Flag(allow_none=True)


class RewardSchema(Schema):
    coins = Number(required=True)
    xp = Number(required=True)


class GivenSchema(RewardSchema):
    items = fields.List(fields.String(), metadata={"description": "Left out if there are none."})

    @post_dump
    def _omit_no_items(self, given: dict[str, object], **_: object) -> dict[str, object]:
        return {name: value for name, value in given.items() if value != []}


class AwardSchema(Schema):
    name = fields.String(data_key="prizeName", required=True)
    coins = Number(attribute="reward.coins", required=True)
    xp = Number(attribute="reward.xp", required=True)
    place = fields.Integer(required=True, metadata={"description": "Among those who may win."})


class PrizeRowUsedSchema(Schema):
    first = fields.Integer(data_key="positionFrom", required=True)
    last = fields.Integer(data_key="positionTo", required=True)
    name = fields.String(data_key="prizeName", required=True)
    coins = Number(attribute="reward.coins", required=True)
    xp = Number(attribute="reward.xp", required=True)
