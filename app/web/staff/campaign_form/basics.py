"""What a campaign is called, and whether it is on."""

from msgspec import structs

from app.boards.campaign import SLUG, Campaign
from app.http.fields import Text, WebAddress
from app.web.staff.campaign_form.edits import Edit, Kinds, Values, settings_of, written

DESCRIPTION = Text(1, 2_000, multiline=True)
_NAMES: Kinds = {"name": Text(1, 100), "slug": Text(1, 100, pattern=SLUG)}


def values(campaign: Campaign) -> Values:
    return written(
        settings_of(campaign, *_NAMES, "is_enabled") | settings_of(campaign.display, "description", "image")
    )


def edited(form: Edit, old: Campaign) -> Campaign:
    display = form.optional({"image": WebAddress()})
    if form.changed("description"):
        display["description"] = form.read("description", DESCRIPTION) or ""
    changes = form.required(_NAMES) | form.switches("is_enabled")
    return structs.replace(old, display=structs.replace(old.display, **display), **changes)
