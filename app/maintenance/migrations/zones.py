"""From format 3 on, a board keeps its zone's offsets. Before, it went by whichever rules were installed."""

from bisect import bisect
from datetime import datetime, timedelta

from msgspec import structs

from app.boards.board import Board, Kind, PastEra
from app.results.periods import Period
from app.rules.calendar import Calendar
from app.rules.instants import FOREVER
from app.rules.timeline import Era

# No change of rules moves the clocks further, and resets lie further apart than twice as much.
REACH = timedelta(hours=4)


def pin_zones() -> None:
    may_name_one = [{"era.terms.schedule.zone.name": {"$type": "string"}}, {"past_era_count": {"$gt": 0}}]
    for board in Board.each(kind=Kind.CAMPAIGN, __raw__={"$or": may_name_one}):
        past = list(PastEra.each("number", community=board.community, board=board.id))
        periods = list(Period.each(community=board.community, board=board.id))
        until = FOREVER
        for holder in (board, *reversed(past)):
            era = holder.era
            edges = [each.end for each in periods if era.since <= each.start < until]
            if board.stop and board.stop.at in edges:
                edges.remove(board.stop.at)
            holder.era = _pinned(era, edges, is_first=holder is (*past, board)[0])
            until = min(until, era.since)
        for each in past:
            each.save()
        board.close_at = board.next_close()
        board.save()


def _pinned(era: Era, ends: list[datetime], is_first: bool) -> Era:
    """Where a stored period ended at another time than the installed rules give, the period is right."""
    if not isinstance(era.terms.schedule, Calendar) or not era.terms.schedule.zone.name:
        return era
    calendar = era.terms.schedule.pinned()
    zone = calendar.zone
    expected = {era.since: [calendar.start]} if is_first else {}
    for end in ends:
        cycle = calendar.cycle_at(end)
        expected[end] = [cycle.start, cycle.end, calendar.end]
    used = {}
    for edge, candidates in expected.items():
        nearest = min((abs(each - edge), each) for each in candidates)[1]
        if timedelta() < abs(nearest - edge) < REACH:
            used[edge - REACH] = zone.offset_at(nearest) + (nearest - edge)
    starts = sorted(used)

    def offset_at(instant: datetime) -> timedelta:
        passed = bisect(starts, instant)
        is_near = passed and instant < starts[passed - 1] + 2 * REACH
        return used[starts[passed - 1]] if is_near else zone.offset_at(instant)

    changes = (*(each for each, _ in zone.offsets), *starts, *(each + 2 * REACH for each in starts))
    calendar = structs.replace(calendar, zone=zone.with_offsets(changes, offset_at))
    return structs.replace(era, terms=structs.replace(era.terms, schedule=calendar))
