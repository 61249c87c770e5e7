"""The queue of reports to review."""

from bson import ObjectId
from flask import Blueprint, Response, request

from app.actions.self_reports.review import MOST_AT_ONCE, accept_reports, reject_reports
from app.boards.catalog import catalog
from app.communities.fields import UserField
from app.communities.members import load_members
from app.errors import InvalidError
from app.http.downloads import photo
from app.http.fields import Choice
from app.ledger.self_reports import MOST_COUNTED, ReportState, find_report, list_reports, photo_of
from app.queries.oversight.outdated import outdated_warnings
from app.storage.documents import object_id
from app.web.base.wording import counted
from app.web.staff.forms import Form, posted_reason
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import LongPaging, asked
from app.web.staff.scorekeeping.names import name_of
from app.web.staff.sessions import actor, community

routes = Blueprint("self_reports", __name__, url_prefix="/self-reports")


@routes.get("")
def show() -> Response:
    paging, state = LongPaging(), asked("state", Choice(ReportState)) or ReportState.PENDING
    reports, total = list_reports(community(), paging.offset, paging.limit, state)
    members, metrics = (
        load_members(community(), (each.entrant for each in reports)),
        {each.metric for each in reports},
    )
    boards = catalog(community())
    return render(
        "self_reports.html",
        reports=reports,
        state=state,
        names={entrant: name_of(member) for entrant, member in members.items()},
        metrics={
            each.key: each.name for each in UserField.each(community=community(), key__in=list(metrics))
        },
        zones={key: each.campaign.zone for key in metrics for each in boards.fed_by(key) if each.campaign},
        paging=paging,
        total=total,
        has_more=total >= paging.offset + MOST_COUNTED,
    )


@routes.get("/<report_id>/photo.jpg")
def show_photo(report_id: str) -> Response:
    return photo(photo_of(find_report(community(), report_id)))


@routes.post("/<any(accept, reject):verdict>")
def decide(verdict: str) -> Response:
    ids = _chosen()
    reviewed = (
        accept_reports(actor(), ids) if verdict == "accept" else reject_reports(actor(), ids, posted_reason())
    )
    warnings = outdated_warnings(reviewed.outdated)
    if others := len(ids) - reviewed.changed:
        warnings.append(f"Left as they were, because they had been decided already: {others:,}.")
    back = link("self_reports.show", state=request.args.get("state"), page=request.args.get("page"))
    return done(back, f"{counted(reviewed.changed, 'report')} {verdict}ed.", warnings)


def _chosen() -> list[ObjectId]:
    """A row's own button stands for that row alone, whatever is ticked."""
    form = Form(request.form)
    ids = list(dict.fromkeys(map(object_id, form.ticked("only") or form.ticked("reports"))))
    if not 0 < len(ids) <= MOST_AT_ONCE or None in ids:
        raise InvalidError(f"Tick 1 to {MOST_AT_ONCE} reports.")
    return [each for each in ids if each]
