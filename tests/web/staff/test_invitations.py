from app.actions.mail.decisions import send_test
from tests.support.access import sign_up, trade
from tests.support.api import run_jobs
from tests.support.mail import MailServer
from tests.support.public_board import address_of, won_by_ann
from tests.support.staff import board_page, member_page
from tests.web.staff.test_accessibility import faults


def test_an_admin_turns_sign_up_on_gets_its_link_and_approves_one(api, admin):
    board = api.board()
    assert "Sign-up is off" in admin.get(board_page(board, "/invite")).text

    admin.get(board_page(board, "/edit")).submit(
        entry_sign_up="approval", entry_email_domains="example.com\nexample.org"
    )
    assert sign_up(board, email="ann@example.net").status == 400
    code = sign_up(board).data["code"]
    page = admin.get("/staff").follow("/invite")

    assert address_of(board) in page.text
    assert '<svg role="img" aria-label="The QR code for signing up"' in page.html
    assert "The sign-up is accepted." in page.submit("/accept").text
    assert trade(api, code).status == 201


def test_an_admin_copies_a_members_link(api, admin):
    api.user("ann")

    link = admin.get(member_page(api, "ann")).submit("/link").secret

    assert trade(api, link.partition("#code=")[2]).status == 201


def test_an_admin_turns_mail_on_and_sends_a_test(api, admin, mail_server):
    page = admin.get("/staff/mail").submit(sends_member_mail="on")
    page.submit("/test", address="sam@example.com")
    run_jobs()

    community = api.get("/v1/community").data
    assert (community["sendMemberMail"], community["allowEmailSignIn"]) == (True, False)
    assert len(mail_server.to("sam@example.com")) == 1
    assert "Delivered" in admin.get("/staff/mail").text.partition("sam@example.com")[2]


def test_the_pages_are_accessible_with_something_on_them(api, tab, configure):
    won_by_ann(api)
    board = api.board(entry={"signUp": "approval"})
    sign_up(board)
    with MailServer() as server:
        configure(**server.settings)
        server.refusal = "550 No such user"
        send_test(api.actor, "sam@example.com")
        run_jobs()
        found = []
        for address in (board_page(board, "/invite"), "/staff/mail", "/staff/payouts/to-tell"):
            tab.goto(address)
            found += faults(tab)
        tab.get_by_role("button", name="Get message").first.click()
        tab.locator("#message").wait_for()

        assert found + faults(tab) == []
