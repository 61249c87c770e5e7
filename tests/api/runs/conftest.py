import pytest

from tests.support.runs import Player


@pytest.fixture
def players(api, time):
    """`ann, bob = players("ann", "bob")`"""
    return lambda *names: [Player(api, name, time) for name in names]
