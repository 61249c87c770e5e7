"""A lucky draw that anyone can check, once its seed is known."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from heapq import nsmallest
from itertools import chain, count

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from msgspec import structs

from app.rules.prizes import AwardKind, AwardRule

MOST_TICKETS = 1_000
MOST_DRAWN = 10_000

Holder = tuple[str, int]
"""With their number of tickets."""
IdOf = Callable[[str], str]
"""Gives the id that an entrant's tickets carry."""
Lowest = Callable[[bytes, Iterable[Holder], IdOf], Iterable[tuple[bytes, str]]]


def commitment(seed: bytes) -> str:
    return sha256(seed).hexdigest()


def numbered(rules: Sequence[AwardRule], earlier: Sequence[AwardRule] = ()) -> tuple[AwardRule, ...]:
    """An edit keeps a draw's commitment. A draw is known by its name or, once renamed, by its order."""
    free = [rule for rule in earlier if rule.draw]
    draws = {index: rule for index, rule in enumerate(rules) if rule.kind is AwardKind.DRAW}
    numbers = {}
    for index, rule in draws.items():
        if namesake := next((each for each in free if each.name == rule.name), None):
            numbers[index] = namesake.draw
            free.remove(namesake)
    unused = (number for number in count(1) if all(rule.draw != number for rule in earlier))
    others = chain((rule.draw for rule in free), unused)
    numbers |= {index: next(others) for index in draws if index not in numbers}
    return tuple(structs.replace(rule, draw=numbers.get(index)) for index, rule in enumerate(rules))


def lowest_tickets(seed: bytes, holders: Iterable[Holder], id_of: IdOf) -> Iterator[tuple[bytes, str]]:
    """Each holder's lowest ticket, with the holder."""
    keyed = HMAC(seed, SHA256())

    def ticket(entrant: str, number: int) -> bytes:
        digest = keyed.copy()
        digest.update(f"{entrant}:{number}".encode())
        return digest.finalize()

    def lowest_of(holder: str, tickets: int) -> bytes:
        return min([ticket(holder, number) for number in range(1, tickets + 1)])

    return ((lowest_of(id_of(entrant), tickets), entrant) for entrant, tickets in holders if tickets)


def drawn(
    seed: bytes, holders: Iterable[Holder], winners: int, id_of: IdOf = str, lowest: Lowest = lowest_tickets
) -> list[str]:
    """Those whose lowest tickets are lowest, in that order."""
    return [entrant for _, entrant in nsmallest(winners, lowest(seed, holders, id_of))]
