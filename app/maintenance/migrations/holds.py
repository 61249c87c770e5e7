"""In format 2 a payout was held for one reason at most."""

from app.results.payouts import Payout


def list_holds() -> None:
    Payout.collection().update_many(
        {"account.hold": {"$exists": True}},
        [{"$set": {"account.holds": ["$account.hold"]}}, {"$unset": "account.hold"}],
    )
