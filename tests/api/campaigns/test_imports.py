from datetime import timedelta

from app.actions.scores import bulk
from app.api.campaigns import imports
from app.importing.mapping import FileMapping
from app.importing.running import new_import
from app.importing.stored.attachments import Attachment, Chunk
from app.importing.stored.records import State
from jobs.imports import JOB
from jobs.tasks import due_tasks, run_slice, stopping
from tests.support.api import run_jobs
from tests.support.imports import sent, totals, workbook

AT = "2026-10-01T09:00:00Z"
HEADER = "user,metric,value,occurredAt"
NIGHTLY = {
    "columns": {"user": "Name"},
    "values": {"points": "A+B"},
    "where": ["Name!=bot"],
    "createUsers": True,
}


def test_a_saved_mapping_imports_the_next_file_in_one_step(api):
    saved = api.put("/v1/import-mappings/nightly", NIGHTLY).data
    assert saved == NIGHTLY | {"kind": "events", "name": "nightly", "updatedAt": saved["updatedAt"]}
    file = workbook(Scores=[["Name", "A", "B"], ["ann", 1, 2.5], ["bot", 9, 9]])
    first, second = (sent(api, file, f"mapping=nightly&occurredAt={AT}") for _ in range(2))
    assert (first["state"], first["report"]["recorded"], second["report"]["duplicates"]) == ("imported", 1, 1)
    assert totals(api) == {"ann": {"points": 3.5}}
    assert Chunk.how_many(attachment=Attachment.FILE) == 0
    for record, left in ((first, {"ann": {"points": 3.5}}), (second, {})):
        assert api.post(f"/v1/imports/{record['_id']}/void", {"reason": "The wrong night"}).status == 202
        run_jobs()
        assert totals(api) == left
    voided = [
        (each["state"], each["voided"]["events"], each["voided"]["kept"])
        for each in api.get("/v1/imports").data
    ]
    assert voided == [("voided", 1, 0), ("voided", 0, 1)]


def test_a_dry_run_lists_every_total_and_writes_nothing_until_it_is_started(api):
    api.put("/v1/import-mappings/new", {"createUsers": True})
    rows = (f"m{number},points,{number},{AT}" for number in range(210))
    checked = sent(api, "\n".join([HEADER, *rows, f"m209,points,0.5,{AT}"]), "mapping=new&dryRun=true")
    path = f"/v1/imports/{checked['_id']}"
    page = api.get(f"{path}/totals?limit=70&page=3")
    assert (checked["state"], page.meta["total"], page.data[0]["user"]) == ("checked", 210, "m140")
    assert page.data[-1] == {
        "user": "m209",
        "isNew": True,
        "events": 2,
        "values": {"points": 209.5},
        "totals": {"points": 209.5},
        "scores": {},
    }
    assert api.get("/v1/users").data == []
    assert api.post(f"{path}/void", {"reason": "Too early"}).refusal == (409, "IMPORT_STATE")
    assert [api.post(f"{path}/start").status for _ in range(2)] == [202, 409]
    run_jobs()
    assert api.get(path).data["report"] == checked["report"]


def test_every_problem_is_listed_in_the_apis_own_names(api):
    refused = sent(api, "\n".join([HEADER, *["ann,points,1,2026-10-01 09:00"] * 150]))
    page = api.get(f"/v1/imports/{refused['_id']}/problems?limit=100&page=2")
    assert (refused["state"], page.meta["total"], page.data[-1]["line"]) == ("refused", 150, 151)
    assert page.data[-1]["detail"].endswith("as in timeZone Europe/London.")
    assert "no column called user" in sent(api, "metric,value,occurredAt")["error"]["detail"]
    assert api.put("/v1/import-mappings/x", {"timeZone": "Mars"}).detail.startswith(
        "timeZone Mars is neither"
    )


def test_a_file_takes_no_more_than_its_key_may(api):
    api.user("ann")
    api.put("/v1/import-mappings/new", {"createUsers": True})
    limited = api.with_key("userFields")
    assert limited.post("/v1/imports?mapping=new", b"x").status == 403
    assert "permission wallet" in sent(limited, f"{HEADER}\nann,Coins,5,{AT}")["error"]["detail"]
    paid = sent(api, f"{HEADER}\nann,Coins,7,{AT}")
    assert limited.post(f"/v1/imports/{paid['_id']}/void", {"reason": "Mine"}).status == 403
    assert api.coins("ann") == [7]


def test_a_file_that_is_empty_or_too_large_is_not_kept(api, monkeypatch):
    monkeypatch.setattr(imports, "LARGEST_FILE", 1_000)
    assert [api.post("/v1/imports", content).status for content in (b"", b"x" * 1_001)] == [400, 413]
    assert (api.get("/v1/imports").data, Chunk.how_many()) == ([], 0)


def test_an_import_goes_on_after_a_restart_and_reports_all_that_it_did(api, monkeypatch):
    monkeypatch.setattr(bulk, "MOST_SUBMISSIONS", 1)
    api.put("/v1/import-mappings/new", {"createUsers": True})
    content = "\n".join([HEADER, *(f"m{number},points,1,{AT}" for number in range(60))])
    path = f"/v1/imports/{api.post('/v1/imports?mapping=new', content.encode()).data['_id']}"
    with monkeypatch.context() as patch:
        patch.setattr(stopping, "is_set", lambda: bool(api.get("/v1/events").data))
        run_slice(*due_tasks(JOB))
    halfway = api.get(path).data
    assert (halfway["state"], halfway["progress"]["total"]) == ("importing", 60)
    assert 0 < len(totals(api)) < 60
    run_jobs()
    report = api.get(path).data["report"]
    assert (report["recorded"], report["duplicates"], report["createdUsers"]) == (60, 0, 60)
    assert api.get("/v1/events").meta["total"] == 60


def test_an_import_whose_command_died_becomes_voidable(api, time):
    record = new_import(api.actor, "nightly.csv", FileMapping(), State.IMPORTING).insert()
    for wait, state in ((timedelta(minutes=1), "importing"), (timedelta(minutes=5), "interrupted")):
        time.advance(seconds=wait.total_seconds())
        run_jobs()
        assert api.get(f"/v1/imports/{record.id}").data["state"] == state
    assert api.post(f"/v1/imports/{record.id}/void", {"reason": "Cut off"}).status == 202
