"""Cash, goods and vouchers, as tests set and follow them."""

from app.journal.outbox import WebhookDelivery
from app.rules.exact_json import from_json
from tests.support.api import paying, prize

IBAN = [{"name": "IBAN", "isRequired": True}]


def usd(amount):
    return {"amount": amount, "currency": "USD"}


def cash_prize(position, amount, coins=0, **more):
    return prize(position, coins, cash=usd(amount), **more)


def fill(api, *codes, name="Shop"):
    return api.post("/v1/voucher-pools", {"name": name, "codes": list(codes)}).data


def act(board, user, action, **body):
    """POST to one of the routes of a member's payout."""
    return board.api.post(f"/v1/payouts/{board.payouts()[user]['_id']}/{action}", body)


def listen(api, receiver, *topics):
    assert api.post("/v1/webhooks", {"url": receiver.url, "events": list(topics)}).status == 201


def announced(topic):
    return [from_json(each.data) for each in WebhookDelivery.each("id", topic=topic)]


def awarding(*awards, places=()):
    """Settings that give these awards, each a kind and its settings, beside prizes for `places`."""
    rows = [{"kind": kind, "prizeName": kind.title()} | settings for kind, settings in awards]
    return paying(*places) | {"awards": rows}
