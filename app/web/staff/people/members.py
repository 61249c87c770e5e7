"""Finding a member, and all that has happened to them."""

from flask import Blueprint, Response

from app.boards.board import Board
from app.boards.catalog import catalog
from app.communities.listing import list_members, search_members
from app.communities.member_groups import MemberGroups
from app.communities.members import Member, Status
from app.http.downloads import download
from app.http.fields import Choice, Text
from app.ledger.reading import EventFilter, list_events
from app.ledger.wallets import balances
from app.queries.exports import members_file
from app.queries.periods import PeriodRow, latest_rows, period_ranking
from app.queries.prizes.awards import with_present_awards
from app.results.archive import placings_of
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.metrics import WALLET
from app.storage.clock import clock
from app.storage.spreadsheets import FileFormat
from app.web.staff.lookups import boards_called, boards_of, group_of, member_of, metric_names
from app.web.staff.pages import link, render, see_other
from app.web.staff.parameters import MOST_FOUND, Paging, asked, search_text
from app.web.staff.sessions import community

routes = Blueprint("members", __name__)


@routes.get("/members")
def search() -> Response:
    """The box on every page leads here, so it finds boards too."""
    text, paging, wanted = search_text(), Paging(), asked("group", Text(24, 24))
    group, status = group_of(wanted) if wanted else None, asked("status", Choice([Status.SUSPENDED]))
    boards = boards_called(text) if text else []
    is_cut_short = False
    if text and not (group or status):
        found = search_members(community(), text, MOST_FOUND + 1)
        if len(found) == 1 and not boards:
            return see_other(link("members.show", member_id=found[0].id))
        if len(boards) == 1 and not found:
            return see_other(link("boards.show", board_id=boards[0].id))
        is_cut_short, found = len(found) > MOST_FOUND, found[:MOST_FOUND]
        members, total = paging.of(found), len(found)
    else:
        groups = [group] if group else []
        members, total = list_members(community(), paging.offset, paging.limit, text, groups, status)
    return render(
        "members.html",
        search=text,
        group=group,
        status=status,
        boards=boards,
        members=members,
        is_cut_short=is_cut_short,
        wallets=balances(community(), (member.entrant for member in members)),
        paging=paging,
        total=total,
    )


@routes.get("/members.<any(csv, xlsx):file_format>")
def export(file_format: FileFormat) -> Response:
    return download(file_format, members_file(file_format, community()), "members")


@routes.get("/members/<member_id>")
def show(member_id: str) -> Response:
    member, paging, now = member_of(member_id), Paging(), clock.now()
    boards = [board for board in catalog(community()).boards() if board.terms.audience]
    boards.sort(key=lambda board: (board.campaign is None, board.position, board.name))
    results = [(board, _with_awards(board, latest_rows(board, member, now))) for board in paging.of(boards)]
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


def _page(template: str, member: Member, **context: object) -> Response:
    groups = MemberGroups(community()).expand(member.roles + member.tags)
    balance = balances(community(), [member.entrant])[member.entrant]
    return render(template, member=member, groups=groups, balance=balance, **context)


def _with_awards(board: Board, latest: list[PeriodRow]) -> list[PeriodRow]:
    return [
        PeriodRow(period, row and with_present_awards(board, period_ranking(board, period), [row])[0])
        for period, row in latest
    ]
