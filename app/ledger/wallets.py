"""A wallet is the sum of its member's wallet entries, kept in step with them."""

from collections.abc import Iterable, Mapping

from bson import ObjectId
from mongoengine import ObjectIdField

from app.rules.rewards import Reward
from app.storage.documents import Stored, pack, replacing, unpack, value_field


class Wallet(Stored):
    """Its id is its member's."""

    community: ObjectId = ObjectIdField(required=True)
    balance: Reward = value_field(Reward, required=True)

    meta = {"collection": "wallets", "indexes": [("community", "id")]}


def balances(community: ObjectId, entrants: Iterable[str]) -> dict[str, Reward]:
    held = dict.fromkeys(entrants, Reward())
    if held:
        query = {"community": community, "_id": {"$in": [ObjectId(entrant) for entrant in held]}}
        for wallet in Wallet.collection().find(query, batch_size=len(held) + 1):
            held[str(wallet["_id"])] = unpack(wallet["balance"], Reward)
    return held


def move_wallets(community: ObjectId, deltas: Mapping[str, Reward]) -> None:
    updates = [
        replacing(
            {"_id": ObjectId(entrant), "community": community, "balance": pack(balance + deltas[entrant])}
        )
        for entrant, balance in balances(community, deltas).items()
    ]
    if updates:
        Wallet.collection().bulk_write(updates)
