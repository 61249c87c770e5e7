import pytest

from app.web.staff.sessions import SESSION_COOKIE
from tests.support.receiver import receiving
from tests.support.staff import Visitor


@pytest.fixture
def admin(api):
    return Visitor.on_staff(api)


@pytest.fixture
def viewer(api):
    return Visitor.on_staff(api, "viewer")


@pytest.fixture
def receiver(configure):
    configure(webhooks_allow_private="on")
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def tab(page, admin):
    """Signed in as an admin. The test fails on any error in the browser's console."""
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.context.add_cookies(
        [{"name": SESSION_COOKIE, "value": admin.secret, "domain": "127.0.0.1", "path": "/staff"}]
    )
    yield page
    # A form that is refused comes back with this status, which Chromium logs.
    assert [error for error in errors if "status of 400" not in error] == []
