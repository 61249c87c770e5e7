"""What needs a whole table is read at once where that is small, and otherwise as a job last stored it."""

import pytest

from app.maintenance.migrations.summaries import ask_for_summaries
from app.results import summaries
from app.results.summaries import StoredSummary, SummaryPart
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.contests import enter, league
from tests.support.prizes import awarding
from tests.support.public_board import visit, words

AWARDS = awarding(
    ("share", {"coins": 10**14}),
    ("threshold", {"coins": 5, "maxWinners": 7, "when": "score > 3"}),
    ("draw", {"coins": 9, "tickets": "score", "winners": 3}),
    places=(100, prize((2, 5), 10)),
)
SHARE = awarding(("share", {"coins": 100}))
TEAMS = {"teams": {"prizes": paying(100, 50)["prizes"]}, "enablePrizePool": True}


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(summaries, "SMALL", 1)


def coins(reply):
    return [row["prize"]["coins"] for row in reply.data["winners"]]


@pytest.mark.parametrize("is_archived", [False, True])
@pytest.mark.parametrize("shape", [TEAMS, {"groups": {"names": ["T0", "T1", "T2"]}}, league(40)])
def test_a_stored_summary_gives_what_reading_at_once_does(api, time, monkeypatch, shape, is_archived):
    board = api.board(**AWARDS | shape)
    for number in range(3) if "size" not in shape.get("groups", {}) else ():
        choice = {"team" if "teams" in shape else "group": f"T{number}"}
        assert enter(board, *(f"m{n}" for n in range(number, 130, 3)), **choice)["rejected"] == []
    api.score(**{f"m{n}": n % 50 + 1 for n in range(130)})
    board.finish() if is_archived else run_jobs()
    member, period = board.seen_by(api.as_member("m77")), f"/periods/{board.periods()[-1][0]}"
    paths = ["/prize-preview", "/prize-preview?limit=30&page=4", "/standings", "/standings/me"]
    paths += [f"{period}/explain/me", f"{period}/draws", f"{period}/draws/1/tickets?limit=30&page=4"]
    paths += ["/teams", "/teams?limit=2&page=2"] if "teams" in shape else []

    def read():
        return [*(member.get(path).data for path in paths), member.get(f"{period}/draws/1/tickets.csv").text]

    at_once = read()
    monkeypatch.setattr(summaries, "SMALL", 1)
    board.edit(description="What processes have cached goes by the version.")
    for path in paths:
        member.get(path)
    run_jobs()

    for path, stored, expected in zip([*paths, "file"], read(), at_once, strict=True):
        assert stored == expected, path
    assert len(at_once[1]["winners"]) == 30
    assert StoredSummary.how_many(edition__exists=True) >= 2


def test_a_member_is_told_the_age_and_gets_the_next_summary_soon(api, time, large):
    board = api.board(**SHARE)
    api.score(ann=30, bob=10)
    member = board.seen_by(api.as_member("bob"))
    waiting = member.get("/prize-preview")
    assert (waiting.status, waiting.meta["code"]) == (503, "BEING_WORKED_OUT")
    run_jobs()
    first = member.get("/prize-preview")
    assert (coins(first), first.meta["isCurrent"]) == ([75, 25], True)

    api.score(bob=20)
    old = member.get("/prize-preview")
    run_jobs()
    assert (coins(old), old.meta["isCurrent"]) == ([75, 25], False)
    assert member.get("/prize-preview").meta["calculatedAt"] == first.meta["calculatedAt"]

    time.advance(seconds=30)
    run_jobs()
    new = member.get("/prize-preview")
    assert (coins(new), new.meta["isCurrent"]) == ([50, 50], True)
    assert new.meta["calculatedAt"] > first.meta["calculatedAt"]


def test_a_summary_that_nobody_reads_is_renewed_less_often(api, time, large):
    board = api.board(**SHARE)
    api.score(ann=30, bob=10)
    assert coins(board.get("/prize-preview")) == [75, 25]  # A key does not have to ask twice.
    api.score(bob=20)

    def edition_after(**length):
        time.advance(**length)
        run_jobs()
        return StoredSummary.one().edition.number

    assert [edition_after(seconds=30), edition_after(minutes=10), edition_after(minutes=10)] == [1, 2, 2]


def test_no_share_is_shown_before_its_total_is_known(api, large):
    board = api.board(**awarding(("share", {"coins": 100}), ("threshold", {"coins": 1})))
    api.score(ann=30, bob=10)
    bob = api.as_member("bob")

    reply = board.seen_by(bob).get("/standings")

    assert [row["prize"]["coins"] for row in reply.data] == [1, 1]
    assert (reply.meta["calculatedAt"], reply.meta["isCurrent"]) == (None, False)
    assert "Some prizes are still being worked out." in words(visit(bob, board).text)


def test_a_summary_from_before_an_edit_is_not_shown(api, large):
    board = api.board(**SHARE)
    api.score(ann=30, bob=10)
    board.get("/prize-preview")

    board.edit(accept_losses=True, **awarding(("threshold", {"coins": 1}), ("share", {"coins": 4})))

    assert coins(board.get("/prize-preview")) == [4, 2]


def test_teams_follow_entries_which_change_no_row(api, time, large):
    board = api.board(**TEAMS)
    enter(board, "ann", "bob", team="Red")
    ann = api.as_member("ann")
    waiting = visit(ann, board, "?view=teams")
    assert "This is being worked out" in waiting.text
    run_jobs()
    assert "Red" in visit(ann, board, "?view=teams", If_None_Match=waiting.headers["ETag"]).text

    enter(board, "cy", team="Red")
    assert board.get("/teams").meta["isCurrent"] is False
    time.advance(seconds=30)
    run_jobs()

    assert board.get("/teams").data[0]["memberCount"] == 3


def test_old_editions_and_those_of_a_closed_period_are_dropped(api, time, large):
    board = api.board(**SHARE, **DAILY)
    for _ in range(4):
        api.score(ann=30, bob=10)
        board.get("/prize-preview")
        time.advance(seconds=30)
        run_jobs()
    assert SummaryPart.collection().distinct("number") == [3, 4]

    time.advance(days=1)
    run_jobs()

    assert not StoredSummary.exists(revision=None)
    assert SummaryPart.collection().distinct("number") == [1]


def test_a_summary_is_renewed_after_the_clock_steps_back(api, time, large):
    board = api.board(**SHARE)
    api.score(ann=30, bob=10)
    board.get("/prize-preview")
    time.advance(minutes=-20)
    api.score(bob=20)
    board.get("/prize-preview")

    run_jobs()

    assert coins(board.get("/prize-preview")) == [50, 50]


@pytest.mark.parametrize("groups", [{"groups": {"names": ["A"]}}, league(5)])
def test_a_member_sees_the_shares_of_their_own_group(api, groups):
    board = api.board(**SHARE | groups)
    if "names" in groups["groups"]:
        enter(board, "ann", "bob", group="A")
    api.score(ann=30, bob=10)
    run_jobs()

    assert [row["prize"]["coins"] for row in board.seen_by(api.as_member("bob")).rows()] == [75, 25]


def test_an_upgrade_has_the_large_archives_summarised(api, monkeypatch):
    board = api.board(**SHARE)
    api.score(ann=30, bob=10)
    board.finish()
    monkeypatch.setattr(summaries, "SMALL", 1)

    ask_for_summaries()
    run_jobs()

    assert StoredSummary.how_many(edition__exists=True) == 2
    assert coins(board.seen_by(api.as_member("bob")).get("/prize-preview")) == [75, 25]
