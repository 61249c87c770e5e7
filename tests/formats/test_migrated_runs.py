"""Format 1 did not list the week of a late run that was provisional for all time. Format 2 left it so."""

import pytest

from app.maintenance.migrate import upgrade
from app.runs.run import Run
from app.runs.series import Series
from tests.support.api import BoardApi, run_jobs
from tests.support.runs import Player, take_runs


@pytest.mark.parametrize("accepted", [True, False])
def test_such_a_run_reaches_its_week_only_with_a_verdict(api, time, accepted):
    weeks = BoardApi(api, {"_id": take_runs(api, externalValidator=True)["weeklyLeaderboardId"]})
    ann = Player(api, "ann", time)
    time.set("2026-10-04T23:50:00Z")
    ann.sign_in()
    late = ann.play(30, runId="r")
    time.set("2026-10-05T00:20:00Z")
    ann.send(late)
    run_jobs()
    assert Run.collection().update_many({}, {"$pull": {"provisional_on": Series.WEEKLY}}).modified_count == 1

    upgrade(2)

    assert api.problems() == []
    ann.verdict("r", accepted)
    weeks.correct("2026-W40", includeLate=True)
    assert len(weeks.get("/periods/2026-W40/standings").data) == accepted
    assert api.problems() == []
