"""Keeping release 1.0 from writing to an upgraded database.

It checks the format only as it starts. But whatever it does to a score, a board or a payout writes one of
a few fields, so format 2 has other names for those, and MongoDB itself refuses the old ones.
"""

from contextlib import suppress

from pymongo.errors import OperationFailure

from app.errors import SetupError
from app.storage.connection import database

UNAUTHORIZED = 13
RETIRED = {"communities": ["changed_at"], "lanes": ["tick"], "periods": ["turns", "is_undrawn"]}


def refuse_format_1_writes() -> None:
    """It waits for the transactions that are under way, so none of them commits afterwards."""
    for name, fields in RETIRED.items():
        try:
            database().command("collMod", name, validator={field: {"$exists": False} for field in fields})
        except OperationFailure as error:
            if error.code != UNAUTHORIZED:
                raise
            raise SetupError(
                "The upgrade to format 2 needs collMod, which Laurel's database user may not run. "
                "Give it the role dbAdmin on this database for one start. Nothing has been changed."
            ) from None


def allow_format_1_writes() -> None:
    """For a restore, whose backup may have that format."""
    for name in RETIRED:
        if database()[name].options().get("validator"):
            database().command("collMod", name, validator={})


def rename_fields() -> None:
    for name, old, new in (("communities", "changed_at", "updated_at"), ("lanes", "tick", "sequence")):
        database()[name].update_many({old: {"$exists": True}}, {"$rename": {old: new}})
    stale_since = {"$cond": ["$is_undrawn", "$frozen_at", "$$REMOVE"]}
    database().periods.update_many(
        {"turns": {"$exists": True}},
        [{"$set": {"payouts_stale_since": stale_since}}, {"$unset": RETIRED["periods"]}],
    )
    with suppress(OperationFailure):  # Another node has dropped it, or it was never built.
        database().periods.drop_index("is_undrawn_1")
