"""How a score is written for people. It changes no result."""

from decimal import ROUND_HALF_UP, Context, Decimal
from enum import StrEnum

from msgspec import Struct

from app.rules.numbers import Amount

LONGEST_UNIT = 20
_WIDE = Context(prec=60, rounding=ROUND_HALF_UP)


class Style(StrEnum):
    NUMBER = "number"
    PERCENT = "percent"
    CURRENCY = "currency"
    DURATION = "duration"


class ScoreFormat(Struct, frozen=True):
    style: Style = Style.NUMBER
    decimals: int | None = None
    unit: str | None = None

    def rounded(self, score: Amount) -> Decimal:
        places = 2 if self.decimals is None and self.style is Style.CURRENCY else self.decimals
        number = Decimal(str(score))
        return (
            number
            if places is None
            else _WIDE.plus(number.quantize(Decimal(1).scaleb(-places), context=_WIDE))
        )

    def written(self, score: Amount) -> str:
        """`12.50%`, `$1,200.00`, `0:59.500` or `30,000 steps`."""
        number, unit = self.rounded(score), self.unit or ""
        sign, digits = "\N{MINUS SIGN}" if number < 0 else "", f"{number.copy_abs():,f}"
        if self.style is Style.CURRENCY and not unit.isalpha():
            return f"{sign}{unit}{digits}"
        if self.style is Style.DURATION:
            whole, point, fraction = digits.replace(",", "").partition(".")
            minutes, seconds = divmod(int(whole), 60)
            leading = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
            digits = f"{leading}:{seconds:02}{point}{fraction}"
        return f"{sign}{digits}{'%' if self.style is Style.PERCENT else ''} {unit}".strip()
