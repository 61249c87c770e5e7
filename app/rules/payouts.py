"""What one entrant is owed for one period, and how far it has got."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct, structs

from app.errors import ConflictError, InvalidError
from app.rules.prizes import Award, ClaimField, Reward


class PayoutState(StrEnum):
    HELD = "held"
    AWAITING_CLAIM = "awaiting-claim"
    PENDING = "pending"
    PAID = "paid"
    OVERPAID = "overpaid"
    CANCELLED = "cancelled"


UNPAID = (PayoutState.HELD, PayoutState.AWAITING_CLAIM, PayoutState.PENDING)


class Account(Struct, frozen=True):
    """The state of a payout follows from these facts alone."""

    award: Award | None = None
    credited: Reward = Reward()
    is_delivered: bool = False
    """Paid at least once, which matters for a prize that holds no coins or XP."""
    is_approved: bool = False
    is_cancelled: bool = False
    answers: tuple[tuple[str, str], ...] = ()

    @property
    def owed(self) -> Reward:
        return self.award.reward if self.award else Reward()

    @property
    def shortfall(self) -> Reward:
        return self.owed.beyond(self.credited)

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
    def state(self) -> PayoutState:
        is_due = self.award is not None and (bool(self.shortfall) or not self.is_delivered)
        if is_due and not self.is_cancelled:
            if not self.is_approved:
                return PayoutState.HELD
            return PayoutState.AWAITING_CLAIM if self.unanswered else PayoutState.PENDING
        if self.excess:
            return PayoutState.OVERPAID
        return PayoutState.CANCELLED if is_due or self.award is None else PayoutState.PAID

    def awarded(self, award: Award | None, is_approved: bool) -> "Account":
        """Under a new revision. A cancelled payout comes back only with another prize, and then held."""
        if _worth(award) == _worth(self.award):
            return structs.replace(self, award=award)
        is_approved = is_approved and not self.is_cancelled
        # A cancellation outlasts a revision without a prize, so that the next cannot pay unapproved.
        is_cancelled = self.is_cancelled and award is None
        return structs.replace(self, award=award, is_approved=is_approved, is_cancelled=is_cancelled)

    def claimed(self, given: Mapping[str, str]) -> "Account":
        if self.award is None or self.state is PayoutState.CANCELLED:
            raise ConflictError("This payout has no prize left to claim.", "PAYOUT_NOT_CLAIMABLE")
        asked = [field.name for field in self.claim_fields]
        answers = dict(self.answers)
        for name, answer in given.items():
            if name not in asked:
                raise InvalidError(f"fields.{name} is not asked for; this prize asks for {asked}.")
            if self.state not in UNPAID and answers.get(name, answer.strip()) != answer.strip():
                raise ConflictError(f"fields.{name} cannot change once paid.", "PAYOUT_ALREADY_CLAIMED")
            if answer.strip():
                answers[name] = answer.strip()
        account = structs.replace(self, answers=tuple(answers.items()))
        if account.unanswered:
            raise InvalidError(f"fields.{account.unanswered[0]} is required to claim this prize.")
        return account

    def approved(self) -> "Account":
        return structs.replace(self, is_approved=True)

    def held(self) -> "Account":
        return structs.replace(self, is_approved=False)

    def cancelled(self) -> "Account":
        return structs.replace(self, is_cancelled=True)

    def paid(self) -> "Account":
        return structs.replace(self, credited=self.credited + self.shortfall, is_delivered=True)

    def reclaimed(self) -> "Account":
        is_delivered = self.is_delivered and self.award is not None
        return structs.replace(self, credited=self.credited + -self.excess, is_delivered=is_delivered)

    def erased(self) -> "Account":
        return structs.replace(self, answers=(), is_cancelled=True)


def _worth(award: Award | None) -> tuple[str, Reward] | None:
    return (award.name, award.reward) if award else None
