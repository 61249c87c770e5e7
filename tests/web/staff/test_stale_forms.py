"""A form that is sent twice acts once, and one that is out of date undoes nobody's change."""

import pytest
from playwright.sync_api import expect

from app.web.staff.sessions import SESSION_COOKIE
from tests.support.api import paying, prize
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


def test_restored_typing_conflicts_with_a_colleagues_new_prize(api, tab):
    board = api.board(**paying(100))
    tab.set_viewport_size(PHONE)
    tab.goto(board_page(board, "/edit"))
    tab.get_by_role("textbox", name="Coins").first.fill("150")
    tab.wait_for_function("() => sessionStorage.length > 0")
    assert api.patch(f"/v1/leaderboards/{board.id}", {"prizes": [prize(1, 100), prize(2, 50)]}).status == 200

    tab.reload()
    expect(tab.get_by_role("textbox", name="Coins").first).to_have_value("150")
    tab.get_by_role("button", name="Save changes").click()

    expect(tab.get_by_role("alert")).to_contain_text("Someone else has changed the prizes")
    assert [row["coins"] for row in board.get().data["prizes"]] == [100, 50]


def test_back_after_recording_a_score_does_not_offer_it_again(api, tab):
    api.user("ann")
    tab.set_viewport_size(PHONE)
    tab.goto(member_page(api, "ann", "/events/new"))
    tab.get_by_label("Metric").select_option("XP")
    tab.get_by_label("Value").fill("5")
    tab.get_by_label("Reason").fill("Missed")
    tab.get_by_role("button", name="Record the score").click()
    expect(tab.get_by_role("status")).to_have_text("The score is recorded.")
    tab.wait_for_load_state()

    tab.go_back()

    expect(tab.get_by_label("Value")).to_have_value("")
    assert values_of(api) == [5]


def test_a_score_whose_reply_was_lost_is_not_recorded_again_from_its_draft(api, page, admin):
    api.user("ann")
    page.context.add_cookies(
        [{"name": SESSION_COOKIE, "value": admin.secret, "domain": "127.0.0.1", "path": "/staff"}]
    )
    address = member_page(api, "ann", "/events/new")
    page.goto(address)
    page.get_by_label("Metric").select_option("XP")
    page.get_by_label("Value").fill("5")
    page.get_by_label("Reason").fill("Missed")
    page.wait_for_function("() => Object.values(sessionStorage).join().includes('Missed')")
    admin.post(
        address, page.evaluate("Object.fromEntries(new FormData(document.querySelector('main form')))")
    )

    page.reload()
    expect(page.get_by_label("Value")).to_have_value("5")
    page.get_by_role("button", name="Record the score").click()

    expect(page.get_by_role("alert")).to_contain_text("was sent already")
    assert values_of(api) == [5]
