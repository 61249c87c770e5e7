"""What the game-board routes take."""

from typing import Any

from marshmallow import post_load

from app.actions.scores.games import GameScore
from app.api.games.fields import LATEST_SECOND, Part, Scope, ScopeText, Seconds
from app.boards.game import Address, GameBoard, ValueKind
from app.communities.nonces import Stamp
from app.http.fields import (
    Choice,
    Flag,
    FreeForm,
    Items,
    Number,
    Object,
    QueryWhole,
    Schema,
    SeparateItems,
    Text,
    Whole,
)
from app.http.warnings import Lenient
from app.rules.numbers import PLACES

BOARDS_PER_REQUEST = 25
ENTRIES_PER_REQUEST = 50
LARGEST_META = 2048
LARGEST_PAGE = 100

_TS = "When it was sent, in Unix seconds. More than five minutes off is refused."


class Stamped(Schema):
    ts = Seconds(_TS)
    nonce = Text(0, 256, allow_none=True, doc="Refused if this key has used it in the last five minutes.")

    @post_load
    def gather(self, body: dict[str, Any], **_: object) -> dict[str, Any]:
        stamp = Stamp(body.pop("ts", None), body.pop("nonce", None))
        return body | {"stamp": stamp}


class DefinitionSchema(Schema):
    key = Part(required=True)
    scope = Scope()
    name = Text(0, allow_none=True, doc="The key, unless it is sent.")
    kind = Choice(ValueKind, required=True, doc="Lower is better for `TIME` and `PENALTY`.")
    decimals = Whole(0, PLACES, load_default=0, doc="For display: values are not rounded to it.")
    unit = Text(0, 64, allow_none=True)
    description = Lenient(Text(0, 2_000, multiline=True), "For display: text of at most 2,000 characters.")
    visible = Lenient(Flag(), "For display: true or false. The owner's keys read the board either way.")

    @post_load
    def gather(self, body: dict[str, Any], **_: object) -> GameBoard:
        address = Address.of(body["key"], body.get("scope") or {})
        name, unit = body.get("name") or address.key, body.get("unit") or ""
        return GameBoard(
            address,
            name,
            body["kind"],
            body["decimals"],
            unit,
            body.get("description") or None,
            body.get("visible"),
        )


class DefineSchema(Stamped):
    boards = Items(Object(DefinitionSchema), BOARDS_PER_REQUEST, 1, required=True)


class EntrySchema(Schema):
    board = Part(required=True)
    scope = Scope()
    player = Text(1, 256, required=True, doc="The game's own id for the player. It never names a member.")
    name = Text(0, multiline=True, allow_none=True, doc="Without one, the row keeps the name that it has.")
    value = Number(required=True)
    setAt = Seconds("When the result was set, in Unix seconds. 0 means now.")
    meta = FreeForm(largest=LARGEST_META, allow_none=True, doc="Leave it out to keep it; null clears it.")
    kind = Lenient(Choice(ValueKind), "Draws a warning unless it is the board's.")

    @post_load
    def gather(self, body: dict[str, Any], **_: object) -> GameScore:
        return GameScore(
            Address.of(body["board"], body.get("scope") or {}),
            body["player"],
            body["value"],
            name=body.get("name") or "",
            set_at=body.get("setAt") or 0,
            meta=(body["meta"] or "null") if "meta" in body else None,
            kind=body.get("kind"),
        )


class SubmitSchema(Stamped):
    entries = SeparateItems(
        Object(EntrySchema),
        ENTRIES_PER_REQUEST,
        1,
        required=True,
        doc="A bad entry is named in `refused`, and the others count.",
    )
    overwrite = Flag(load_default=False, doc="Write each value even if it is worse, as for a running total.")


class BoardQuery(Schema):
    ts = QueryWhole(0, LATEST_SECOND, doc=_TS)
    board = Part(required=True)
    scope = ScopeText()
    offset = QueryWhole(0, 2**53 - 1, load_default=0)
    limit = QueryWhole(1, LARGEST_PAGE, load_default=25)
    player = Text(1, 256, doc="Whose row to give as `self`.")
