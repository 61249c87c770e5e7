import json
from functools import partial

import pytest

from tests.support.api import DAILY, definition, paying, prize, run_jobs
from tests.support.contests import enter, groups, league, refusals
from tests.support.databases import every_document
from tests.support.racing import at_once


def next_day(time):
    time.advance(days=1)
    run_jobs()


def test_fixed_divisions_rank_and_pay_apart(api):
    prizes = paying(prize(1, 100, tier="Pro"), prize(1, 11, tier="Amateur"))
    board = api.board(groups={"names": ["Pro", "Amateur"]}, tiePolicy="split", **prizes)
    enter(board, "a", "b", group="pro")
    enter(board, "c", "d", "e", group="Amateur")
    assert refusals(enter(board, "f", group="Elite")) == refusals(enter(board, "f")) == ["UNKNOWN_GROUP"]
    api.score(a=1, b=2, c=9, d=9, e=3, f=99)

    for period in (None, "all-time"):
        assert board.table(period) == [(1, "b", 2), (2, "a", 1), (1, "c", 9), (1, "d", 9), (3, "e", 3)]
        assert board.table(period, "group=Amateur&users=e,a") == [(3, "e", 3)]
        assert board.seen_by(api.as_member("a")).table(period) == [(1, "b", 2), (2, "a", 1)]
        own = board.get("/standings/d?radius=0")
        assert (own.data["rank"], own.data["prize"]["coins"], own.meta["total"]) == (1, 5, 3)
        assert board.get("/standings?limit=2&page=2").data[1]["prize"]["coins"] == 5
        assert [(each["name"], each["memberCount"]) for each in board.get("/groups").data] == [
            ("Pro", 2),
            ("Amateur", 3),
        ]
        board.finish()

    assert (api.coins("a", "b", "c", "d"), api.problems()) == ([0, 100, 6, 5], [])
    assert board.get("/standings?group=Elite").refusal == (404, "GROUP_NOT_FOUND")


def test_61_newcomers_make_groups_of_30_30_and_1_and_15_go_up(api, time):
    board = api.board(**league(30, promote=7, demote=5))
    scores = {f"m{number}": number + 1 for number in range(61)}
    at_once(*(partial(api.score, **dict(list(scores.items())[start::8])) for start in range(8)))

    assert [each["memberCount"] for each in board.get("/groups").data] == [30, 30, 1]
    next_day(time)
    api.score(**scores)

    sizes = [(each["tier"], each["memberCount"]) for each in board.get("/groups").data]
    assert (sizes, api.problems()) == ([("Silver", 15), ("Bronze", 30), ("Bronze", 16)], [])


def test_a_score_counts_while_the_last_period_is_closing_and_is_seated_once_it_has(api, time):
    board = api.board(**league(2))
    api.score(a=2, b=1)
    time.set("2026-10-02T00:01:00Z")
    api.score(b=1, a=1)
    assert (board.rows(), "last period has closed" in board.get("/standings/a").detail) == ([], True)

    time.advance(minutes=5)
    run_jobs()

    assert groups(board) == {"Silver 1": ["a"], "Bronze 1": ["b"]}


def test_periods_that_precede_the_board_carry_promotions_through(api, time):
    for day in range(25, 29):
        api.score(f"2026-09-{day}T10:00:00Z", **{"b": 1} if day == 26 else {"a": 2, "b": 1})
    board = api.board(**league(5), startDate="2026-09-25")

    run_jobs()

    assert groups(board, "2026-09-27") == {"Silver 1": ["a", "b"]}
    assert (groups(board, "2026-09-28"), api.problems()) == ({"Gold 1": ["a"], "Bronze 1": ["b"]}, [])


def test_a_correction_tells_at_the_next_seat_and_webhooks_hear_of_each_change(api, time):
    hook = api.post(
        "/v1/webhooks", {"url": "http://127.0.0.1/never-called", "events": ["member.tier_changed"]}
    ).data
    api.patch(f"/v1/webhooks/{hook['_id']}", {"isEnabled": False})
    board = api.board(**league(5, promoteWhen="score >= 2", demote=0))
    api.score(a=3, b=2)
    next_day(time)
    api.score(b=1)

    changes = board.correct("2026-10-01", disqualify=["a"]).data["changes"]
    api.score(a=1)

    assert [(each["previousMovement"], each["movement"]) for each in changes] == [
        ("promoted", None),
        (None, "promoted"),
    ]
    assert groups(board) == {"Bronze 1": ["b", "a"]}
    next_day(time)
    api.score(a=1, b=1)
    assert groups(board) == {"Silver 1": ["b"], "Bronze 1": ["a"]}
    told = [
        json.dumps([each["data"][key] for key in ("revision", "fromTier", "toTier")])
        for each in api.get(f"/v1/webhooks/{hook['_id']}/deliveries").data
    ]
    assert sorted(told) == ['[1, "Bronze", "Silver"]', '[2, "Bronze", "Silver"]', '[2, "Silver", "Bronze"]']


