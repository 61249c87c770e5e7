"""A community's own currencies, as the API and the staff console take them."""

from typing import Any

from marshmallow import post_load

from app.http.campaign_settings.objects import RulesSchema
from app.http.fields import Text, Whole
from app.rules.cash import OWN_CODE, OwnCurrency
from app.rules.numbers import PLACES


class CurrencySchema(RulesSchema):
    code = Text(1, 100, pattern=OWN_CODE, required=True)
    decimals = Whole(0, PLACES, required=True, doc="Prizes are divided no finer than this.")

    @post_load
    def typed(self, currency: dict[str, Any], **_: object) -> OwnCurrency:
        return OwnCurrency(currency["code"].upper(), currency["decimals"])
