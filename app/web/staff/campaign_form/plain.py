"""Every setting of the table that needs no code of its own: only a line in a template."""

from typing import Any

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.display import Display
from app.http.campaign_settings.table import SETTINGS, CampaignSettings, DisplaySettings
from app.rules.claims import Unclaimed
from app.rules.scoring import Ranked
from app.rules.tie_breaks import RankOrder
from app.web.staff.campaign_form.awards import AWARDS
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Inputs, Values
from app.web.staff.campaign_form.prizes import PRIZES
from app.web.staff.campaign_form.rows import RowList

# Other sections set these, or only the API does.
_OTHERS = (
    *("metric", "score_formula", "has_no_end", "resets", "zone_minutes", "teams", "divisions"),
    *("image", "top_only", "top_limit", "includes_dummies"),
)
CAMPAIGN: Inputs[Campaign] = Inputs.of(CampaignSettings(), without=_OTHERS)
DISPLAY: Inputs[Display] = Inputs.of(DisplaySettings(), without=_OTHERS)
LISTS: dict[str, RowList[Any]] = {
    name: RowList.of(name) for name in SETTINGS if "noun" in SETTINGS[name].metadata
}
LISTS |= {"prize_rows": PRIZES, "award_rows": AWARDS}


def values(campaign: Campaign) -> Values:
    yield from CAMPAIGN.values(_in_effect(campaign))
    yield from DISPLAY.values(campaign.display)
    for name, rows in LISTS.items():
        yield from rows.values(getattr(campaign, name) or ())


def edited(form: Edit, old: Campaign) -> Campaign:
    lists = {
        name: rows.read(form, getattr(old, name) or ()) or CAMPAIGN.defaults[name]
        for name, rows in LISTS.items()
        if form.has_changed_rows(rows)
    }
    return structs.replace(CAMPAIGN.edited(form, old), display=DISPLAY.edited(form, old.display), **lists)


def _in_effect(campaign: Campaign) -> Campaign:
    """Where a setting was never given, its input shows what applies."""
    terms = campaign.terms
    return structs.replace(
        campaign,
        frequency=campaign.calendar.frequency,
        anchor=campaign.calendar.anchor,
        rank_order=campaign.rank_order or RankOrder.HIGHEST,
        rank_zero=terms.rule.ranked in (Ranked.ANY, Ranked.NON_NEGATIVE),
        tie_policy=terms.prizes.tie_policy,
        unclaimed=campaign.unclaimed or Unclaimed.LAPSE,
    )
