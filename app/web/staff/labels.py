"""What the console calls things."""

from datetime import datetime

from app.boards.board import Board, Kind
from app.boards.display import TimeFilter
from app.boards.game import GameBoard
from app.queries.previews.forecasts import Ending
from app.rules.calendar import Calendar, Frequency, Zone
from app.rules.costs import PeriodCost
from app.rules.divisions import Division, DivisionRules
from app.rules.instants import FOREVER, MILLISECOND
from app.rules.prizes import AwardKind, TiePolicy
from app.rules.rewards import Reward
from app.rules.rounds import MOST_COLUMNS, RoundColumn, Rounds, round_columns, rounds_in
from app.rules.timeline import Terms
from app.standings.ranking import Row
from app.web.base.wording import counted, day, worth

KINDS = {Kind.CAMPAIGN: "Campaign", Kind.CONSOLE: "Console", Kind.GAME: "Game", Kind.RUN: "Runs"}
TIME_FILTERS = {
    TimeFilter.DAILY: "Day",
    TimeFilter.WEEKLY: "Week",
    TimeFilter.MONTHLY: "Month",
    TimeFilter.YEARLY: "Year",
    TimeFilter.ALL_TIME: "All time",
}
AWARD_KINDS = {
    AwardKind.THRESHOLD: "Threshold: all who meet it",
    AwardKind.SHARE: "Share: a pool, in proportion",
    AwardKind.DRAW: "Draw: by lottery tickets",
}
TIE_POLICIES = {
    TiePolicy.EARLIEST: "Whoever got there first wins",
    TiePolicy.SPLIT: "Joint rank, prizes shared",
    TiePolicy.DUPLICATE: "Joint rank, each gets the prize",
}
TONES = {
    **dict.fromkeys(("live", "open", "paid", "active", "delivered"), "good"),
    **dict.fromkeys(("building", "not-started", "pending", "awaiting-claim"), "info"),
    **dict.fromkeys(("closing", "held", "awaiting-delivery", "low", "disabled", "retrying"), "warn"),
    **dict.fromkeys(("overdue", "overpaid", "suspended", "failed", "failing", "empty"), "bad"),
}

_UNITS = {
    Frequency.DAILY: "day",
    Frequency.WEEKLY: "week",
    Frequency.MONTHLY: "month",
    Frequency.YEARLY: "year",
}


def fate_of(ending: Ending | None) -> str:
    if ending is None:
        return "No period is open, so none closes."
    if not ending.has_prizes:
        return f"The period {ending.label} closes, with no prizes to pay."
    if ending.is_held:
        return f"The period {ending.label} closes, and its payouts are held for approval."
    return f"The period {ending.label} closes and pays its prizes."


def sentence_case(name: str) -> str:
    return name.replace("-", " ").capitalize()


def cost_lines(cost: PeriodCost, period: str = "Each period") -> list[tuple[str, Reward]]:
    period = f"{period}, without {' and '.join(cost.unbounded)}" if cost.unbounded else period
    lines = [(period, cost.fixed)] if cost.fixed or not cost.grows_with_members else []
    lines += [("Team prizes, per member", cost.each_teammate)] if cost.each_teammate else []
    return lines + [(f"Each {tier} group" if tier else "Each group", each) for tier, each in cost.each_group]


def reward(amounts: Reward) -> str:
    return worth(amounts) or "no coins or XP"


def player_name(board: Board, row: Row) -> str | None:
    """What a game calls the player of a row."""
    return (row.score.payload or {}).get("name") if board.kind is Kind.GAME else None


def group_name(terms: Terms, code: str) -> str:
    return (terms.divisions or DivisionRules()).name_of(Division.of(code))


def game_of(board: Board) -> GameBoard | None:
    return GameBoard.of(board) if board.kind is Kind.GAME else None


def zone_of(board: Board) -> Zone:
    schedule = board.terms.schedule
    return schedule.zone if isinstance(schedule, Calendar) else Zone()


def zone_name(zone: Zone) -> str:
    return zone.name or zone.wall_clock(FOREVER).tzname() or ""


def cadence(board: Board) -> str:
    schedule = board.terms.schedule
    if not isinstance(schedule, Calendar):
        return f"Resets at {schedule.expression}" if schedule.expression else "Never resets"
    if schedule.frequency is None:
        return "Never resets"
    if schedule.interval == 1:
        return f"Resets {schedule.frequency}"
    return f"Resets every {counted(schedule.interval, _UNITS[schedule.frequency])}"


def next_turn(board: Board, now: datetime) -> tuple[str, datetime | None]:
    """What happens to it next and when; or when it ended."""
    timeline = board.timeline
    coming = next(timeline.onward(now), None)
    if coming is None:
        last = timeline.latest(now)
        return "Ended", last.span.end if last else None
    if now < coming.span.start:
        return "Starts", coming.span.start
    verb = "Ends" if timeline.has_ended(coming.span.end) else "Resets"
    return verb, coming.span.end if coming.span.end < FOREVER else None


def days(start: datetime, end: datetime, zone: Zone) -> str:
    """From the first day to the last that the span touches."""
    if end == FOREVER:
        return f"From {day(start, zone)}"
    first, last = day(start, zone), day(end - MILLISECOND, zone)
    return first if first == last else f"{first.removesuffix(last[-5:])} \N{EN DASH} {last}"


def rounds_of(row: Row) -> Rounds:
    return rounds_in(row.score.measures)


def rounds_among(rows: list[Row]) -> list[RoundColumn]:
    return round_columns(map(rounds_of, rows))[-MOST_COLUMNS:]
