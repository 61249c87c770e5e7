"""The winners whom nobody has told."""

from datetime import datetime, timedelta

from bson import ObjectId

from app.results.payout_writer import ANNOUNCED
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.payouts import PayoutState

STILL_NEWS = timedelta(days=30)


def winners_to_tell(community: ObjectId, now: datetime, offset: int, limit: int) -> tuple[list[Payout], int]:
    """A page of them, and how many there are: all who have yet to claim, and the others of recent periods."""
    recent = Period.collection().distinct("_id", {"community": community, "end": {"$gt": now - STILL_NEWS}})
    untold = {"community": community, "told": {"$exists": False}}
    either = [
        untold | {"state": PayoutState.AWAITING_CLAIM},
        untold | {"state": {"$in": ANNOUNCED}, "period": {"$in": recent}},
    ]
    where = {"__raw__": {"$or": either}}
    return Payout.some(offset, limit, "state", "period", "position", **where), Payout.how_many(**where)
