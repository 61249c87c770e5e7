"""Exact numbers. No binary float touches a score or a prize."""

from decimal import ROUND_HALF_EVEN, Context, Decimal
from typing import Self

from app.errors import InvalidError

PLACES = 9
SCALE: int = 10**PLACES
LIMIT = 10**19

_WIDE = Context(prec=60, rounding=ROUND_HALF_EVEN)
_LAST_PLACE = Decimal(1).scaleb(-PLACES)


class Amount(int):
    """A decimal with nine places, held as a count of billionths so that no sum ever rounds."""

    __slots__ = ()

    @classmethod
    def of(cls, number: Decimal | int) -> Self:
        """Take a number from outside: round it to nine places, and refuse what is too large."""
        if isinstance(number, int) and abs(number) < LIMIT:
            return cls(number * SCALE)
        exact = Decimal(number)
        if exact.is_finite() and exact.copy_abs() < LIMIT:
            amount = cls(exact.quantize(_LAST_PLACE, context=_WIDE).scaleb(PLACES, context=_WIDE))
            if abs(amount) < LIMIT * SCALE:
                return amount
        raise InvalidError("must be a number whose magnitude is below 10^19.")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read back what `str` wrote."""
        whole, _, fraction = text.partition(".")
        return cls(whole + fraction.ljust(PLACES, "0"))

    @property
    def is_whole(self) -> bool:
        return self % SCALE == 0

    def __str__(self) -> str:
        whole, fraction = divmod(abs(self), SCALE)
        digits = f"{whole}.{fraction:0{PLACES}}".rstrip("0") if fraction else str(whole)
        return f"-{digits}" if self < 0 else digits

    def __repr__(self) -> str:
        return f"Amount({self})"

    def __add__(self, other: int) -> "Amount":
        return Amount(int(self) + int(other))

    def __sub__(self, other: int) -> "Amount":
        return Amount(int(self) - int(other))

    def __neg__(self) -> "Amount":
        return Amount(-int(self))


ZERO = Amount(0)
INT64_MIN = Amount.of(-(2**63))
INT64_MAX = Amount.of(2**63 - 1)
