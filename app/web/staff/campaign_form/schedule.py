"""When a campaign starts, resets and ends."""

import pytz
from msgspec import structs

from app.boards.campaign import Campaign
from app.rules.calendar import Zone
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Inputs, Values, written
from app.web.staff.forms import Day, TimeOfDay
from app.web.staff.labels import zone_name

_DATES = Inputs(Campaign, {"first_day": Day(), "last_day": Day()})
_TIMES = ("start_time", "end_time")


def values(campaign: Campaign) -> Values:
    yield from _DATES.values(structs.replace(campaign, last_day=campaign.calendar.last_day))
    yield from written({name: getattr(campaign, name) for name in _TIMES})


def edited(form: Edit, old: Campaign) -> Campaign:
    new = _DATES.edited(form, old)
    changes: dict[str, object] = {
        name: at for name in _TIMES if (at := form.require(name, TimeOfDay())) and form.changed(name)
    }
    if form.changed("last_day"):
        changes["has_no_end"] = new.last_day is None
    if form.changed("frequency"):
        changes["resets"] = new.frequency is not None
    return structs.replace(new, **changes)


def zones(campaign: Campaign) -> dict[str, str]:
    """No name stands for the campaign's fixed offset, which is UTC unless the API set another."""
    names = sorted({*pytz.common_timezones} - {"UTC"} | {*filter(None, [campaign.zone_name])})
    return {"": zone_name(Zone(campaign.zone_minutes))} | {name: name for name in names}
