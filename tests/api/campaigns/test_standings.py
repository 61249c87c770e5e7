"""Live standings."""

from decimal import Decimal

from tests.support.api import DAILY, MONTHLY, paying, prize, run_jobs


def test_a_row_holds_the_member_their_prize_and_their_columns(api):
    ann = api.user("ann", displayname="Ann Lee", externalId="77", tier="Gold")
    board = api.board(**MONTHLY, **paying(100), displayedColumns=["tier"])
    api.score(ann=5)

    answer = board.get("/standings")

    assert answer.data == [
        {
            "rank": 1,
            "score": 5,
            "tieBreakScore": None,
            "user": {name: ann[name] for name in ("_id", "id", "username", "externalId")}
            | {"displayName": "Ann Lee"},
            "previousRank": None,
            "prize": {"prizeName": "Prize 1", "coins": 100, "xp": 0, "place": 1},
            "measures": {},
            "qualified": True,
            "group": None,
            "movement": None,
            "columns": {"tier": "Gold"},
        }
    ]
    assert (answer.meta["state"], answer.meta["total"]) == ("live", 1)
    assert answer.meta["period"] == board.get("/periods").data[0]
    assert answer.meta["period"] | {"_id": None} == {
        "_id": None,
        "label": "2026-10",
        "start": "2026-10-01T00:00:00.000Z",
        "end": "2026-11-01T00:00:00.000Z",
        "state": "open",
        "entrants": 1,
        "revision": None,
    }


def test_a_leaderboard_is_not_started_then_live_then_frozen(api, time):
    board = api.board(startDate="2026-10-02", endDate="2026-10-02")
    seen = []

    for day in (1, 2, 3):
        time.set(f"2026-10-0{day}T12:00:00Z")
        api.score(ann=day)
        seen.append(
            (board.get("/standings").meta["state"], board.table(), board.get("/standings/ann").status)
        )

    assert seen == [("not-started", [], 404), ("live", [(1, "ann", 2)], 200), ("ended", [(1, "ann", 2)], 200)]


def test_a_new_leaderboard_is_building_until_it_has_counted_the_ledger(api):
    api.score(at="2026-09-30T23:00:00Z", ann=100)
    api.score(ann=5)
    board = api.board()

    assert board.get("/standings").meta["state"] == "building"
    api.score(ann=1)
    run_jobs()

    assert (board.get("/standings").meta["state"], board.table()) == ("live", [(1, "ann", 6)])


def test_scores_restart_at_a_reset_with_no_job_running(api, time):
    board = api.board(**DAILY, timeZone=480)
    api.score(ann=5)
    time.set("2026-10-01T16:00:00Z")
    api.score(bob=1)

    assert board.table() == [(1, "bob", 1)]
    assert board.periods() == [("2026-10-01", "closing"), ("2026-10-02", "open")]


def test_zero_is_never_ranked_and_a_negative_score_only_unless_hidden(api):
    every, positive = api.board(**paying(9, 9)), api.board(**paying(9, 9), onlyPositiveRanks=True)
    api.score(ann=1, bob=-1, cy=0)

    assert every.table() == [(1, "ann", 1), (2, "bob", -1)]
    assert positive.table() == [(1, "ann", 1)]
    assert positive.get("/prize-preview").data["total"]["coins"] == 9


def test_a_tie_goes_to_the_tie_break_then_the_earliest_then_the_older_member(api):
    board = api.board(tieBreakField="XP")
    api.score(at="2026-10-01T10:00:00Z", older=5, newer=5, xp=5)
    api.score(at="2026-10-01T09:00:00Z", early=5)
    api.events(*({"user": user, "metric": "XP", "value": 1} for user in ("xp", "unscored")))

    assert [name for _, name, _ in board.table()] == ["xp", "early", "older", "newer"]


def test_pages_and_named_members_keep_their_joint_ranks(api):
    board = api.board(tiePolicy="duplicate")
    api.score(ann=9, bob=5, cy=5, di=5, ed=1, fay=0)

    assert [row["rank"] for row in board.get("/standings?limit=2&page=2").data] == [2, 2]
    assert board.get("/standings?page=9").data == []
    assert board.table(query="users=ed,fay,cy,CY") == [(2, "cy", 5), (5, "ed", 1)]
    assert board.get("/standings?users=nobody").refusal == (404, "USER_NOT_FOUND")
    assert [board.get(f"/standings/{name}").data["percentile"] for name in ("ann", "di", "ed")] == [
        100,
        80,
        20,
    ]


def test_an_unranked_member_is_told_the_reason(api):
    api.post("/v1/roles", {"name": "VIP"})
    reasons = {
        "outsider": "not in any role",
        "excluded": "excluded from ranking",
        "suspended": "suspended",
        "idle": "none of their events",
        "zero": "a score of 0",
    }
    api.put("/v1/users", {"users": [{"username": name, "roles": ["VIP"]} for name in list(reasons)[1:]]})
    board = api.board(allowedRolesToRank=["VIP"], excludedFromRank={"users": ["excluded"]})
    api.score(outsider=1, excluded=1, suspended=1, zero=0)
    api.patch("/v1/users/suspended", {"status": "suspended"})

    for name, reason in reasons.items():
        answer = board.get(f"/standings/{name}")
        assert answer.refusal == (404, "NOT_RANKED")
        assert reason in answer.detail


