"""What the game-board routes give."""

from typing import Any

from marshmallow import fields, post_dump

from app.api.games.access import SCOPES
from app.boards.game import ValueKind
from app.http.fields import (
    Choice,
    FreeForm,
    Number,
    Schema,
)
from app.http.warnings import WarningsSchema


class Success(WarningsSchema):
    ok = fields.Boolean(required=True, dump_default=True)


class Batch(Success):
    refused = fields.List(fields.String(), metadata={"description": "Why, for each. Absent when empty."})

    @post_dump
    def drop_if_empty(self, body: dict[str, Any], **_: object) -> dict[str, Any]:
        return {name: value for name, value in body.items() if value != []}


class DefinedSchema(Batch):
    created = fields.Integer(required=True)
    updated = fields.Integer(required=True)


class FiledSchema(Batch):
    accepted = fields.Integer(required=True)
    improved = fields.Integer(required=True, metadata={"description": "Entries that were written."})
    unchanged = fields.Integer(required=True)


class BoardSchema(Schema):
    key = fields.String(required=True)
    scope = fields.String(required=True)
    name = fields.String(required=True)
    kind = Choice(ValueKind, required=True)
    decimals = fields.Integer(required=True)
    unit = fields.String(required=True)
    entries = fields.Integer(required=True)
    description = fields.String(metadata={"description": "Absent unless it was declared."})
    visible = fields.Boolean(metadata={"description": "Absent unless it was declared."})

    @post_dump
    def drop_undeclared(self, body: dict[str, Any], **_: object) -> dict[str, Any]:
        return {name: value for name, value in body.items() if value is not None}


class RowSchema(Schema):
    rank = fields.Integer(required=True, metadata={"description": "One more than the better entries."})
    player = fields.String(required=True)
    name = fields.String(required=True)
    value = Number(required=True)
    setAt = fields.Integer(required=True)
    meta = FreeForm(required=True, allow_none=True)


class BoardPageSchema(Success):
    board = fields.Nested(BoardSchema, required=True)
    rows = fields.Nested(RowSchema, many=True, required=True)
    own = fields.Nested(RowSchema, data_key="self", required=True, allow_none=True)


class TargetSchema(Schema):
    kind = Choice(["app"], required=True)
    id = fields.String(required=True)


class IntegrationSchema(Success):
    integrationId = fields.String(required=True)
    ownerId = fields.String(required=True)
    scopes = fields.List(Choice(SCOPES), required=True)
    target = fields.Nested(TargetSchema, required=True)
    rateLimit = fields.Integer(
        required=True, allow_none=True, metadata={"description": "Requests a minute; null without a limit."}
    )
    serverTime = fields.Integer(required=True, metadata={"description": "In Unix seconds."})
