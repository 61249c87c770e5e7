"""Getting people into a campaign: its sign-up link, the sign-ups that wait, and personal links."""

from datetime import datetime

from flask import Blueprint, Response, request

from app.actions.access.links import create_entrants_links, create_links, mail_entrants_links
from app.actions.access.sign_ups import decide_sign_up
from app.boards.sign_ups import waiting_sign_ups
from app.communities.links import PERSONAL_DAYS, page_address
from app.communities.mailing import sends_member_mail
from app.communities.members import Member
from app.errors import LaurelError
from app.http.downloads import download
from app.queries.admission import check_may_enter, takes_sign_ups
from app.rules.instants import iso
from app.settings import settings
from app.storage.clock import clock
from app.storage.spreadsheets import Cells, FileFormat, write_table
from app.web.base.qr import qr_code
from app.web.base.wording import counted
from app.web.staff.lookups import campaign_of, member_of
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("invitations", __name__)

_HEADER = ("userId", "name", "email", "unconfirmedEmail", "link", "expiresAt")


@routes.get("/boards/<board_id>/invite")
def show(board_id: str) -> Response:
    board, paging, refusal = campaign_of(board_id), Paging(), None
    address = page_address(request.host_url, community(), board.slug)
    waiting, total = waiting_sign_ups(community(), board.id, clock.now(), paging.offset, paging.limit)
    try:
        check_may_enter(board, None, clock.now())
    except LaurelError as error:
        refusal = error
    return render(
        "invite.html",
        board=board,
        address=address if takes_sign_ups(board) else None,
        qr=qr_code(address, "The QR code for signing up"),
        refusal=refusal,
        is_local=request.host.startswith(("127.", "localhost", "[::1]")),
        has_mail=bool(settings().smtp_url),
        may_mail=sends_member_mail(community()),
        days=PERSONAL_DAYS,
        waiting=waiting,
        paging=paging,
        total=total,
    )


@routes.post("/sign-ups/<sign_up_id>/<any(accept, reject):verdict>")
def decide(sign_up_id: str, verdict: str) -> Response:
    decided = decide_sign_up(actor(), sign_up_id, accepts=verdict == "accept")
    return done(link("invitations.show", board_id=decided.board), f"The sign-up is {verdict}ed.")


@routes.post("/boards/<board_id>/links")
def download_links(board_id: str) -> Response:
    board = campaign_of(board_id)

    def cells(member: Member, url: str, expires_at: datetime) -> Cells:
        return member.entrant, member.name, member.email, member.unconfirmed_email, url, iso(expires_at)

    made = create_entrants_links(actor(), board, request.host_url)
    file = write_table(FileFormat.CSV, _HEADER, ([cells(*each) for each in some] for some in made))
    return download(FileFormat.CSV, file, board.slug, "links")


@routes.post("/boards/<board_id>/mail-links")
def mail_links(board_id: str) -> Response:
    board = campaign_of(board_id)
    queued, left_out = mail_entrants_links(actor(), board)
    warning = f"Left out, with no confirmed address or with mail stopped: {counted(left_out, 'entrant')}."
    text = f"Queued {counted(queued, 'message')}."
    return done(link("invitations.show", board_id=board.id), text, [warning] if left_out else [])


@routes.post("/members/<member_id>/link")
def copy_link(member_id: str) -> Response:
    member = member_of(member_id)
    (made,) = create_links(actor(), [member], request.host_url)
    text = f"This link signs anyone in as {member.name} for {PERSONAL_DAYS} days. Send it to them alone."
    return done(link("members.show", member_id=member.id), text, secret=made.url)