def test_a_change_of_audience_brings_in_or_takes_out_the_whole_period(api):
    api.post("/v1/tags", {"name": "pro"})
    board = api.board(allowedRolesToRank=[], allowedTagsToRank=["pro"])
    api.score(ann=5, bob=3)
    ann, bob = [(1, "ann", 5)], [(1, "bob", 3)]

    for change, table in (
        (lambda: api.patch("/v1/users/ann", {"tags": ["pro"]}), ann),
        (lambda: api.patch("/v1/users/ann", {"status": "suspended"}), []),
        (lambda: api.patch("/v1/users/ann", {"status": "active"}), ann),
        (lambda: api.put("/v1/users", {"users": [{"username": "ann", "tags": []}]}), []),
        (lambda: board.edit(allowedUsersToRank=["bob"]), bob),
        (lambda: board.edit(excludedFromRank={"users": ["bob"]}), []),
    ):
        assert change().status == 200
        assert board.table() == table
    assert api.problems() == []


def test_time_filters_view_the_current_day_week_month_and_year_in_the_zone(api, time):
    filters = {"daily": 1, "weekly": 11, "monthly": 111, "yearly": 1111, "all-time": 11111}
    time.set("2025-12-01T12:00:00Z")
    board = api.board(
        **MONTHLY, **paying(5), startDate="2025-12-01", timeZone=60, allowedTimeFilters=list(filters)
    )
    time.set("2026-10-07T12:00:00Z")
    midnights = ("2026-10-07", "2026-10-05", "2026-10-01", "2026-01-01", "2025-12-01", "2025-11-30")
    api.events(
        *(
            {"user": "ann", "value": 10**n, "occurredAt": f"{day}T00:00+01:00"}
            for n, day in enumerate(midnights)
        )
    )

    assert {name: board.table(query=f"timeFilter={name}")[0][2] for name in filters} == filters
    assert board.get("/standings/ann?timeFilter=weekly").meta["window"]["label"] == "2026-W41"
    assert board.rows(query="timeFilter=daily")[0]["prize"] is None
    time.set("2026-10-07T23:00:00Z")
    assert board.table(query="timeFilter=daily") == []
    assert api.board().get("/standings?timeFilter=daily").refusal == (400, "VALIDATION_FAILED")


def test_a_late_event_moves_time_filters_only_until_the_leaderboard_ends(api, time):
    board = api.board(**DAILY, endDate="2026-10-02", allowedTimeFilters=["all-time"])

    for now in ("2026-10-02T12:00:00Z", "2026-10-03T12:00:00Z"):
        time.set(now)
        assert api.score(at="2026-10-01T12:00:00Z", ann=1)["late"]

    assert board.table("2026-10-01") == []
    assert board.table(query="timeFilter=all-time") == [(1, "ann", 1)]


def test_rows_show_their_rank_at_the_last_recount(api):
    board = api.board()
    api.score(ann=5, bob=3)
    run_jobs(recount=True)
    api.score(bob=9, cy=1)

    assert [(row["rank"], row["previousRank"]) for row in board.rows()] == [(1, 2), (2, 1), (3, None)]


def test_columns_hold_real_values(api):
    api.field("city", "text")
    api.user("ann", tier="Gold", level=7, badges=["early"])
    api.score(at="2026-01-01T00:00:00Z", ann=100)
    api.events({"user": "ann", "metric": "XP", "value": 2.5}, {"user": "ann", "value": 1})
    names = ["tier", "level", "badges", "xp", "coins", "points", "city", "unknown", "wallet:adjustments"]
    columns = [{"column": name, "order": 0, "visible": name != "email"} for name in [*names, "email"]]
    board = api.board(displayedColumns=columns)
    run_jobs()
    for city in ("Oslo", "Lima"):
        api.post(f"/v1/communities/{api.community}/users/ann/user-fields/city/histories", {"value": city})

    values = ["Gold", 7, ["early"], Decimal("2.5"), 0, 101, "Lima", None, None]
    assert list(board.rows()[0]["columns"].items()) == list(zip(names, values, strict=True))


def test_the_prize_preview_says_who_would_get_what_and_pays_nothing(api):
    api.user("staff")
    rows = prize(1, 100, 5, useRewardAsPrizeName=True), prize((3, 9), 10)
    board = api.board(**paying(*rows), excludedFromPrizes={"users": ["staff"]})
    api.score(staff=9, ann=8, bob=7, cy=6, di=5)

    preview = board.get("/prize-preview?limit=2")
    run_jobs()

    assert [(row["rank"], row["prize"]["prizeName"]) for row in preview.data["winners"]] == [
        (2, "100 coins and 5 XP"),
        (4, "Prize (3, 9)"),
    ]
    assert (preview.data["total"], preview.meta["total"]) == ({"coins": 120, "xp": 5}, 3)
    assert api.coins("ann") == [0]
