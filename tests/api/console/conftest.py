import pytest

from tests.support.console import Console


@pytest.fixture
def console(api):
    """Logged in as an admin."""
    return Console.of_new_staff(api)
