"""From a published revision to credited wallets."""

from collections.abc import Sequence
from functools import partial

from bson import ObjectId

from app.communities.members import Status, load_members
from app.journal.outbox import announce
from app.ledger.events import Cause, Event
from app.ledger.writing import adjustment, append
from app.results.archive import Revision, find_revision, rows_of, winning_rows
from app.results.notices import wallet_moved
from app.results.payouts import Payout, save_payouts, take_turn
from app.results.periods import Period
from app.rules.payouts import PayoutState
from app.rules.prizes import Reward
from app.standings.ranking import Row
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.documents import derived_id
from app.storage.lanes import Turn, in_lane
from app.storage.transactions import in_order, transact

BATCH = 250


def draw_up(period_id: ObjectId) -> None:
    """Bring a period's payouts in line with its latest revision."""
    # On shards, only an ordered read waits for a payout whose commit is under way.
    with in_order():
        while (period := Period.one(id=period_id)).is_undrawn:
            revision = find_revision(period)
            for rows in batches(winning_rows(revision), BATCH):
                transact(
                    partial(
                        _draw, revision, [row.entrant for row in rows], {row.entrant: row for row in rows}
                    )
                )
            outdated = Payout.each(community=period.community, period=period.id, revision__lt=revision.number)
            for payouts in batches(outdated, BATCH):
                entrants = [payout.entrant for payout in payouts]
                transact(partial(_draw, revision, entrants, rows_of(revision, entrants)))
            Period.objects(id=period.id, revision=revision.number).update(is_undrawn=False)


def pay_period(community: ObjectId, period_id: ObjectId) -> None:
    draw_up(period_id)
    while in_lane(community, partial(_pay_some, period_id=period_id)) == BATCH:
        pass


def wallet_entry(turn: Turn, payout: Payout, delta: Reward, cause: Cause) -> Event:
    """Its key allows one credit and one reclaim for each period, entrant and revision."""
    key = f"{cause}/{payout.period}/{payout.entrant}/{payout.revision}"
    return adjustment(turn, payout.entrant, delta, cause, payout.id, key)


def _draw(revision: Revision, entrants: Sequence[str], rows: dict[str, Row]) -> None:
    period, now = take_turn(revision.period), clock.now()
    if period.revision is None or period.revision != revision.number:
        return
    known = {
        each.entrant: each
        for each in Payout.each(community=period.community, period=period.id, entrant__in=entrants)
    }
    moved, changed = [], []
    for entrant in entrants:
        payout = known.get(entrant) or _blank_payout(period, entrant)
        if payout.revision == period.revision:
            continue
        row = rows.get(entrant)
        payout.revision, payout.rank = period.revision, row.rank if row else None
        payout.position = row.position if row else revision.entrants
        account = payout.account.awarded(row.award if row else None, period.is_approved)
        if account != payout.account:
            payout.become(
                account, "awarded" if account.award else "withdrawn", now, revision.author, revision.reason
            )
            changed.append(payout)
        moved.append(payout)
    save_payouts(period, moved, changed)


def _blank_payout(period: Period, entrant: str) -> Payout:
    return Payout(
        id=derived_id(period.id, entrant),
        community=period.community,
        board=period.board,
        period=period.id,
        entrant=entrant,
        created_at=clock.now(),
    )


def _pay_some(turn: Turn, period_id: ObjectId) -> int:
    """The credits and the payouts' states commit together."""
    period = take_turn(period_id)
    if period.is_undrawn:
        return 0
    payouts = Payout.some(0, BATCH, state=PayoutState.PENDING, community=turn.community, period=period.id)
    members = load_members(turn.community, (payout.entrant for payout in payouts))
    entries = []
    for payout in payouts:
        if members[payout.entrant].status is Status.DELETED:
            payout.become(payout.account.erased(), "member erased", turn.now)
        else:
            entries.append(wallet_entry(turn, payout, payout.account.shortfall, Cause.PRIZE))
            payout.become(payout.account.paid(), "paid", turn.now)
    append(turn, entries)
    save_payouts(period, payouts)
    announce(turn.community, [wallet_moved(period, entry) for entry in entries])
    return len(payouts)
