"""When a campaign starts, resets and ends."""

import pytz
from msgspec import structs

from app.boards.campaign import LONGEST_INTERVAL, MOST_GRACE_MINUTES, Campaign
from app.http.fields import Choice, QueryWhole, ZoneName
from app.rules.calendar import Anchor, Frequency, Zone
from app.web.staff.campaign_form.edits import Edit, Kinds, Values, settings_of, written
from app.web.staff.forms import Day, TimeOfDay
from app.web.staff.labels import zone_name

_REQUIRED: Kinds = {"first_day": Day(), "start_time": TimeOfDay(), "end_time": TimeOfDay()}
_OPTIONAL: Kinds = {
    "last_day": Day(),
    "zone_name": ZoneName(),
    "frequency": Choice(Frequency),
    "interval": QueryWhole(1, LONGEST_INTERVAL),
    "anchor": Choice(Anchor),
    "grace_minutes": QueryWhole(0, MOST_GRACE_MINUTES),
}


def values(campaign: Campaign) -> Values:
    in_effect = settings_of(campaign.calendar, "last_day", "frequency", "anchor")
    return written(settings_of(campaign, *_REQUIRED, *_OPTIONAL) | in_effect)


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = form.required(_REQUIRED) | form.optional(_OPTIONAL)
    if "last_day" in changes:
        changes["has_no_end"] = changes["last_day"] is None
    if "frequency" in changes:
        changes["resets"] = changes["frequency"] is not None
    return structs.replace(old, **changes)


def zones(campaign: Campaign) -> dict[str, str]:
    """No name stands for the campaign's fixed offset, which is UTC unless the API set another."""
    names = sorted({*pytz.common_timezones} - {"UTC"} | {*filter(None, [campaign.zone_name])})
    return {"": zone_name(Zone(campaign.zone_minutes))} | {name: name for name in names}
