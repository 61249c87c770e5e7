"""What a campaign would bring if it were saved: its coming periods, and what their prizes cost."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from app.boards.board import Board
from app.boards.campaign import Campaign
from app.rules.calendar import Span
from app.rules.instants import FOREVER
from app.rules.numbers import Amount
from app.rules.prizes import PrizeList, Reward
from app.rules.timeline import Era, Timeline

LISTED = 5
MOST_COUNTED = 1_000


@dataclass(frozen=True)
class Forecast:
    campaign: Campaign
    periods: list[Span]
    """The first few, from the open one on."""
    remaining: int | None
    """None if they go on without end, or are too many to count."""
    is_backdated: bool
    """It adds periods that have ended already, whose payouts will be held."""

    @property
    def prizes(self) -> PrizeList:
        return self.campaign.terms.prizes

    @property
    def total_cost(self) -> Reward | None:
        if self.remaining is None:
            return None
        cost = self.prizes.cost
        return Reward(Amount(cost.coins * self.remaining), Amount(cost.xp * self.remaining))


def forecast(campaign: Campaign, now: datetime, board: Board | None = None) -> Forecast:
    """`board` is the one being edited, whose open period keeps its start."""
    campaign.check()
    era = board.timeline.edited(campaign.terms, now)[1] if board else Era.first(campaign.terms, now)
    timeline = Timeline(era, stops_at=board.stop.at if board and board.stop else FOREVER)
    has_end = era.end < FOREVER
    spans = [slot.span for slot in islice(timeline.onward(now), MOST_COUNTED + 1 if has_end else LISTED)]
    is_counted = len(spans) <= MOST_COUNTED if has_end else len(spans) < LISTED
    first = next(timeline.onward(), None)
    return Forecast(
        campaign,
        periods=spans[:LISTED],
        remaining=len(spans) if is_counted else None,
        is_backdated=first is not None and first.span.end <= now,
    )
