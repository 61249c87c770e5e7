"""Writing to the ledger: field histories, batches of events, referrals and voids."""

from decimal import Decimal
from functools import partial

import pytest

from tests.support.api import DAILY, paying, run_jobs
from tests.support.racing import at_once

MORNING = "2026-10-01T09:00:00.000Z"


def histories(api, user="ann", field="points"):
    return f"/v1/communities/{api.community}/users/{user}/user-fields/{field}/histories"


def rejected(reply):
    return [(each["index"], each["code"]) for each in reply["rejected"]]


def test_a_field_adds_up_from_its_last_overwrite_in_the_period(api):
    board = api.board()
    api.user("ann")
    writes = [
        ({"value": 500, "action": "overwrite", "occurredAt": "2026-09-30T12:00:00Z"}, None),
        ({"value": 10}, 10),
        ({"value": Decimal("2.5"), "action": "subtract"}, Decimal("7.5")),
        ({"value": 100, "action": "overwrite", "occurredAt": "2026-10-01T11:00:00+02:00"}, Decimal("107.5")),
        ({"value": 1, "occurredAt": "2026-10-01T08:00:00Z"}, Decimal("107.5")),
        ({"value": -4, "action": "overwrite"}, -4),
        ({"value": 4}, None),
    ]

    for body, score in writes:
        assert api.post(histories(api), body).status == 201
        assert board.table() == ([(1, "ann", score)] if score else [])
    assert [each["value"] for each in api.get(histories(api)).data] == [
        4,
        -4,
        Decimal("2.5"),
        10,
        100,
        1,
        500,
    ]


def test_an_idempotency_key_makes_a_retried_history_count_once(api):
    board = api.board()
    api.user("ann")
    write = partial(api.post, histories(api), headers={"Idempotency-Key": "deal-1"})

    answers = at_once(*[partial(write, {"value": 5})] * 4)

    assert {(answer.status, answer.data["_id"]) for answer in answers} == {(201, answers[0].data["_id"])}
    assert sorted(answer.data["duplicate"] for answer in answers) == [False, True, True, True]
    assert write({"value": 6}).refusal == (409, "EVENT_ID_CONFLICT")
    assert board.table() == [(1, "ann", 5)]


def test_a_refused_history_names_the_cause(api):
    api.user("ann")
    api.field("city", "text")

    for path, body, refusal in (
        (histories(api, user="nobody"), {"value": 1}, (404, "USER_NOT_FOUND")),
        (histories(api, field="XP"), {"value": 1}, (404, "FIELD_NOT_FOUND")),
        (histories(api), {}, (400, "VALIDATION_FAILED")),
        (histories(api), {"value": "1"}, (400, "VALIDATION_FAILED")),
        (histories(api), {"value": 1, "occurredAt": "2026-10-02T00:00:00Z"}, (400, "EVENT_IN_FUTURE")),
        (histories(api, field="city"), {"value": "Oslo", "action": "add"}, (400, "VALIDATION_FAILED")),
        (histories(api, field="city"), {"value": {"$gt": ""}}, (400, "VALIDATION_FAILED")),
    ):
        assert api.post(path, body).refusal == refusal
    assert api.get("/v1/events").data == []


def test_a_bad_event_is_rejected_and_its_neighbours_count(api):
    board = api.board()
    api.user("ann")
    api.field("city", "text")
    good = {"user": "ann", "metric": "points", "value": 1}
    faults = [
        ({"user": "nobody"}, "USER_NOT_FOUND"),
        ({"metric": "nothing"}, "UNKNOWN_METRIC"),
        ({"metric": "city"}, "UNKNOWN_METRIC"),
        ({"metric": "wallet:adjustments"}, "UNKNOWN_METRIC"),
        ({"metric": "XP", "action": "overwrite"}, "INVALID_ACTION"),
        ({"occurredAt": "2026-10-01T12:30:00Z"}, "EVENT_IN_FUTURE"),
        *(
            ({"occurredAt": text}, "VALIDATION_FAILED")
            for text in ("2026-10-01T09:00:00", "0001-01-01T00:00Z", 5)
        ),
        *(({"value": value}, "VALIDATION_FAILED") for value in ("1", None, True, 10**19)),
        ({"action": "best"}, "VALIDATION_FAILED"),
        ({"id": ""}, "VALIDATION_FAILED"),
    ]
    events = [good | fault for fault, _ in faults] + [good, good | {"occurredAt": "2026-10-01T12:04:00Z"}]

    reply = api.post("/v1/events", {"events": events}).data

    assert (reply["recorded"], reply["duplicates"], reply["late"]) == (2, 0, [])
    assert rejected(reply) == [(index, code) for index, (_, code) in enumerate(faults)]
    assert reply["rejected"][6]["detail"].startswith("events[6].occurredAt needs an offset")
    assert board.table() == [(1, "ann", 2)]


