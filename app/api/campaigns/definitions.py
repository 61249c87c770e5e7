"""From the body of a create or an edit to a campaign."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time
from functools import cached_property
from typing import Any

from bson import ObjectId
from msgspec import structs

from app.api.campaigns.aliases import normalized
from app.api.campaigns.wording import CAMPAIGN_NAMES, DISPLAY_NAMES
from app.boards.campaign import MISSING, Campaign
from app.boards.display import Column, Display, arranged, read_mask
from app.communities.directory import resolve_members
from app.communities.member_groups import MemberGroupKind, MemberGroups
from app.communities.members import Status, load_members
from app.errors import InvalidError
from app.http.campaign_settings.objects import frozen
from app.http.campaign_settings.table import setting
from app.http.limits import LARGEST_FREE_FORM
from app.rules.addresses import is_web_address
from app.rules.audience import MemberSet
from app.rules.calendar import LAST_MINUTE, Zone
from app.rules.exact_json import JsonText, from_json, to_json
from app.rules.instants import YEARS

REQUIRED = ("rankingField", "displayedColumns", "startDate", "isEnabled")

# An edit replaces each of these objects whole, as released clients expect.
REPLACED = ("banner", "leaderboardPageConfig", "translations")
_BLANK = Campaign(
    name="", slug="", metric="", is_enabled=False, ranked=MemberSet(), viewers=MemberSet(), first_day=date.min
)


class Definition:
    """The settings that one request sends."""

    def __init__(self, community: ObjectId, body: Mapping[str, Any]) -> None:
        self._community, self._body, self._sent = community, body, normalized(body)
        self._notes: list[str] = []

    @property
    def position(self) -> int | None:
        position: int | None = self._sent.get("displayOrder")
        return position

    def campaign(self) -> Campaign:
        given = set(self._sent)
        if {"displayedFields", "displayFieldsOrder"} <= given:
            given.add("displayedColumns")
        if self._sent.get("scoreFormula"):
            given.add("rankingField")
        self._check_image(_BLANK.display)
        for name in REQUIRED:
            if name not in given:
                half = name == "displayedColumns" and given & {"displayedFields", "displayFieldsOrder"}
                hint = " Or send both displayedFields and displayFieldsOrder." if half else ""
                raise InvalidError(f"{name} is required.{hint}", MISSING)
        return self.applied_to(_BLANK)

    def applied_to(self, old: Campaign) -> Campaign:
        sent, self._notes = self._sent, []
        self._check_image(old.display)
        self._note_dropped_keys(old.display)
        changes = self._changes(DISPLAY_NAMES, old.display) | self._merged_widget(old.display)
        display = structs.replace(old.display, columns=self._columns(old.display), **changes)
        display = structs.replace(
            display, image=display.image or None, time_filters=tuple(dict.fromkeys(display.time_filters))
        )
        new = structs.replace(old, display=display, **self._campaign_changes(old))
        self._note_unused_offset(old, new)
        start_time, end_time = self._time("startTime", old.start_time), self._time("endTime", old.end_time)
        first_day, last_day = old.first_day, old.last_day
        if "startDate" in sent:
            first_day = self._day("startDate", new.zone, start_time)
        if "endDate" in sent:
            last_day = (
                None if sent["endDate"] is None else self._day("endDate", new.zone, end_time, LAST_MINUTE)
            )
        # An edit that sends an end date alone means it, whatever the board had before.
        has_no_end = sent.get("hasNoEndDate", old.has_no_end and last_day is None)
        return structs.replace(
            new,
            first_day=first_day,
            last_day=None if has_no_end else last_day,
            has_no_end=has_no_end,
            start_time=start_time,
            end_time=end_time,
            ranked=self._member_set("rankedUserRoles", self._lists("Rank"), old.ranked),
            viewers=self._member_set("viewPermissionUserRoles", self._lists("View"), old.viewers),
            excluded_from_rank=self._exclusion("excludedFromRank", old.excluded_from_rank),
            excluded_from_prizes=self._exclusion("excludedFromPrizes", old.excluded_from_prizes),
        )

    def warnings(self) -> Iterator[str]:
        yield from self._notes
        if self._sent.get("endDate") and self._sent.get("hasNoEndDate"):
            yield "endDate was ignored, because hasNoEndDate is true."
        for index, row in enumerate(from_json(self._sent.get("userInformationDisplay", "[]"))):
            if read_mask(row) is None:
                yield (
                    f"userInformationDisplay[{index}] has no effect: "
                    "it needs field, and display as full or partial."
                )

    def _note_unused_offset(self, old: Campaign, new: Campaign) -> None:
        """Not when a client only sends back the pair that it read."""
        is_alone = "timeZone" in self._sent and "timeZoneName" not in self._sent
        if new.zone_name and (is_alone or new.zone_minutes != old.zone_minutes):
            self._notes.append(
                f"timeZone has no effect, because timeZoneName is {new.zone_name}. "
                "Send timeZoneName as null to go by timeZone."
            )

    def _changes(self, names: Mapping[str, str], old: Campaign | Display) -> dict[str, Any]:
        changes = frozen({ours: self._sent[theirs] for theirs, ours in names.items() if theirs in self._sent})
        for name, keys in changes.items():
            if isinstance(keys, dict):  # The keys that were not sent stay.
                kept = getattr(old, name) or setting(name).schema.struct()
                changes[name] = structs.replace(kept, **frozen(keys))
        return changes

    def _campaign_changes(self, old: Campaign) -> dict[str, Any]:
        groups = self._sent.get("groups") or {}
        if old.divisions and groups.get("names" if old.divisions.is_league else "size"):
            old = structs.replace(old, divisions=None)  # Nothing of the other kind of groups stays.
        changes = self._changes(CAMPAIGN_NAMES, old)
        if changes.get("metric") or changes.get("score_formula"):  # Either takes the other's place.
            changes.setdefault("metric", "")
            changes.setdefault("score_formula", None)
        if changes.get("tie_metric") or changes.get("tie_breaks"):
            changes.setdefault("tie_metric", None)
            changes.setdefault("tie_breaks", None)
        return changes

    def _merged_widget(self, old: Display) -> dict[str, JsonText]:
        """Key by key, so that a new button does not lock the board out of the sites that frame it."""
        if old.widget and self._sent.get("widget"):
            text = to_json(_merged(from_json(old.widget), from_json(self._sent["widget"])))
            if len(text.encode()) <= LARGEST_FREE_FORM:
                return {"widget": text}
            self._notes.append(f"widget was replaced whole: merged, it would pass {LARGEST_FREE_FORM} bytes.")
        return {}

    def _note_dropped_keys(self, old: Display) -> None:
        for name in REPLACED:
            stored, sent = (
                from_json(each or "{}") for each in (getattr(old, DISPLAY_NAMES[name]), self._sent.get(name))
            )
            if sent and (dropped := [key[:100] for key in stored if key not in sent]):
                self._notes.append(f"{name} was replaced whole, and no longer has {', '.join(dropped[:10])}.")

    def _day(self, name: str, zone: Zone, *edges: time) -> date:
        timestamp = read_date(self._sent[name])
        if timestamp is None or (day := zone.day_named_by(timestamp, *edges)).year not in YEARS:
            forms = f"ISO 8601 or DD-MM-YYYY, in the years {YEARS[0]} to {YEARS[-1]}"
            raise InvalidError(f"{name} is invalid. Write a real date as {forms}.", "INVALID_DATE")
        is_day_as_written = timestamp.tzinfo is None or not time() < timestamp.time() < LAST_MINUTE
        if not is_day_as_written and not zone.is_within(timestamp, day):
            self._notes.append(
                f"{name} was read as the day {day}, though in the leaderboard's zone that instant falls on "
                f"{zone.wall_clock(timestamp).date()}. Send the day alone to be sure."
            )
        return day

    def _time(self, name: str, old: time) -> time:
        """An hour without minutes is on the hour. Any other part that is left out stays as it is."""
        sent = self._sent.get(name, {})
        parts = time_of_day(old) | ({"minutes": 0} if "hours" in sent else {}) | dict(sent)
        if "hours" in sent and "ampm" not in sent:
            self._notes.append(f"{name} has no ampm, and was read as {parts['ampm']}.")
        return time(parts["hours"] % 12 + (12 if parts["ampm"] == "PM" else 0), parts["minutes"])

    def _check_image(self, old: Display) -> None:
        """Its alias takes any text, and what a board has may always be sent back."""
        image = self._body.get("image")
        if image and image != old.image and not is_web_address(image):
            raise InvalidError("image must be an http or https URL.")

    def _columns(self, old: Display) -> tuple[Column, ...]:
        if "displayedColumns" in self._sent:
            rows = [
                each if isinstance(each, dict) else {"column": each, "order": index, "visible": True}
                for index, each in enumerate(self._sent["displayedColumns"])
            ]
            return arranged(
                Column(row["column"], row["visible"]) for row in sorted(rows, key=lambda row: row["order"])
            )
        visible = self._sent.get("displayedFields", old.visible_columns)
        order = self._sent.get("displayFieldsOrder", [column.name for column in old.columns])
        return arranged(Column(name, name in visible) for name in (*order, *visible))

    def _lists(self, verb: str) -> dict[str, list[str]]:
        names = {kind: f"allowed{kind.title()}To{verb}" for kind in ("users", "roles", "tags")}
        return {kind: self._sent[name] for kind, name in names.items() if name in self._sent}

    def _exclusion(self, name: str, old: MemberSet | None) -> MemberSet | None:
        if name not in self._sent:
            return old
        return (
            None if self._sent[name] is None else self._member_set(name, self._sent[name], old or MemberSet())
        )

    def _member_set(self, name: str, lists: Mapping[str, list[str]], old: MemberSet) -> MemberSet:
        """A list that was not sent stays as it is."""
        members, roles, tags = old.members, old.roles, old.tags
        if "users" in lists:
            members = resolve_members(self._community, lists["users"], f"{name}.users")
            # A response leaves deleted members out, so their absence is no change.
            known = load_members(self._community, old.members)
            if members == tuple(each for each in old.members if known[each].status is not Status.DELETED):
                members = old.members
        if "roles" in lists:
            roles = self._groups.resolve(MemberGroupKind.ROLE, lists["roles"], f"{name}.roles")
        if "tags" in lists:
            tags = self._groups.resolve(MemberGroupKind.TAG, lists["tags"], f"{name}.tags")
        return MemberSet(members, roles, tags)

    @cached_property
    def _groups(self) -> MemberGroups:
        return MemberGroups(self._community)


def read_date(text: object) -> datetime | None:
    """ISO 8601 or DD-MM-YYYY, within the years that Laurel takes."""
    if not isinstance(text, str):
        return None
    day_first = re.fullmatch(r"([0-9]{2})-([0-9]{2})-([0-9]{4})", text)
    try:
        timestamp = datetime.fromisoformat("-".join(reversed(day_first.groups())) if day_first else text)
    except ValueError:
        return None
    return timestamp if timestamp.year in YEARS else None


def time_of_day(at: time) -> dict[str, Any]:
    return {"hours": at.hour % 12 or 12, "minutes": at.minute, "ampm": "AM" if at.hour < 12 else "PM"}


def _merged(stored: object, sent: object) -> object:
    """Objects merge at every depth. Anything else replaces what was there, and so does an empty object."""
    if isinstance(stored, dict) and isinstance(sent, dict) and sent:
        return stored | {key: _merged(stored.get(key), value) for key, value in sent.items()}
    return sent
