"""The one queue of cash and goods that staff must send."""

from collections.abc import Mapping

from flask import Blueprint, Response, request

from app.actions.payouts.delivery import LONGEST_REFERENCE, Receipt, deliver_payouts
from app.errors import InvalidError
from app.http.fields import QueryWhole, Text
from app.http.parsing import load_field
from app.queries.oversight.attention import unsettled_payouts
from app.queries.prizes.to_send import total_to_deliver, unsent_prizes
from app.rules.payouts import PayoutState
from app.web.base.wording import counted
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community
from app.web.staff.wording import worded

routes = Blueprint("to_send", __name__, url_prefix="/payouts/to-send")

# The notice that lists them travels in a cookie.
MOST_REFUSALS_LISTED = 5


@routes.get("")
def show() -> Response:
    paging, counts = Paging(), unsettled_payouts(community())
    return render(
        "to_send.html",
        counts=counts,
        state=PayoutState.AWAITING_DELIVERY,
        unsent=list(unsent_prizes(community(), paging.offset, paging.limit)),
        due=total_to_deliver(community()),
        paging=paging,
    )


@routes.post("")
def mark() -> Response:
    """A row counts if it is ticked or has a reference of its own."""
    form = Form(request.form)
    rows = zip(*(form.ticked(name) for name in ("payout", "reference", "seen")), strict=False)
    receipts = {
        payout: receipt_of(reference.strip() or form.text("common_reference"), seen)
        for payout, reference, seen in rows
        if reference.strip() or payout in form.ticked("sent")
    }
    if not receipts:
        raise InvalidError("Tick the prizes that you have sent, or give their references.")
    return _marked(receipts)


def receipt_of(reference: str, seen: str) -> Receipt:
    """`seen` is the payout's revision, and then a dot and the length of its history."""
    revision, _, length = seen.partition(".")
    return Receipt(
        load_field("A reference", Text(0, LONGEST_REFERENCE), reference.strip()) or None,
        load_field("The revision", QueryWhole(1), revision),
        load_field("The revision", QueryWhole(1), length) if length else None,
    )


def _marked(receipts: Mapping[str, Receipt]) -> Response:
    refused = deliver_payouts(actor(), receipts)
    warnings = [
        f"Payout {payout[:24]} was not marked. {worded(why)}"[:250] for payout, why in refused.items()
    ]
    if unlisted := warnings[MOST_REFUSALS_LISTED:]:
        warnings[MOST_REFUSALS_LISTED:] = [f"{counted(len(unlisted), 'more payout')} could not be marked."]
    return done(
        link("to_send.show"),
        f"Marked {counted(len(receipts) - len(refused), 'prize')} as delivered.",
        warnings,
    )
