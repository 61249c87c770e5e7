import pytest

from app.errors import ConflictError
from app.importing import running
from app.importing.mapping import FileMapping
from app.importing.stored.records import State
from app.maintenance.migrations.imports import await_running_imports
from app.results.accepted_imports import AcceptedImport
from app.results.payouts import Payout
from app.rules.holds import Hold
from jobs import close as close_job
from jobs import pay
from jobs.pool import perform_all
from jobs.tasks import Result, due_tasks
from tests.support.api import DAILY, paying, run_jobs
from tests.support.imports import sent
from tests.support.staff import Visitor, board_page

HEADER = "user,metric,value,occurredAt\n"
ROW = "bob,points,1,2026-10-01T09:00:00Z\n"


@pytest.fixture
def board(api):
    board = api.board(**paying(100))
    api.score(ann=5, bob=1)
    return board


def upload(api, content=HEADER + ROW * 10, query=""):
    answer = api.post(f"/v1/imports?{query}", content.encode())
    assert answer.status == 202
    return f"/v1/imports/{answer.data['_id']}"


def close_and_pay():
    """Without the job that imports."""
    for job in (close_job.JOB, pay.JOB):
        assert Result.FAILED not in perform_all(job, due_tasks(job))


def holds():
    return Payout.one().entitlement.holds


def test_an_upload_that_was_accepted_before_the_end_counts_in_full(api, board, time):
    path = upload(api, HEADER + ROW * 1_500)
    board.post("/end")
    time.advance(days=1)

    close_and_pay()

    assert (board.periods(), due_tasks(close_job.JOB)) == ([("all-time", "closing")], [])
    staff = Visitor.on_staff(api)
    for page in ("/staff", board_page(board)):
        assert "for the import upload, which was accepted in time" in staff.get(page).text
    run_jobs()
    assert api.get(path).data["report"]["late"] == []
    assert (board.table("all-time")[0], api.coins("ann", "bob")) == ((1, "bob", 1_501), [0, 100])
    assert "for the import" not in staff.get("/staff").text
    assert api.problems() == []


@pytest.mark.parametrize(("at", "winner"), [("00:04", "bob"), ("00:06", "ann")])
def test_a_dry_run_is_accepted_when_it_is_started(api, time, at, winner):
    board = api.board(**DAILY, **paying(100))
    api.score(ann=5, bob=1)
    checked = sent(api, HEADER + ROW * 10, "dryRun=true")
    time.set(f"2026-10-02T{at}:00Z")
    api.post(f"/v1/imports/{checked['_id']}/start")
    time.set("2026-10-02T00:07:00Z")

    close_and_pay()
    assert board.periods()[0][1] == ("closing" if winner == "bob" else "archived")
    run_jobs()
    assert board.states("2026-10-01") == {winner: "paid"}


def test_the_values_in_a_file_of_members_occur_when_it_was_accepted(api, board, time):
    api.put("/v1/import-mappings/roster", {"kind": "members", "values": {"points": "Total"}})
    upload(api, "username,Total\nbob,50", "mapping=roster")
    time.advance(seconds=1)
    board.post("/end")
    close_and_pay()
    run_jobs()
    assert board.states() == {"bob": "paid"}


def test_entries_that_are_written_after_the_end_hold_the_payouts(api, time):
    board = api.board(**DAILY, **paying(100), entry={"mode": "join"})
    api.score(ann=5, bob=9)
    board.post("/entries", {"entries": [{"user": "ann"}]})
    api.put("/v1/import-mappings/entries", {"kind": "entries", "leaderboard": board.id})
    upload(api, "user\nbob", "mapping=entries")
    time.advance(days=1)
    run_jobs()
    assert holds() == (Hold.UNFINISHED_IMPORT,)
    board.correct("2026-10-01", admit=["bob"])
    assert list(board.table("2026-10-01")) == [(1, "bob", 9), (2, "ann", 5)]


def test_a_close_waits_for_an_import_to_be_voided(api, board):
    record = sent(api, HEADER + ROW * 10)
    board.post("/end")
    api.post(f"/v1/imports/{record['_id']}/void", {"reason": "The wrong day"})
    close_and_pay()
    run_jobs()
    assert board.states() == {"ann": "paid"}


def test_an_upload_from_before_the_upgrade_is_waited_for(api, board):
    upload(api)
    AcceptedImport.collection().delete_many({})
    board.post("/end")
    await_running_imports()
    close_and_pay()
    run_jobs()
    assert board.states() == {"bob": "paid"}


def test_a_refused_file_ends_the_wait(api, board):
    path = upload(api, HEADER + ROW + "bob,points,many,2026-10-01T09:00:00Z")
    board.post("/end")
    close_and_pay()
    run_jobs()
    assert (api.get(path).data["state"], board.states()) == ("refused", {"ann": "paid"})


def test_no_close_waits_for_a_file_of_other_metrics(api, board):
    checked = sent(api, HEADER + ROW.replace("points", "XP"), "dryRun=true")
    api.post(f"/v1/imports/{checked['_id']}/start")
    board.post("/end")
    close_and_pay()
    assert board.states() == {"ann": "paid"}


def test_after_an_hour_the_period_closes_held_and_the_rows_come_with_a_correction(api, board, time):
    path = upload(api)
    board.post("/end")
    close_and_pay()
    time.advance(minutes=59)
    close_and_pay()
    assert board.periods() == [("all-time", "closing")]
    time.advance(minutes=2)
    close_and_pay()
    assert holds() == (Hold.UNFINISHED_IMPORT,)

    run_jobs()
    assert [each["label"] for each in api.get(path).data["outdated"]] == ["all-time"]
    assert api.problems() == []
    board.correct()
    board.post("/periods/all-time/approve")
    run_jobs()
    assert (api.coins("ann", "bob"), api.problems()) == ([0, 100], [])


def test_an_import_that_fails_halfway_ends_the_wait_and_holds_the_payouts(api, board, monkeypatch):
    def fail(*_):
        raise ConflictError("Something has changed.")

    monkeypatch.setattr(running.EventImporter, "_write", fail)
    path = upload(api)
    board.post("/end")
    run_jobs()
    assert (api.get(path).data["state"], holds()) == ("interrupted", (Hold.UNFINISHED_IMPORT,))


def test_a_command_that_died_ends_the_wait_and_holds_that_period_alone(api, time):
    board = api.board(**DAILY, **paying(100))
    api.score(ann=5)
    time.set("2026-10-02T00:03:00Z")
    running.new_import(api.actor, "scores.csv", FileMapping(), State.IMPORTING).insert()
    time.advance(minutes=3)
    run_jobs()
    assert board.periods()[0] == ("2026-10-01", "closing")
    time.advance(minutes=3)
    run_jobs()
    assert holds() == (Hold.UNFINISHED_IMPORT,)
    api.score(ann=1)
    time.advance(days=1)
    run_jobs()
    assert board.states("2026-10-02") == {"ann": "paid"}
