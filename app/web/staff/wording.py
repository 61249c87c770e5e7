"""What the console calls the engine's fields, and its own sentences for some errors and warnings."""

from itertools import pairwise

from app.errors import Field, Message

_NAMES = {
    "board": "campaign",
    "start": "the start",
    "end": "the end",
    "metric": "what is ranked",
    "tie_metric": "the tie-break",
    "time_filter": "the time filter",
    "url": "the address",
    "field_key": "the key",
}
_ITEMS = {"prize_rows": "Prize", "custom_fields": "Question"}
_SENTENCES = {
    "NOT_PAID": "The prizes are stored but not paid, because “Pay these prizes” is off.",
    "NO_RESETS": "The stored reset frequency has no effect, because “Resets” is set to never.",
}


def worded(message: Message) -> str:
    sentence = message.worded(_name, _SENTENCES.get(message.code))
    return sentence[0].upper() + sentence[1:] if message.params else sentence


def _name(field: Field) -> str:
    """`Question 2 of Prize 1`, or else the input's label."""
    items = [f"{_ITEMS[str(kind)]} {at + 1}" for kind, at in pairwise(field) if isinstance(at, int)]
    name = str(field[-1])
    return " of ".join(reversed(items)) or _NAMES.get(name) or f"“{name.replace('_', ' ').capitalize()}”"
