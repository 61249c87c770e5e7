import pytest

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
