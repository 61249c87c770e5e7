"""Why a payout waits for a person."""

from enum import StrEnum


class Hold(StrEnum):
    """An approval lifts them all. Where a payout has several, the last in this order is the one to tell."""

    APPROVAL = "needs-approval"
    EDITED = "edited"
    RESTORED = "restored"
    UNFINISHED_IMPORT = "unfinished-import"
    SUSPENDED = "suspended"
    CANCELLED_BEFORE = "cancelled-before"
    REPLACES_ITEM = "replaces-item"
    SMALL_GROUP = "small-group"
    DRAW_CHANGED = "draw-changed"
    UNBOUNDED = "unbounded"
    OVER_PRIZES = "over-prizes"
    OVER_BUDGET = "over-budget"
    SHARED_VALUE = "shared-value"
    STALE = "stale-result"


LIMITS = (Hold.OVER_PRIZES, Hold.OVER_BUDGET)
"""These also lift by themselves, once the payout fits."""

OF_A_PRIZE = (
    Hold.APPROVAL,
    Hold.CANCELLED_BEFORE,
    Hold.REPLACES_ITEM,
    Hold.SMALL_GROUP,
    Hold.DRAW_CHANGED,
    Hold.UNBOUNDED,
    *LIMITS,
)
"""These question one prize. The others question the winner or the period, and so all that is yet to give."""


def ordered(*holds: Hold) -> tuple[Hold, ...]:
    """Each once."""
    return tuple(each for each in Hold if each in holds) if holds else ()
