"""The form and the API take their settings from one table, and so agree."""

import re
from datetime import date

import pytest
from bson import ObjectId
from msgspec import Struct
from werkzeug.datastructures import MultiDict

from app.errors import InvalidError
from app.http.campaign_settings.objects import ValueSchema
from app.http.campaign_settings.table import CampaignSettings, DisplaySettings
from app.http.fields import Object, Text, Whole
from app.rules.exact_json import from_json, to_json
from app.web.staff.campaign_form import plain, teams
from app.web.staff.campaign_form.form import CampaignForm
from app.web.staff.campaign_form.inputs import Inputs
from app.web.staff.campaign_form.starts import new_campaign
from app.web.staff.forms import Form

TABLES = (CampaignSettings(), DisplaySettings())
NEW = "/staff/campaigns/new"
NAMED = {"name": "Cup", "slug": "cup"}
FILLED = {
    **NAMED,
    "prize_first": "1",
    "prize_cash": "5",
    "prize_currency": "USD",
    "team_prize_first": "1",
    "team_prize_coins": "5",
    "divisions_size": "30",
    "award_kind": "draw",
    "award_name": "Luck",
    "measure_name": "laps",
    "measure_metric": "XP",
    "translation_language": "es",
    "translation_name": "Copa",
}
EXTREMES = (
    *("0", "-1", "1.5", "10001", "10000001", "1000000001", "a/b", "a\tb", "2199-12-31T23:59"),
    *("a" * (length + 1) for length in (20, 100, 200, 2_000)),
)


def lines(count, length, letter="a"):
    return "\n".join(f"{number:02}".ljust(length, letter) for number in range(count))


def inputs_of(page, tags="input|select|textarea"):
    return set(re.findall(rf'<(?:{tags})[^>]* name="(\w+)"', page.html))


def test_every_input_that_the_table_gives_has_its_line_in_a_template(admin):
    """Without it, saving would clear the setting."""
    lists = (*plain.LISTS.values(), teams.TEAM_PRIZES)
    names = {*plain.CAMPAIGN.names, *plain.DISPLAY.names, *teams.NAMES}

    assert names.union(*(rows.names for rows in lists)) - inputs_of(admin.get(NEW)) == set()


@pytest.mark.parametrize("grouping", ["teams", "divisions", "league"])
def test_whatever_an_input_accepts_the_api_takes_back(api, admin, grouping):
    community, page = ObjectId(api.community), admin.get(NEW)
    start = new_campaign(community, date(2026, 10, 1))
    filled = (
        page.values | FILLED | {"grouping": grouping, "divisions_names": "Pro", "zone_name": "US/Pacific"}
    )
    # Members are looked up by name, which takes a session.
    typed = inputs_of(page, 'input(?! type="(?:checkbox|hidden)")|textarea')
    names = {name for name in typed if not name.endswith("_members") or name.startswith("teams")}
    accepted = set()

    for name in (each for each in names if grouping == "teams" or each.startswith("divisions")):
        for text in (*EXTREMES, lines(20, 100, "語"), lines(50, 300, "語"), "1 a/b vouchers"):
            try:
                campaign = CampaignForm(community, MultiDict(filled | {name: text}), {}).applied_to(start)
                campaign.check()
            except InvalidError:
                continue
            accepted.add(name)
            for table, holder in zip(TABLES, (campaign, campaign.display), strict=True):
                assert table.validate(from_json(to_json(table.dump(holder)))) == {}, (name, text[:30])

    assert {"teams": "prize_asks", "divisions": "divisions_names", "league": "divisions_tiers"}[
        grouping
    ] in accepted


@pytest.mark.parametrize(
    ("name", "most", "too_much"),
    [
        ("prize_asks", lines(12, 100, "語"), lines(20, 100, "語")),
        ("award_asks", lines(12, 100, "語"), lines(20, 100, "語")),
        ("budget", f"1 x {'a' * 200}", f"1 x {'a' * 201}"),
        ("budget", "1 a-b vouchers", "1 a/b vouchers"),
        ("budget", "0.01 USD", "0.001 USD"),
        ("sites", lines(50, 300), lines(50, 300, "語")),
        ("entry_closes_at", "2199-12-31T15:59", "2199-12-31T23:59"),
    ],
    ids=lambda text: text[:15],
)
def test_the_form_stops_where_the_api_does(api, admin, name, most, too_much):
    page = admin.get(NEW).submit(**FILLED, zone_name="US/Pacific", **{name: too_much})
    assert (page.status, re.findall(r'name="(\w+)"[^>]*aria-invalid="true"', page.html)) == (400, [name])

    assert "The campaign is created." in page.submit(**{name: most}).text
    assert api.patch("/v1/leaderboards/cup", api.get("/v1/leaderboards/cup").data).status == 200


class Venue(Struct, frozen=True):
    town: str
    seats: int = 10


class Event(Struct, frozen=True):
    venue: Venue | None = None


class VenueSchema(ValueSchema):
    struct = Venue

    town = Text()
    seats = Whole(1)


@pytest.mark.parametrize(
    ("old", "typed", "new", "wrong"),
    [
        (None, {"venue_town": "Bath"}, Venue("Bath"), []),
        (None, {"venue_seats": "5"}, None, ["venue_town"]),
        (Venue("Bath", 5), {"venue_town": "York"}, Venue("York", 10), []),
        (Venue("Bath", 5), {"venue_town": "Bath", "venue_seats": "0"}, Venue("Bath", 5), ["venue_seats"]),
        (Venue("Bath", 5), {}, None, []),
    ],
)
def test_a_nested_object_is_made_changed_and_removed_by_its_inputs(old, typed, new, wrong):
    inputs, form = Inputs(Event, {"venue": Object(VenueSchema)}), Form(MultiDict(typed))
    form.shown.update(inputs.values(Event(old)))

    assert (inputs.edited(form, Event(old)), list(form.errors)) == (Event(new), wrong)
