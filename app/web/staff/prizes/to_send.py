"""The one queue of cash and goods that staff must send."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, request

from app.actions.payouts.delivery import LONGEST_REFERENCE, Receipt, deliver_payouts
from app.actions.payouts.downloads import download_to_send
from app.communities.members import load_members
from app.errors import InvalidError, LaurelError
from app.http.downloads import download
from app.http.fields import QueryWhole, Text
from app.http.parsing import load_field
from app.importing.receipts import LARGEST_FILE, deliver_from_file
from app.queries.oversight.attention import unsettled_payouts
from app.queries.prizes.to_send import total_to_deliver, unsent_prizes
from app.results.payouts import Payout
from app.rules.payouts import UNPAID, PayoutState
from app.storage.documents import object_id
from app.storage.spreadsheets import FileFormat
from app.web.base.wording import counted
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community
from app.web.staff.wording import worded

routes = Blueprint("to_send", __name__, url_prefix="/payouts/to-send")

# The notice that lists them travels in a cookie.
MOST_REMARKS = 5


@routes.url_value_preprocessor
def _allow_a_file(endpoint: str | None, _: dict[str, Any] | None) -> None:
    if endpoint == "staff.to_send.take_back":
        request.max_content_length = LARGEST_FILE


@routes.get("")
def show() -> Response:
    paging, counts = Paging(), unsettled_payouts(community())
    return render(
        "to_send.html",
        counts=counts,
        state=PayoutState.AWAITING_DELIVERY,
        unsent=list(unsent_prizes(community(), paging.offset, paging.limit)),
        due=total_to_deliver(community()),
        downloaded=Payout.how_many(
            state=PayoutState.AWAITING_DELIVERY, community=community(), downloads__exists=True
        ),
        paging=paging,
    )


@routes.get("/prizes.<any(csv, xlsx):file_format>")
def export(file_format: FileFormat) -> Response:
    return download(file_format, download_to_send(actor(), file_format, with_emails=True), "to-send")


@routes.post("")
def mark() -> Response:
    """A row counts if it is ticked or has a reference. Inputs are named by payout, as rows come and go."""
    form = Form(request.form)
    references = {payout: form.text(f"reference-{payout}") for payout in form.ticked("payout")}
    receipts = {
        payout: receipt_of(reference or form.text("common_reference"), form.text(f"step-{payout}"))
        for payout, reference in references.items()
        if reference or payout in form.ticked("sent")
    }
    if not receipts:
        raise InvalidError("Tick the prizes that you have sent, or give their references.")
    refused = deliver_payouts(actor(), receipts)
    warnings = [each[:250] for each in remarks(receipts, refused)]
    if unlisted := warnings[MOST_REMARKS:]:
        warnings[MOST_REMARKS:] = [f"Check {counted(len(unlisted), 'more payout')} too."]
    return done(link("to_send.show"), _marked(len(receipts) - len(refused)), warnings)


@routes.post("/file")
def take_back() -> Response:
    """It answers with a page, as a file may call for more remarks than a notice holds."""
    if not (file := request.files.get("file")):
        raise InvalidError("Choose a file.")
    receipts, refused, blank = deliver_from_file(actor(), file.stream)
    return render(
        "to_send_file.html",
        marked=_marked(len(receipts) - len(refused)),
        blank=blank,
        remarks=remarks(receipts, refused),
    )


def receipt_of(reference: str, step: str) -> Receipt:
    if not step:
        raise InvalidError("Nothing was marked. Where a prize has changed, choose what you sent.")
    return Receipt(
        load_field("A reference", Text(0, LONGEST_REFERENCE), reference) or None,
        step=load_field("The step", QueryWhole(1), step),
    )


def remarks(receipts: Mapping[str, Receipt], refused: Mapping[str, LaurelError]) -> list[str]:
    """On the payouts that were refused, and then on those that had changed since they were seen."""
    ids = list(filter(None, map(object_id, receipts)))
    payouts = {str(each.id): each for each in Payout.each(community=community(), id__in=ids)}
    members = load_members(community(), (each.entrant for each in payouts.values()))
    names = {key: members[each.entrant].name for key, each in payouts.items()}
    found = [f"{names.get(key, key[:24])}: not marked. {worded(why)}" for key, why in refused.items()]
    for key, payout in payouts.items():
        if (
            key not in refused
            and payout.deliveries
            and payout.history[payout.deliveries[-1].step - 1].refers_to
        ):
            rest, excess = payout.entitlement.shortfall.for_delivery, payout.entitlement.excess.for_delivery
            found.append(
                f"{names[key]}: recorded {payout.deliveries[-1].sent}, but the payout had changed."
                + (f" They are still owed {rest}." if rest and payout.state in UNPAID else "")
                + (f" They have {excess} too much." if excess else "")
            )
    return found


def _marked(count: int) -> str:
    return f"Marked {counted(count, 'prize')} as delivered."
