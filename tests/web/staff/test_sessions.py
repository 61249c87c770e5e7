import pytest

from app.actions.communities.staff import create_staff, disable_staff
from app.communities.staff import StaffRole
from tests.support.console import PASSWORD
from tests.support.staff import Visitor


@pytest.fixture
def login(api):
    return create_staff(api.actor, "sam", PASSWORD, StaffRole.ADMIN)


def signed_in(transport):
    visitor = Visitor(transport)
    assert visitor.get("/").submit(username="sam", password=PASSWORD).path == "/staff"
    return visitor


def is_signed_in(visitor):
    return visitor.get("/staff").path == "/staff"


def test_signing_in_leads_to_the_page_that_was_wanted_and_never_off_the_console(transport, login):
    form = Visitor(transport).get("/staff/members?q=zed")
    wrong = form.submit(username="sam", password="not the password")

    assert (wrong.status, wrong.errors) == (400, ["The username or the password is wrong."])
    assert "0 members found for “zed”" in wrong.submit(password=PASSWORD).text
    elsewhere = Visitor(transport).get("/staff/sign-in?next=/docs")
    assert elsewhere.submit(username="SAM", password=PASSWORD).path == "/staff"


def test_signing_in_needs_the_form_and_gives_a_cookie_that_scripts_cannot_read(transport, login):
    visitor = Visitor(transport)
    assert visitor.post("/staff/sign-in", {"username": "sam", "password": PASSWORD}).status == 403
    assert not is_signed_in(visitor)

    cookie = signed_in(transport).client.get_cookie("laurel_session", path="/staff")

    assert (cookie.http_only, cookie.same_site) == (True, "Lax")


def test_five_wrong_passwords_mean_a_wait(transport, login):
    form = Visitor(transport).get("/staff")
    assert [form.submit(username="sam", password="guess").status for _ in range(5)] == [400] * 5

    page = form.submit(username="sam", password=PASSWORD)

    assert (page.status, "too many wrong passwords" in page.text) == (429, True)


def test_a_session_ends_after_eight_hours_and_says_that_a_form_was_not_saved(api, transport, time, login):
    visitor = signed_in(transport)
    time.advance(hours=7, minutes=59)
    keys = visitor.get("/staff/keys")
    time.advance(minutes=2)

    assert "Your session has ended" in visitor.get("/staff").text
    page = keys.submit(name="Too late", permissions="wallet")
    assert "Your session had ended, so that change was not made" in page.text
    assert page.submit(username="sam", password=PASSWORD).path == "/staff"
    assert "Too late" not in visitor.get("/staff/keys").text
    assert "session" not in Visitor(transport).get("/staff/keys").text


def test_a_session_is_ended_here_everywhere_or_by_disabling_the_login(api, transport, login):
    desk, phone, tablet = (signed_in(transport) for _ in range(3))
    copied = Visitor(transport, desk.client.get_cookie("laurel_session", path="/staff").value)
    assert desk.post("/staff/sign-out", {}).status == 403

    desk.get("/staff").submit("/sign-out")
    assert [is_signed_in(each) for each in (desk, copied, phone)] == [False, False, True]
    phone.get("/staff").submit("/sign-out", everywhere="on")
    assert not is_signed_in(tablet)
    again = signed_in(transport)
    disable_staff(api.actor, login)
    assert not is_signed_in(again)
