"""`2-prizes.backup` was made by release 1.1, and holds what its deadlines for claims left behind."""

import json
from pathlib import Path

import pytest

from app.maintenance.migrate import upgrade
from app.storage.connection import database
from app.storage.dumps import read_dump
from tests.support.api import Api, BoardApi, run_jobs
from tests.support.prizes import act

HERE = Path(__file__).parent
TOLD = json.loads((HERE / "2-prizes.json").read_text())


@pytest.fixture
def board(transport, time):
    """Upgraded in place, and twice. A restore would hold everything."""
    time.set(TOLD["at"])
    for batch in read_dump(HERE / "2-prizes.backup"):
        database()[batch.collection].insert_many(batch.documents)
    upgrade(2)
    upgrade(2)
    return lambda slug: BoardApi(Api(transport, TOLD["community"], TOLD["apiKey"]), {"_id": slug})


def test_a_prize_that_passed_down_twice_is_reported_until_it_is_reclaimed(board):
    doubled = board("doubled")
    (problem,) = doubled.api.problems()
    assert "50 coins more than its prizes" in problem

    act(doubled, "bob", "reclaim")

    assert doubled.api.problems() == []


def test_it_is_not_given_a_third_time(board, time):
    time.advance(minutes=61)
    run_jobs()

    assert board("doubled").payouts()["dee"]["holdReason"] == "over-prizes"


def test_what_lapsed_without_needing_a_claim_is_owed_again_once_approved(board):
    lapsed = board("lapsed")
    assert (lapsed.payouts()["ann"]["holdReason"], lapsed.payouts()["ann"]["lapsed"]) == (
        "cancelled-before",
        ["Sticker"],
    )

    lapsed.post("/periods/all-time/approve")
    run_jobs()

    assert (lapsed.states(), lapsed.payouts()["ann"]["credited"]["coins"]) == ({"ann": "paid"}, 5000)
    assert len(lapsed.api.problems()) == 1


def test_what_waited_for_the_claim_of_another_prize_is_paid(board):
    run_jobs()

    payout = board("waiting").payouts()["ann"]
    assert (payout["state"], payout["credited"]["coins"]) == ("awaiting-claim", 700)


def test_a_payout_that_was_held_is_approved_from_its_list(board):
    held = board("held")
    as_of = held.get("/periods/all-time/payouts").meta["asOf"]

    assert held.post("/periods/all-time/approve", {"asOf": as_of}).data == {"approved": 1}
