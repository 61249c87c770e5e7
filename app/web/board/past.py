"""The periods that are over: who won them, and what the visitor has won."""

import threading
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from cachetools import LRUCache, cached

from app.boards.board import Board
from app.boards.teams import Team, load_teams
from app.queries.caching.shared_pages import own_records, shared_part
from app.queries.periods import period_ranking
from app.queries.teams import is_cancelled
from app.queries.viewers.masking import ShownRow, show
from app.results.archive import ArchivedRanking, best_team
from app.results.payouts import Payout, vouchers_of
from app.results.periods import Period
from app.results.vouchers import Code
from app.rules.instants import MILLISECOND
from app.rules.payouts import UNPAID, PayoutState
from app.standings.ranking import Ranking, Row
from app.web.board.standings import prize_states
from app.web.board.visits import Visit

RECENT_PERIODS = 3
PODIUM = 3
RECENT_WINS = 3
MOST_SEARCHED = 100
"""Of the leading winners, for those with a prize for their place."""


class Podium(NamedTuple):
    period: Period
    ranking: Ranking
    team: Team | None
    rows: list[ShownRow]
    is_in_review: bool


class Win(NamedTuple):
    period: Period
    payout: Payout
    codes: list[Code]
    answers: dict[str, str]

    @property
    def needs_claim(self) -> bool:
        return bool(self.payout.entitlement.unanswered) and not self.payout.has_lapsed

    @property
    def settled_answers(self) -> set[str]:
        """The fields that can no longer change."""
        return set() if self.payout.state in UNPAID else set(dict(self.payout.entitlement.answers))


class Neighbours(NamedTuple):
    """Labels of periods."""

    earlier: str | None
    later: str | None


def recent_podiums(visit: Visit) -> list[Podium]:
    board = visit.board

    def for_anyone() -> tuple[list[Period], list[Podium]]:
        archived = {"community": board.community, "board": board.id, "end__lte": board.archived_until}
        periods = Period.some(0, RECENT_PERIODS, "-start", **archived)
        return periods, _podiums(visit.as_anyone(), periods)

    periods, podiums = shared_part(board, visit.state, "podiums", for_anyone)
    is_on_one = any(
        visit.viewer.is_self(row.entrant) for period in periods for row in _top_of(board, period)[1]
    )
    return _podiums(visit, periods) if is_on_one else podiums


def _podiums(visit: Visit, periods: list[Period]) -> list[Podium]:
    board = visit.board
    podiums = []
    for period in periods:
        ranking, rows, best = _top_of(board, period)
        clear = [row for row in show(visit.viewer, board, ranking, rows) if isinstance(row, ShownRow)]
        states = prize_states(ranking, clear)
        kept = [row for row in clear if states.get(row.person.id) is not PayoutState.CANCELLED]
        has_lost = (
            best and isinstance(ranking, ArchivedRanking) and is_cancelled(ranking.revision, str(best.id))
        )
        team = None if has_lost else best
        podiums.append(Podium(period, ranking, team, kept, PayoutState.HELD in states.values()))
    return podiums


def own_wins(visit: Visit) -> list[Win]:
    """The visitor's vouchers and unpaid prizes, and the latest of the others; newest first."""
    viewer = visit.viewer
    if viewer.member is None:
        return []
    entrant, scope = viewer.member.entrant, ("wins", visit.board.id, viewer.sees_codes, viewer.sees_claims)
    wins = own_records(visit.state, scope, [entrant], lambda _: {(scope, entrant): _wins(visit, entrant)})
    return wins[entrant]


def _wins(visit: Visit, entrant: str) -> list[Win]:
    payouts = {payout.period: payout for payout in visit.visitors.prizes(visit.board, entrant)}
    periods = Period.each("-start", id__in=list(payouts)) if payouts else ()
    codes = vouchers_of(list(payouts.values()), with_codes=visit.viewer.sees_codes)
    answers = {
        each.id: dict(each.entitlement.answers if visit.viewer.sees_claims else ())
        for each in payouts.values()
    }
    wins = [
        Win(period, payout := payouts[period.id], codes[payout.id], answers[payout.id]) for period in periods
    ]
    return [
        win
        for index, win in enumerate(wins)
        if index < RECENT_WINS or win.codes or win.payout.state in UNPAID
    ]


def neighbours(board: Board, period: Period, now: datetime) -> Neighbours:
    earlier = board.timeline.latest(period.start - MILLISECOND)
    later = next(board.timeline.onward(period.end), None)
    has_begun = later and later.span.start <= now
    return Neighbours(
        earlier.span.label if earlier else None, later.span.label if later and has_begun else None
    )


@cached(
    LRUCache(maxsize=1_000),
    key=lambda board, period: (period.id, period.frozen_at, period.revision, board.version),
    lock=threading.Lock(),
)
def _top_of(board: Board, period: Period) -> tuple[Ranking, list[Row], Team | None]:
    """The first group's winners or else its leaders, and the best team. A revision never changes."""
    ranking = period_ranking(board, period)
    leading = ranking.winners(0, min(ranking.table.terms.prizes.last_place + PODIUM, MOST_SEARCHED))
    winners = (row for row in leading if row.award and row.award.is_for_place)
    is_public = board.visibility(ranking.table.terms).shows_place_prizes
    rows = list(islice(winners, PODIUM if is_public else 0)) or ranking.page(0, PODIUM).rows
    has_teams = ranking.table.terms.teams is not None
    best = best_team(ranking.revision) if has_teams and isinstance(ranking, ArchivedRanking) else None
    team = load_teams(board.community, [best]).get(best or "")
    return ranking, [row for row in rows if row.division == rows[0].division], team
