from app.actions.boards.console import follow_reset_setting
from app.rules.instants import to_millis
from tests.support.api import run_jobs
from tests.support.console import Console, ok, refusal
from tests.support.time_travel import at

EVERY_TEN_MINUTES = "*/10 * * * *"


def summary(board):
    return [(period["label"], period["state"], period["records"]) for period in board.periods()]


def test_no_schedule_is_run_without_the_setting(console, time):
    board = console.board(reset_schedule=EVERY_TEN_MINUTES)
    board.submit("u-1", 5)
    time.advance(minutes=30)
    run_jobs()

    assert board.table() == [(1, "u-1", 5)]
    assert summary(board) == [("all-time", "open", 1)]
    assert board.periods()[0]["end_unix_ms"] is None


def test_with_the_setting_a_cron_schedule_resets_on_the_minute_into_history(api, console, time, configure):
    configure(console_resets="on")
    board = console.board(sort="asc", operator="incr", reset_schedule=EVERY_TEN_MINUTES)
    board.submit("u-1", 5, metadata={"lap": 1}), board.submit("u-2", 3), board.submit("gone", 1)
    board.delete("gone")
    first = ok(board.records())

    time.set("2026-10-01T12:10:00.050Z")
    assert (board.table(), console.boards()[0]["records"]) == ([], 0)
    assert refusal(board.delete("u-2")) == (404, "not_found")
    assert board.submit("u-1", 7)["submissions"] == 1
    assert ok(board.records("period=2026-10-01T12:00")) == first

    time.set("2026-10-01T12:31:00Z")
    run_jobs()
    assert summary(board) == [
        ("2026-10-01T12:30", "open", 0),
        ("2026-10-01T12:20", "archived", 0),
        ("2026-10-01T12:10", "archived", 1),
        ("2026-10-01T12:00", "archived", 2),
    ]
    (second,) = board.periods("offset=2&limit=1")
    assert second["start_unix_ms"] == second["end_unix_ms"] - 600_000 == to_millis(at("2026-10-01T12:10Z"))
    assert ok(board.records("period=2026-10-01T12:00")) == first
    assert board.table("period=2026-10-01T12:10") == [(1, "u-1", 7)]
    assert (
        board.periods(f"offset={2**64 - 1}") == board.table(f"period=2026-10-01T12:00&offset={2**63}") == []
    )
    assert refusal(board.records("period=2026-10-01T12:40")) == (404, "not_found")
    assert api.problems() == []


def test_a_schedule_that_is_not_five_field_cron_is_only_stored(console, time, configure):
    configure(console_resets="on")
    schedules = ["weekly", "", "* * * * * *", "61 * * * *", "0 0 30 2 *", "² * * * *", "*/0 * * * *"]
    boards = [console.board(str(number), reset_schedule=each) for number, each in enumerate(schedules)]

    assert [board["reset_schedule"] for board in console.boards()] == schedules
    assert {board.periods()[0]["label"] for board in boards} == {"all-time"}


def test_weekday_one_is_monday_in_utc(api, console, time, configure):
    configure(console_resets="on")
    console.board("weekly", reset_schedule="0 0 * * 1").submit("u-1", 5)

    time.set("2026-10-04T23:50:00Z")
    board = Console.of_new_staff(api).at("weekly")
    assert board.table() == [(1, "u-1", 5)]
    time.set("2026-10-05T00:00:00.050Z")
    assert board.table() == []


def test_boards_follow_a_change_of_the_setting_and_keep_their_records(api, console, time, configure):
    board = console.board(reset_schedule=EVERY_TEN_MINUTES)
    board.submit("u-1", 5)

    time.set("2026-10-01T12:15:00Z")
    configure(console_resets="on")
    follow_reset_setting()
    assert board.table() == [(1, "u-1", 5)]
    time.set("2026-10-01T12:21:00Z")
    board.submit("u-2", 9)

    configure(console_resets="off")
    follow_reset_setting()
    time.set("2026-10-01T12:55:00Z")
    run_jobs()
    assert summary(board) == [("all-time", "open", 1), ("2026-10-01T12:10", "archived", 1)]
    assert (board.table(), api.problems()) == ([(1, "u-2", 9)], [])


def test_a_clock_that_steps_back_loses_no_submission(api, console, time, configure):
    configure(console_resets="on")
    time.set("2026-10-01T12:05:00Z")
    board = console.board(reset_schedule=EVERY_TEN_MINUTES)

    time.advance(minutes=-2)
    board.submit("before-creation", 1)
    time.set("2026-10-01T12:11:00Z")
    run_jobs()
    time.advance(minutes=-2)
    board.submit("after-the-close", 2)

    assert board.table("period=2026-10-01T12:00") == [(1, "before-creation", 1)]
    assert (board.table(), api.problems()) == ([(1, "after-the-close", 2)], [])


def test_with_the_setting_a_schedule_that_cannot_run_draws_a_warning(console, configure):
    six_fields = "0 0 0 * * 1"
    assert "warnings" not in ok(console.create({"id": "earlier", "reset_schedule": six_fields}), 201)
    configure(console_resets="on")

    created = ok(console.create({"id": "later", "reset_schedule": six_fields}), 201)

    assert created["reset_schedule"] == six_fields
    assert created["warnings"] == [
        "reset_schedule of later is not five-field cron that comes due, so it never resets."
    ]
    assert "warnings" not in ok(console.create({"id": "runs", "reset_schedule": EVERY_TEN_MINUTES}), 201)
    assert [each.split()[2] for each in ok(console.get("/leaderboards"))["warnings"]] == ["earlier", "later"]


def test_a_schedule_that_reads_well_but_never_comes_due_draws_the_warning(console, configure):
    configure(console_resets="on")
    first_and_second_monday, leap_day_and_monday = "0 0 */31 * 1#2", "0 0 * 2 1#5"

    never = ok(console.create({"id": "never", "reset_schedule": first_and_second_monday}), 201)
    seldom = ok(console.create({"id": "seldom", "reset_schedule": leap_day_and_monday}), 201)

    assert never["warnings"][0].endswith("so it never resets.")
    assert "warnings" not in seldom
