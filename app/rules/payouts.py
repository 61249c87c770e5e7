"""What one entrant is owed for one period, and how far it has got."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from msgspec import Struct, structs

from app.errors import ConflictError
from app.rules.claims import ClaimField
from app.rules.holds import LIMITS, OF_A_PRIZE, Hold, ordered
from app.rules.prizes import Award, combined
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


class Entitlement(Struct, frozen=True, omit_defaults=True):
    """The state of a payout follows from these facts alone."""

    award: Award | None = None
    credited: Reward = Reward()
    """All that they have been given: credited, issued or delivered."""
    holds: tuple[Hold, ...] = ()
    cancelled_awards: tuple[Award, ...] = ()
    """They stay cancelled, however often corrections take them away and bring them back."""
    lapsed_awards: tuple[Award, ...] = ()
    """Single wins that were not claimed in time. So do they, until the winner is reinstated."""
    kept: Award | None = None
    """What was theirs before another prize passed down to them, for as long as that is uncertain."""
    is_kept_held: bool = False
    """Whether that was itself still held."""
    is_passed_down: bool = False
    """Whether it comes from someone's silence, and not from a result that a person answers for."""
    is_agreed: bool = False
    """Whether a person has approved this very amount."""
    is_erased: bool = False
    answers: tuple[tuple[str, str], ...] = ()
    shared_fields: tuple[str, ...] = ()
    """Those whose value they were found to share with someone else."""

    @property
    def hold(self) -> Hold | None:
        return self.holds[-1] if self.holds else None

    @property
    def is_held(self) -> bool:
        """Whether it waits for a person, even while what was `kept` is being given."""
        return bool(self.holds) and self.state in UNPAID

    @property
    def lapsed_wins(self) -> list[Award]:
        return [
            win
            for win in (self.award.wins if self.award and self.lapsed_awards else ())
            if win.needs_claim and any(_is_same_win(win, each) for each in self.lapsed_awards)
        ]

    @property
    def has_lapsed(self) -> bool:
        """Whether a deadline has left them with nothing."""
        return bool(self.lapsed_awards) and not self._live_wins

    @property
    def prize(self) -> Award | None:
        """The award without what has lapsed, unless that is all of it."""
        if self.has_gone_back:
            return self.kept
        return (self.lapsed_awards and combined(*self._live_wins)) or self.award

    @property
    def prize_name(self) -> str | None:
        return prize.name if (prize := self.prize) else None

    @property
    def owed(self) -> Reward:
        return prize.owed if (prize := self.prize) else Reward()

    @property
    def shortfall(self) -> Reward:
        return self.owed.beyond(self.credited)

    @property
    def kept_due(self) -> Award | None:
        """What they had before a prize that is held, while they have yet to be given it."""
        if self.kept is None or self.is_kept_held or self.is_cancelled or self._was_cancelled(self.kept):
            return None
        is_free = self.holds and all(hold in OF_A_PRIZE for hold in self.holds)
        return self.kept if is_free and self.shortfall and self.kept.owed.beyond(self.credited) else None

    @property
    def due_prize(self) -> Award | None:
        """The one that is given next."""
        return self.kept_due or self.prize

    @property
    def due_name(self) -> str | None:
        return prize.name if (prize := self.due_prize) else None

    @property
    def due(self) -> Reward:
        return prize.owed if (prize := self.due_prize) else Reward()

    @property
    def to_deliver(self) -> Reward:
        return self.due.beyond(self.credited).for_delivery

    @property
    def to_credit(self) -> Reward:
        """The part of the shortfall that needs no person, and no claim that has yet to be made."""
        due = _total(self._claimed_wins) if self.unanswered and not self.kept_due else self.due
        return structs.replace(due.beyond(self.credited), cash=(), goods=())

    @property
    def excess(self) -> Reward:
        return self.credited.beyond(self.owed | self.kept.owed if self.kept else self.owed)

    @property
    def commitment(self) -> Reward:
        """The most that they may end up with, if nobody approves anything more."""
        if self.is_cancelled:
            return self.credited.counted
        kept = self.kept.owed if self.kept else Reward()
        if self.is_over_limit:
            return (self.credited | kept).counted
        # If they lapse, they keep the lesser prize while the better goes on. A tie's pool holds both already.
        alone = [win for win in self.unclaimed_wins if win.tied == 1]
        rest = _total(win for win in self._live_wins if win not in alone)
        return (self.credited | (kept | rest) + _total(alone)).counted

    @property
    def is_over_limit(self) -> bool:
        return any(hold in LIMITS for hold in self.holds)

    @property
    def claim_fields(self) -> tuple[ClaimField, ...]:
        """With those of an earlier prize that is being given, as its sender needs the answers."""
        fields = prize.claim_fields if (prize := self.prize) else ()
        earlier = kept.claim_fields if (kept := self.kept_due) else ()
        return (*fields, *(each for each in earlier if all(each.name != field.name for field in fields)))

    @property
    def unanswered(self) -> list[str]:
        return self._lacking(self.claim_fields)

    @property
    def unclaimed_wins(self) -> list[Award]:
        return [win for win in self._live_wins if self._lacking(win.claim_fields)]

    @property
    def has_gone_back(self) -> bool:
        """Whether the prize that passed down is cancelled, and the one that they had is not."""
        return bool(self.kept) and self._was_cancelled(self.award) and not self._was_cancelled(self.kept)

    @property
    def is_cancelled(self) -> bool:
        return (
            self.is_erased or self.has_lapsed or (self._was_cancelled(self.award) and not self.has_gone_back)
        )

    @property
    def state(self) -> PayoutState:
        if self.shortfall and not self.is_cancelled:
            if self.kept_due:
                return PayoutState.PENDING if self.to_credit else PayoutState.AWAITING_DELIVERY
            if self.holds:
                return PayoutState.HELD
            if self.to_credit:
                return PayoutState.PENDING
            return PayoutState.AWAITING_CLAIM if self.unanswered else PayoutState.AWAITING_DELIVERY
        if self.excess:
            return PayoutState.OVERPAID
        return PayoutState.CANCELLED if self.shortfall or self.award is None else PayoutState.PAID

    def releases_more_than(self, old: "Entitlement") -> bool:
        """Whether something that was not on its way to them now is, or has ceased to need a claim."""
        if self.state not in RELEASED:
            return False
        if old.state not in RELEASED or self.due.beyond(self.credited).beyond(old.due.beyond(old.credited)):
            return True
        return bool(old.unanswered) and not self.unanswered and self.answers == old.answers

    def awarded(self, award: Award | None, is_approved: bool, is_passed_down: bool = False) -> "Entitlement":
        """Under a new revision, which `is_approved` if its payouts need nobody's approval."""
        new = structs.replace(self, award=award)
        is_revived = self.is_cancelled and not new.is_cancelled
        if new.owed == self.owed and not is_revived:
            return new
        kept = self._certain if is_passed_down else None
        new = structs.replace(
            new,
            kept=kept,
            is_kept_held=kept is not None and self._is_certain_held,
            is_passed_down=is_passed_down,
            is_agreed=False,
        )
        if new.has_gone_back:
            return new._without_new_prize()
        if not new.shortfall:
            return new
        if self.cancelled_awards or (self.lapsed_awards and not is_passed_down):
            return new.held(Hold.CANCELLED_BEFORE)
        if not is_passed_down and new._may_replace(self.award):
            return new.held(Hold.REPLACES_ITEM)
        return new if is_approved else new.held(Hold.APPROVAL)

    def settled(self) -> "Entitlement":
        """Once the new prize is certain, there is no lesser one to go back to."""
        if self.kept is None or self._is_in_question or self.unclaimed_wins or self.lapsed_wins:
            return self
        return self if self.has_gone_back else structs.replace(self, kept=None, is_kept_held=False)

    def claimed(self, given: Mapping[str, str]) -> "Entitlement":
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
        entitlement = structs.replace(self, answers=tuple(each for each in answers.items() if each[1]))
        if entitlement.unanswered:
            raise asked[entitlement.unanswered[0]].error("is required to claim this prize.", wanted="any")
        return entitlement

    def approved(self) -> "Entitlement":
        is_kept_held = self.is_kept_held and not self.has_gone_back
        return structs.replace(self, holds=(), is_agreed=True, is_kept_held=is_kept_held)

    def within_limits(self) -> "Entitlement":
        return self.without(*LIMITS)

    def held(self, *reasons: Hold) -> "Entitlement":
        return structs.replace(self, holds=ordered(*self.holds, *reasons))

    def without(self, *reasons: Hold) -> "Entitlement":
        return structs.replace(self, holds=tuple(each for each in self.holds if each not in reasons))

    def sharing(self, fields: Sequence[str], is_new_value: bool = False) -> "Entitlement":
        """Held, unless it is no news: an approval may have taken it into account."""
        known = tuple(dict.fromkeys((*self.shared_fields, *fields)))
        if fields and (is_new_value or known != self.shared_fields):
            return structs.replace(self, shared_fields=known).held(Hold.SHARED_VALUE)
        return self

    def cancelled(self) -> "Entitlement":
        """All of it."""
        return self._cancelling(self.award, self.kept)

    def prize_cancelled(self) -> "Entitlement":
        """If it had passed down to them, they go back to the one that they had. A repeat changes nothing."""
        if self.has_gone_back:
            return self
        new = self._cancelling(self.award)
        return new._without_new_prize() if new.has_gone_back else self.cancelled()

    def lapsed(self) -> "Entitlement":
        return structs.replace(self, lapsed_awards=(*self.lapsed_awards, *self.unclaimed_wins))

    def reopened(self, is_approved: bool) -> "Entitlement":
        """What had lapsed is given anew, so it needs approval wherever a new prize would."""
        if not self.lapsed_awards:
            return self
        new = structs.replace(self, lapsed_awards=(), is_agreed=False)
        return new if is_approved else new.held(Hold.APPROVAL)

    def paid(self) -> "Entitlement":
        return structs.replace(self, credited=self.credited + self.to_credit)

    def delivered(self) -> "Entitlement":
        if self.state is not PayoutState.AWAITING_DELIVERY:
            raise ConflictError(
                "This payout is {state}, and not awaiting delivery.",
                "PAYOUT_NOT_AWAITING_DELIVERY",
                state=self.state,
            )
        return structs.replace(self, credited=self.credited + self.to_deliver)

    def overtaken(self, sent: Reward) -> "Entitlement":
        """They were sent what was due before a change. A person decides if another thing goes on top."""
        new = structs.replace(self, credited=self.credited + sent)
        return new.held(Hold.REPLACES_ITEM) if new.excess.for_delivery and new.state in UNPAID else new

    def undelivered(self, sent: Reward) -> "Entitlement":
        return structs.replace(self, credited=self.credited.beyond(sent))

    def reclaimed(self) -> "Entitlement":
        return structs.replace(self, credited=self.credited.beyond(self.excess))

    def erased(self) -> "Entitlement":
        return structs.replace(self, answers=(), is_erased=True)

    @property
    def _live_wins(self) -> list[Award]:
        if self.kept and self.has_gone_back:
            return list(self.kept.wins)
        lapsed = self.lapsed_wins
        return [win for win in (self.award.wins if self.award else ()) if win not in lapsed]

    @property
    def _claimed_wins(self) -> list[Award]:
        return [win for win in self._live_wins if not self._lacking(win.claim_fields)]

    @property
    def _certain(self) -> Award | None:
        """What is theirs, whatever they or others do."""
        if self._is_only_kept_certain:
            return self.kept
        wins = self._claimed_wins
        sources = {win.source for win in wins}
        return combined(
            *wins, *(win for win in (self.kept.wins if self.kept else ()) if win.source not in sources)
        )

    @property
    def _is_only_kept_certain(self) -> bool:
        return self.is_over_limit or self.is_cancelled or (self.kept is not None and self._is_in_question)

    @property
    def _is_certain_held(self) -> bool:
        return self.is_kept_held or (self._is_in_question and not self._is_only_kept_certain)

    @property
    def _is_in_question(self) -> bool:
        return self.is_over_limit or (any(hold in OF_A_PRIZE for hold in self.holds) and bool(self.shortfall))

    def _was_cancelled(self, award: Award | None) -> bool:
        return any(_is_same(award, each) for each in self.cancelled_awards)

    def _cancelling(self, *awards: Award | None) -> "Entitlement":
        new = (each for each in awards if each and each not in self.cancelled_awards)
        return structs.replace(self, cancelled_awards=(*self.cancelled_awards, *new))

    def _without_new_prize(self) -> "Entitlement":
        """Its holds go with it."""
        free = self.without(*OF_A_PRIZE)
        return free.held(Hold.APPROVAL) if self.is_kept_held else free

    def _lacking(self, fields: Iterable[ClaimField]) -> list[str]:
        return [field.name for field in fields if field.required and field.name not in dict(self.answers)]

    def _may_replace(self, old: Award | None) -> bool:
        """Whether it may be what they were given, in another form. Only a person can tell."""
        excess, shortfall = self.excess, self.shortfall
        has_moved = bool(old and self.award and old.place != self.award.place)
        # Between coins and XP, a reclaim puts it right.
        return excess != excess.for_wallet or (
            bool(excess) and not has_moved and shortfall != shortfall.for_wallet
        )


def _total(wins: Iterable[Award]) -> Reward:
    return sum((win.owed for win in wins), Reward())


def _is_same_win(win: Award, other: Award) -> bool:
    """Two thresholds may give the same, and only one be claimed."""
    is_same_rule = not win.kind or win.prize_index == other.prize_index or win.name == other.name
    return (
        (win.kind, bool(win.team)) == (other.kind, bool(other.team)) and is_same_rule and _is_same(win, other)
    )


def _is_same(award: Award | None, other: Award) -> bool:
    """A new name makes no new prize, not even of a thing that is known by its name alone."""
    if award is None or award.reward != other.reward:
        return False
    return award.owed == other.owed or award.place == other.place
