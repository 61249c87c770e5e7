"""Format 1 had other names for a few fields."""

from contextlib import suppress

from pymongo.errors import OperationFailure

from app.storage.connection import database


def rename_fields() -> None:
    for name, old, new in (("communities", "changed_at", "updated_at"), ("lanes", "tick", "sequence")):
        database()[name].update_many({old: {"$exists": True}}, {"$rename": {old: new}})
    stale_since = {"$cond": ["$is_undrawn", "$frozen_at", "$$REMOVE"]}
    database().periods.update_many(
        {"turns": {"$exists": True}},
        [{"$set": {"payouts_stale_since": stale_since}}, {"$unset": ["turns", "is_undrawn"]}],
    )
    with suppress(OperationFailure):  # Another node has dropped it, or it was never built.
        database().periods.drop_index("is_undrawn_1")
