"""The period tabs: the board's own period, and its time filters."""

from datetime import datetime
from typing import NamedTuple

from app.boards.board import BoardState
from app.boards.display import TimeFilter
from app.standings.tables import filter_table
from app.web.board.languages import gettext as _
from app.web.board.visits import Visit


class Tab(NamedTuple):
    title: str
    time_filter: TimeFilter | None
    is_period: bool
    """It shows the period that prizes are for."""


def tabs_of(visit: Visit, now: datetime) -> list[Tab]:
    """A time filter that spans just what the period does stands in for it."""
    has_ended = visit.board.state(now) is BoardState.ENDED
    tabs: list[Tab] = []
    for time_filter in visit.campaign.display.time_filters:
        if table := filter_table(visit.board, time_filter, now):
            is_period = table.period is not None and not any(tab.is_period for tab in tabs)
            tabs.append(Tab(_title(time_filter, has_ended), time_filter, is_period))
    if any(tab.is_period for tab in tabs):
        return tabs
    if has_ended:
        return [Tab(_("Final standings"), None, True), *tabs]
    return [Tab(_("This period") if visit.campaign.resets else _("Overall"), None, True), *tabs]


def _title(time_filter: TimeFilter, has_ended: bool) -> str:
    return {
        TimeFilter.DAILY: (_("Today"), _("Final day")),
        TimeFilter.WEEKLY: (_("This week"), _("Final week")),
        TimeFilter.MONTHLY: (_("This month"), _("Final month")),
        TimeFilter.YEARLY: (_("This year"), _("Final year")),
        TimeFilter.ALL_TIME: (_("All time"), _("All time")),
    }[time_filter][has_ended]
