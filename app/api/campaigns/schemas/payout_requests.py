"""Requests that list, decide, claim and deliver payouts, and what their replies count."""

from decimal import Decimal
from typing import Any

from marshmallow import fields, validate

from app.actions.payouts.delivery import LONGEST_REFERENCE
from app.api.campaigns.envelope import ListMetaSchema, PageQuery
from app.api.campaigns.schemas.corrections import as_of, reason
from app.http.fields import Choice, Flag, Identifier, Items, Schema, Text, Whole
from app.rules.exact_json import to_json
from app.rules.payouts import PayoutState


class Answer(Text):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        return super()._deserialize(to_json(value) if isinstance(value, int | Decimal) else value)


class PayoutsQuery(PageQuery):
    state = Choice(PayoutState)


class QueueQuery(PageQuery):
    state = Choice(PayoutState, required=True)


class DecisionSchema(Schema):
    revision = Whole(1, doc="Refuse this if the period has moved on from that revision.")


class SelectionSchema(DecisionSchema):
    users = Items(Identifier(), 1_000, 1, doc="Only these members' payouts.")


class ApprovalSchema(SelectionSchema):
    asOf = as_of("a list of the payouts", "A list's, to approve only the payouts and amounts that it showed.")


class PayoutsMetaSchema(ListMetaSchema):
    asOf = fields.String(metadata={"description": "To send with an approval; for API keys only."})


class ReceiptSchema(Schema):
    reference = Text(
        1, LONGEST_REFERENCE, doc="Such as a transfer's or a parcel's number. The winner sees it."
    )
    revision = Whole(1, doc="Refuse this if something else is owed than under that revision.")
    step = Whole(
        1, doc="The payout's, as you read it. Records what was to be sent then, whatever is owed now."
    )


class DeliveryStepSchema(Schema):
    delivery = Whole(1, required=True, doc="The `step` of one of the payout's `deliveries`.")


class UndoingSchema(DeliveryStepSchema):
    reason = reason()


class ReferenceSchema(DeliveryStepSchema):
    reference = Text(1, LONGEST_REFERENCE, required=True)


class CancellationSchema(SelectionSchema):
    reason = reason()
    includeEarlier = Flag(load_default=False, doc="Also the prize that they had before one passed down.")


class ClaimSchema(Schema):
    answers = fields.Dict(
        keys=Text(1, 100),
        values=Answer(0, 2_000, multiline=True, metadata={"type": ["string", "number", "boolean"]}),
        data_key="fields",
        required=True,
        validate=validate.Length(max=100, error="must hold at most {max} fields."),
        error_messages={"required": "is required.", "null": "is required.", "invalid": "must be an object."},
    )


class ReclaimSchema(DecisionSchema):
    reason = reason(required=False)


class ApprovedSchema(Schema):
    approved = fields.Integer(required=True)
    unseen = fields.Integer(metadata={"description": "If some stay held, because they were not shown."})


class CancelledSchema(Schema):
    cancelled = fields.Integer(required=True)
