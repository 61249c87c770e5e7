from tests.support.api import DAILY, paying, run_jobs
from tests.support.contests import measured, refusals


def sent(api, value, id="t1", **more):
    reply = api.events({"user": "ann", "value": value, "id": id} | more)
    return {name: count for name, count in reply.items() if count}


def test_a_revision_takes_the_place_of_the_event_and_the_ledger_keeps_both(api):
    board = api.board()

    replies = [
        sent(api, 5, replace=True),
        sent(api, 7, replace=True),
        sent(api, 7, replace=True),
        sent(api, 5),
    ]

    assert replies == [{"recorded": 1}, {"replaced": 1}, {"duplicates": 1}, {"duplicates": 1}]
    assert board.table() == [(1, "ann", 7)]
    new, old = api.get("/v1/events?id=t1").data
    assert (new["replaces"], new["occurredAt"], old["value"]) == (old["_id"], old["occurredAt"], 5)
    assert board.get("/periods/all-time/explain/ann").data["notCounted"][0]["reason"] == "replaced"
    assert refusals(api.events({"user": "ann", "value": 1, "replace": True})) == ["VALIDATION_FAILED"]


def test_a_revision_revives_a_voided_event_and_moves_a_wallet_by_the_difference(api):
    sent(api, 5, metric="Coins")
    sent(api, 8, metric="Coins", replace=True)
    assert api.coins("ann") == [8]
    api.post(f"/v1/events/{api.get('/v1/events').data[0]['_id']}/void", {"reason": "Doubted"})

    assert sent(api, 8, metric="Coins", replace=True) == {"replaced": 1}
    sent(api, 2, metric="Coins", user="bob", replace=True)

    assert (api.coins("ann", "bob"), api.problems()) == ([0, 2], [])


def test_a_revision_keeps_its_place_among_events_of_the_same_instant(api):
    board = api.board(**measured("first"))
    laps = [{"user": "ann", "value": value, "id": value} for value in (1, 2)]

    reply = api.events(*laps, {"user": "ann", "value": 3, "id": 1, "replace": True})

    assert (reply["recorded"], reply["replaced"], board.table()) == (2, 1, [(1, "ann", 3)])


def test_an_archive_takes_a_revision_at_its_next_correction_but_a_late_event_only_on_request(api, time):
    board = api.board(**DAILY, **paying(100))
    sent(api, 5)
    time.advance(days=1)
    run_jobs()
    sent(api, 100, "t2", occurredAt="2026-10-01T13:00:00Z")

    assert sent(api, 7, replace=True)["late"]
    sent(api, 200, "t2", replace=True)

    assert (board.table("2026-10-01"), board.table(), api.problems()) == ([(1, "ann", 5)], [], [])
    assert board.correct("2026-10-01").data["changes"][0]["score"] == 7
    assert board.correct("2026-10-01", includeLate=True).data["changes"][0]["score"] == 207
    assert api.problems() == []
