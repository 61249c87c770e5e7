"""A form that is sent twice acts once, and one that is out of date undoes nobody's change."""

import pytest

from tests.support.staff import board_page, member_page

SCORE = {"metric": "XP", "value": "5", "reason": "Missed"}
PHONE = {"width": 360, "height": 740}


def values_of(api):
    return [each["value"] for each in api.get("/v1/events?user=ann&metric=XP").data]


def test_a_form_that_is_sent_twice_acts_once(api, admin):
    api.user("ann")
    address = member_page(api, "ann", "/events/new")
    form = admin.get(address)
    assert [form.submit(**SCORE | {"value": "x"}).status for _ in range(2)] == [400, 400]

    form.submit(**SCORE)
    for again in (form.submit(**SCORE), form.submit(**SCORE)):
        assert (again.status, "was sent already" in again.text) == (409, True)
    assert values_of(api) == [5]

    admin.get(address).submit(**SCORE)
    assert values_of(api) == [5, 5]


def test_a_stale_community_form_leaves_guests_shut_out(admin):
    stale = admin.get("/staff/settings").submit(guests="on")
    admin.get("/staff/settings").submit(guests=[])

    saved = stale.submit(name="Club").values

    assert (saved["name"], saved.get("guests")) == (["Club"], None)


@pytest.mark.parametrize("kind", ["community", "member", "campaign", "webhook"])
def test_what_two_people_changed_is_refused_once(api, admin, receiver, kind):
    api.user("ann")
    webhook = api.post("/v1/webhooks", {"url": receiver.url, "events": ["period.closed"]}).data
    address, name, start = {
        "community": ("/staff/settings", "name", ""),
        "member": (member_page(api, "ann", "/edit"), "display_name", ""),
        "campaign": (board_page(api.board(), "/edit"), "name", ""),
        "webhook": (f"/staff/webhooks/{webhook['_id']}", "url", f"{receiver.url}/"),
    }[kind]
    stale = admin.get(address)
    admin.get(address).submit(**{name: f"{start}theirs"})

    refused = stale.submit(**{name: f"{start}mine"})

    assert "Someone else has changed this too." in refused.errors
    assert admin.get(address).values[name] == [f"{start}theirs"]
    refused.submit()
    assert admin.get(address).values[name] == [f"{start}mine"]
