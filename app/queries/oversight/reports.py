"""What each period of a board drew, and what it cost."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from bson import ObjectId

from app.boards.board import Board
from app.results.archive import BY_POSITION, ArchiveRow, find_revision
from app.results.outcome import all_winners
from app.results.periods import Period, list_periods
from app.rules.rewards import Reward
from app.standings.live_ranking import LiveRanking
from app.standings.rows import BY_KEY, StandingDocument
from app.storage.connection import Raw
from app.storage.documents import Stored


class PeriodReport(NamedTuple):
    period: Period
    participants: int
    events: int
    """Those that counted for the participants."""
    winners: int
    cost: Reward
    """What its latest revision awards, whatever has become of the payouts; or what it would award now."""


def report(board: Board, offset: int, limit: int, now: datetime) -> tuple[list[PeriodReport], int]:
    """A page of periods, newest first, and how many there are."""
    periods, total = list_periods(board, offset, limit, now)
    return [_archived(period) if period.revision else _live(board, period) for period in periods], total


def _archived(period: Period) -> PeriodReport:
    revision = find_revision(period)
    events = _archived_events(period.community, revision.id)
    return PeriodReport(period, revision.entrants, events, revision.winners, revision.total)


def _live(board: Board, period: Period) -> PeriodReport:
    table = period.table(board)
    ranked = {"community": board.community, "table": table.id, "key": {"$gte": ""}}
    rewards = [row.award.reward for row in all_winners(LiveRanking(table)) if row.award]
    events = _events(StandingDocument, ranked, BY_KEY)
    return PeriodReport(period, period.entrants, events, len(rewards), sum(rewards, Reward()))


@lru_cache(maxsize=10_000)
def _archived_events(community: ObjectId, revision: ObjectId) -> int:
    """A revision never changes."""
    return _events(ArchiveRow, {"community": community, "revision": revision}, BY_POSITION)


def _events(kind: type[Stored], rows: Raw, index: str) -> int:
    summing = [{"$match": rows}, {"$group": {"_id": None, "events": {"$sum": "$score.count"}}}]
    return sum(total["events"] for total in kind.collection().aggregate(summing, hint=index))
