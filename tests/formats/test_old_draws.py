"""Up to format 2, tickets carried members' own ids."""

import hmac
import json
from pathlib import Path

import pytest

from tests.support.api import Api, BoardApi
from tests.support.databases import restore_at
from tests.support.time_travel import at

HERE, DRAWS = Path(__file__).parent, "/periods/all-time/draws"


@pytest.fixture
def race(transport, time):
    told = json.loads((HERE / "2.json").read_text("utf-8"))
    time.set(told["at"])
    restore_at(HERE / "2.backup", at(told["at"]))
    api = Api(transport, told["community"], told["apiKey"])
    return BoardApi(api, api.get("/v1/leaderboards/race").data)


def test_a_member_can_still_check_an_old_draw_and_a_correction_keeps_its_tickets(race):
    seen = race.seen_by(race.api.as_member(race.rows()[0]["user"]["_id"]))
    (draw,), held = seen.get(DRAWS).data, seen.get(f"{DRAWS}/1/tickets").data
    seed = bytes.fromhex(draw["seed"])
    holders = [each["userId"] for each in held if each["tickets"]]

    lowest = min(holders, key=lambda holder: hmac.digest(seed, f"{holder}:1".encode(), "sha256"))
    assert [lowest] == draw["winnerIds"] == [each["_id"] for each in race.get(DRAWS).data[0]["winners"]]

    assert race.correct(includeLate=True).status == 201
    assert (seen.get(f"{DRAWS}/1/tickets").data, seen.get(DRAWS).data[0]["winnerIds"]) == (held, [lowest])
    assert race.api.problems() == []
