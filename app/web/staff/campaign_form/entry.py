"""Whether members must join, until when, and on which terms."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.entries import LONGEST_TERMS, CountFrom, EntryMode
from app.http.fields import Choice, QueryWhole, Text
from app.web.staff.campaign_form.edits import Edit, Kinds, Values, settings_of, written
from app.web.staff.forms import Day, TimeOfDay

_CHOICES: Kinds = {"mode": Choice(EntryMode), "count_from": Choice(CountFrom)}
_OPTIONAL: Kinds = {"max_entrants": QueryWhole(1), "terms": Text(1, LONGEST_TERMS, multiline=True)}


def values(campaign: Campaign) -> Values:
    rules = campaign.entry_rules
    closes = rules.closes_at and f"{campaign.zone.wall_clock(rules.closes_at):%Y-%m-%dT%H:%M}"
    return written(settings_of(rules, *_CHOICES, *_OPTIONAL) | {"closes_at": closes}, "entry_")


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = form.required(_CHOICES, "entry_") | form.optional(_OPTIONAL, "entry_")
    # It is shown in the campaign's zone, so it moves with that.
    if form.changed("entry_closes_at") or (form.changed("zone_name") and form.text("entry_closes_at")):
        date, _, time = form.text("entry_closes_at").partition("T")
        day = form.checked("entry_closes_at", Day(), date)
        at = form.checked("entry_closes_at", TimeOfDay(), time or "00:00")
        changes["closes_at"] = old.zone.instant(day, at) if day and at else None
    return structs.replace(old, entry=structs.replace(old.entry_rules, **changes)) if changes else old
