import logging
import re
from functools import partial

import pytest
from playwright.sync_api import expect
from pymongo.errors import ConnectionFailure

from app.web.board.embedding import TOKEN_PLACEHOLDER
from tests.support.api import run_jobs
from tests.support.browser import host_site
from tests.support.contests import enter
from tests.support.public_board import address_of, open_to_guests, snippet_at, won_by_ann

REFRESH_MS = 15_000
PHONE = {"width": 360, "height": 640}


@pytest.fixture
def snippet_of(transport, site):
    return partial(snippet_at, transport, site)


def send_claim(page):
    """By keyboard, from the last field that was typed in."""
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Is this right?")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")


def test_a_winner_reviews_their_claim_and_sends_it_by_keyboard(api, page):
    board = won_by_ann(api)
    page.clock.install()
    page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")
    address = page.get_by_label("Address")
    address.fill(" ")
    send_claim(page)
    expect(page.get_by_role("alert")).to_have_text("Address is required to claim this prize.")

    address.fill("1 Exmaple Street")
    address.press("Enter")
    expect(page.get_by_role("definition")).to_have_text(["1 Exmaple Street", "Left blank"])
    assert board.states()["ann"] == "awaiting-claim"
    page.get_by_role("button", name="Change").click()
    address.fill("1 Example Street")
    page.keyboard.press("Tab")
    page.keyboard.type("XL")
    send_claim(page)
    expect(page.get_by_text("Your details are saved")).to_be_visible()
    run_jobs()
    page.clock.fast_forward(REFRESH_MS)

    expect(page.locator("#wins")).to_contain_text("Paid")
    assert [field["value"] for field in board.payouts()["ann"]["claimFields"]] == ["1 Example Street", "XL"]
    assert api.coins("ann") == [100]
    assert "Example" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_typed_answers_survive_a_redraw_an_error_an_ended_session_and_a_new_page(api, page, time):
    board = won_by_ann(api, requirePrizeApproval=True)
    page.clock.install()
    page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")
    address = page.get_by_label("Address")
    address.fill("1 Example")

    board.post("/periods/all-time/approve")
    page.clock.fast_forward(REFRESH_MS)
    expect(page.get_by_role("heading", name="You won: Trophy")).to_be_visible()
    page.keyboard.type(" Street")
    page.context.set_offline(True)
    send_claim(page)
    expect(page.get_by_role("alert")).to_have_text("That did not get through. Try again.")
    page.context.set_offline(False)

    time.advance(hours=2)
    page.clock.fast_forward(REFRESH_MS)
    expect(page.get_by_role("heading", level=1)).to_have_text("Your session has ended")
    page.evaluate("token => location.hash = `token=${token}`", api.as_member("ann").token)
    expect(address).to_have_value("1 Example Street")
    page.goto(f"{address_of(board)}?page=1#token={api.as_member('ann').token}")
    expect(address).to_have_value("1 Example Street")


def test_a_slow_or_failed_first_request_says_so_and_never_asks_a_member_to_sign_in(api, page):
    board, held = won_by_ann(api), []
    page.route(
        f"**{address_of(board)}",
        lambda route: route.continue_() if route.request.is_navigation_request() else held.append(route),
    )
    page.clock.install()
    status = page.get_by_role("status").filter(has_not=page.locator("#door-notice"))

    with page.expect_request(lambda request: request.resource_type == "fetch"):
        page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")
    page.clock.fast_forward(5_000)
    expect(status).to_contain_text("taking longer than usual")
    held.pop().abort()
    expect(status).to_contain_text("Cannot reach the leaderboard")
    expect(page.get_by_text("Sign in to see")).to_be_hidden()

    # An answer that takes longer than the next refresh is still shown.
    for _ in range(2):
        with page.expect_request(lambda request: request.resource_type == "fetch"):
            page.clock.fast_forward(REFRESH_MS)
    held[0].continue_()
    expect(page.get_by_label("Address")).to_be_visible()


def test_on_a_phone_a_member_joins_keeps_their_row_in_view_and_reads_long_numbers_whole(api, page):
    board = api.board(entry={"mode": "join", "terms": "Play fair.\n" * 40})
    scores = {f"m{rank}": 9_007_199_254_740_993 - rank for rank in range(30)}
    enter(board, *scores, acceptTerms=True)
    api.score(**scores, ann=1_234_567_890_123.5)
    page.set_viewport_size(PHONE)
    page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")
    own = page.get_by_role("group", name="Your standing")

    expect(own).to_be_in_viewport(ratio=1)
    page.get_by_label("I accept the terms").check()
    page.get_by_role("button", name="Join").click()
    expect(own).to_contain_text("31 ann You 1,234,567,890,123.5")
    assert page.locator("td.score bdi").first.evaluate("score => score.getClientRects().length") == 1
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    page.get_by_text("Withdraw", exact=True).click()
    expect(own).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Withdraw from the contest").click()
    expect(own).to_have_text("You have not joined this contest.")


