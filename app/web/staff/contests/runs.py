"""Runs that wait for a verdict."""

from flask import Blueprint, Response

from app.actions.runs.verdicts import decide_run
from app.communities.members import load_members
from app.rules.instants import MILLISECOND
from app.runs.notices import described
from app.runs.run import UNDECIDED, Run, find_run
from app.runs.undecided import list_undecided
from app.web.staff.forms import posted_reason
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("runs", __name__, url_prefix="/runs")

OTHERS_SHOWN = 10


@routes.get("")
def show() -> Response:
    paging = Paging()
    runs, total = list_undecided(community(), paging.offset, paging.limit)
    members = load_members(community(), (run.entrant for run in runs))
    return render("runs.html", runs=runs, members=members, paging=paging, total=total)


@routes.get("/<run_id>")
def evidence(run_id: str) -> Response:
    run = find_run(community(), run_id)
    others = Run.some(
        0, OTHERS_SHOWN, "-arrived_at", community=community(), entrant=run.entrant, id__ne=run.id
    )
    return render(
        "run.html",
        run=run,
        is_undecided=run.state in UNDECIDED,
        sent=described(run),
        started_at=run.tie_time - run.duration_ms * MILLISECOND,
        others=others,
        members=load_members(community(), [run.entrant]),
    )


@routes.post("/<run_id>/<any(accept, reject):verdict>")
def decide(run_id: str, verdict: str) -> Response:
    decide_run(actor(), find_run(community(), run_id), verdict == "accept", posted_reason())
    return done(link("runs.show"), f"The run is {verdict}ed.")
