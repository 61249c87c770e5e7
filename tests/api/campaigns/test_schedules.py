"""A leaderboard's periods: its schedule, what edits do to them, and ending by hand."""

from tests.support.api import DAILY, MONTHLY, paying, run_jobs


def schedule(board, query="count=3"):
    spans = board.get(f"/schedule?{query}").data
    return [(span["label"], span["start"][:13], span["end"] and span["end"][:13]) for span in spans]


def test_the_first_and_last_periods_of_a_schedule_may_be_short(api):
    nine = {"hours": 9, "minutes": 0, "ampm": "AM"}
    board = api.board(**MONTHLY, startDate="2026-10-20", endDate="2026-12-05", startTime=nine, timeZone=120)

    assert schedule(board, "") == [
        ("2026-10", "2026-10-20T07", "2026-11-01T07"),
        ("2026-11", "2026-11-01T07", "2026-12-01T07"),
        ("2026-12", "2026-12-01T07", "2026-12-05T22"),
    ]
    assert schedule(board, "from=2026-12-01")[0][0] == "2026-12"
    assert schedule(board, "from=2026-12-01T06:59:00Z")[0][0] == "2026-11"
    assert board.get("/schedule?from=soon").refusal == (400, "VALIDATION_FAILED")


def test_a_schedule_gives_twelve_periods_unless_asked_for_more(api):
    farthest = {"leaderboardResetFrequency": "yearly", "resetInterval": 500, "resetAnchor": "start"}
    slow = api.board(**DAILY | farthest, startDate="1999-12-31", timeZoneName="Asia/Tokyo")

    assert schedule(api.board()) == [("all-time", "2026-10-01T00", None)]
    assert len(schedule(api.board(**DAILY), "")) == 12
    assert schedule(slow, "count=1000")[-1][2] is None


def test_an_edit_governs_the_open_period_and_leaves_an_ended_one_its_prizes(api, time):
    board = api.board(**DAILY, **paying(100))
    api.score(ann=1)
    time.set("2026-10-02T00:01:00Z")
    api.events({"user": "ann", "value": 1}, {"user": "bob", "value": 1, "metric": "XP"})

    board.edit(accept_losses=True, rankingField="XP", **paying(7))
    time.set("2026-10-03T01:00:00Z")
    run_jobs()

    assert api.coins("ann", "bob") == [100, 7]
    assert api.problems() == []


def test_an_ended_period_takes_edits_to_grace_and_approval_until_it_freezes(api, time):
    board = api.board(**DAILY, **paying(100))
    time.set("2026-10-02T00:01:00Z")
    board.edit(graceMinutes=60, requirePrizeApproval=True)
    time.set("2026-10-02T00:30:00Z")
    run_jobs()

    assert api.score(at="2026-10-01T20:00:00Z", ann=1)["late"] == []
    time.advance(hours=1)
    run_jobs()
    assert board.states("2026-10-01") == {"ann": "held"}


def test_a_new_start_date_restarts_a_leaderboard_with_no_ended_period(api):
    board = api.board()
    api.score(at="2026-09-20T00:00:00Z", ann=5)

    board.edit(startDate="2026-09-15")
    assert board.table() == [(1, "ann", 5)]
    board.edit(startDate="2026-10-15")
    assert board.get("/standings").meta["state"] == "not-started"


def test_the_open_period_keeps_its_start_once_another_has_ended(api, time):
    board = api.board(**DAILY)
    time.set("2026-10-02T12:00:00Z")

    answer = board.edit(startDate="2026-09-01", leaderboardResetFrequency="monthly", timeZone=120)

    merged, kept = answer.meta["warnings"]
    assert "run on until 2026-10-31T22:00:00.000Z as one period" in merged
    assert kept == "The open period keeps its start, 2026-10-02T00:00:00.000Z."
    assert schedule(board) == [
        ("2026-10-01", "2026-10-01T00", "2026-10-02T00"),
        ("2026-10", "2026-10-02T00", "2026-10-31T22"),
        ("2026-11", "2026-10-31T22", "2026-11-30T22"),
    ]


def test_extending_an_ended_leaderboard_adds_a_period_and_pays_no_instant_twice(api, time):
    board = api.board(endDate="2026-10-01", **paying(100))
    api.score(ann=5)
    time.set("2026-10-02T12:00:00Z")
    run_jobs()
    api.score(bob=1)

    assert "warnings" not in board.edit(timeZone=-600, description="Over").meta
    assert "add a period" in board.edit(timeZone=0, endDate="2026-10-03").meta["warnings"][1]
    time.set("2026-10-05T00:00:00Z")
    run_jobs()
    assert board.states("all-time.2") == {"bob": "held"}
    board.post("/periods/all-time.2/approve")
    run_jobs()

    assert board.periods() == [("all-time", "archived"), ("all-time.2", "archived")]
    assert api.coins("ann", "bob") == [100, 100]


