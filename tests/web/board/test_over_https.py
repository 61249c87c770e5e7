"""The embed as it is deployed: the board and its host on different sites, both over HTTPS."""

import json
import ssl

import pytest
import trustme
from playwright.sync_api import expect

from app.application import create_app
from app.boards.appearance import Widget
from app.web.board.embedding import TOKEN_PLACEHOLDER
from tests.support.api import run_jobs
from tests.support.browser import host_site, serving
from tests.support.public_board import open_to_guests, snippet_at, won_by_ann


@pytest.fixture(scope="module")
def tls():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1", "localhost").configure_cert(context)
    return context


@pytest.fixture
def embedded(api, transport, tls):
    """A board with a prize for ann, a site that may frame it, and one that may not."""
    pages = {}
    with serving(create_app(), tls) as laurel, host_site(pages, tls) as host, host_site(pages, tls) as other:
        allowed = host.replace("127.0.0.1", "localhost")
        # Listed without a scheme, as most are.
        board = won_by_ann(api, widget={"whitelistedDomains": [allowed.removeprefix("https://")]})
        snippet = snippet_at(transport, laurel, board).replace(TOKEN_PLACEHOLDER, api.as_member("ann").token)
        pages["/"] = f"<!doctype html>{snippet}"
        yield board, allowed, other


def test_in_chromium_only_a_listed_site_frames_the_board(browser, embedded):
    _, allowed, other = embedded
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        frame = page.frame_locator("iframe")

        page.goto(allowed)
        expect(frame.get_by_role("heading", name="You won: Trophy")).to_be_visible()
        height = page.frames[1].evaluate("document.body.offsetHeight")
        expect(page.locator("iframe")).to_have_css("height", f"{height}px")

        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.goto(other)
        expect(frame.get_by_text("Trophy")).to_have_count(0)


def test_in_firefox_a_winner_claims_in_a_frame_that_only_a_listed_site_can_show(api, firefox, embedded):
    board, allowed, other = embedded
    firefox.send("browsingContext.setViewport", viewport={"width": 360, "height": 1_200})

    firefox.goto(allowed)
    frame = firefox.frame()
    frame.expect(".won h2", "You won: Trophy")
    height = frame.evaluate("document.body.offsetHeight")
    firefox.wait_for(f"document.querySelector('iframe').style.height == '{height}px'")
    assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
    frame.click("[data-field=Address]")
    frame.type("1 Example Street")

    firefox.send("browsingContext.reload", wait="complete")
    frame = firefox.frame()
    frame.click("[data-step=fill] button")
    frame.expect(".claim dd", "1 Example Street")
    frame.click("[data-step=review] .primary")
    frame.expect("#saved", "Your details are saved")
    frame.click("#why")
    frame.expect(".reasons", "You rank 1st of 2")
    run_jobs()
    assert board.payouts()["ann"]["claimFields"][0]["value"] == "1 Example Street"
    assert api.coins("ann") == [100]

    # A refused frame would fail the navigation to its page, so it is added afterwards.
    markup = firefox.evaluate("document.body.innerHTML")
    firefox.goto(f"{other}/empty")
    firefox.evaluate(f"""new Promise(loaded => {{
        document.body.innerHTML = {json.dumps(markup)};
        document.querySelector("iframe").onload = () => loaded();
    }})""")
    assert "cspBlocked" in firefox.frame().evaluate("document.documentURI")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_developer_s_plain_http_site_frames_a_board_that_is_served_over_https(api, browser, tls, host):
    pages = {}
    with (
        serving(create_app(), tls) as laurel,
        host_site(pages) as site,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        listed = f"{host}:{site.rpartition(':')[2]}"
        board = open_to_guests(api, name="Cup", widget={"whitelistedDomains": [listed]})
        pages["/"] = f"<!doctype html>{snippet_at(api.transport, laurel, board)}"
        page = context.new_page()

        page.goto(f"http://{listed}")

        expect(page.frame_locator("iframe").get_by_role("heading", name="Cup")).to_be_visible()


def test_no_other_site_may_frame_over_plain_http_unless_it_is_listed_so():
    sites = ("example.com", "localhost.example.com", "127.0.0.1.example.com", "https://a.localhost")

    assert Widget(sites).frame_ancestors == sites
