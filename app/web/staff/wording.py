"""What the console calls the engine's fields, and its own sentences for some errors and warnings."""

from itertools import pairwise

from app.errors import Field, Message

_NAMES = {
    "board": "campaign",
    "start": "the start",
    "end": "the end",
    "metric": "what is ranked",
    "tie_metric": "the tie-break",
    "score_formula": "the formula",
    "qualify_when": "the condition",
    "time_filter": "the time filter",
    "url": "the address",
    "field_key": "the key",
    "best": "the number of scores that count",
    "min_members": "the fewest members",
    "max_members": "the most members",
    "names": "the list of divisions",
    "tiers": "the tiers",
    "size": "the size of a group",
    "promote": "the number who go up",
    "promote_when": "the condition for going up",
    "division": "the division",
    "team": "the team",
    "budget": "the budget",
    "claim_minutes": "the time to claim",
    "unclaimed": "passing prizes down",
    "unique_fields": "“Hold winners who share”",
}
_ITEMS = {
    "prize_rows": "Prize",
    "prizes": "Team prize",
    "custom_fields": "Question",
    "measures": "Measure",
    "award_rows": "Award",
}
_PARTS = {
    "name": "the name",
    "metric": "the metric",
    "max_value": "the upper limit",
    "daily_cap": "the daily cap",
    "tier": "the tier",
    "when": "the condition",
    "times": "the multiple",
    "weight": "the weight",
    "tickets": "the formula for tickets",
    "winners": "the number of winners",
    "voucher_pool": "the voucher pool",
    "currency": "the currency",
    "amount": "the cash",
}
_SENTENCES = {
    "TERMS_NOT_ACCEPTED": "This campaign has terms. Tick that they have accepted them.",
    "UNKNOWN_METRIC": "{field}, {sent}, is not a metric that holds numbers.",
    "OPEN_TO_ALL": "Members need not join, so all are ranked, whatever else is set under Joining.",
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
    if items and name in _PARTS:
        items.append(_PARTS[name])
    return " of ".join(reversed(items)) or _NAMES.get(name) or f"“{name.replace('_', ' ').capitalize()}”"
