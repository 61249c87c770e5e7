"""What the console calls fields that are no settings, and its own sentences for some errors and warnings."""

from enum import StrEnum

from app.errors import Field, Message
from app.http.campaign_settings.table import setting
from app.rules.moments import Moment
from app.web.base.wording import moment

_NAMES = {
    "board": "campaign",
    "start": "the start",
    "end": "the end",
    "time_filter": "the time filter",
    "url": "the address",
    "field_key": "the key",
    "division": "the division",
    "team": "the team",
    "as_of": "this page",
}
_SENTENCES = {
    "TERMS_NOT_ACCEPTED": "This campaign has terms. Tick that they have accepted them.",
    "UNKNOWN_METRIC": "{field}, {sent}, is not a metric that holds numbers.",
    "OPEN_TO_ALL": "Members need not join, so all are ranked, whatever else is set under Joining.",
    "NOT_PAID": "The prizes are stored but not paid, because “Pay these prizes” is off.",
    "NO_RESETS": "The stored reset frequency has no effect, because “Resets” is set to never.",
}


def worded(message: Message) -> str:
    params = {name: _readable(each) for name, each in message.params.items()}
    sentence = Message(message.sentence, **params).worded(_name, _SENTENCES.get(message.code))
    return sentence[0].upper() + sentence[1:] if message.params else sentence


def _readable(param: object) -> object:
    if isinstance(param, Moment):
        return moment(param.at, param.zone)
    return param.replace("-", " ") if isinstance(param, StrEnum) else param


def _name(field: Field) -> str:
    """`Question 2 of Prize 1`, or else the input's label."""
    names = [
        f"{noun.capitalize()} {step + 1}"
        for at, step in enumerate(field)
        if isinstance(step, int) and (noun := _known_as("noun", *field[:at]))
    ]
    names += filter(None, [_known_as("label", *field)])
    last = next(step for step in reversed(field) if isinstance(step, str))
    return " of ".join(reversed(names)) or _NAMES.get(last) or f"“{last.replace('_', ' ').capitalize()}”"


def _known_as(kind: str, *path: str | int) -> str | None:
    return found.metadata.get(kind) if (found := setting(*path)) else None