def test_an_id_counts_once_for_its_metric(api):
    board = api.board()
    event = {"user": "ann", "value": 5, "id": "a"}

    first = api.events(event, event, event | {"value": 6}, event | {"metric": "XP"})
    timed = api.events(
        *(event | {"id": 7, "occurredAt": at} for at in (MORNING, "2026-10-01T11:00+02:00", None))
    )
    changed = api.events(event | {"user": "bob"}, event | {"id": "7", "occurredAt": "2026-10-01T09:00:01Z"})

    assert (first["recorded"], first["duplicates"], rejected(first)) == (2, 1, [(2, "EVENT_ID_CONFLICT")])
    assert (timed["recorded"], timed["duplicates"]) == (1, 2)
    assert rejected(changed) == [(0, "EVENT_ID_CONFLICT"), (1, "EVENT_ID_CONFLICT")]
    assert board.table() == [(1, "ann", 10)]
    assert api.get("/v1/users/bob").status == 404


def test_a_thousand_events_sent_twice_at_once_count_once_and_in_their_order(api):
    board = api.board()
    events = [{"user": f"m{n % 10}", "value": n, "action": "overwrite", "id": n} for n in range(1001)]

    replies = at_once(*[partial(api.events, *events[1:])] * 2)

    assert (
        sum(reply["recorded"] for reply in replies) == sum(reply["duplicates"] for reply in replies) == 1000
    )
    assert [score for _, _, score in board.table()] == list(range(1000, 990, -1))
    assert api.post("/v1/events", {"events": events}).refusal == (400, "VALIDATION_FAILED")


@pytest.mark.parametrize(("metric", "wallet"), [("XP", "xp"), ("Coins", "coins")])
def test_a_wallet_board_counts_what_was_earned_and_neither_spending_nor_prizes(api, metric, wallet):
    board, other = api.board(rankingField=metric), api.board(**paying({**paying(7)["prizes"][0], "xp": 7}))
    api.events(
        {"user": "ann", "metric": metric, "value": 50},
        {"user": "ann", "metric": metric, "value": 80, "action": "subtract"},
        {"user": "ann", "value": 1},
    )

    other.finish()

    assert board.table() == [(1, "ann", 50)]
    assert api.get("/v1/users/ann").data[wallet] == -23


def test_wallet_events_and_new_members_need_their_own_permissions(api):
    api.events({"user": "ann", "metric": "Coins", "value": 5})
    (coins,) = api.get("/v1/events").data
    scorer = api.with_key("userFields")
    points = {"user": "ann", "metric": "points", "value": 1}

    for answer in (
        scorer.post("/v1/events", {"events": [points, points | {"metric": "XP"}]}),
        scorer.post("/v1/events", {"events": [points], "createUsers": True}),
        scorer.post(f"/v1/events/{coins['_id']}/void", {"reason": "Mistake"}),
        scorer.get("/v1/events?metric=Coins"),
    ):
        assert answer.refusal == (403, "AUTH_PERMISSION_REQUIRED")
    assert scorer.get("/v1/events").data == []
    assert api.get("/v1/events").data == [coins]


def test_a_referee_counts_once_for_their_first_referrer(api):
    board = api.board(rankingField="Referrals")
    api.put("/v1/users", {"users": [{"username": name} for name in ("ann", "bob", "cy", "di")]})

    def refer(referrer, referee, **more):
        return api.post("/v1/referrals", {"referrer": referrer, "referee": referee, **more}).status

    assert [refer("ann", "cy"), refer("ann", "CY"), refer("bob", "cy")] == [201, 200, 409]
    assert [refer("ann", "ann"), refer("ann", "nobody")] == [400, 404]
    assert refer("bob", "di", completedAt="2026-09-01T00:00:00Z") == refer("ann", "bob") == 201
    assert board.table() == [(1, "ann", 2)]


