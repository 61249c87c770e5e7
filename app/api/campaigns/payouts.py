"""Payouts: listing, approving, cancelling, claiming, delivering and reclaiming."""

from collections.abc import Sequence
from typing import Any

from flask import Response
from msgspec import structs

from app.actions.payouts.claims import claim_payout
from app.actions.payouts.decisions import approve_payouts, cancel_payouts, reclaim_payout
from app.actions.payouts.delivery import Receipt, deliver_payout, set_reference, undo_delivery
from app.actions.payouts.downloads import download_to_send
from app.api.campaigns.access import actor, credential, requires, viewer, visible_period
from app.api.campaigns.envelope import Paging, Reply, Routes
from app.api.campaigns.schemas.payout_requests import (
    ApprovalSchema,
    ApprovedSchema,
    CancellationSchema,
    CancelledSchema,
    ClaimSchema,
    PayoutsMetaSchema,
    PayoutsQuery,
    QueueQuery,
    ReceiptSchema,
    ReclaimSchema,
    ReferenceSchema,
    UndoingSchema,
)
from app.api.campaigns.schemas.payouts import PayoutSchema
from app.communities.credentials import Permission
from app.communities.directory import resolve_members
from app.communities.members import Status, load_members
from app.http.downloads import download
from app.http.warnings import warn
from app.queries.exports import payouts_file
from app.queries.prizes.approvals import count_unseen
from app.queries.viewers.masking import Person
from app.results.payouts import Payout, find_payout, in_state, list_payouts, unknown_payout, vouchers_of
from app.results.periods import Period
from app.rules.payouts import PayoutState
from app.storage.spreadsheets import FileFormat

routes = Routes("Payouts", __name__, url_prefix="/v1")

OF_PERIOD = "/leaderboards/<id>/periods/<period>"


@routes.get(f"{OF_PERIOD}/payouts")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS, or_member=True)
@routes.query(PayoutsQuery)
@routes.replies(PayoutSchema, "Read payouts success.", many=True, meta=PayoutsMetaSchema)
def get_payouts(id: str, period: str, paging: Paging, state: PayoutState | None = None) -> Reply:
    """List a period's payouts in rank order; a member token gets its own"""
    _, found = visible_period(id, period)
    own = {"entrant": member.entrant} if (member := viewer().member) else {}
    payouts, total = list_payouts(found, paging.offset, paging.limit, state, **own)
    return paging.reply(presented_payouts(payouts), total, **({} if own else {"asOf": str(found.lock)}))


@routes.exports(f"{OF_PERIOD}/payouts")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS)
def export_payouts(file_format: FileFormat, id: str, period: str) -> Response:
    """Export a period's payouts, with what winners filled in"""
    board, found = visible_period(id, period)
    return download(file_format, payouts_file(file_format, found), board.slug, found.label, "payouts")


@routes.post(f"{OF_PERIOD}/approve")
@requires(Permission.PAYOUTS)
@routes.body(ApprovalSchema, required=False)
@routes.replies(ApprovedSchema, "Approve payouts success.")
def approve(body: dict[str, Any], id: str, period: str) -> dict[str, int]:
    """Release a period's held payouts"""
    _, found = visible_period(id, period)
    entrants, seen = _entrants(found, body), int(body["asOf"]) if "asOf" in body else None
    approved = approve_payouts(actor(), found, body.get("revision"), entrants, seen)
    if unseen := count_unseen(found, seen, entrants):
        advice = "List the payouts, and approve with that list's asOf."
        warn([f"Still held, for a reason that you may not have seen: {unseen}. {advice}"])
    return {"approved": approved} | ({"unseen": unseen} if unseen else {})


@routes.post(f"{OF_PERIOD}/cancel")
@requires(Permission.PAYOUTS)
@routes.body(CancellationSchema)
@routes.replies(CancelledSchema, "Cancel payouts success.")
def cancel(body: dict[str, Any], id: str, period: str) -> dict[str, int]:
    """Cancel a period's unpaid payouts"""
    _, found = visible_period(id, period)
    entrants, seen = _entrants(found, body), body.get("revision")
    return {
        "cancelled": cancel_payouts(actor(), found, body["reason"], entrants, seen, body["includeEarlier"])
    }


@routes.get("/payouts")
@requires(Permission.PAYOUTS)
@routes.query(QueueQuery)
@routes.replies(PayoutSchema, "Read payouts success.", many=True)
def get_queue(paging: Paging, state: PayoutState) -> Reply:
    """List the payouts of every leaderboard that are in one state, such as `awaiting-delivery`"""
    where = {"__raw__": in_state(state), "community": viewer().community}
    payouts = Payout.some(paging.offset, paging.limit, "period", "position", "id", **where)
    return paging.reply(presented_payouts(payouts), Payout.how_many(**where))


@routes.exports("/payouts/to-send")
@requires(Permission.PAYOUTS)
def export_to_send(file_format: FileFormat) -> Response:
    """Export the cash and items that are left to send, with their winners' details"""
    with_emails = Permission.GET_USER_DATA in credential().permissions
    return download(file_format, download_to_send(actor(), file_format, with_emails), "to-send")


