"""Earlier formats had other names for a few fields."""

from contextlib import suppress

from pymongo.errors import OperationFailure

from app.storage.connection import database


def rename_fields() -> None:
    """Those of format 1."""
    for name, old, new in (("communities", "changed_at", "updated_at"), ("lanes", "tick", "sequence")):
        database()[name].update_many({old: {"$exists": True}}, {"$rename": {old: new}})
    stale_since = {"$cond": ["$is_undrawn", "$frozen_at", "$$REMOVE"]}
    database().periods.update_many(
        {"turns": {"$exists": True}},
        [{"$set": {"payouts_stale_since": stale_since}}, {"$unset": ["turns", "is_undrawn"]}],
    )
    with suppress(OperationFailure):  # Another node has dropped it, or it was never built.
        database().periods.drop_index("is_undrawn_1")


def rename_accounts() -> None:
    """Up to format 2. It comes before any step that reads a payout, in the steps to either format."""
    database().payouts.update_many({"account": {"$exists": True}}, {"$rename": {"account": "entitlement"}})
