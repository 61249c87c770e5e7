"""The campaign form.

It carries what it first showed, and applies only what has been changed from that. So saving keeps every
setting that the form does not show, and whatever someone else has changed meanwhile.
"""

from collections.abc import Iterator
from datetime import date, time
from functools import cached_property
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

import pytz
from bson import ObjectId
from marshmallow import fields
from msgspec import structs
from werkzeug.datastructures import MultiDict

from app.boards.campaign import LONGEST_INTERVAL, MOST_GRACE_MINUTES, SLUG, Campaign
from app.boards.display import Display, TimeFilter
from app.communities.fields import UserField
from app.communities.groups import EVERYONE, Group, GroupKind, everyone
from app.errors import ConflictError
from app.http.fields import Choice, QueryWhole, Text, WebAddress, ZoneName
from app.rules.audience import MemberSet
from app.rules.calendar import Anchor, Frequency, Zone
from app.rules.exact_json import JsonText, from_json, to_json
from app.rules.metrics import BUILT_IN, XP
from app.rules.prizes import TiePolicy
from app.web.staff.forms import Day, Form, TimeOfDay, tidy
from app.web.staff.labels import zone_name
from app.web.staff.prize_form import Cells, as_values, cells_in, cells_of, read_prizes

MOST_SITES = 50

# Each input has the name of the setting that it edits.
_REQUIRED: dict[str, fields.Field[Any]] = {
    "name": Text(1, 100),
    "slug": Text(1, 100, pattern=SLUG),
    "metric": Text(1, 100),
    "first_day": Day(),
    "start_time": TimeOfDay(),
    "end_time": TimeOfDay(),
}
_OPTIONAL: dict[str, fields.Field[Any]] = {
    "last_day": Day(),
    "zone_name": ZoneName(),
    "frequency": Choice(Frequency),
    "interval": QueryWhole(1, LONGEST_INTERVAL),
    "anchor": Choice(Anchor),
    "grace_minutes": QueryWhole(0, MOST_GRACE_MINUTES),
    "tie_metric": Text(1, 100),
    "tie_policy": Choice(TiePolicy),
}
_SWITCHES = ("is_enabled", "only_positive", "pays_prizes", "requires_approval")
_AUDIENCES = ("ranked", "viewers")
_MEMBER_SETS = (*_AUDIENCES, "excluded_from_rank", "excluded_from_prizes")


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


