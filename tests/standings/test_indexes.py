"""The hot paths use their indexes, and examine no more keys on a large board than a bucket holds."""

from collections import Counter

from app.standings import buckets
from tests.support.api import paying, run_jobs
from tests.support.profiler import profiled
from tests.support.staff import Visitor, board_page

ENTRANTS, BUCKET_ROWS = 3_000, 50


def test_hot_queries_examine_a_bounded_number_of_keys(api, monkeypatch):
    monkeypatch.setattr(buckets, "BUCKET_ROWS", BUCKET_ROWS)
    board = api.board(**paying(10), excludedFromPrizes={"users": [api.user("staff")["_id"]]})
    for first in range(0, ENTRANTS, 1_000):
        api.events(*({"user": f"m{n}", "value": n + 1, "id": f"e{n}"} for n in range(first, first + 1_000)))
    run_jobs()
    member = board.seen_by(api.as_member("m20"))
    staff = Visitor.on_staff(api)
    assert api.get("/v1/users").meta["total"] == ENTRANTS + 1
    calls = {
        "a write": lambda: api.events({"user": "m1500", "value": 1, "id": "new"}),
        "a repeat": lambda: api.events({"user": "m7", "value": 8, "id": "e7"}),
        "a backdated overwrite": lambda: api.events(
            {"user": "m9", "value": 1, "action": "overwrite", "occurredAt": "2026-10-01T01:00:00Z"}
        ),
        "a replacement": lambda: api.events({"user": "m8", "value": 2, "id": "e8", "replace": True}),
        "a late repeat of what it replaced": lambda: api.events({"user": "m8", "value": 9, "id": "e8"}),
        "the events with an id": lambda: api.get("/v1/events?id=e8").data,
        "the feed of wallet entries": lambda: api.get("/v1/wallet-entries").status == 200,
        "the top": lambda: board.get("/standings?limit=50").data,
        "a deep page": lambda: board.get("/standings?page=140").data,
        "own rank": lambda: board.get("/standings/m10").data,
        "own rank by token": lambda: member.get("/standings/me").data,
        "a named member": lambda: board.get("/standings?users=m11").data,
        "a member's events": lambda: api.get("/v1/events?user=m12").data,
        "a search for a member": lambda: api.get("/v1/users?search=m123").data,
        "a search by name that fits many": lambda: staff.get("/staff/members?q=m").html,
        "the list of members": lambda: api.get("/v1/users").data,
        "a look for due work": run_jobs,
    }

    for name, call in calls.items():
        with profiled() as queries:
            assert call() or call is run_jobs
        assert queries, name
        for query in queries:
            assert "COLLSCAN" not in query.get("planSummary", ""), (name, query["command"])
            assert max(query["keysExamined"], query["docsExamined"]) <= 3 * BUCKET_ROWS, (
                name,
                query["command"],
            )


def test_a_score_on_a_plain_board_asks_for_nothing_that_it_does_not_need(api):
    api.board()
    api.score(ann=1)

    with profiled() as queries:
        api.events({"user": "ann", "value": 1, "id": "new"})

    asked = Counter(query["ns"].rpartition(".")[2] for query in queries)
    assert asked == {"lanes": 2, "communities": 1, "members": 1, "events": 1, "standings": 2, "tallies": 2}


def test_a_period_s_page_looks_for_late_events_without_reading_the_others(api):
    board, staff = api.board(), Visitor.on_staff(api)
    api.events(*({"user": "ann", "value": 1} for _ in range(100)))
    board.finish()

    with profiled() as queries:
        staff.get(board_page(board, "/periods/all-time"))

    assert [query["keysExamined"] for query in queries if query["ns"].endswith(".events")] == [0]