def test_an_extension_during_the_grace_lengthens_the_period_and_pays_once(api, time):
    plain, edited_first = (api.board(endDate="2026-10-01", **paying(coins)) for coins in (100, 1))
    api.score(ann=5)
    time.set("2026-10-02T00:02:00Z")
    api.score(bob=4)
    edited_first.edit(**paying(7))

    for board in (plain, edited_first):
        (warning,) = board.edit(endDate="2026-10-08").meta["warnings"]
        assert "opens it again" in warning
        assert board.table() == [(1, "ann", 5), (2, "bob", 4)]
    time.set("2026-10-05T00:00:00Z")
    run_jobs()
    api.score(bob=2)
    time.set("2026-10-10T00:00:00Z")
    run_jobs()

    assert plain.periods() == edited_first.periods() == [("all-time", "archived")]
    for board in (plain, edited_first):
        assert board.states() == {"bob": "held"}
        board.post("/periods/all-time/approve")
    run_jobs()
    assert api.coins("ann", "bob") == [0, 107]
    assert api.problems() == []


def test_an_extension_lengthens_a_period_no_further_than_its_reset(api, time):
    week = {"graceMinutes": 10_080, **paying(100)}
    monthly, daily = (
        api.board(**MONTHLY, **week, endDate="2026-10-30"),
        api.board(**DAILY, **week, startDate="2026-10-30", endDate="2026-10-30"),
    )
    time.set("2026-10-30T12:00:00Z")
    api.score(ann=1)
    time.set("2026-11-02T00:00:00Z")

    monthly.edit(endDate="2026-11-20")
    daily.edit(endDate="2026-11-20", **paying(7))
    time.set("2026-11-09T00:00:00Z")
    run_jobs()

    assert schedule(monthly) == [
        ("2026-10", "2026-10-01T00", "2026-11-01T00"),
        ("2026-11", "2026-11-01T00", "2026-11-21T00"),
    ]
    # Its last day was never open to anyone.
    assert monthly.states("2026-10") == {"ann": "held"}
    assert api.coins("ann") == [100]
    assert api.problems() == []


def test_new_dates_that_add_a_period_say_so_even_if_it_has_ended_too(api, time):
    frozen, restarted = api.board(endDate="2026-10-01"), api.board(endDate="2026-10-01", graceMinutes=10_080)
    time.set("2026-10-05T00:00:00Z")
    run_jobs()

    for board, first_day in ((frozen, "2026-10-01"), (restarted, "2026-10-03")):
        assert "add a period" in board.edit(startDate=first_day, endDate="2026-10-03").meta["warnings"][0]
        assert [label for label, *_ in schedule(board)] == ["all-time", "all-time.2"]


def test_a_timestamp_at_the_edge_of_a_day_in_the_zone_names_that_day(api):
    nine, evening = {"hours": 9, "minutes": 0, "ampm": "AM"}, {"hours": 9, "minutes": 0, "ampm": "PM"}
    for zone, start, end in (
        ({"timeZone": -300}, "2027-01-01T05:00Z", "2027-02-01T04:59:59.999Z"),
        ({"timeZoneName": "America/New_York"}, "2027-01-01T04:59:59.999Z", "2027-02-01T04:59Z"),
        (
            {"timeZone": -300, "startTime": evening, "endTime": evening},
            "2027-01-02T02:00Z",
            "2027-02-01T02:00Z",
        ),
        ({"timeZone": 600, "startTime": nine}, "2026-12-31T23:00Z", "2027-01-31T13:59:59Z"),
        ({"timeZone": 480}, "2027-01-01T00:00Z", "2027-01-31T23:59:59.999Z"),
    ):
        created, edited = (
            api.board(**MONTHLY, **zone, startDate=start, endDate=end),
            api.board(**MONTHLY, **zone, startDate="2026-12-01"),
        )
        assert "warnings" not in edited.edit(startDate=start, endDate=end).meta

        for board in (created, edited):
            duration = board.get().data["duration"]
            assert (duration["start"][:10], duration["end"][:10]) == ("2027-01-01", "2027-01-31"), (zone, end)
            assert [label for label, *_ in schedule(board)] == ["2027-01"]


def test_an_end_that_may_mean_the_day_before_is_warned_of(api):
    board = api.board(**MONTHLY, **paying(100), timeZone=-300)

    (short,) = board.edit(endDate="2027-02-01T05:00Z").meta["warnings"]
    (unclear,) = board.edit(endDate="2027-02-10T03:00Z").meta["warnings"]

    assert "The last period, 2027-02, lasts a day or less" in short
    assert ("read as the day 2027-02-10" in unclear, "falls on 2027-02-09" in unclear) == (True, True)


