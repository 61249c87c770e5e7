"""From a poster to a claimed prize, in a phone's browser."""

import re

from playwright.sync_api import expect

from tests.support.access import code_for, turn_on
from tests.support.api import paying, run_jobs
from tests.support.browser import host_site
from tests.support.prizes import IBAN, cash_prize
from tests.support.public_board import address_of
from tests.web.board.test_accessibility import faults_of

ENTRY = {"mode": "join", "signUp": "open", "terms": "Play fair."}


def fill_in(page, board):
    page.goto(address_of(board))
    page.locator("#sign-up-name").fill("Ann")
    page.locator("#sign-up-email").fill("ann@example.com")
    page.locator("#team-name").fill("Red")
    page.locator("#accept").check()
    page.locator("#sign-up").click()


def is_in(page):
    expect(page.locator("main[data-view=member]")).to_be_visible()


def test_without_mail_a_stranger_signs_up_stays_in_and_signs_out(api, page):
    board = api.board(name="Steps", entry=ENTRY, teams={})
    page.goto(f"{address_of(board)}?lang=ar")
    faults = faults_of(page)

    fill_in(page, board)
    is_in(page)
    page.get_by_role("link", name="All contests").click()
    expect(page.get_by_text("Signed in as Ann")).to_be_visible()
    faults += faults_of(page)
    page.get_by_role("button", name="Sign out").click()

    expect(page.get_by_role("heading", name="Sign in to see")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0
    assert faults == []


def test_with_mail_a_stranger_confirms_wins_claims_and_stops_the_mail(
    api, page, site, configure, mail_server
):
    configure(public_url=site)
    turn_on(api, "sendMemberMail", "allowEmailSignIn")
    board = api.board(entry=ENTRY, teams={}, **paying(cash_prize(1, 500, customFields=IBAN)))

    fill_in(page, board)
    expect(page.get_by_text("Check your inbox")).to_be_visible()
    run_jobs()
    page.goto(mail_server.received[0].link)
    is_in(page)
    assert "#" not in page.url
    api.events({"user": "ann@example.com", "value": 5})
    board.finish()
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(mail_server.received[1].link)
    page.get_by_label("IBAN").fill("DE01")
    page.locator(".claim [data-step=fill] button").click()
    page.locator(".claim [data-step=review] .primary").click()
    expect(page.get_by_text("To be sent")).to_be_visible()

    page.goto(re.search(r"\S+#stop=\w+", mail_server.received[1].text)[0])
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("You get no emails")).to_be_visible()
    faults = faults_of(page)
    page.get_by_role("link", name="All contests").click()
    expect(page.get_by_role("button", name="Send me emails again")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Email").fill("ann@example.com")
    page.get_by_role("button", name="Email me a link").click()
    expect(page.get_by_text("a link is on its way")).to_be_visible()
    faults += faults_of(page)
    run_jobs()
    page.goto(mail_server.received[2].link)
    is_in(page)
    assert faults == []


def test_a_sign_up_that_waits_gets_in_once_approved_and_a_revoked_session_leaves_a_guest(api, page):
    board = api.board(entry=ENTRY | {"signUp": "approval"}, teams={})
    fill_in(page, board)
    expect(page.locator("#door-notice")).to_contain_text("waits for the organisers")

    member = api.post(f"/v1/sign-ups/{board.get('/sign-ups').data[0]['_id']}/accept").data["userId"]
    page.reload()
    is_in(page)
    api.post(f"/v1/users/{member}/tokens/revoke")
    page.reload()

    expect(page.locator("#sign-up")).to_be_visible()


def test_a_dead_link_says_so(api, page):
    page.goto(f"/c/{api.community}#code=nonsense")

    expect(page.locator("#door-notice")).to_contain_text("This link no longer works")


def test_a_frame_neither_uses_nor_keeps_a_session(api, page, site):
    api.user("ann")
    pages = {}
    with host_site(pages) as host:
        board = api.board(entry=ENTRY, widget={"whitelistedDomains": [host]})
        page.goto(f"{address_of(board)}#code={code_for(api, 'ann')}")
        is_in(page)
        pages["/"] = f'<iframe src="{site}{address_of(board)}#code={code_for(api, "ann")}"></iframe>'
        page.goto(host, wait_until="networkidle")

        expect(page.frame_locator("iframe").get_by_role("link", name="Sign up")).to_be_visible()
