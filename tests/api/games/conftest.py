import pytest

from tests.support.games import Game


@pytest.fixture
def game(api):
    """A key with both scopes, for an owner that has no boards yet."""
    return Game.of_owner(api)
