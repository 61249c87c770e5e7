"""Until when members may join. It is shown in the campaign's zone, so it moves with that."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.http.campaign_settings.table import setting
from app.rules.instants import iso
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Values
from app.web.staff.forms import Day, TimeOfDay


def values(campaign: Campaign) -> Values:
    if closes := campaign.entry_rules.closes_at:
        yield "entry_closes_at", f"{campaign.zone.wall_clock(closes):%Y-%m-%dT%H:%M}"


def edited(form: Edit, old: Campaign) -> Campaign:
    name, closes = "entry_closes_at", None
    if not (form.changed(name) or (form.changed("zone_name") and form.text(name))):
        return old
    date, _, time = form.text(name).partition("T")
    day, at = form.checked(name, Day(), date), form.checked(name, TimeOfDay(), time or "00:00")
    if day and at:
        closes = form.loaded(name, setting("entry", "closes_at"), iso(old.zone.instant(day, at)))
    return structs.replace(old, entry=structs.replace(old.entry_rules, closes_at=closes))
