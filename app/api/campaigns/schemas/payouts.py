"""Payouts."""

from marshmallow import fields

from app.api.campaigns.schemas.members import PersonSchema
from app.api.campaigns.schemas.prizes import GivenSchema, VoucherSchema
from app.http.campaign_settings.prizes import CashSchema
from app.http.fields import Choice, Instant, Number, Schema
from app.rules.holds import Hold
from app.rules.payouts import PayoutState


class ClaimFieldSchema(Schema):
    name = fields.String(required=True)
    type = fields.String(required=True, allow_none=True)
    isRequired = fields.Boolean(required=True)
    value = fields.String(required=True, allow_none=True)


class HappeningSchema(Schema):
    at = Instant(required=True)
    what = fields.String(required=True)
    state = Choice(PayoutState, required=True)
    revision = fields.Integer(required=True)
    owed = fields.Nested(GivenSchema, required=True)
    credited = fields.Nested(GivenSchema, required=True)
    by = fields.String(allow_none=True)
    reason = fields.String(allow_none=True)
    reference = fields.String(allow_none=True)


class SentSchema(Schema):
    step = fields.Integer(required=True, metadata={"description": "Its line in the history, from 1."})
    at = Instant(required=True)
    sent = fields.Nested(GivenSchema, required=True)
    reference = fields.String(required=True, allow_none=True)


class PayoutSchema(Schema):
    _id = fields.String(required=True)
    leaderboardId = fields.String(required=True)
    periodId = fields.String(required=True)
    user = fields.Nested(PersonSchema, required=True)
    rank = fields.Integer(required=True, allow_none=True)
    prizeName = fields.String(required=True, allow_none=True)
    coins = Number(required=True, doc="Owed under the latest revision.")
    xp = Number(required=True)
    cash = fields.List(fields.Nested(CashSchema), required=True)
    items = fields.List(fields.String(), required=True)
    vouchers = fields.List(fields.Nested(VoucherSchema), required=True)
    credited = fields.Nested(GivenSchema, required=True, metadata={"description": "All that has been given."})
    toDeliver = fields.Nested(
        GivenSchema, required=True, allow_none=True, metadata={"description": "While it awaits delivery."}
    )
    claimBy = Instant(required=True, allow_none=True, doc="While it awaits a claim that has a deadline.")
    lapsed = fields.List(
        fields.String(), required=True, metadata={"description": "The prizes that were not claimed in time."}
    )
    claimFields = fields.List(fields.Nested(ClaimFieldSchema), required=True)
    state = Choice(PayoutState, required=True)
    holdReason = Choice(Hold, required=True, allow_none=True, doc="Why it is held; for API keys only.")
    holdReasons = fields.List(Choice(Hold), metadata={"description": "All of them; for API keys only."})
    isSuspended = fields.Boolean(metadata={"description": "Whether the winner is; for API keys only."})
    sharedFields = fields.List(
        fields.String(), metadata={"description": "Whose value someone else has too; for API keys only."}
    )
    awaitsVouchers = fields.Boolean(
        required=True, metadata={"description": "It is pending until a pool is filled."}
    )
    revision = fields.Integer(required=True)
    step = fields.Integer(required=True, metadata={"description": "How many lines its history has."})
    deliveries = fields.List(fields.Nested(SentSchema), required=True)
    history = fields.List(fields.Nested(HappeningSchema), required=True)
