"""What saving or ending a campaign would bring. The change is made to a board that is never published."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, islice, takewhile

from bson import ObjectId

from app.boards.board import Board
from app.boards.campaign import Campaign
from app.boards.contest_warnings import contest_warnings
from app.boards.warnings import setting_warnings
from app.communities.community import Change
from app.communities.currencies import currencies_of, in_currencies
from app.errors import Message
from app.queries.previews.edits import apply_edit
from app.rules.calendar import Span
from app.rules.costs import PeriodCost, period_cost
from app.rules.instants import FOREVER
from app.rules.prizes import PrizeList
from app.rules.rewards import Reward
from app.rules.timeline import Slot

LISTED = 5
MOST_COUNTED = 1_000


@dataclass(frozen=True)
class Cost:
    """What some periods pay with every place taken, apart from what grows with the members."""

    periods: int
    reward: Reward

    @classmethod
    def of(cls, slots: Sequence[Slot]) -> "Cost":
        total = Reward()
        for terms, alike in groupby(slots, lambda slot: slot.era.terms):
            total += period_cost(terms).fixed * len(list(alike))
        return cls(len(slots), total)


@dataclass(frozen=True)
class Forecast:
    campaign: Campaign
    board: Board
    """As it would be. Nothing of it is stored."""
    coming: list[Span]
    """The first few periods, from the open one on."""
    total: Cost | None
    """Of every period that has yet to freeze. None if they go on without end, or are too many to count."""
    held: Cost
    """Of the periods that will have ended already, and whose payouts wait for approval."""
    paid: Cost
    """Of the others that will have ended already."""
    has_more_ended: bool
    warnings: list[Message]

    @property
    def prizes(self) -> PrizeList:
        return self.campaign.terms.prizes

    @property
    def each_period(self) -> PeriodCost:
        return period_cost(self.campaign.terms)


@dataclass(frozen=True)
class Ending:
    """The period that an end by hand closes."""

    label: str
    has_prizes: bool
    is_held: bool


def forecast(community: ObjectId, campaign: Campaign, now: datetime, edited: Board | None = None) -> Forecast:
    campaign = in_currencies(campaign, currencies_of(community))
    campaign.check()
    if edited:
        board = edited.draft()
        warnings = apply_edit(board, campaign, now).warnings
    else:
        board = Board.new(Change(community, 0, now), campaign.terms, id=ObjectId())
        board.define(campaign, now)
        warnings = [*setting_warnings(community, campaign), *contest_warnings(None, board, now)]
    coming = [slot.span for slot in islice(board.timeline.onward(now), LISTED)]
    is_endless = board.era.end == FOREVER and len(coming) == LISTED
    unfrozen = board.timeline.onward(board.frozen_until)
    if is_endless:
        unfrozen = takewhile(lambda slot: slot.span.end <= now, unfrozen)
    slots = list(islice(unfrozen, MOST_COUNTED + 1))
    ended = [slot for slot in slots if slot.span.end <= now]
    return Forecast(
        campaign,
        board,
        coming,
        total=None if is_endless or len(slots) > MOST_COUNTED else Cost.of(slots),
        held=Cost.of([slot for slot in ended if board.holds_payouts(slot)]),
        paid=Cost.of([slot for slot in ended if not board.holds_payouts(slot)]),
        has_more_ended=len(ended) > MOST_COUNTED,
        warnings=warnings,
    )


def forecast_end(board: Board, now: datetime) -> Ending | None:
    ended = board.draft()
    ended.end(now)
    return ending_of(ended)


def ending_of(board: Board) -> Ending | None:
    """None unless it was ended by hand while a period was open."""
    slot = board.timeline.latest(board.stop.at) if board.stop else None
    if slot is None or board.stop is None or slot.span.end != board.stop.at:
        return None
    return Ending(slot.span.label, slot.era.terms.has_prizes, board.holds_payouts(slot))
