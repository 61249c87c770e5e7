import pytest
from playwright.sync_api import expect

from app.actions.communities.staff import create_staff
from app.communities.staff import StaffRole
from tests.support.api import MONTHLY, paying, run_jobs
from tests.support.console import PASSWORD
from tests.support.staff import board_page, explanation_page, member_page

PHONE = {"width": 360, "height": 640}


@pytest.fixture
def october(api, time):
    """It is November. Ann won October, and bob would have if his last score had come in time."""
    api.user("bob", displayname="Bob Stone")
    api.user("bobby")
    board = api.board(**paying(100), **MONTHLY, name="Monthly cup", allowedTimeFilters=["daily", "weekly"])
    api.score(ann=50, bob=40)
    time.set("2026-11-03T09:00:00Z")
    run_jobs()
    api.score(at="2026-10-31T22:00:00Z", bob=25)
    return board


def test_why_there_was_no_prize_is_answered_two_clicks_from_the_search_box(api, tab, october):
    create_staff(api.actor, "sam", PASSWORD, StaffRole.VIEWER)
    tab.context.clear_cookies()
    tab.goto("/")
    tab.get_by_label("Username").fill("sam")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/staff")
    tab.keyboard.type("/bob\n")

    tab.get_by_role("link", name="Bob Stone").click()
    tab.get_by_role("row", name="2026-10").get_by_role("link", name="Explain").click()

    answer = tab.get_by_role("region", name="Explanation")
    expect(answer).to_contain_text("No prize was due to Bob Stone")
    expect(answer).to_contain_text("They were 10 short")
    expect(answer).to_contain_text("1 event arrived too late")
    expect(
        tab.get_by_role("img", name="comes to 40, against a last prize-winning score of 50")
    ).to_be_visible()


def test_a_correction_is_previewed_then_published_and_its_overpayment_reclaimed(api, tab, october):
    tab.goto(explanation_page(october, "bob", "2026-10"))
    tab.get_by_role("link", name="A correction can count late events").click()
    tab.get_by_label("Reason").fill("The game server was down")
    tab.get_by_role("button", name="Preview the correction").click()

    expect(tab.get_by_role("row", name="Bob Stone")).to_contain_text("2nd → 1st")
    assert october.get("/periods/2026-10").data["revision"] == 1
    tab.get_by_role("button", name="Publish revision 2").click()
    expect(tab.get_by_role("status")).to_have_text("Revision 2 is published.")
    run_jobs()
    assert api.coins("ann", "bob") == [100, 100]

    tab.get_by_label("This period").get_by_role("link", name="Payouts").click()
    tab.get_by_role("button", name="Reclaim").press("Enter")
    expect(tab.get_by_role("dialog", name="Take back 100 coins?").get_by_label("Reason")).to_be_focused()
    tab.keyboard.type("Paid in error\n")
    expect(tab.get_by_role("status")).to_have_text("The overpayment is taken back.")
    assert api.coins("ann", "bob") == [0, 100]


def test_a_new_campaign_shows_its_coming_periods_and_their_cost_as_it_is_typed(api, tab):
    tab.goto("/staff/campaigns/new")
    tab.get_by_label("Name", exact=True).fill("Café Cup")
    tab.get_by_label("Last day").fill("2026-12-31")
    tab.get_by_label("Time zone").select_option("Europe/London")
    tab.get_by_role("textbox", name="From place").fill("1")
    tab.get_by_role("textbox", name="Coins").fill("500")
    tab.get_by_role("button", name="Add a prize").click()
    tab.get_by_role("textbox", name="To place").last.fill("4")
    coins = tab.get_by_role("textbox", name="Coins").last
    coins.fill("1,00")
    coins.press("Enter")
    expect(tab.get_by_role("textbox", name="XP").last).to_be_focused()
    tab.get_by_role("button", name="Create campaign").click()
    expect(coins).to_be_focused()
    expect(coins).to_have_attribute("aria-invalid", "true")
    coins.fill("100")

    forecast = tab.locator("#forecast")
    expect(forecast).to_contain_text("Each period 800 coins")
    expect(forecast).to_contain_text("3 periods 2,400 coins")
    expect(forecast).to_contain_text("1 Oct 2026, 00:00 BSTto 1 Nov 2026, 00:00 GMT")
    tab.get_by_role("button", name="Create campaign").click()
    expect(tab.get_by_role("heading", level=1)).to_contain_text("Café Cup")
    assert [row["coins"] for row in api.get("/v1/leaderboards/cafe-cup").data["prizes"]] == [500, 100]


def test_a_phone_shows_every_section_and_nothing_runs_off_its_edge(api, tab, october):
    api.patch("/v1/users/ann", {"displayname": "W" * 100})
    october.edit(name="M" * 100)
    tab.set_viewport_size(PHONE)
    below_the_board = ("", "/edit", "/periods/2026-10", "/periods/2026-10/payouts")
    pages = ["/staff", "/staff/audit", member_page(api, "ann"), explanation_page(october, "ann", "2026-10")]

    for address in (*pages, *(board_page(october, rest) for rest in below_the_board)):
        tab.goto(address)
        too_wide = tab.eval_on_selector_all(
            "html, nav",
            "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.ariaLabel)",
        )
        assert too_wide == [], address
