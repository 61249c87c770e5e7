"""What an approval of a period would release."""

from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.holds import Hold
from app.rules.payouts import PayoutState


def holds_of(period: Period) -> dict[Hold, int]:
    """How many of its payouts are held for each reason."""
    held = {"state": PayoutState.HELD, "community": period.community, "period": period.id}
    groups = Payout.collection().aggregate(
        [{"$match": held}, {"$unwind": "$account.holds"}, {"$sortByCount": "$account.holds"}]
    )
    return {Hold(group["_id"]): group["count"] for group in groups}
