"""In format 2 a missed deadline cancelled a whole payout, and prizes passed down without a limit."""

from itertools import pairwise

from msgspec import structs

from app.results.archive import revisions_of, total_owed
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.claims import Unclaimed
from app.rules.holds import Hold
from app.rules.payouts import RELEASED, PayoutState
from app.rules.rewards import Reward
from app.storage.clock import clock

REASON = "The upgrade to format 3 worked its state out again."


def separate_lapses() -> None:
    """What needed no claim is owed again. It is held, since staff may have made up for it."""
    only_lapsed = {"history.what": {"$eq": "lapsed", "$ne": "cancelled"}}
    for payout in Payout.each(__raw__=only_lapsed | {"entitlement.cancelled_awards": {"$exists": True}}):
        wins = (win for award in payout.entitlement.cancelled_awards for win in award.wins)
        lapsed = tuple(win for win in wins if win.needs_claim)
        entitlement = structs.replace(payout.entitlement, cancelled_awards=(), lapsed_awards=lapsed)
        if entitlement.state in RELEASED and payout.state not in RELEASED:
            entitlement = entitlement.held(Hold.CANCELLED_BEFORE)
        payout.entitlement = entitlement
        _store(payout)


def release_what_needs_no_claim() -> None:
    for payout in Payout.each(
        state=PayoutState.AWAITING_CLAIM, __raw__={"entitlement.award.parts": {"$exists": True}}
    ):
        _store(payout)


def note_passing_down() -> None:
    for period in Period.each(revision__ne=None, __raw__={"claim_terms.unclaimed": Unclaimed.PASS_DOWN}):
        revisions = revisions_of(period)
        for old, new in pairwise(revisions):
            if unclaimed := tuple(sorted(new.rulings.forfeited - old.rulings.forfeited)):
                new.unclaimed = unclaimed
                new.update(unclaimed=unclaimed)
        if any(each.unclaimed for each in revisions):
            period.update(promised=total_owed([each for each in revisions if not each.unclaimed][-1]))
        payouts = Payout.each(community=period.community, period=period.id)
        period.update(committed=sum((each.entitlement.commitment for each in payouts), Reward()))


def _store(payout: Payout) -> None:
    if payout.entitlement.state is not payout.state:
        payout.record(payout.entitlement, "upgraded", clock.now(), reason=REASON)
    payout.save()
