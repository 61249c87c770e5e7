"""The winners whom no mail has reached, each with a message for staff to pass on."""

from datetime import timedelta

from flask import Blueprint, Response, request

from app.actions.access.links import create_links
from app.actions.mail.decisions import mark_told
from app.boards.board import Board
from app.communities.links import PERSONAL_DAYS
from app.communities.members import load_members
from app.errors import ConflictError
from app.queries.oversight.attention import unsettled_payouts
from app.queries.prizes.to_tell import winners_to_tell
from app.results.payout_writer import ANNOUNCED
from app.results.payouts import find_payout
from app.storage.clock import clock
from app.web.board.languages import speaking
from app.web.board.letters import winning_words
from app.web.staff.lookups import board_of, member_of
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("to_tell", __name__, url_prefix="/payouts")


@routes.get("/to-tell")
def show() -> Response:
    return _page()


@routes.post("/<payout_id>/message")
def write(payout_id: str) -> Response:
    """The link is made only when it is asked for."""
    payout = find_payout(community(), payout_id)
    board, member = board_of(str(payout.board)), member_of(payout.entrant)
    if payout.state not in ANNOUNCED or not board.campaign:
        raise ConflictError(f"This prize is {payout.state}, so there is nothing to tell.")
    left = (payout.claim_by - clock.now()) // timedelta(days=1) + 1 if payout.claim_by else 0
    (made,) = create_links(actor(), [member], request.host_url, board, max(left, PERSONAL_DAYS))
    with speaking(member.language or "en-GB"):
        text = winning_words(board, payout, made.url).text
    return _page(written={"payout": payout, "member": member, "text": text})


@routes.post("/<payout_id>/told")
def mark(payout_id: str) -> Response:
    mark_told(actor(), payout_id)
    return done(link("to_tell.show"), "The winner is marked as told.")


def _page(written: dict[str, object] | None = None) -> Response:
    paging = Paging()
    payouts, total = winners_to_tell(community(), clock.now(), paging.offset, paging.limit)
    return render(
        "to_tell.html",
        counts=unsettled_payouts(community()),
        state="to-tell",
        written=written,
        payouts=payouts,
        members=load_members(community(), (each.entrant for each in payouts)),
        boards={each.id: each for each in Board.each(id__in=list({each.board for each in payouts}))},
        paging=paging,
        total=total,
    )
