from collections import Counter
from functools import partial

from tests.support.api import DAILY, paying, run_jobs
from tests.support.contests import JOINING, enter, measured, refusals
from tests.support.racing import at_once

ME = {"entries": [{"user": "me"}]}


def test_only_those_who_entered_are_ranked_and_an_entry_lasts(api, time):
    board = api.board(**JOINING, **DAILY)
    api.score(ann=1, bob=2)
    assert board.table() == []

    assert (enter(board, "ann")["entered"], enter(board, "ann")["duplicates"]) == (1, 1)

    assert board.table() == [(1, "ann", 1)]
    assert "had not entered" in board.get("/standings/bob").detail
    time.advance(days=1)
    api.score(ann=3)
    assert board.table() == [(1, "ann", 3)]


def test_500_who_enter_at_once_fill_400_places(api):
    board = api.board(entry={"mode": "join", "maxEntrants": 400, "terms": "Run fair."})
    crowds = [[f"m{crowd}-{number}" for number in range(20)] for crowd in range(25)]

    replies = at_once(*(partial(enter, board, *crowd, acceptTerms=True) for crowd in crowds))

    assert sum(reply["entered"] for reply in replies) == board.get("/entries").meta["total"] == 400
    assert Counter(code for reply in replies for code in refusals(reply)) == {"ENTRY_FULL": 100}
    assert api.get("/v1/users").meta["total"] == 400
    api.delete(f"{board.path}/entries/{board.get('/entries').data[0]['user']['_id']}")
    assert refusals(enter(board, "late", "later", acceptTerms=True)) == ["ENTRY_FULL"]


def test_an_entry_keeps_the_terms_that_were_accepted(api, time):
    board = api.board(entry={"mode": "join", "terms": "First", "closesAt": "2026-10-02T00:00:00Z"})
    assert refusals(enter(board, "ann")) == ["TERMS_NOT_ACCEPTED"]
    enter(board, "ann", acceptTerms=True)
    time.advance(minutes=1)
    assert board.edit(entry={"terms": "Second"}).data["entry"]["mode"] == "join"
    enter(board, "bob", acceptTerms=True)
    time.advance(days=1)

    assert refusals(enter(board, "ann", "cy")) == ["ENTRY_CLOSED"]
    entries = [
        (each["user"]["username"], each["enteredAt"][:16], each["terms"])
        for each in board.get("/entries").data
    ]
    assert entries == [("ann", "2026-10-01T12:00", "First"), ("bob", "2026-10-01T12:01", "Second")]


def test_a_token_enters_and_lists_only_its_own_member_and_the_audience_decides(api):
    api.post("/v1/roles", {"name": "vip"})
    api.user("ann", roles=["vip"])
    api.user("bob", roles=["vip"])
    api.user("cy")
    board = api.board(**JOINING, allowedRolesToRank=["vip"])
    ann, cy = (board.seen_by(api.as_member(name)) for name in ("ann", "cy"))
    enter(board, "bob")

    assert ann.post("/entries", {"entries": [{"user": "bob"}]}).status == 403
    assert ann.api.delete(f"{board.path}/entries/bob").status == 403
    assert ann.post("/entries", ME).data["entered"] == 1
    assert refusals(cy.post("/entries", ME).data) == ["OUTSIDE_AUDIENCE"]
    assert [each["user"]["username"] for each in ann.get("/entries").data] == ["ann"]


def test_counting_from_the_entry_leaves_out_what_came_before_but_not_by_leaving_and_coming_back(api, time):
    entry = {"mode": "join", "countFrom": "join"}
    summed, changed = api.board(entry=entry), api.board(entry=entry, **measured("change"))
    api.score(ann=100)
    time.advance(minutes=1)
    ann = api.as_member("ann")
    for board in (summed, changed):
        board.seen_by(ann).post("/entries", ME)
    time.advance(minutes=1)
    api.score(ann=-5)
    time.advance(minutes=1)

    assert ann.delete(f"{summed.path}/entries/me").status == 200
    assert summed.table() == []
    summed.seen_by(ann).post("/entries", ME)

    assert (summed.table(), changed.table()) == ([(1, "ann", -5)], [(1, "ann", -105)])
    assert [line["reason"] for line in summed.get("/periods/all-time/explain/ann").data["notCounted"]] == [
        "before-entry"
    ]
    assert api.problems() == []


def test_an_ended_period_goes_by_the_entries_at_its_end_until_a_correction_admits_someone(api, time):
    api.post("/v1/roles", {"name": "vip"})
    for name in ("ann", "bob"):
        api.user(name, roles=["vip"])
    board = api.board(**JOINING, **DAILY, **paying(100), allowedRolesToRank=["vip"])
    enter(board, "ann")
    api.score(ann=1, bob=2, cy=3)
    time.set("2026-10-02T00:01:00Z")
    enter(board, "bob")
    api.delete(f"{board.path}/entries/ann")
    time.advance(minutes=10)
    run_jobs()
    assert board.table("2026-10-01") == [(1, "ann", 1)]

    board.correct("2026-10-01", admit=["bob", "cy"])
    run_jobs()

    assert board.table("2026-10-01") == [(1, "cy", 3), (2, "bob", 2), (3, "ann", 1)]
    assert (api.coins("cy"), api.problems()) == ([100], [])


def test_entries_are_found_by_member_and_by_group(api):
    board = api.board(groups={"names": ["Pro", "Amateur"]})
    enter(board, "ann", "bob", group="Pro")
    enter(board, "cy", group="Amateur")

    def found(query, viewer=api):
        return [each["user"]["username"] for each in board.seen_by(viewer).get(f"/entries?{query}").data]

    assert (found("user=bob"), found("group=pro"), found("user=cy&group=Pro")) == (
        ["bob"],
        ["ann", "bob"],
        [],
    )
    assert found("user=me", api.as_member("cy")) == ["cy"]
    assert board.seen_by(api.as_member("cy")).get("/entries?user=ann").status == 403


def test_past_the_deadline_only_a_key_moves_a_member_and_past_the_end_nobody_does(api, time):
    board = api.board(teams={}, entry={"mode": "join", "closesAt": "2026-10-05T00:00:00Z"})
    enter(board, "ann", team="Red")
    enter(board, "bob")
    time.set("2026-10-05T00:00:00Z")

    for user in ("ann", "bob"):
        own = board.seen_by(api.as_member(user))
        assert refusals(own.post("/entries", {"entries": [{"user": "me", "team": "Blue"}]}).data) == [
            "ENTRY_CLOSED"
        ]
        assert own.post("/entries", ME).data["duplicates"] == 1
    assert enter(board, "ann", team="Blue")["changed"] == 1
    board.finish()
    assert refusals(enter(board, "ann", team="Red")) == ["ENTRY_CLOSED"]
