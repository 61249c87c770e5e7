"""Reading sums of money in the units that a community has declared."""

from collections.abc import Sequence
from typing import Any, TypeVar

from bson import ObjectId
from msgspec import Struct, structs

from app.communities.community import Community
from app.rules.cash import Cash, OwnCurrency
from app.rules.pools import Pool

T = TypeVar("T")


def currencies_of(community: ObjectId) -> tuple[OwnCurrency, ...]:
    return Community.one(id=community).currencies


def in_currencies(value: T, currencies: Sequence[OwnCurrency]) -> T:
    """With every sum in it, at any depth, given the decimals of its currency. Do this before checking it."""

    def read(part: Any) -> Any:
        if isinstance(part, Cash | Pool):
            return part.among(currencies)
        if type(part) is tuple:
            return tuple(map(read, part))
        if not isinstance(part, Struct):
            return part
        old = structs.asdict(part)
        changed = {name: new for name, each in old.items() if (new := read(each)) != each}
        return structs.replace(part, **changed) if changed else part

    found: T = read(value)
    return found