def test_an_hour_without_minutes_is_on_the_hour(api):
    board = api.board(endDate="2026-10-31", endTime={"hours": 5, "ampm": "PM"}, startTime={"minutes": 30})
    assert board.get("/schedule").data[0]["end"] == "2026-10-31T17:00:00.000Z"

    answer = board.edit(startTime={"hours": 9}, duration={"endTime": {"minutes": 15}})

    assert answer.data["duration"]["startTime"] == {"hours": 9, "minutes": 0, "ampm": "AM"}
    assert answer.data["duration"]["endTime"] == {"hours": 5, "minutes": 15, "ampm": "PM"}
    assert answer.meta["warnings"][0] == "startTime has no ampm, and was read as AM."


def test_a_period_cut_short_into_the_past_takes_no_label_that_a_later_one_needs(api, time):
    board = api.board(**MONTHLY)
    time.set("2026-10-08T12:00:00Z")
    board.edit(leaderboardResetFrequency="daily", endDate="2026-10-02")
    run_jobs()
    assert board.correct("2026-10-02").status == 201  # So that the next edit cannot undo this one.
    board.edit(endDate="2026-10-08")
    time.set("2026-10-10T00:00:00Z")

    run_jobs()

    assert board.periods() == [(f"2026-10-0{day}", "archived") for day in range(2, 9)]


def test_an_end_date_before_periods_that_have_ended_leaves_them_and_repeats_none(api, time):
    board = api.board(**DAILY, **paying(100))
    time.set("2026-10-03T12:00:00Z")
    api.score(ann=1)
    time.set("2026-10-04T12:00:00Z")

    board.edit(endDate="2026-10-01")
    assert board.table() == [(1, "ann", 1)]
    board.edit(endDate="2026-10-04")
    time.set("2026-10-06T00:00:00Z")
    run_jobs()

    assert board.periods() == [(f"2026-10-0{day}", "archived") for day in range(1, 5)]
    assert api.coins("ann") == [100]


def test_ending_by_hand_is_final(api, time):
    board = api.board(**DAILY, **paying(100))
    api.score(ann=5)
    api.score(at="2026-10-01T12:04:00Z", ahead=9)

    ended = board.post("/end").data
    warnings = board.edit(endDate="2027-01-01").meta["warnings"]
    time.set("2026-10-05T00:00:00Z")
    run_jobs()

    assert board.post("/end").data["endedAt"] == ended["endedAt"] == board.get("/periods").data[0]["end"]
    assert "ended by hand" in warnings[0]
    assert (board.get("/standings").meta["state"], board.table()) == ("ended", [(1, "ann", 5)])
    assert board.periods() == [("2026-10-01", "archived")]


def test_ending_waits_only_for_the_grace_that_it_is_given(api, time):
    at_once, patient = api.board(graceMinutes=600), api.board()
    at_once.post("/end")
    patient.post("/end", {"graceMinutes": 30})

    late = api.score(at="2026-10-01T11:00:00Z", ann=1)["late"]
    run_jobs()

    assert [mark["leaderboardId"] for mark in late] == [at_once.id]
    assert (at_once.periods(), patient.periods()) == ([("all-time", "archived")], [("all-time", "closing")])
    time.advance(minutes=30)
    run_jobs()
    assert (at_once.table(), patient.table("all-time")) == ([], [(1, "ann", 1)])


def test_a_leaderboard_can_be_ended_while_building_or_before_its_start(api):
    api.score(ann=5)
    building, unstarted = api.board(**paying(100)), api.board(**paying(1), startDate="2026-11-01")

    unstarted.post("/end")
    building.finish()

    assert api.coins("ann") == [100]
    assert (unstarted.get("/standings").meta["state"], unstarted.periods()) == ("ended", [])


def test_periods_are_listed_newest_first_and_found_by_id_or_label(api, time):
    board = api.board(**DAILY, graceMinutes=1440)
    time.set("2026-10-05T12:00:00Z")
    run_jobs()

    pages = [board.get(f"/periods?limit=3&page={page}") for page in (1, 2, 3)]

    assert [[each["label"][-1] for each in page.data] for page in pages] == [list("543"), list("21"), []]
    for period in pages[0].data:
        assert (
            board.get(f"/periods/{period['_id']}").data
            == board.get(f"/periods/{period['label']}").data
            == period
        )
    assert [(each["state"], each["revision"]) for each in pages[0].data] == [
        ("open", None),
        ("closing", None),
        ("archived", 1),
    ]
    assert board.get("/periods/2026-10-06").refusal == (404, "PERIOD_NOT_FOUND")