def test_a_member_sees_their_own_group_its_zones_and_how_far_they_are_from_going_up(api):
    board = api.board(**league(2, promoteWhen="score >= 5"))
    api.score(a=9, b=4, c=3)
    api.user("d")
    b, d = (board.seen_by(api.as_member(name)) for name in "bd")

    assert [(row["user"]["username"], row["movement"]) for row in b.rows()] == [
        ("a", "promoted"),
        ("b", None),
    ]
    assert (d.rows(), d.table(query=f"group={board.rows()[2]['group']['_id']}")) == ([], [(1, "c", 3)])
    prospects = b.get("/periods/2026-10-01/explain/me").data["league"]
    assert (prospects["gapToPromotion"], prospects["unmet"]) == (5, "score >= 5, which is 4 >= 5")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"groups": {}}, "groups.size is required"),
        ({"groups": {"names": ["A"], "size": 5}}, "groups.size is for a league"),
        ({"groups": {"names": ["A", "a"]}}, "groups.names holds a name twice"),
        (league(5, ["Only"]), "groups.tiers must be two or more"),
        (league(5, promote=3, demote=3), "groups.size is less than the 6"),
        (league(5, promote=0), "groups.promote must be 1 or more"),
        (league(5, promoteWhen="wins > 1"), "groups.promoteWhen cannot be read at character 1"),
        (league(5) | {"enableLeaderboardReset": False}, "groups.tiers need a leaderboard that resets"),
        (league(5) | paying(prize(1, 5, tier="Iron")), "prizes[0].tier must be one of Bronze, Silver, Gold"),
        (league(5) | paying(prize(1, 5, tier="Gold"), prize(1, 1)), "overlap"),
        (DAILY | paying(prize(1, 5, tier="Gold")), "prizes[0].tier needs groups"),
    ],
)
def test_groups_that_cannot_work_are_named(api, settings, words):
    assert words in api.post("/v1/leaderboards", definition(**settings)).detail


def test_an_edit_of_groups_keeps_what_it_does_not_send_unless_it_changes_their_kind(api):
    board = api.board(**league(30, promoteWhen="score > 1"))

    def edited(**groups):
        return board.edit(groups=groups).data["groups"]

    assert edited(size=20, promoteWhen=None) == league(20)["groups"]
    assert edited(names=["Pro"]) == {"names": ["Pro"]}
    assert edited(size=5) == {"size": 5}


def test_a_fixed_division_keeps_its_id_when_the_list_is_reordered(api):
    board = api.board(groups={"names": ["Pro", "Amateur"]})
    enter(board, "a", group="Pro")
    enter(board, "b", group="Amateur")
    api.score(a=1, b=2)
    pro = board.get("/groups").data[0]["_id"]

    board.edit(groups={"names": ["Amateur", "Pro"]})

    assert board.table(query=f"group={pro}") == [(1, "a", 1)]


def test_fixed_divisions_count_from_the_entry_on_request_whatever_its_mode(api, time):
    board = api.board(groups={"names": ["Pro"]}, entry={"countFrom": "join"})
    api.score(a=100)
    time.advance(minutes=1)
    enter(board, "a", group="Pro")
    api.score(a=1)

    assert board.table() == [(1, "a", 1)]


def test_a_correction_admits_a_member_to_the_division_that_they_chose_late_and_needs_one(api, time):
    board = api.board(**DAILY, groups={"names": ["Pro"]})
    api.score(a=1)
    next_day(time)

    assert board.correct("2026-10-01", admit=["a"]).refusal == (400, "UNKNOWN_GROUP")
    enter(board, "a", group="Pro")
    assert board.correct("2026-10-01", admit=["a"]).status == 201
    assert (groups(board, "2026-10-01"), api.problems()) == ({"Pro": ["a"]}, [])


def test_a_null_group_draws_a_warning_that_the_member_stays_in_theirs(api):
    board = api.board(groups={"names": ["Pro", "Amateur"]})
    enter(board, "a", group="Pro")

    answer = board.post("/entries", {"entries": [{"user": "a", "group": None}]})

    assert answer.meta["warnings"] == ["A null group changes nothing: every entry is in one of groups.names."]


def test_a_dry_run_leaves_no_seat_behind(api, time):
    board = api.board(**league(2), **paying(100))
    api.score(a=9, b=8, c=7)
    next_day(time)
    api.score(at="2026-10-01T12:00:00Z", d=1, e=1)
    before = every_document()

    assert board.correct("2026-10-01", includeLate=True, dryRun=True).data["winners"] == 3

    assert every_document() == before
    assert board.correct("2026-10-01", includeLate=True, disqualify=["d"]).data["winners"] == 2
    assert [each["memberCount"] for each in board.get("/periods/2026-10-01/groups").data] == [2, 2]
    assert api.problems() == []
