import pytest
from argon2 import PasswordHasher

from tests.support.console import Console


@pytest.fixture(autouse=True)
def _quick_hashes(monkeypatch):
    monkeypatch.setattr(
        "app.actions.communities.staff._hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    )


@pytest.fixture
def console(api):
    """Logged in as an admin."""
    return Console.of_new_staff(api)
