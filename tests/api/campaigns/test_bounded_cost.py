"""No request makes work that grows with the table, the calendar or the tickets."""

import pytest
from cryptography.hazmat.primitives.hmac import HMAC

from app.storage.connection import database
from tests.support.api import DAILY, Api, definition, paying, prize, run_jobs
from tests.support.contests import enter, pick
from tests.support.prizes import awarding
from tests.support.profiler import profiled
from tests.support.public_board import visit

SIZES = 1_100, 3_300
PERIOD = "/periods/all-time"
CONTESTS = {
    "awards and teams": awarding(
        ("share", {"coins": 10**9}), ("draw", {"coins": 5, "tickets": "2", "winners": 3}), places=(9, 5)
    )
    | {"teams": {"prizes": paying(prize((1, 3), 100))["prizes"]}},
    "everybody wins": paying(prize((1, 10_000), 1)),
    "few qualify": paying(prize((1, 10), 1)) | {"qualifyWhen": "score < 4"},
}


def documents_read(api, size, settings):
    """By request, live and then archived, each just after a write."""
    board, names = api.board(**settings, requirePrizeApproval=True), [f"m{number}" for number in range(size)]
    paths, views = ["/prize-preview", "/standings", f"{PERIOD}/explain/me"], ["", "?view=why"]
    for first in range(0, size, 100):
        api.events(*({"user": f"m{n}", "value": n + 1} for n in range(first, first + 100)))
        if "teams" in settings:
            enter(board, *names[first : first + 100], team=f"Team {first}")
    if "teams" in settings:
        paths += ["/teams?limit=5", *(f"{PERIOD}/draws{end}" for end in ("", "/1/tickets", "/1/tickets.csv"))]
        views += ["?view=draws"]
    member, counts = api.as_member("m50"), {}
    for stage in ("live", "archived"):
        run_jobs() if stage == "live" else board.finish()
        for path in (*paths, *views):
            api.score(**{f"new-{stage}-{len(counts)}": 7})
            with profiled() as queries:
                reply = board.seen_by(member).get(path) if path in paths else visit(member, board, path)
            assert reply.status == 200, path
            assert "being worked out" not in reply.text, path
            counts[stage, path] = sum(query["docsExamined"] for query in queries)
    return counts


@pytest.mark.parametrize("contest", CONTESTS)
def test_a_member_s_request_reads_no_more_of_a_larger_table(transport, time, contest):
    few, many = (documents_read(Api.of_new_community(transport), size, CONTESTS[contest]) for size in SIZES)

    assert {name: (few[name], count) for name, count in many.items() if count > 1.5 * few[name] + 300} == {}


def test_a_cancelled_team_is_found_without_reading_the_other_payouts(api):
    board = api.board(
        enablePrizePool=True, requirePrizeApproval=True, teams={"prizes": paying(9, 5)["prizes"]}
    )
    enter(board, "ann", team="Red")
    enter(board, *(f"m{number}" for number in range(90)), team="Blue")
    api.score(ann=10, m1=5)
    board.finish()
    assert board.post(f"{PERIOD}/cancel", {"reason": "Cheated", "users": ["ann"]}).status == 200

    with profiled() as queries:
        teams = board.get("/teams").data

    assert [row["prize"] is None for row in teams] == [True, False]
    assert sum(query["keysExamined"] for query in queries if query["ns"].endswith(".payouts")) < 20


def test_the_jobs_do_not_read_every_entry_request_each_second(api):
    board, names = api.board(teams={}), [f"m{number}" for number in range(20)]
    api.score(**dict.fromkeys(names, 1))
    for name in names:
        pick(board, name, team="Red")
    assert api.get("/v1/entry-requests").meta["total"] == len(names)
    run_jobs()

    with profiled() as queries:
        run_jobs()

    assert max(query["keysExamined"] for query in queries if query["ns"].endswith(".entries")) <= 3


def test_a_daily_campaign_from_1970_is_refused(api):
    created = api.post("/v1/leaderboards", definition(startDate="1970-01-02", **DAILY))
    edited = api.patch(api.board(startDate="2027-01-01", **DAILY).path, {"startDate": "1970-01-02"})

    for reply in (created, edited):
        assert reply.status == 400
        assert "With that startDate and startTime, over 2000 periods would have ended already" in reply.text


def test_a_campaign_that_the_jobs_have_left_behind_can_still_be_edited(api, time):
    board = api.board(**DAILY)
    time.advance(days=2_100)

    assert board.edit(description="Still here").data["description"] == "Still here"


def test_deleting_a_campaign_drops_the_periods_from_before_it_was_made(api):
    board = api.board(startDate="2026-09-01", **DAILY)

    assert api.delete(board.path).status == 200
    run_jobs()

    assert database().periods.count_documents({}) == 0
    assert api.problems() == []


def test_a_dry_run_hashes_only_the_tickets_that_have_changed(api, monkeypatch):
    board = api.board(**awarding(*[("draw", {"coins": 1, "tickets": "score"})] * 2))
    api.score(ann=1_000, bob=900, cy=800)
    board.finish()
    api.score(at="2026-10-01T01:00:00Z", cy=1)
    hashed = []

    class Counting:
        def __init__(self, *arguments):
            self.keyed = HMAC(*arguments)

        def copy(self):
            hashed.append(1)
            return self.keyed.copy()

    monkeypatch.setattr("app.rules.draws.HMAC", Counting)

    assert board.correct(dryRun=True, disqualify=["ann"]).status == 200
    assert len(hashed) == 0
    assert board.correct(includeLate=True).status == 201
    assert len(hashed) == 2 * 801
    hashed.clear()
    assert api.problems() == []
    assert len(hashed) >= 2 * (2_700 + 2_701)  # A check trusts nothing that was kept.
