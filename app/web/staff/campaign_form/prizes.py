"""What a campaign pays, and on which conditions."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.web.staff.campaign_form.edits import Edit, Values, settings_of, written
from app.web.staff.prize_form import as_values, cells_in, read_prizes

_SWITCHES = ("pays_prizes", "requires_approval")


def values(campaign: Campaign) -> Values:
    yield from written(settings_of(campaign, *_SWITCHES))
    yield from as_values(campaign.prize_rows)


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = form.switches(*_SWITCHES)
    if form.has_changed_rows("prize_", "the prizes", cells_in):
        changes["prize_rows"] = read_prizes(form, old.prize_rows)
    return structs.replace(old, **changes)
