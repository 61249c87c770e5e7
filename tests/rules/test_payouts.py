from hypothesis import given
from hypothesis import strategies as st

from app.rules.claims import ClaimField
from app.rules.numbers import Amount
from app.rules.payouts import Entitlement, PayoutState
from app.rules.prizes import Award
from app.rules.rewards import Reward


def award(coins, xp=0, *asks):
    return Award("Prize", Reward(Amount.of(coins), Amount.of(xp)), 1, 0, claim_fields=asks)


def test_a_payout_is_held_then_awaits_its_claim_then_is_pending_then_paid():
    held = Entitlement().awarded(award(100, 0, ClaimField("size", required=True)), is_approved=False)
    claimed = held.approved().claimed({"size": " M "})

    states = [each.state for each in (held, held.approved(), claimed, claimed.paid())]

    assert states == ["held", "awaiting-claim", "pending", "paid"]
    assert claimed.answers == (("size", "M"),)


def test_a_prize_without_coins_or_xp_is_still_paid_once():
    pending = Entitlement().awarded(award(0), is_approved=True)

    assert (pending.state, pending.paid().state) == ("pending", "paid")


def test_more_of_one_currency_and_less_of_the_other_is_topped_up_and_then_overpaid():
    changed = Entitlement().awarded(award(100), True).paid().awarded(award(40, 5), True)

    assert (changed.state, changed.shortfall, changed.excess) == (
        "pending",
        award(0, 5).reward,
        award(60).reward,
    )
    assert (changed.paid().state, changed.paid().reclaimed().state) == ("overpaid", "paid")


def test_the_same_prize_under_a_new_revision_keeps_its_approval():
    assert Entitlement().awarded(award(100), True).awarded(award(100), False).state == "pending"


def test_a_cancellation_outlasts_a_revision_without_a_prize():
    cancelled = Entitlement().awarded(award(100), True).cancelled()

    assert cancelled.awarded(award(100), True).state == "cancelled"
    assert cancelled.awarded(None, True).awarded(award(100), True).state == "cancelled"
    assert cancelled.awarded(None, True).awarded(award(50), True).state == "held"


awards = st.none() | st.builds(award, st.sampled_from([0, 5, 100]), st.sampled_from([0, 7]))
steps = st.tuples(awards, st.booleans()) | st.sampled_from(
    ["approved", "cancelled", "paid", "paid", "reclaimed"]
)


@given(st.lists(steps, min_size=5, max_size=30))
def test_no_history_credits_more_than_was_ever_owed_or_pays_twice_in_a_revision(history):
    entitlement, most_owed, is_paid = Entitlement(), Reward(), False

    for step in history:
        if isinstance(step, tuple):
            entitlement, is_paid = entitlement.awarded(*step), False
            most_owed += entitlement.owed.beyond(most_owed)
        elif step != "paid":
            entitlement = getattr(entitlement, step)()
        elif entitlement.state is PayoutState.PENDING:
            assert not is_paid
            entitlement, is_paid = entitlement.paid(), True
        assert not entitlement.credited.beyond(most_owed)
        assert not Reward().beyond(entitlement.credited)
