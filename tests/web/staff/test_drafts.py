"""No typed work is lost."""

from playwright.sync_api import expect

from app.actions.communities.staff import create_staff
from app.communities.staff import StaffRole
from tests.support.api import paying
from tests.support.console import PASSWORD
from tests.support.staff import board_page, member_page


def sign_in(tab):
    tab.get_by_label("Username").fill("sam")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.wait_for_load_state()
    tab.get_by_role("button", name="Sign in").click()


def test_a_form_outlives_its_session_with_the_rows_that_were_added(api, page, time):
    create_staff(api.actor, "sam", PASSWORD, StaffRole.ADMIN)
    api.user("ann")
    page.goto("/staff/campaigns/new")
    sign_in(page)
    page.get_by_label("Name", exact=True).fill("Café Cup")
    page.get_by_role("textbox", name="From place").fill("1")
    page.get_by_role("textbox", name="Coins").fill("500")
    page.get_by_role("button", name="Add a prize").click()
    page.get_by_role("textbox", name="Coins").last.fill("100")
    time.advance(hours=9)

    page.get_by_role("button", name="Create campaign").click()
    sign_in(page)

    expect(page.get_by_role("status")).to_contain_text("What you had typed here is back")
    page.get_by_role("button", name="Create campaign").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Café Cup")
    assert [row["coins"] for row in api.get("/v1/leaderboards/cafe-cup").data["prizes"]] == [500, 100]

    page.goto(member_page(api, "ann"))
    page.get_by_role("button", name="Suspend", exact=True).click()
    time.advance(hours=9)
    page.keyboard.type("Used a bot\n")
    sign_in(page)
    expect(page.get_by_role("dialog").get_by_label("Reason")).to_have_value("Used a bot")


def test_back_after_publishing_shows_what_was_typed_and_publishes_nothing(api, tab):
    board = api.board(**paying(100))
    api.score(ann=2, bob=1)
    board.finish()
    tab.goto(board_page(board, "/periods/all-time/correct"))
    tab.get_by_label("Reason").fill("Used a bot")
    tab.get_by_label("Disqualify").fill("ann")
    tab.get_by_role("button", name="Preview the correction").click()
    tab.get_by_role("button", name="Publish revision 2").click()
    expect(tab.get_by_role("status")).to_have_text("Revision 2 is published.")

    tab.go_back()

    expect(tab.get_by_label("Reason")).to_have_value("Used a bot")
    assert board.get("/periods/all-time").data["revision"] == 2
    tab.get_by_role("button", name="Discard it").click()
    expect(tab.get_by_label("Reason")).to_have_value("")


def test_a_draft_brings_back_only_what_was_touched_and_a_saved_form_starts_afresh(api, tab):
    api.user("ann", displayname="Ann")
    tab.goto(member_page(api, "ann", "/edit"))
    tab.get_by_label("Email").fill("ann@example.com")
    tab.get_by_role("link", name="Manage them").click()
    tab.get_by_label("Name", exact=True).fill("VIP")
    tab.get_by_role("button", name="Add it").click()
    expect(tab.get_by_role("status")).to_have_text("The role VIP is added.")
    expect(tab.get_by_label("Name", exact=True)).to_have_value("")
    api.patch("/v1/users/ann", {"displayname": "Ann Lee"})

    tab.evaluate("history.go(-2)")
    tab.get_by_label("VIP").check()
    tab.get_by_role("button", name="Save changes").click()

    expect(tab.get_by_role("status")).to_have_text("The member is saved.")
    ann = api.get("/v1/users/ann").data
    assert (ann["displayname"], ann["email"], ann["roles"]) == ("Ann Lee", "ann@example.com", ["VIP"])


def test_what_was_typed_before_the_scripts_arrived_is_kept_too(api, tab):
    api.user("ann")
    held = []
    tab.route("**/drafts.js*", lambda route: held.append(route), times=1)
    tab.goto(member_page(api, "ann", "/edit"), wait_until="commit")
    tab.get_by_label("Email").fill("ann@example.com")
    held.pop().continue_()
    tab.wait_for_load_state()
    tab.get_by_label("Tier").fill("Gold")
    tab.wait_for_function("() => sessionStorage.length > 0")

    tab.reload()

    expect(tab.get_by_label("Email")).to_have_value("ann@example.com")


def test_a_look_at_an_example_keeps_the_teams_that_were_being_typed(api, tab):
    tab.goto("/staff/campaigns/new")
    tab.get_by_label("Name", exact=True).fill("Relay")
    tab.get_by_role("heading", name="Teams and leagues").click()
    tab.get_by_label("Who competes").select_option("teams")
    prizes = tab.get_by_role("group", name="Prizes for teams")
    prizes.get_by_label("From place").fill("1")
    prizes.get_by_label("Coins").fill("60")
    prizes.get_by_role("button", name="Add a team prize").click()
    prizes.get_by_label("Coins").last.fill("30")
    expect(tab.locator("#forecast")).to_contain_text("Team prizes, per member 90 coins")

    tab.get_by_role("heading", name="Start from an example").click()
    tab.get_by_role("link", name="Weekly league").click()
    expect(tab.get_by_label("Members in a group")).to_have_value("30")
    expect(prizes).to_be_hidden()
    tab.go_back()

    expect(prizes.get_by_label("Coins").last).to_have_value("30")
    tab.get_by_role("button", name="Create campaign").click()
    expect(tab.get_by_role("heading", level=1)).to_contain_text("Relay")
    assert [row["coins"] for row in api.get("/v1/leaderboards/relay").data["teams"]["prizes"]] == [60, 30]