def test_an_embed_is_as_high_as_its_board_or_its_share_of_the_window(api, page, snippet_of):
    pages, frame = {}, page.locator("iframe")
    page.set_viewport_size(PHONE)
    with host_site(pages) as host:
        board = api.board(widget={"whitelistedDomains": [host]})
        api.score(**{f"m{rank}": 100 - rank for rank in range(1, 28)})
        token = api.as_member("m27").token
        pages["/"] = "<!doctype html>" + snippet_of(board).replace(TOKEN_PLACEHOLDER, token)
        size = {"type": "custom", "value": {"height": "80%"}}
        board.edit(widget={"whitelistedDomains": [host], "size": size})
        pages["/share"] = "<!doctype html>" + snippet_of(board).replace(TOKEN_PLACEHOLDER, token)

        def fitted_height(last_row):
            expect(frame.content_frame.get_by_role("rowheader", name=last_row)).to_be_visible()
            height = page.frames[1].evaluate("document.body.offsetHeight")
            expect(frame).to_have_css("height", f"{height}px")
            return height

        page.goto(host)
        full = fitted_height("m25")
        page.mouse.wheel(0, 600)
        expect(frame.content_frame.get_by_role("heading", level=1)).not_to_be_in_viewport()
        expect(frame.content_frame.get_by_role("group", name="Your standing")).to_be_in_viewport(ratio=0.99)
        frame.content_frame.get_by_role("link", name="Next").click()
        assert fitted_height("m26") < full / 2

        page.goto(f"{host}/share")
        expect(frame).to_have_css("height", f"{PHONE['height'] * 0.8:.0f}px")


def test_a_whitelisted_site_embeds_the_board_and_the_token_travels_only_as_a_header(
    api, page, snippet_of, time, caplog
):
    caplog.set_level(logging.INFO)
    pages, requests = {}, []
    page.on("request", lambda request: requests.append(request))
    with host_site(pages) as address:
        # Another host name, so that the frame is a third party's.
        host = address.replace("127.0.0.1", "localhost")
        size = {"type": "custom", "value": {"width": 400, "height": 500}}
        widget = {"enabled": True, "whitelistedDomains": [host], "size": size}
        board = api.board(widget=widget, allowedTimeFilters=["daily"])
        api.score(at="2026-10-01T01:00:00Z", ann=20, bob=10)
        time.advance(days=1)
        api.score(bob=3)
        bob, ann = api.as_member("bob").token, api.as_member("ann").token
        pages["/"] = snippet_of(board).replace(TOKEN_PLACEHOLDER, bob)
        page.goto(host)
        frame = page.frame_locator("iframe")
        own = frame.get_by_role("group", name="Your standing")

        expect(own).to_have_text("2 bob You 13")
        frame.get_by_role("link", name="Today").click()
        expect(own).to_have_text("1 bob You 3")
        page.locator("iframe").evaluate("(frame, [a, b]) => frame.src = frame.src.replace(a, b)", [bob, ann])
        expect(own).to_have_text("1 ann You 20")

    box = page.locator("iframe").bounding_box()
    assert (box["width"], box["height"]) == (400, 500)
    assert "token" not in page.frames[1].evaluate("location.href")
    assert page.context.cookies() == []
    sent = [f"{each.url.partition('#')[0]} {each.headers.get('referer')}" for each in requests]
    assert address_of(board) in caplog.text
    assert "laurel_member" not in " ".join([*sent, caplog.text])


def test_a_site_that_is_not_whitelisted_cannot_frame_the_board(api, page, snippet_of):
    pages = {}
    with host_site(pages) as allowed, host_site(pages) as refused:
        board = open_to_guests(
            api, name="Open cup", widget={"enabled": True, "whitelistedDomains": [allowed]}
        )
        pages["/"] = snippet_of(board)
        title = page.frame_locator("iframe").get_by_role("heading", name="Open cup")

        page.goto(allowed)
        expect(title).to_be_visible()
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.goto(refused)
        expect(title).to_have_count(0)


