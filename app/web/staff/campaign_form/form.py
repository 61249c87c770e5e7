"""The sections together."""

from datetime import date
from typing import Self
from urllib.parse import urlencode

from bson import ObjectId
from werkzeug.datastructures import MultiDict

from app.boards.campaign import Campaign
from app.communities.groups import everyone
from app.rules.audience import MemberSet
from app.rules.calendar import Frequency
from app.rules.metrics import XP
from app.web.staff.campaign_form import audience, basics, display, prizes, schedule, scoring
from app.web.staff.campaign_form.edits import Edit

# Each has `values`, which fills in its inputs, and `edited`, which applies them.
SECTIONS = {
    each.__name__.rpartition(".")[2]: each for each in (basics, scoring, schedule, prizes, audience, display)
}


def new_campaign(community: ObjectId, today: date) -> Campaign:
    all_members = MemberSet(roles=(everyone(community),))
    return Campaign(
        name="",
        slug="",
        metric=XP,
        is_enabled=True,
        ranked=all_members,
        viewers=all_members,
        first_day=today,
        has_no_end=True,
        resets=True,
        frequency=Frequency.MONTHLY,
        pays_prizes=True,
    )


class CampaignForm(Edit):
    @classmethod
    def showing(cls, community: ObjectId, campaign: Campaign, is_stored: bool) -> Self:
        values = _values(campaign)
        return cls(community, MultiDict([*values, ("shown", urlencode(values) if is_stored else "")]))

    def applied_to(self, old: Campaign) -> Campaign:
        new = self.draft(old)
        self.insist()
        return new

    def draft(self, campaign: Campaign) -> Campaign:
        """With those changes that can be read; the others are noted as errors."""
        self.compare_with(_values(campaign))
        for section in SECTIONS.values():
            campaign = section.edited(self, campaign)
        return campaign


def _values(campaign: Campaign) -> list[tuple[str, str]]:
    return [value for section in SECTIONS.values() for value in section.values(campaign)]
