"""Payouts that wait for someone, and what an admin does about them."""

from collections.abc import Sequence

from flask import Blueprint, Response, request

from app.actions.payouts.claims import claim_payout
from app.actions.payouts.decisions import approve_payouts, cancel_payouts, reclaim_payout
from app.actions.payouts.delivery import LONGEST_REFERENCE, deliver_payout, set_reference, undo_delivery
from app.errors import ConflictError, InvalidError
from app.http.fields import Choice, QueryWhole, Text
from app.http.parsing import load_field
from app.queries.oversight.attention import UNSETTLED, periods_with_payouts
from app.queries.prizes.approvals import count_unseen
from app.results.payouts import Payout, find_payout
from app.results.periods import Period
from app.rules.payouts import PayoutState
from app.web.base.wording import counted
from app.web.staff.forms import Form, posted_reason, tidy
from app.web.staff.lookups import boards_of, period_of
from app.web.staff.pages import done, link, render, see_other
from app.web.staff.parameters import Paging, asked
from app.web.staff.prizes.to_send import receipt_of, remarks
from app.web.staff.sessions import actor, community

routes = Blueprint("payouts", __name__)

ANSWER = Text(0, 2_000, multiline=True)
_OF_PERIOD = "/boards/<board_id>/periods/<period_id>"


@routes.get("/payouts")
def waiting() -> Response:
    queues = {state: periods_with_payouts(community(), state) for state in UNSETTLED}
    first_waiting = next((state for state in UNSETTLED if queues[state]), PayoutState.HELD)
    state, paging = asked("state", Choice(UNSETTLED)) or first_waiting, Paging()
    if state is PayoutState.AWAITING_DELIVERY:
        return see_other(link("to_send.show"))
    rows = paging.of(queues[state])
    return render(
        "payouts.html",
        counts={each: sum(count for _, count in queue) for each, queue in queues.items()},
        state=state,
        rows=rows,
        boards=boards_of(period for period, _ in rows),
        paging=paging,
        total=len(queues[state]),
    )


@routes.post(f"{_OF_PERIOD}/approve")
def approve(board_id: str, period_id: str) -> Response:
    _, period = period_of(board_id, period_id)
    text = f"Approved {counted(approve_payouts(actor(), period, _seen(), as_of=_as_of()), 'payout')}."
    if unseen := count_unseen(period, _as_of(), None):
        text += f" Still held, because of changes since you opened the page: {counted(unseen, 'payout')}."
    return _back_to(period, text)


@routes.post("/payouts/<payout_id>/approve")
def approve_one(payout_id: str) -> Response:
    payout = find_payout(community(), payout_id)
    period = _period_paying(payout)
    if approve_payouts(actor(), period, _seen(), [payout.entrant], _as_of()):
        return _back_to(period, "The payout is approved.")
    if count_unseen(period, _as_of(), [payout.entrant]):
        raise ConflictError(
            "Nothing was approved, because this payout has changed since you opened the page."
        )
    raise ConflictError("Nothing was approved, because this payout is not held any more.")


@routes.post("/payouts/<payout_id>/claim")
def edit_claim(payout_id: str) -> Response:
    """Only what was changed is sent on, so that it undoes nothing that the winner has changed meanwhile."""
    payout, form = find_payout(community(), payout_id), Form(request.form)
    rows = zip(*(form.ticked(name) for name in ("field", "shown", "answer")), strict=False)
    changes = {
        load_field("A question", Text(1, 100), name): load_field("An answer", ANSWER, tidy(answer))
        for name, shown, answer in rows
        if tidy(answer) != tidy(shown)
    }
    if not changes:
        raise InvalidError("Nothing was saved, because no answer was changed.")
    payout = claim_payout(actor(), payout_id, changes)
    if form.text("from") == "queue":
        return done(link("to_send.show", page=request.args.get("page")), "The details are saved.")
    return _back_to(_period_paying(payout), "The details are saved.")


@routes.post("/payouts/<payout_id>/deliver")
def deliver(payout_id: str) -> Response:
    period, form = _period_paying(find_payout(community(), payout_id)), Form(request.form)
    receipt = receipt_of(form.text("reference"), form.text("step"))
    deliver_payout(actor(), payout_id, receipt)
    return _back_to(period, "The prize is marked as delivered.", remarks({payout_id: receipt}, {}))


@routes.post("/payouts/<payout_id>/reference")
def give_reference(payout_id: str) -> Response:
    period = _period_paying(find_payout(community(), payout_id))
    reference = load_field("The reference", Text(1, LONGEST_REFERENCE), Form(request.form).text("reference"))
    set_reference(actor(), payout_id, _delivery(), reference)
    return _back_to(period, "The reference is saved.")


@routes.post("/payouts/<payout_id>/undeliver")
def undeliver(payout_id: str) -> Response:
    period = _period_paying(find_payout(community(), payout_id))
    undo_delivery(actor(), payout_id, _delivery(), posted_reason())
    return _back_to(period, "The delivery is undone.")


@routes.post(f"{_OF_PERIOD}/cancel")
def cancel_all(board_id: str, period_id: str) -> Response:
    return _cancel(period_of(board_id, period_id)[1], None)


@routes.post("/payouts/<payout_id>/cancel")
def cancel(payout_id: str) -> Response:
    payout = find_payout(community(), payout_id)
    return _cancel(_period_paying(payout), [payout.entrant])


@routes.post("/payouts/<payout_id>/reclaim")
def reclaim(payout_id: str) -> Response:
    payout = reclaim_payout(actor(), payout_id, posted_reason(), _seen())
    return _back_to(_period_paying(payout), "The overpayment is taken back.")


def _cancel(period: Period, entrants: list[str] | None) -> Response:
    with_earlier = "with_earlier" in request.form
    if cancelled := cancel_payouts(actor(), period, posted_reason(), entrants, _seen(), with_earlier):
        return _back_to(period, f"Cancelled {counted(cancelled, 'payout')}.")
    raise ConflictError("Nothing was cancelled, because what the page showed is paid or cancelled already.")


def _seen() -> int:
    """The revision that the page showed."""
    revision: int = load_field("The revision", QueryWhole(1), request.form.get("revision", ""))
    return revision


def _delivery() -> int:
    step: int = load_field("The delivery", QueryWhole(1), request.args.get("delivery", ""))
    return step


def _as_of() -> int:
    as_of: int = load_field("The page's version", QueryWhole(0, 2**63 - 1), request.form.get("as_of", ""))
    return as_of


def _period_paying(payout: Payout) -> Period:
    return Period.one(id=payout.period)


def _back_to(period: Period, text: str, warnings: Sequence[str] = ()) -> Response:
    return done(link("periods.payouts", board_id=period.board, period_id=period.id), text, warnings)
