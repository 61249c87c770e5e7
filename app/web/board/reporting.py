"""What the visiting member may report, for which days, and what has become of their reports."""

from datetime import date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from app.boards.days import instant_on, is_in_time, today
from app.boards.entries import Entry, EntryMode
from app.communities.fields import UserField, user_fields
from app.ledger.self_reports import SelfReport, latest_reports
from app.rules.instants import FOREVER
from app.web.board.visits import Visit

MOST_LISTED = 100


class Reporting(NamedTuple):
    forms: list[tuple[UserField, dict[date, datetime]]]
    """Each metric that they can report now, with its `open_days`."""
    reports: list[SelfReport]


def reported_fields(visit: Visit) -> list[UserField]:
    fields = user_fields(visit.board.community, visit.state.version)
    return [fields[key] for key in visit.board.terms.metrics if key in fields and fields[key].self_report]


def open_days(visit: Visit, field: UserField, now: datetime) -> dict[date, datetime]:
    """Those for which a report would count here, latest first, each with the time that it would have."""
    board, days = visit.board, {}
    for back in range(field.self_report.backdate_days + 1 if field.self_report else 0):
        day = today(board, now) - timedelta(days=back)
        if instant := instant_on(board, day, now):
            if not is_in_time(board, instant, now):
                break
            days[day] = instant
    return days


def reporting_of(visit: Visit, entry: Entry | None, now: datetime) -> Reporting | None:
    member, audience = visit.viewer.member, visit.board.terms.audience
    if not (member and audience and (fields := reported_fields(visit))):
        return None
    is_in = visit.campaign.entry_rules.mode is not EntryMode.JOIN or (entry and entry.is_active)
    is_ranked = is_in and audience.judge(member.entrant, member.groups_at(FOREVER)).is_ranked
    forms = [(field, days) for field in fields if is_ranked and (days := open_days(visit, field, now))]
    read = partial(latest_reports, member.community, MOST_LISTED)
    latest = visit.visitors.look_up("reports", member.entrant, read) or []
    reports = [each for each in latest if each.metric in visit.board.terms.metrics]
    return Reporting(forms, reports) if forms or reports else None
