"""What has become of a result since the close."""

from collections.abc import Iterator, Sequence

from app.queries.explanations import Explanation
from app.queries.statements.statement import Statement
from app.results.archive import ArchivedRanking
from app.results.payouts import Payout
from app.rules.holds import Hold
from app.rules.payouts import PayoutState
from app.rules.rewards import Reward


class Corrected(Statement):
    revision: int


class PayoutIs(Statement):
    """The state alone, of a prize that the result gives."""

    state: PayoutState


class Paid(Statement):
    to_wallet: Reward


class Held(Statement):
    hold: Hold | None
    """None if it only needs the usual approval."""


class AwaitsClaim(Statement):
    unanswered: Sequence[str]


class AwaitsDelivery(Statement):
    reward: Reward


class AwaitsCodes(Statement):
    pass


class OnItsWay(Statement):
    pass


class Lapsed(Statement):
    pass


class Overpaid(Statement):
    excess: Reward
    is_withdrawn: bool


class Cancelled(Statement):
    pass


class Withdrawn(Statement):
    pass


def revision(facts: Explanation) -> Iterator[Statement]:
    if isinstance(facts.ranking, ArchivedRanking) and (number := facts.ranking.revision.number or 0) > 1:
        yield Corrected(number)


def progress(facts: Explanation) -> Iterator[Statement]:
    if payout := facts.payout:
        if facts.row and facts.row.award:
            yield PayoutIs(payout.state)
        yield _stage(payout)


def _stage(payout: Payout) -> Statement:
    entitlement = payout.entitlement
    if payout.has_lapsed:
        return Lapsed()
    match payout.state:
        case PayoutState.PAID:
            return Paid(entitlement.credited.for_wallet)
        case PayoutState.HELD:
            return Held(None if entitlement.hold is Hold.APPROVAL else entitlement.hold)
        case PayoutState.AWAITING_CLAIM:
            return AwaitsClaim(entitlement.unanswered)
        case PayoutState.AWAITING_DELIVERY:
            return AwaitsDelivery(entitlement.to_deliver)
        case PayoutState.PENDING:
            return AwaitsCodes() if payout.empty_pool else OnItsWay()
        case PayoutState.OVERPAID:
            return Overpaid(entitlement.excess, entitlement.award is None)
        case PayoutState.CANCELLED:
            return Cancelled() if entitlement.award else Withdrawn()
