"""Up to format 2, a payout was held for one reason at most."""

from app.results.payouts import Payout


def list_holds() -> None:
    Payout.collection().update_many(
        {"entitlement.hold": {"$exists": True}},
        [{"$set": {"entitlement.holds": ["$entitlement.hold"]}}, {"$unset": "entitlement.hold"}],
    )
