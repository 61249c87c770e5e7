"""Why a member got what they got."""

import pytest

from tests.support.api import DAILY, paying, prize, run_jobs


def explain(board, user, period="all-time", query=""):
    return board.get(f"/periods/{period}/explain/{user}?{query}").data


def test_each_event_is_counted_or_given_its_reason(api, time):
    board = api.board(**DAILY, **paying(prize((1, 3), 100)), rankingField="Coins")
    coins = {"user": "ann", "metric": "Coins"}
    for event in (
        {"value": 5},
        {"value": 90, "id": "cheat"},
        {"value": 2, "action": "subtract"},
        {"value": 1},
    ):
        api.events(coins | event)
    api.post(f"/v1/events/{api.get('/v1/events?id=cheat').data[0]['_id']}/void", {"reason": "Wash trade"})
    time.set("2026-10-02T01:00:00Z")
    api.events(coins | {"value": 40, "occurredAt": "2026-10-01T23:00:00Z"}, coins | {"value": 7})
    run_jobs()
    board.correct("2026-10-01", includeLate=True)

    first = explain(board, "ann", "2026-10-01", "revision=1")

    assert [(each["value"], each["scoreAfter"]) for each in first["counted"]] == [(5, 5), (1, 6)]
    assert [(each["value"], each["reason"]) for each in first["notCounted"]] == [
        (90, "voided"),
        (2, "spending"),
        (40, "late"),
    ]
    assert (first["rank"], first["score"], first["prizeRow"]["positionTo"]) == (1, 6, 3)
    assert [each["what"] for each in first["payout"]["history"]] == ["awarded", "paid"]
    assert explain(board, "ann", "2026-10-01")["score"] == 46
    paged = board.get("/periods/2026-10-01/explain/ann?limit=3&page=2")
    assert ([each["value"] for each in paged.data["counted"]], paged.meta["total"]) == ([1, 40], 5)


def test_an_open_period_is_explained_as_it_stands(api):
    board = api.board(**paying(100))
    api.score(ann=2, bob=1)

    ann, bob = explain(board, "ann"), explain(board, "bob")

    assert (ann["period"]["state"], ann["prize"]["coins"], ann["payout"]) == ("open", 100, None)
    assert (bob["prize"], bob["lastWinner"]["user"]["username"]) == (None, "ann")


def test_a_tie_says_what_broke_it(api):
    board, joint = api.board(tieBreakField="XP"), api.board(tiePolicy="split")
    api.score(at="2026-10-01T10:00:00Z", older=5, newer=5, xp=5)
    api.score(at="2026-10-01T09:00:00Z", early=5)
    api.events({"user": "xp", "metric": "XP", "value": 1})

    def ties(board, user):
        return [
            (each["rival"]["user"]["username"], each["decidedBy"], each["won"])
            for each in explain(board, user)["ties"]
        ]

    assert ties(board, "early") == [("xp", "tieBreakField", False), ("older", "earliest", True)]
    assert ties(board, "newer") == [("older", "member-id", False)]
    assert ties(joint, "early") == [("older", "joint-rank", None)]


def test_eligibility_is_given_as_it_was_at_the_freeze(api):
    names = [
        "eligible",
        "excluded-from-prizes",
        "excluded-from-rank",
        "suspended",
        "disqualified",
        "outside-audience",
    ]
    api.score(**dict.fromkeys(names, 1))
    board = api.board(
        allowedRolesToRank=[],
        allowedUsersToRank=names[:-1],
        excludedFromPrizes={"users": [names[1]]},
        excludedFromRank={"users": [names[2]]},
    )
    api.patch("/v1/users/suspended", {"status": "suspended"})
    board.finish()
    api.patch("/v1/users/suspended", {"status": "active"})
    board.edit(allowedRolesToRank=["@all"], excludedFromRank=None)
    board.correct(disqualify=["disqualified"])

    for place, name in enumerate(names):
        assert explain(board, name)["eligibility"] == {
            "status": name,
            "ranked": place < 2,
            "mayWin": place < 1,
        }


@pytest.mark.parametrize(
    ("rows", "last"), [([((1, 30), 5)], 32), ([(1, 5), (90, 5)], 3), ([((20, 99), 5)], 50)]
)
def test_the_last_winner_is_found_past_the_excluded_and_before_places_that_nobody_fills(api, rows, last):
    api.score(**{f"m{rank}": 100 - rank for rank in range(1, 51)})
    board = api.board(excludedFromPrizes={"users": ["m1", "m2"]}, **paying(*(prize(*row) for row in rows)))
    run_jobs()

    live = board.get("/periods/all-time/explain/m40").data
    board.finish()
    archived = board.get("/periods/all-time/explain/m40").data

    assert [each["lastWinner"]["rank"] for each in (live, archived)] == [last, last]