class CampaignForm(Form):
    def __init__(self, community: ObjectId, values: MultiDict[str, str]) -> None:
        super().__init__(values)
        self.groups = list(Group.each("kind", "name", community=community))
        measured = (field for field in UserField.each("name", community=community) if field.is_numerical)
        self.metrics = {name: name for name in BUILT_IN} | {field.key: field.name for field in measured}

    @classmethod
    def showing(cls, community: ObjectId, campaign: Campaign) -> Self:
        values = list(_values(campaign))
        is_stored = bool(campaign.slug)
        return cls(community, MultiDict([*values, ("shown", urlencode(values) if is_stored else "")]))

    @property
    def prizes(self) -> list[Cells]:
        return cells_in(self)

    @property
    def group_names(self) -> dict[str, str]:
        return {str(group.id): _group_name(group) for group in self.groups}

    def zones(self, campaign: Campaign) -> dict[str, str]:
        """No name stands for the campaign's fixed offset, which is UTC unless the API set another."""
        names = sorted({*pytz.common_timezones} - {"UTC"} | {*filter(None, [campaign.zone_name])})
        return {"": zone_name(Zone(campaign.zone_minutes))} | {name: name for name in names}

    def applied_to(self, old: Campaign) -> Campaign:
        new = self.draft(old)
        self.insist()
        return new

    def draft(self, old: Campaign) -> Campaign:
        """With those changes that can be read; the others are noted as errors."""
        changes = {name: self.require(name, _REQUIRED[name]) for name in self._changed(*_REQUIRED)}
        changes = {name: value for name, value in changes.items() if value is not None}
        changes |= {name: self.read(name, _OPTIONAL[name]) for name in self._changed(*_OPTIONAL)}
        changes |= {name: bool(self.text(name)) for name in self._changed(*_SWITCHES)}
        changes |= {name: self._member_set(name, getattr(old, name)) for name in self._changed(*_MEMBER_SETS)}
        for name in ("metric", "tie_metric"):
            if changes.get(name) not in (None, *self.metrics):
                self.errors[name] = "This is not something that can be ranked."
        if "last_day" in changes:
            changes["has_no_end"] = changes["last_day"] is None
        if "frequency" in changes:
            changes["resets"] = changes["frequency"] is not None
        if self._shown is None or self.prizes != cells_in(self._shown):
            if self._shown and cells_in(self._shown) != cells_of(old.prize_rows):
                raise ConflictError("Someone else has changed the prizes. Open the form again to see theirs.")
            changes["prize_rows"] = read_prizes(self, old.prize_rows)
        return structs.replace(
            old, display=structs.replace(old.display, **self._display_changes(old.display)), **changes
        )

    def _display_changes(self, old: Display) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        if self._changed("description"):
            changes["description"] = self.read("description", Text(1, 2_000, multiline=True)) or ""
        if self._changed("image"):
            changes["image"] = self.read("image", WebAddress())
        if self._changed("time_filters"):
            changes["time_filters"] = tuple(self.read_all("time_filters", Choice(TimeFilter)))
        if self._changed("top_limit"):
            limit = self.read("top_limit", QueryWhole(1))
            changes |= {"top_only": limit is not None, "top_limit": limit or 0}
        if self._changed("allows_preview"):
            changes["allows_preview"] = bool(self.text("allows_preview"))
        if self._changed("sites"):
            changes["widget"] = self._widget(old)
        return changes

    def _widget(self, old: Display) -> JsonText | None:
        sites = [self.checked("sites", Text(1, 300), line, "Each line") for line in self.lines("sites")]
        if len(sites) > MOST_SITES:
            self.errors["sites"] = f"List at most {MOST_SITES} sites."
        if not sites and old.widget is None:
            return None
        return to_json(_widget_settings(old) | {"enabled": bool(sites), "whitelistedDomains": sites})

    def _member_set(self, name: str, old: MemberSet | None) -> MemberSet | None:
        """Members who were named one by one stay."""
        kinds = {str(group.id): group.kind for group in self.groups}
        ticked = [each for each in dict.fromkeys(self.ticked(name)) if each in kinds]
        roles, tags = (tuple(each for each in ticked if kinds[each] is kind) for kind in GroupKind)
        member_set = MemberSet(old.members if old else (), roles, tags)
        if len(ticked) < len(set(self.ticked(name))):
            self.errors[name] = "A role or tag that was ticked here has been deleted. Check the others."
        if member_set or name not in _AUDIENCES:
            return member_set or None
        self.errors[name] = "Tick at least one role or tag."
        return old

    def _changed(self, *names: str) -> list[str]:
        shown = self._shown
        return [name for name in names if shown is None or _answer(self, name) != _answer(shown, name)]

    @cached_property
    def _shown(self) -> Form | None:
        shown = self.text("shown")
        return Form(MultiDict(parse_qsl(shown, keep_blank_values=True))) if shown else None


def _group_name(group: Group) -> str:
    if group.kind is GroupKind.TAG:
        return f"Tagged {group.name}"
    return "Everyone" if group.name == EVERYONE else group.name


def _widget_settings(display: Display) -> dict[str, Any]:
    return from_json(display.widget or "{}") or {}


def _answer(form: Form, name: str) -> set[str]:
    return set(map(tidy, form.ticked(name))) - {""}


def _values(campaign: Campaign) -> Iterator[tuple[str, str]]:
    display, calendar, widget = campaign.display, campaign.calendar, _widget_settings(campaign.display)
    settings = {name: getattr(campaign, name) for name in (*_REQUIRED, *_OPTIONAL, *_SWITCHES)} | {
        "last_day": calendar.last_day,
        "frequency": calendar.frequency,
        "anchor": calendar.anchor,
        "tie_policy": campaign.terms.prizes.tie_policy,
        "description": display.description,
        "image": display.image,
        "top_limit": display.top_limit if display.top_only else None,
        "allows_preview": display.allows_preview,
        "sites": "\n".join(widget.get("whitelistedDomains", ())) if widget.get("enabled", True) else None,
    }
    for name, value in settings.items():
        if value is not None and value is not False:
            yield name, "on" if value is True else f"{value:%H:%M}" if isinstance(value, time) else str(value)
    yield from (("time_filters", each) for each in display.time_filters)
    for name in _MEMBER_SETS:
        member_set = getattr(campaign, name) or MemberSet()
        yield from ((name, group) for group in member_set.roles + member_set.tags)
    yield from as_values(campaign.prize_rows)
