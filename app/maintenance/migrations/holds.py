"""Up to format 2, a payout had an `account`, which was held for one reason at most."""

from app.results.payouts import Payout


def rename_accounts() -> None:
    Payout.collection().update_many({"account": {"$exists": True}}, {"$rename": {"account": "entitlement"}})


def list_holds() -> None:
    Payout.collection().update_many(
        {"entitlement.hold": {"$exists": True}},
        [{"$set": {"entitlement.holds": ["$entitlement.hold"]}}, {"$unset": "entitlement.hold"}],
    )