def test_the_page_follows_the_scores_rides_out_an_outage_and_ends_with_its_token(api, page, time):
    board = api.board(endDate="2026-10-31")
    api.score(ann=20, bob=10)
    page.set_viewport_size(PHONE)
    time.set("2026-10-29T10:29:30Z")
    page.clock.install(time="2019-01-01T00:00:00Z")  # The device's clock is wrong.
    page.goto(f"{address_of(board)}#token={api.as_member('bob').token}")
    own, notice = page.get_by_role("group", name="Your standing"), page.get_by_text("Cannot reach")
    expect(own).to_have_text("2 bob You 10")
    expect(page.get_by_role("timer")).to_contain_text("2d 13h")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    with page.expect_response(lambda response: response.status == 304):
        page.clock.fast_forward(REFRESH_MS)
    page.context.set_offline(True)
    page.clock.fast_forward(REFRESH_MS)
    expect(notice).to_be_visible()
    expect(own).to_have_text("2 bob You 10")

    page.context.set_offline(False)
    api.score(bob=15)
    page.clock.fast_forward(REFRESH_MS)
    expect(own).to_have_text("1 bob You 25")
    expect(notice).to_be_hidden()

    time.advance(hours=2)
    page.clock.fast_forward(REFRESH_MS)
    expect(page.get_by_role("heading", level=1)).to_have_text("Your session has ended")


@pytest.mark.parametrize("is_framed", [True, False])
def test_back_does_not_bring_a_member_who_has_signed_out_back(api, page, site, snippet_of, is_framed):
    pages = {"/signed-out": "Goodbye"}
    with host_site(pages) as host:
        filters = ["daily", "weekly"]
        board = won_by_ann(api, widget={"whitelistedDomains": [host]}, allowedTimeFilters=filters)
        token = api.as_member("ann").token
        pages["/"] = snippet_of(board).replace(TOKEN_PLACEHOLDER, token)
        page.goto(host if is_framed else f"{site}{address_of(board)}#token={token}")
        view = page.frame_locator("iframe") if is_framed else page
        view.get_by_role("link", name="Final week").click()
        expect(view.get_by_role("link", name="Final week")).to_have_attribute("aria-current", "page")
        expect(view.get_by_label("Address")).to_be_visible()

        pages["/"] = snippet_of(board).replace(f"#token={TOKEN_PLACEHOLDER}", "")
        page.goto(f"{host}/signed-out")
        page.go_back(wait_until="networkidle")

        expect(view.get_by_role("heading", level=1)).to_have_text("Sign in to see this leaderboard")
        kept = "JSON.stringify([history.state, location.href, sessionStorage, localStorage])"
        assert token not in page.frames[-1].evaluate(kept)


def test_a_reload_keeps_the_member_signed_in(api, page):
    page.goto(f"{address_of(won_by_ann(api))}#token={api.as_member('ann').token}")
    expect(page.get_by_label("Address")).to_be_visible()

    page.reload()

    expect(page.get_by_label("Address")).to_be_visible()


def test_a_page_that_the_browser_keeps_for_back_holds_nothing_of_the_member(api, page):
    board = won_by_ann(api)
    page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")
    expect(page.get_by_label("Address")).to_be_visible()

    page.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))")
    assert "Trophy" not in page.content()
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")

    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in to see this leaderboard")


def test_an_embed_that_opens_in_an_outage_comes_back_unaided_and_only_on_its_own_sites(
    api, page, snippet_of, monkeypatch
):
    def away(_community):
        raise ConnectionFailure

    pages, frame = {}, page.frame_locator("iframe")
    page.clock.install()
    with host_site(pages) as allowed, host_site(pages) as refused:
        board = won_by_ann(api, widget={"whitelistedDomains": [allowed]})
        pages["/"] = snippet_of(board).replace(TOKEN_PLACEHOLDER, api.as_member("ann").token)

        def open_in_an_outage(host):
            with monkeypatch.context() as patch:
                patch.setattr("app.web.board.visits.current_state", away)
                page.goto(host)
                expect(frame.get_by_role("heading", name="We will be right back")).to_be_visible()

        open_in_an_outage(allowed)
        page.clock.fast_forward(REFRESH_MS)
        expect(frame.get_by_role("heading", name="You won: Trophy")).to_be_visible()

        open_in_an_outage(refused)
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.clock.fast_forward(REFRESH_MS)
        expect(frame.get_by_text("Trophy")).to_have_count(0)


def test_a_members_page_takes_the_widgets_theme_and_font(api, page):
    board = won_by_ann(api, widget={"theme": "dark", "font": "DejaVu Serif, serif"})

    page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")

    expect(page.get_by_label("Address")).to_have_css("font-family", re.compile('^"DejaVu Serif", serif'))
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
