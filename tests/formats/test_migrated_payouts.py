"""`1-payouts.backup` was made by release 1.0, and holds what its faults in paying left behind."""

import json
from pathlib import Path

import pytest

from tests.support.api import Api, BoardApi, run_jobs
from tests.support.databases import restore_at
from tests.support.time_travel import at

HERE = Path(__file__).parent
TOLD = json.loads((HERE / "1-payouts.json").read_text())
NOW = "2026-10-05T01:00:00Z"


@pytest.fixture
def board(transport, time):
    time.set(NOW)
    restore_at(HERE / "1-payouts.backup", at(NOW))
    return lambda slug: BoardApi(Api(transport, TOLD["community"], TOLD["apiKey"]), {"_id": slug})


def test_old_archives_verify_and_the_credit_that_overruled_a_cancellation_is_reported(board):
    (problem,) = board("overruled").api.problems()

    assert "approv" in problem
    assert board("overruled").payouts()["ed"]["_id"] in problem


def test_a_cancellation_that_a_new_name_had_revived_holds_again(board):
    cancelled = board("cancelled")
    cancelled.post("/periods/all-time/approve")
    run_jobs()

    assert cancelled.states() == {"ann": "paid", "bob": "cancelled", "cy": "paid"}


def test_whoever_was_given_a_thing_still_has_it(board):
    payouts = board("things").payouts()

    assert {
        name: (each["state"], each["items"], each["credited"].get("items")) for name, each in payouts.items()
    } == {
        "ann": ("overpaid", [], ["Phone"]),
        "bob": ("held", ["Phone"], ["Voucher"]),
        "cy": ("paid", ["Voucher"], ["Voucher"]),
    }


def test_a_correction_shares_out_the_things_of_an_old_tie(board):
    split = board("split")
    before = [each["items"] for each in split.payouts().values()]

    assert split.correct().status == 201

    assert before == [["Phone"], ["Phone"]]
    assert [each["items"] for each in split.payouts().values()] == [["Phone"], ["Voucher"]]


def test_a_late_run_waits_for_its_verdict(board):
    weeks = board(TOLD["weekly"])

    def newcomers():
        return weeks.correct("2026-W40", includeLate=True, dryRun=True).data["changeCount"]

    assert newcomers() == 0
    assert weeks.api.post("/v1/runs/late/verdict", {"user": "gus", "accepted": True}).status == 200
    assert newcomers() == 1
