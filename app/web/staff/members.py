"""Finding a member, and all that has happened to them."""

from flask import Blueprint, Response

from app.actions.members.changes import update_member
from app.actions.scores.voids import void_event
from app.boards.catalog import catalog
from app.communities.directory import list_members
from app.communities.groups import Groups
from app.communities.members import Member, Status
from app.http.fields import Choice
from app.ledger.reading import EventFilter, list_events
from app.ledger.wallets import balances
from app.queries.periods import latest_rows
from app.results.archive import placings_of
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.metrics import WALLET
from app.storage.clock import clock
from app.web.staff.forms import posted_reason
from app.web.staff.lookups import boards_of, member_of, metric_names
from app.web.staff.pages import done, link, render, see_other
from app.web.staff.queries import Paging, asked, search_text
from app.web.staff.sessions import actor, community

routes = Blueprint("members", __name__)


@routes.get("/members")
def search() -> Response:
    text, paging = search_text(), Paging()
    members, total = list_members(community(), paging.offset, paging.limit, text)
    if text and members and total == 1:
        return see_other(link("members.show", member_id=members[0].id))
    wallets = balances(community(), (member.entrant for member in members))
    return render("members.html", search=text, members=members, wallets=wallets, paging=paging, total=total)


@routes.get("/members/<member_id>")
def show(member_id: str) -> Response:
    member, paging, now = member_of(member_id), Paging(), clock.now()
    boards = [board for board in catalog(community()).boards() if board.terms.audience]
    boards.sort(key=lambda board: (board.campaign is None, board.position, board.name))
    results = [(board, latest_rows(board, member, now)) for board in paging.of(boards)]
    return _page("member_latest.html", member, results=results, paging=paging, total=len(boards))


@routes.get("/members/<member_id>/placings")
def placings(member_id: str) -> Response:
    member, paging = member_of(member_id), Paging()
    every = placings_of(community(), member.entrant)
    boards = boards_of(period for period, _ in every)
    # An opaque id on a console or game board is never a member, whatever it looks like.
    own = [(period, row) for period, row in every if boards[period.board].terms.audience]
    return _page(
        "member_placings.html", member, rows=paging.of(own), boards=boards, paging=paging, total=len(own)
    )


@routes.get("/members/<member_id>/payouts")
def payouts(member_id: str) -> Response:
    member, paging = member_of(member_id), Paging()
    theirs = {"community": community(), "entrant": member.entrant}
    rows = Payout.some(paging.offset, paging.limit, "-created_at", "id", **theirs)
    periods = {period.id: period for period in Period.each(id__in=[payout.period for payout in rows])}
    return _page(
        "member_payouts.html",
        member,
        payouts=rows,
        periods=periods,
        boards=boards_of(periods.values()),
        paging=paging,
        total=Payout.how_many(**theirs),
    )


@routes.get("/members/<member_id>/wallet")
def wallet(member_id: str) -> Response:
    member, paging = member_of(member_id), Paging()
    entries, total = list_events(
        community(), EventFilter(WALLET, member.entrant), paging.offset, paging.limit
    )
    paid = list(
        Payout.each(community=community(), id__in=[entry.source for entry in entries if entry.source])
    )
    periods = {period.id: period for period in Period.each(id__in=[payout.period for payout in paid])}
    return _page(
        "member_wallet.html",
        member,
        entries=entries,
        periods={payout.id: periods[payout.period] for payout in paid},
        boards=boards_of(periods.values()),
        paging=paging,
        total=total,
    )


@routes.get("/members/<member_id>/events")
def events(member_id: str) -> Response:
    member, paging = member_of(member_id), Paging()
    metrics = metric_names()
    metric = asked("metric", Choice(metrics))
    wanted = EventFilter([metric] if metric else list(metrics), member.entrant)
    rows, total = list_events(community(), wanted, paging.offset, paging.limit)
    return _page(
        "member_events.html", member, events=rows, metrics=metrics, metric=metric, paging=paging, total=total
    )


@routes.post("/members/<member_id>/<any(suspend, reinstate):change>")
def set_status(member_id: str, change: str) -> Response:
    member = member_of(member_id)
    status = Status.SUSPENDED if change == "suspend" else Status.ACTIVE
    update_member(actor(), f"_id:{member.entrant}", {"status": status})
    return done(link("members.show", member_id=member.id), f"This member is now {status}.")


@routes.post("/events/<event_id>/void")
def void(event_id: str) -> Response:
    event = void_event(actor(), event_id, posted_reason())
    text = (
        "The event is void. Live standings have dropped it; an archived period does at its next correction."
    )
    return done(link("members.events", member_id=event.entrant), text)


def _page(template: str, member: Member, **context: object) -> Response:
    groups = Groups(community()).expand(member.roles + member.tags)
    balance = balances(community(), [member.entrant])[member.entrant]
    return render(template, member=member, groups=groups, balance=balance, **context)
