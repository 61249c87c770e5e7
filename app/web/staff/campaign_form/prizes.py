"""What a campaign pays, and on which conditions."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.http.fields import Choice, QueryWhole, Text
from app.rules.claims import LONGEST_CLAIM_MINUTES, MOST_UNIQUE_FIELDS, Unclaimed
from app.rules.limits import MOST_BUDGET_LINES
from app.web.staff.campaign_form.budget import budget_in, lines_of
from app.web.staff.campaign_form.edits import Edit, Kinds, Values, settings_of, written
from app.web.staff.prize_form import as_values, cells_in, read_prizes

_SWITCHES = ("pays_prizes", "requires_approval")
_CLAIMS: Kinds = {"claim_minutes": QueryWhole(1, LONGEST_CLAIM_MINUTES), "unclaimed": Choice(Unclaimed)}


def values(campaign: Campaign) -> Values:
    yield from written(settings_of(campaign, *_SWITCHES, "claim_minutes"))
    yield "unclaimed", campaign.unclaimed or Unclaimed.LAPSE
    yield "unique_fields", "\n".join(campaign.unique_fields or ())
    yield "budget", lines_of(campaign.budget)
    yield from as_values(campaign.prize_rows)


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = form.switches(*_SWITCHES) | form.optional(_CLAIMS)
    if form.changed("unique_fields"):
        names = form.read_lines("unique_fields", Text(1, 100), MOST_UNIQUE_FIELDS)
        changes["unique_fields"] = tuple(names) or None
    if form.changed("budget"):
        changes["budget"] = budget_in(form.read_lines("budget", Text(1, 300), MOST_BUDGET_LINES))
    if form.has_changed_rows("prize_", "the prizes", cells_in):
        changes["prize_rows"] = read_prizes(form, old.prize_rows)
    return structs.replace(old, **changes)
