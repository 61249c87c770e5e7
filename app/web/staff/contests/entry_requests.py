"""The changes that members have asked for, and that wait for staff or for the next period."""

from flask import Blueprint, Response

from app.actions.entries.requests import decide_request
from app.boards.catalog import catalog
from app.boards.teams import teams_of
from app.communities.members import load_members
from app.queries.oversight.entry_requests import waiting_requests
from app.storage.clock import clock
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("entry_requests", __name__, url_prefix="/entry-requests")


@routes.get("")
def show() -> Response:
    paging, boards = Paging(), catalog(community())
    entries, total = waiting_requests(community(), clock.now(), paging.offset, paging.limit)
    return render(
        "entry_requests.html",
        entries=entries,
        boards={each.board: boards.campaign(str(each.board), or_deleted=True) for each in entries},
        members=load_members(community(), (each.entrant for each in entries)),
        teams=teams_of(community(), entries),
        paging=paging,
        total=total,
    )


@routes.post("/<request_id>/<any(accept, reject):verdict>")
def decide(request_id: str, verdict: str) -> Response:
    decide_request(actor(), request_id, accepts=verdict == "accept")
    return done(link("entry_requests.show"), f"The request is {verdict}ed.")