@routes.get("/payouts/<payoutId>")
@requires(Permission.LEADERBOARD, Permission.PAYOUTS, or_member=True)
@routes.replies(PayoutSchema, "Read payout success.")
def get_payout(payoutId: str) -> dict[str, object]:
    """Read a payout with its history"""
    payout = find_payout(viewer().community, payoutId)
    if not (viewer().sees_all or viewer().is_self(payout.entrant)):
        raise unknown_payout(payoutId)
    return presented_payouts([payout])[0]


@routes.post("/payouts/<payoutId>/claim")
@requires(Permission.PAYOUTS, or_member=True)
@routes.body(ClaimSchema)
@routes.replies(PayoutSchema, "Claim payout success.")
def claim(body: dict[str, Any], payoutId: str) -> dict[str, object]:
    """Fill in what a prize asks of its winner"""
    viewer().check_may_claim()
    member = viewer().member
    return presented_payouts(
        [claim_payout(actor(), payoutId, body["answers"], member.entrant if member else None)]
    )[0]


@routes.post("/payouts/<payoutId>/deliver")
@requires(Permission.PAYOUTS)
@routes.body(ReceiptSchema, required=False)
@routes.replies(PayoutSchema, "Deliver payout success.")
def deliver(body: dict[str, Any], payoutId: str) -> dict[str, object]:
    """Record that its cash and items have been sent"""
    return presented_payouts([deliver_payout(actor(), payoutId, Receipt(**body))])[0]


@routes.post("/payouts/<payoutId>/reference")
@requires(Permission.PAYOUTS)
@routes.body(ReferenceSchema)
@routes.replies(PayoutSchema, "Set reference success.")
def give_reference(body: dict[str, Any], payoutId: str) -> dict[str, object]:
    """Give a delivery its reference, or change it"""
    return presented_payouts([set_reference(actor(), payoutId, body["delivery"], body["reference"])])[0]


@routes.post("/payouts/<payoutId>/undeliver")
@requires(Permission.PAYOUTS)
@routes.body(UndoingSchema)
@routes.replies(PayoutSchema, "Undo delivery success.")
def undeliver(body: dict[str, Any], payoutId: str) -> dict[str, object]:
    """Undo a delivery that was not made, so that it is owed again"""
    return presented_payouts([undo_delivery(actor(), payoutId, body["delivery"], body["reason"])])[0]


@routes.post("/payouts/<payoutId>/reclaim")
@requires(Permission.PAYOUTS)
@routes.body(ReclaimSchema, required=False)
@routes.replies(PayoutSchema, "Reclaim payout success.")
def reclaim(body: dict[str, Any], payoutId: str) -> dict[str, object]:
    """Take back an overpayment, even into a negative balance"""
    return presented_payouts([reclaim_payout(actor(), payoutId, **body)])[0]


def _entrants(period: Period, body: dict[str, Any]) -> Sequence[str] | None:
    if "users" not in body:
        return None
    return resolve_members(period.community, body["users"], "users", with_erased=True)


def presented_payouts(payouts: Sequence[Payout]) -> list[dict[str, object]]:
    """Who acted, and the reasons that they noted, are for keys alone."""
    members = load_members(viewer().community, (payout.entrant for payout in payouts))
    sees_all = viewer().sees_all
    # A member is only ever given their own payouts.
    vouchers = vouchers_of(payouts, with_codes=viewer().sees_codes)

    def presented(payout: Payout) -> dict[str, object]:
        entitlement, answers = (
            payout.entitlement,
            dict(payout.entitlement.answers) if viewer().sees_claims else {},
        )
        member, holds = members[payout.entrant], entitlement.holds if entitlement.is_held else ()
        return {
            "_id": payout.id,
            "leaderboardId": payout.board,
            "periodId": payout.period,
            "user": Person.in_full(member)._replace(shows_external_id=sees_all),
            "rank": payout.rank,
            "prizeName": entitlement.prize_name,
            "coins": entitlement.owed.coins,
            "xp": entitlement.owed.xp,
            "cash": entitlement.owed.cash,
            "items": entitlement.owed.item_names,
            "vouchers": vouchers[payout.id],
            "credited": entitlement.credited,
            "toDeliver": entitlement.to_deliver if payout.state is PayoutState.AWAITING_DELIVERY else None,
            "claimBy": payout.claim_by,
            "lapsed": [win.name for win in entitlement.lapsed_awards],
            "awaitsVouchers": payout.empty_pool is not None,
            **({"sharedFields": entitlement.shared_fields} if sees_all else {}),
            "claimFields": [
                {
                    "name": each.name,
                    "type": each.type,
                    "isRequired": each.required,
                    "value": answers.get(each.name),
                }
                for each in entitlement.claim_fields
            ],
            "state": payout.state,
            "holdReason": entitlement.hold if holds and sees_all else None,
            **({"holdReasons": holds, "isSuspended": member.status is Status.SUSPENDED} if sees_all else {}),
            "revision": payout.revision,
            "step": payout.step,
            "deliveries": [each._asdict() for each in payout.deliveries],
            "history": [
                each if sees_all else structs.replace(each, by=None, reason=None) for each in payout.history
            ],
        }

    return [presented(payout) for payout in payouts]