def test_events_are_listed_latest_first_and_filtered(api):
    api.events(
        {"user": "ann", "value": 1, "id": "a", "occurredAt": MORNING},
        {"user": "bob", "value": 2, "occurredAt": "2026-10-01T10:00:00Z"},
        {"user": "ann", "value": 3, "metric": "XP", "id": "a"},
    )

    for query, values in {
        "": [3, 2, 1],
        "user=ann": [3, 1],
        "metric=points": [2, 1],
        "id=a": [3, 1],
        "id=a&user=bob": [],
        f"from={MORNING}&to=2026-10-01T10:00:00Z": [1],
        "limit=2&page=2": [1],
    }.items():
        assert [each["value"] for each in api.get(f"/v1/events?{query}").data] == values, query


def test_a_voided_event_leaves_the_standings_and_the_wallet_once(api):
    board = api.board(rankingField="Coins")
    cheat = {"user": "ann", "metric": "Coins", "value": 900, "id": "cheat"}
    api.events(cheat, {"user": "ann", "metric": "Coins", "value": 10})
    path = f"/v1/events/{api.get('/v1/events?id=cheat').data[0]['_id']}/void"

    answers = at_once(*[partial(api.post, path, {"reason": "Wash trade"})] * 3)

    assert {answer.data["voided"]["reason"] for answer in answers} == {"Wash trade"}
    assert api.events(cheat)["duplicates"] == 1
    assert (board.table(), api.coins("ann")) == ([(1, "ann", 10)], [10])
    assert api.post(path, {"reason": "And a bot"}).data["voided"]["reason"] == "Wash trade"
    assert [each["details"]["reason"] for each in api.get("/v1/audit?action=events.void_again").data] == [
        "And a bot"
    ]
    assert api.post(path, {}).refusal == (400, "VALIDATION_FAILED")
    assert api.post("/v1/events/nothing/void", {"reason": "x"}).refusal == (404, "EVENT_NOT_FOUND")


def test_lateness_follows_the_clock_and_every_way_of_writing_reports_it(api, time):
    strict, patient = api.board(**DAILY), api.board(**DAILY, graceMinutes=120)
    referrals = api.board(**DAILY, rankingField="Referrals")
    time.set("2026-10-02T00:01:00Z")
    assert api.score(at=MORNING, ann=1, bob=1)["late"] == []
    time.set("2026-10-02T00:05:00Z")

    batch = api.events({"user": "ann", "value": 1}, {"user": "ann", "value": 10, "occurredAt": MORNING})
    history = api.post(histories(api), {"value": 100, "occurredAt": MORNING}).data
    referral = api.post("/v1/referrals", {"referrer": "ann", "referee": "bob", "completedAt": MORNING}).data
    time.set("2026-10-02T02:00:00Z")
    run_jobs()

    def mark(board, index=0):
        period = board.get("/periods/2026-10-01").data["_id"]
        return [{"index": index, "leaderboardId": board.id, "periodId": period}]

    assert (batch["recorded"], batch["late"]) == (2, mark(strict, 1))
    assert (history["late"], referral["late"]) == (mark(strict), mark(referrals))
    assert strict.table("2026-10-01")[0] == (1, "ann", 1)
    assert patient.table("2026-10-01")[0] == (1, "ann", 111)


def test_a_repeat_of_a_voided_event_is_told_so_on_every_route(api):
    api.user("ann"), api.user("bob")
    history = f"/v1/communities/{api.community}/users/ann/user-fields/points/histories"
    events = [{"user": "ann", "metric": "points", "value": 5, "id": key} for key in ("kept", "wrong")]
    sends = [
        lambda: api.post("/v1/events", {"events": events}),
        lambda: api.post(history, {"value": 1}, headers={"Idempotency-Key": "single"}),
        lambda: api.post("/v1/referrals", {"referrer": "ann", "referee": "bob"}),
    ]
    assert [send().meta.get("warnings") for send in sends] == [None] * 3
    for event in api.get("/v1/events").data:
        if event["id"] != "kept":
            assert api.post(f"/v1/events/{event['_id']}/void", {"reason": "Sent in error"}).status == 200

    batch, *singles = (send() for send in sends)

    assert (batch.data["recorded"], batch.data["duplicates"], batch.data["rejected"]) == (0, 2, [])
    assert [(each["index"], each["reason"]) for each in batch.data["voided"]] == [(1, "Sent in error")]
    assert batch.meta["warnings"] == ["events[1] repeats an event that was voided, and does not count."]
    for answer in singles:
        assert (answer.data["duplicate"], answer.data["voided"]["reason"]) == (True, "Sent in error")
        assert answer.meta["warnings"] == ["This repeats an event that was voided, and does not count."]
