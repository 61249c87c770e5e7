"""JSON that carries numbers exactly, both ways."""

from decimal import Decimal
from typing import Any

import msgspec

from app.rules.numbers import Amount

JsonText = str
"""Free-form JSON is stored as text: nothing in it can act as a query operator or lose precision."""


def _encode_other(value: object) -> object:
    if isinstance(value, Amount):
        return msgspec.Raw(str(value))
    return int(value) if isinstance(value, int) else str(value)


_encoder = msgspec.json.Encoder(enc_hook=_encode_other, decimal_format="number")
_decoder = msgspec.json.Decoder(float_hook=Decimal)


def to_json(value: object) -> JsonText:
    return _encoder.encode(value).decode()


def from_json(text: JsonText | bytes) -> Any:
    return _decoder.decode(text)
