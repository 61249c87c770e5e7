"""What one entrant is owed for one period, and how far it has got."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from msgspec import Struct, structs

from app.errors import ConflictError
from app.rules.claims import ClaimField
from app.rules.holds import Hold, ordered
from app.rules.prizes import Award
from app.rules.rewards import Reward


class PayoutState(StrEnum):
    HELD = "held"
    AWAITING_CLAIM = "awaiting-claim"
    PENDING = "pending"
    AWAITING_DELIVERY = "awaiting-delivery"
    PAID = "paid"
    OVERPAID = "overpaid"
    CANCELLED = "cancelled"


RELEASED = (PayoutState.AWAITING_CLAIM, PayoutState.PENDING, PayoutState.AWAITING_DELIVERY)
UNPAID = (PayoutState.HELD, *RELEASED)


class Account(Struct, frozen=True, omit_defaults=True):
    """The state of a payout follows from these facts alone."""

    award: Award | None = None
    credited: Reward = Reward()
    """All that they have been given: credited, issued or delivered."""
    holds: tuple[Hold, ...] = ()
    cancelled_awards: tuple[Award, ...] = ()
    """They stay cancelled, however often corrections take them away and bring them back."""
    is_erased: bool = False
    answers: tuple[tuple[str, str], ...] = ()
    shared_fields: tuple[str, ...] = ()
    """Those whose value they were found to share with someone else."""

    @property
    def hold(self) -> Hold | None:
        return self.holds[-1] if self.holds else None

    @property
    def prize_name(self) -> str | None:
        return self.award.name if self.award else None

    @property
    def owed(self) -> Reward:
        return self.award.owed if self.award else Reward()

    @property
    def shortfall(self) -> Reward:
        return self.owed.beyond(self.credited)

    @property
    def to_deliver(self) -> Reward:
        return self.shortfall.for_delivery

    @property
    def to_credit(self) -> Reward:
        """The part of the shortfall that needs no person."""
        return structs.replace(self.shortfall, cash=(), goods=())

    @property
    def excess(self) -> Reward:
        return self.credited.beyond(self.owed)

    @property
    def claim_fields(self) -> tuple[ClaimField, ...]:
        return self.award.claim_fields if self.award else ()

    @property
    def unanswered(self) -> list[str]:
        answers = dict(self.answers)
        return [field.name for field in self.claim_fields if field.required and field.name not in answers]

    @property
    def is_cancelled(self) -> bool:
        return self.is_erased or any(_is_same(self.award, each) for each in self.cancelled_awards)

    @property
    def state(self) -> PayoutState:
        if self.shortfall and not self.is_cancelled:
            if self.holds:
                return PayoutState.HELD
            if self.unanswered:
                return PayoutState.AWAITING_CLAIM
            return PayoutState.PENDING if self.to_credit else PayoutState.AWAITING_DELIVERY
        if self.excess:
            return PayoutState.OVERPAID
        return PayoutState.CANCELLED if self.shortfall or self.award is None else PayoutState.PAID

    def awarded(self, award: Award | None, is_approved: bool) -> "Account":
        """Under a new revision, which `is_approved` if its payouts need nobody's approval."""
        new = structs.replace(self, award=award)
        if new.owed == self.owed or not new.shortfall:
            return new
        if self.cancelled_awards:
            return new.held(Hold.CANCELLED_BEFORE)
        # It may be the same thing under a new name, which only a person can tell.
        if new.shortfall.things and new.excess.things:
            return new.held(Hold.REPLACES_ITEM)
        return new if is_approved else new.held(Hold.APPROVAL)

    def claimed(self, given: Mapping[str, str]) -> "Account":
        """An empty answer clears the earlier one."""
        if self.award is None or self.is_erased or self.state is PayoutState.CANCELLED:
            raise ConflictError("This payout has no prize left to claim.", "PAYOUT_NOT_CLAIMABLE")
        asked = {field.name: field for field in self.claim_fields}
        answers = dict(self.answers)
        for name, answer in ((name, text.strip()) for name, text in given.items()):
            if name not in asked:
                raise ClaimField(name).error(f"is not asked for; this prize asks for {list(asked)}.")
            if self.state not in UNPAID and answers.get(name, answer) != answer:
                raise asked[name].error("cannot change once paid.", ConflictError, "PAYOUT_ALREADY_CLAIMED")
            if answer and answer != answers.get(name):
                asked[name].check(answer)
            answers[name] = answer
        account = structs.replace(self, answers=tuple(each for each in answers.items() if each[1]))
        if account.unanswered:
            raise asked[account.unanswered[0]].error("is required to claim this prize.", wanted="any")
        return account

    def approved(self) -> "Account":
        return structs.replace(self, holds=())

    def held(self, *reasons: Hold) -> "Account":
        return structs.replace(self, holds=ordered(*self.holds, *reasons))

    def without(self, *reasons: Hold) -> "Account":
        return structs.replace(self, holds=tuple(each for each in self.holds if each not in reasons))

    def sharing(self, fields: Sequence[str], is_new_value: bool = False) -> "Account":
        """Held, unless it is no news: an approval may have taken it into account."""
        known = tuple(dict.fromkeys((*self.shared_fields, *fields)))
        if fields and (is_new_value or known != self.shared_fields):
            return structs.replace(self, shared_fields=known).held(Hold.SHARED_VALUE)
        return self

    def cancelled(self) -> "Account":
        awards = (*self.cancelled_awards, self.award) if self.award else self.cancelled_awards
        return structs.replace(self, cancelled_awards=awards)

    def paid(self) -> "Account":
        return structs.replace(self, credited=self.credited + self.to_credit)

    def delivered(self) -> "Account":
        if self.state is not PayoutState.AWAITING_DELIVERY:
            raise ConflictError(
                f"This payout is {self.state}, and not awaiting delivery.", "PAYOUT_NOT_AWAITING_DELIVERY"
            )
        return structs.replace(self, credited=self.credited + self.to_deliver)

    def reclaimed(self) -> "Account":
        return structs.replace(self, credited=self.credited.beyond(self.excess))

    def erased(self) -> "Account":
        return structs.replace(self, answers=(), is_erased=True)


def _is_same(award: Award | None, other: Award) -> bool:
    """A new name makes no new prize, not even of a thing that is known by its name alone."""
    if award is None or award.reward != other.reward:
        return False
    return award.owed == other.owed or award.place == other.place
