from tests.support.api import DAILY, run_jobs


def test_the_commands_name_the_closed_periods_that_they_change(api, time, laurel, importing):
    api.board(**DAILY, slug="daily")
    file = "user,metric,value,occurredAt,id\nann,points,{},2026-10-01T09:00:00Z,a"
    assert "closed period" not in importing(file.format(1)).stderr
    time.advance(days=1)
    run_jobs()

    assert "has counted: 2026-10-01 of daily." in importing(file.format(2), "--replace").stderr
    latest = api.get("/v1/imports").data[0]["_id"]
    voided = laurel("imports", "void", latest, "--community", api.community, "--reason", "Wrong")
    assert "has counted: 2026-10-01 of daily." in voided.stderr
