import pytest
from playwright.sync_api import expect

from app.web.board.embedding import TOKEN_PLACEHOLDER
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.browser import host_site
from tests.support.contests import enter
from tests.support.public_board import address_of, snippet_at

PHONE = {"width": 360, "height": 640}


@pytest.fixture(autouse=True)
def phone(page):
    page.set_viewport_size(PHONE)


def test_go_to_your_page_reaches_the_member_s_row(api, page):
    board = api.board()
    api.score(**{f"m{rank}": 100 - rank for rank in range(1, 51)})
    page.goto(f"{address_of(board)}#token={api.as_member('m48').token}")

    page.get_by_role("link", name="Go to your page").click()

    expect(page.locator("tr.own")).to_be_focused()
    expect(page.locator("tr.own")).to_be_in_viewport(ratio=0.99)


def test_no_long_name_makes_a_page_scroll_sideways(api, page, time):
    long = "W" * 60
    won = prize(1, 5, prizeName=long, customFields=[{"name": long}])
    board = api.board(name=long, teams={"prizes": [won]}, **paying(won), **DAILY)
    api.user("ann", displayName=long)
    enter(board, "ann", team=long)
    api.score(ann=5)
    time.advance(days=1)
    run_jobs()
    api.score(ann=5)
    token = api.as_member("ann").token

    for view in ("members", "teams", "why", "periods"):
        page.goto(f"{address_of(board)}?view={view}#token={token}")
        expect(page.locator(".podium")).to_contain_text(long)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], view


def test_a_form_is_read_and_refused_in_the_page_s_language_and_not_the_browser_s(api, page):
    weight = {"name": "Gewicht", "type": "number", "isRequired": True}
    board = api.board(**paying(prize(1, 5, customFields=[weight])))
    api.score(ann=1)
    board.finish()
    page.goto(f"{address_of(board)}?lang=de#token={api.as_member('ann').token}")

    def send(answer):
        page.get_by_label("Gewicht").fill(answer)
        page.keyboard.press("Enter")
        page.locator("[data-step=review] .primary").click()

    send("viel")
    expect(page.get_by_role("alert")).to_have_text("Gewicht muss eine Zahl sein, etwa 12,5.")
    send("42,5")
    expect(page.locator("#saved")).not_to_be_empty()
    assert board.payouts()["ann"]["claimFields"][0]["value"] == "42.5"


@pytest.mark.parametrize("has_moved", [False, True])
def test_renewing_a_frame_s_token_adds_no_step_to_back(api, page, transport, site, has_moved):
    pages = {}
    with host_site(pages) as host:
        board = api.board(widget={"whitelistedDomains": [host]}, allowedTimeFilters=["daily"])
        api.score(ann=2, bob=1)
        ann, bob = api.as_member("ann").token, api.as_member("bob").token
        pages["/"] = snippet_at(transport, site, board).replace(TOKEN_PLACEHOLDER, ann)
        page.goto(host)
        frame = page.frame_locator("iframe")
        expect(frame.locator(".pinned")).to_contain_text("ann")
        if has_moved:
            frame.get_by_role("link", name="Today").click()
        steps = page.evaluate("history.length")

        page.locator("iframe").evaluate("(frame, [a, b]) => frame.src = frame.src.replace(a, b)", [ann, bob])

        expect(frame.locator(".pinned")).to_contain_text("bob")
        assert page.evaluate("history.length") == steps
