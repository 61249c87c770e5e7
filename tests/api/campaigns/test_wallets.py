"""Wallets and the feed of their entries."""

from functools import partial
from threading import Event

from tests.support.api import paying
from tests.support.racing import at_once


def test_a_wallet_lists_each_credit_and_debit_with_its_cause(api):
    board = api.board(**paying(100))
    api.events(
        {"user": "ann", "value": 1},
        {"user": "ann", "metric": "XP", "value": 7, "id": "quiz"},
        {"user": "ann", "metric": "Coins", "value": 130, "action": "subtract"},
        {"user": "bob", "metric": "Coins", "value": 1},
    )
    board.finish()
    quiz = api.get("/v1/events?id=quiz").data[0]["_id"]
    api.post(f"/v1/events/{quiz}/void", {"reason": "Answers were shared"})

    wallet = api.get("/v1/users/ann/wallet")

    void, prize, *_ = wallet.data
    assert [(each["cause"], each["coinsDelta"], each["xpDelta"]) for each in wallet.data] == [
        ("void", 0, -7),
        ("prize", 100, 0),
        ("spent", -130, 0),
        ("earned", 0, 7),
    ]
    assert (void["eventId"], prize["payoutId"]) == (quiz, board.payouts()["ann"]["_id"])
    assert wallet.meta["balance"] == {"coins": -30, "xp": 0}


def test_the_feed_skips_no_entry_while_writers_race(api):
    seen, done = [], [Event() for _ in range(3)]

    def write(number):
        try:
            for value in range(10):
                coins = {"user": f"m{number}", "metric": "Coins", "value": number * 10 + value}
                api.events(coins | {"occurredAt": f"2026-09-{20 - value}T00:00:00Z"})
        finally:
            done[number].set()

    def follow():
        after = ""
        while True:
            was_over = all(each.is_set() for each in done)
            page = api.get(f"/v1/wallet-entries?limit=7&after={after}")
            seen.extend(entry["coinsDelta"] for entry in page.data)
            after = page.meta["next"] or ""
            if was_over and not page.data:
                return

    at_once(follow, *(partial(write, number) for number in range(3)))

    assert sorted(seen) == list(range(30))
    assert api.get("/v1/wallet-entries?after=nothing").refusal == (404, "EVENT_NOT_FOUND")
