"""What a campaign, or an edit of one, is allowed to do but probably did not mean to."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from difflib import get_close_matches

from bson import ObjectId

from app.boards.appearance import unused_settings
from app.boards.board import Board
from app.boards.campaign import Campaign, doubts_about, prizes_of
from app.boards.display import BUILT_IN_COLUMNS, NAME_DETAILS, Display, usual_spelling
from app.communities.fields import UserField
from app.errors import InvalidError
from app.rules.instants import FOREVER, MILLISECOND, iso

LONGEST_DAY = timedelta(hours=25)


def setting_warnings(community: ObjectId, campaign: Campaign) -> list[str]:
    fields = UserField.objects(community=community).scalar("key")
    return [
        *_about_the_calendar(campaign),
        *_about_the_prizes(campaign),
        *doubts_about(campaign.prize_rows),
        *_unknown_names(campaign.display, list(fields)),
        *unused_settings(campaign.display),
    ]


def schedule_warnings(old: Board, board: Board, now: datetime) -> list[str]:
    """What the edit that made `board` of `old` has done to its periods."""
    schedule, before, after = board.terms.schedule, old.timeline, board.timeline
    if schedule == old.terms.schedule:
        return []
    if board.stop:
        return ["This leaderboard was ended by hand, so its new schedule starts no period."]
    if (was := before.latest(now)) is None:
        return []
    kept = after.at(was.span.start)
    if before.has_ended(now):
        if kept and kept.span.end == was.span.end and not after.has_ended(was.span.end):
            return ["This leaderboard had ended. The new dates add a period, with prizes of its own."]
    elif now in was.span and after.has_ended(now):
        if kept is None:
            return [
                f"The new dates drop the open period, {was.span.label}: it has no result and pays nothing."
            ]
        fate = "its payouts are held for approval" if board.holds_payouts(kept) else "pays without approval"
        prizes = f", and {fate}" if kept.era.terms.prizes.prizes else ""
        return [f"The new end has passed, so {kept.span.label} closes once its grace is over{prizes}."]
    slot = after.at(now)
    if slot and schedule.start != old.terms.schedule.start and slot.span.start != schedule.start:
        return [f"The open period keeps its start, {iso(slot.span.start)}."]
    return []


def _unknown_names(display: Display, fields: Collection[str]) -> list[str]:
    columns = [*BUILT_IN_COLUMNS, *fields]
    details = [*NAME_DETAILS, *(name.lower() for name in (*columns, *display.visible_columns))]
    return [
        f"displayedColumns names {name}, which is neither a built-in column nor a user field, "
        f"so the public board leaves it out.{_hint(name, columns)}"
        for name in display.visible_columns
        if name not in columns
    ] + [
        f"userInformationDisplay names {name}, which is neither a member's detail nor a column, "
        f"so it has no effect.{_hint(name, details)}"
        for name, is_partial in display.mask_wishes.items()
        if name not in details and not (is_partial and usual_spelling(name) in details)
    ]


def _hint(name: str, known: list[str]) -> str:
    nearest = get_close_matches(usual_spelling(name), known, n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def _about_the_calendar(campaign: Campaign) -> Iterator[str]:
    if 0 < abs(campaign.zone_minutes) <= 14 and not campaign.zone_name:
        yield (
            f"timeZone is minutes from UTC, and {campaign.zone_minutes} looks like hours. "
            "Send 420 for UTC+7, or name the zone in timeZoneName."
        )
    if campaign.frequency and not campaign.resets:
        yield "leaderboardResetFrequency has no effect, because enableLeaderboardReset is not true."


def _about_the_prizes(campaign: Campaign) -> Iterator[str]:
    calendar = campaign.calendar
    if not campaign.prize_rows:
        return
    if not campaign.pays_prizes:
        yield "prizes are stored but not paid, because enablePrizePool is not true."
        try:
            prizes_of(campaign.prize_rows)
        except InvalidError as overlap:
            yield f"{overlap.detail} Until then they cannot be paid."
    elif calendar.end == FOREVER:
        if not campaign.resets:
            yield "With no end date and no reset, prizes are paid only if you call /end."
    else:
        last = calendar.cycle_at(calendar.end - MILLISECOND)
        if calendar.start < last.start and calendar.end - last.start <= LONGEST_DAY < last.end - last.start:
            yield (
                f"The last period, {last.label}, lasts a day or less and still pays full prizes. "
                "endDate is the last day that counts."
            )
