"""A period gives out no more than its prizes and its budget, unless a person has agreed to the amount."""

import pytest

from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.limits import Budget
from app.rules.numbers import Amount
from tests.support.api import definition, paying, prize, run_jobs
from tests.support.contests import enter
from tests.support.prizes import IBAN, act, awarding, cash_prize, fill, usd

PASSING_DOWN = {"claimWithinMinutes": 60, "unclaimedPrizes": "pass-down"}
SIX = {"ann": 60, "bob": 50, "cy": 40, "dee": 30, "eve": 20, "fay": 10}
PHONE = prize(1, 0, item="Phone", customFields=IBAN)


def finished(api, scores=SIX, **settings):
    board = api.board(**settings)
    api.score(**scores)
    board.finish()
    return board


def miss_deadline(time, times=1):
    for _ in range(times):
        time.advance(minutes=61)
        run_jobs()


def holds(board):
    return {name: each["holdReason"] for name, each in board.payouts().items() if each["holdReason"]}


def approve(board, **body):
    answer = board.post("/periods/all-time/approve", body)
    run_jobs()
    return answer


def as_of(board):
    return board.get("/periods/all-time/payouts").meta["asOf"]


def test_second_prize_is_given_once_however_many_let_the_first_lapse(api, time):
    fill(api, *"ABCDEF")
    board = finished(api, **paying(PHONE, prize(2, 50, voucherPool="Shop")), **PASSING_DOWN)

    miss_deadline(time, 7)

    assert api.coins(*SIX) == [0, 50, 0, 0, 0, 0]
    assert api.get("/v1/voucher-pools").data[0]["available"] == 5
    assert board.states() == dict.fromkeys(SIX, "cancelled") | {"bob": "paid"}
    assert api.problems() == []


def test_a_prize_that_was_given_passes_down_only_if_a_person_agrees_or_takes_it_back(api, time):
    board = finished(api, **paying(PHONE, 50), **PASSING_DOWN)
    miss_deadline(time)
    act(board, "bob", "claim", fields={"IBAN": "GB02"})
    run_jobs()
    assert (holds(board), api.coins("bob", "cy")) == ({"cy": "over-prizes"}, [50, 0])

    act(board, "bob", "reclaim")
    run_jobs()

    assert (holds(board), api.coins("bob", "cy"), api.problems()) == ({}, [0, 50], [])


def test_the_next_prize_passes_down_by_itself_once_a_claim_leaves_room(api, time):
    board = finished(api, **paying(prize(1, 1000, customFields=IBAN), 50), **PASSING_DOWN)
    miss_deadline(time)
    assert holds(board) == {"cy": "over-prizes"}

    act(board, "bob", "claim", fields={"IBAN": "GB02"})
    run_jobs()

    assert (api.coins("ann", "bob", "cy"), api.problems()) == ([0, 1000, 50], [])


def test_an_item_that_was_yet_to_be_sent_is_kept_by_one_who_lets_a_better_prize_lapse(api, time):
    board = finished(api, **paying(PHONE, prize(2, 0, item="Mug")), **PASSING_DOWN)

    miss_deadline(time, 2)

    payouts = board.payouts()
    assert (payouts["bob"]["toDeliver"]["items"], payouts["bob"]["lapsed"]) == (["Mug"], ["Prize 1"])
    assert (payouts["cy"]["state"], payouts["cy"]["items"], api.problems()) == (
        "awaiting-claim",
        ["Phone"],
        [],
    )


def test_tied_members_who_let_a_better_prize_lapse_go_back_to_their_shares(api, time):
    prizes = paying(prize(1, 1000, customFields=IBAN), 50)
    board = finished(
        api, {"ann": 9, "bob": 5, "cy": 5, "dee": 1}, **prizes, tiePolicy="split", **PASSING_DOWN
    )

    miss_deadline(time, 2)

    assert board.states() == {"ann": "cancelled", "bob": "paid", "cy": "paid", "dee": "awaiting-claim"}
    assert (api.coins("bob", "cy", "dee"), board.payouts()["dee"]["coins"]) == ([25, 25, 0], 1000)
    assert api.problems() == []


@pytest.mark.parametrize(
    ("given", "corrected"),
    [
        (cash_prize(1, 500), prize(1, 0, cash={"amount": 500, "currency": "EUR"})),
        (prize(1, 0, item="Phone"), cash_prize(1, 500)),
        (cash_prize(1, 500), prize(1, 500)),
        (prize(1, 500), cash_prize(1, 500)),
    ],
)
def test_a_prize_that_was_given_and_is_corrected_to_another_form_is_held(api, given, corrected):
    board = finished(api, **paying(given))
    act(board, "ann", "deliver")

    board.correct(prizes=[corrected])
    run_jobs()

    assert (holds(board), api.problems()) == ({"ann": "replaces-item"}, [])


def test_another_form_is_held_although_a_correction_took_the_prize_away_in_between(api):
    board = finished(api, **paying(500))
    board.correct(prizes=[])

    board.correct(prizes=[cash_prize(1, 500)])

    assert holds(board) == {"ann": "replaces-item"}


def test_a_correction_says_how_far_it_takes_the_period_beyond_its_prizes(api):
    board = finished(api, **paying(100, 30))

    assert board.correct(disqualify=["ann"], dryRun=True).data["beyondPrizes"] == {"coins": 100, "xp": 0}
    board.correct(disqualify=["ann"])
    run_jobs()
    assert board.correct(disqualify=["cy"], dryRun=True).data["beyondPrizes"]["coins"] == 130


def test_a_correction_releases_what_is_over_the_prizes_only_by_making_room(api, time):
    board = finished(
        api, {"ann": 9, "bob": 5, "cy": 5, "dee": 5}, **paying(PHONE), tiePolicy="duplicate", **PASSING_DOWN
    )
    miss_deadline(time)

    board.correct()
    assert holds(board) == {"cy": "over-prizes", "dee": "over-prizes"}
    board.correct(disqualify=["bob"])
    assert (board.states()["cy"], holds(board)) == ("awaiting-claim", {"dee": "over-prizes"})
    miss_deadline(time)

    assert (board.states()["dee"], api.problems()) == ("awaiting-claim", [])


def test_a_prize_without_an_upper_bound_is_held(api):
    per_point = awarding(("threshold", {"coins": 1, "times": "score"}))

    board = finished(api, {"ann": 1_798_749_000}, **per_point)

    assert (holds(board), api.coins("ann")) == ({"ann": "unbounded"}, [0])
    assert "no upper limit" in api.post("/v1/leaderboards", definition(**per_point)).text


def test_a_bound_in_the_formula_needs_no_budget(api):
    finished(api, {"ann": 1_798_749_000}, **awarding(("threshold", {"coins": 1, "times": "min(score, 70)"})))

    assert api.coins("ann") == [70]


def test_a_budget_holds_what_would_pass_it_and_pays_the_rest(api):
    per_point = awarding(("threshold", {"coins": 1, "times": "score"}))
    board = finished(
        api, {"ann": 1_798_749_000, "bob": 60, "cy": 50, "dee": 40}, **per_point, budget={"coins": 100}
    )

    assert (holds(board), api.coins("bob", "dee")) == ({"ann": "over-budget", "cy": "over-budget"}, [60, 40])

    approve(board, users=["cy"])

    assert (api.coins("ann", "cy"), api.problems()) == ([0, 50], [])


@pytest.mark.parametrize(
    ("row", "budget"),
    [
        ({"xp": 5}, {"xp": 9}),
        ({"cash": usd(5)}, {"cash": [usd(5)]}),
        ({"item": "Mug"}, {"items": {"Mug": 1}}),
        ({"prizeName": "Hug"}, {"items": {"Hug": 1}}),
        ({"voucherPool": "Shop"}, {"vouchers": {"Shop": 1}}),
    ],
)
def test_each_unit_has_its_budget_and_a_tie_cannot_pass_it(api, row, budget):
    fill(api, "A", "B")

    board = finished(
        api, {"ann": 5, "bob": 5}, **paying(prize(1, 0) | row), tiePolicy="duplicate", budget=budget
    )

    assert (holds(board), api.problems()) == ({"bob": "over-budget"}, [])
    assert board.get().data["budget"] == budget
    assert "budget" not in board.seen_by(api.as_member("ann")).get().data


def test_a_correction_stays_within_the_budget_and_its_preview_says_so(api):
    board = finished(api, **paying(100), budget={"coins": 150})

    assert board.correct(disqualify=["ann"], dryRun=True).data["payouts"] == {"held": 1, "overpaid": 1}
    board.correct(disqualify=["ann"])
    run_jobs()

    assert (holds(board), api.coins("bob")) == ({"bob": "over-budget"}, [0])


@pytest.mark.parametrize(
    ("budget", "refusal"),
    [
        ({"coin": 5}, "budget.coin is not one of"),
        ({"coins": -1}, "budget.coins cannot be negative"),
        ({"cash": [usd(1), usd(2)]}, "repeats USD"),
        ({"cash": [{"amount": 1, "currency": "DOLLAR"}]}, "no currency"),
        ({"items": ["Mug"]}, "budget.items must be an object"),
        ({"items": {"Mug": 1.5}}, "whole number"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(api, budget, refusal):
    answer = api.post("/v1/leaderboards", definition(**paying(10), budget=budget))

    assert (answer.status, refusal in answer.detail) == (400, True), answer.text


@pytest.mark.parametrize(
    ("budget", "warning"),
    [({"xp": 5}, "limits XP, which no prize gives"), ({"coins": 5}, "add up to more coins")],
)
def test_a_budget_that_does_not_match_the_prizes_draws_a_warning(api, budget, warning):
    assert warning in api.post("/v1/leaderboards", definition(**paying(10), budget=budget)).text


def test_an_approval_covers_only_what_was_shown(api):
    board = finished(
        api,
        **paying(prize((1, 3), 100, customFields=IBAN)),
        holdWinnersSharing=["IBAN"],
        budget={"coins": 200},
    )
    shown = as_of(board)
    assert holds(board) == {"cy": "over-budget"}
    for name in ("ann", "bob"):
        act(board, name, "claim", fields={"IBAN": "GB01"})

    assert approve(board, asOf=shown).data == {"approved": 1, "unseen": 2}
    assert approve(board).data == {"approved": 0, "unseen": 2}
    assert holds(board) == {"ann": "shared-value", "bob": "shared-value"}
    assert approve(board, asOf=as_of(board)).data == {"approved": 2}
    assert (api.coins("ann", "bob"), api.problems()) == ([100, 100], [])


def test_an_approval_with_the_mark_of_no_list_is_refused(api):
    board = finished(api, **paying(100), requirePrizeApproval=True)

    assert approve(board, asOf=str(int(as_of(board)) + 1000)).status == 400


def test_a_list_marks_suspended_winners(api):
    board = finished(api, **paying(100, 50), requirePrizeApproval=True)
    api.patch("/v1/users/bob", {"status": "suspended"})

    assert [each["isSuspended"] for each in board.payouts().values()] == [False, True]


def test_verify_finds_what_was_given_beyond_the_prizes(api, time, monkeypatch):
    monkeypatch.setattr(Period, "has_limits", False)
    finished(api, **paying(PHONE, 50), **PASSING_DOWN)

    miss_deadline(time)

    assert Payout.how_many(state="paid") == 1
    assert ["50 coins more than its prizes" in each for each in api.problems()] == [True]


def test_verify_finds_what_was_given_beyond_the_budget(api):
    finished(api, **paying(100))

    Period.objects.update(budget=Budget(Amount.of(99)))

    assert ["more coins than its budget" in each for each in api.problems()] == [True]


@pytest.mark.parametrize("payout", ["each", "split"])
def test_a_team_that_lets_a_better_prize_lapse_keeps_its_own(api, time, payout):
    teams = {"payout": payout, "prizes": [prize(1, 0, 900, customFields=IBAN), prize(2, 50)]}
    board = api.board(teams=teams, enablePrizePool=True, **PASSING_DOWN)
    for team, members in (("Red", ("ann", "bob")), ("Blue", ("cy", "dee")), ("Green", ("eve", "fay"))):
        enter(board, *members, team=team)
    api.score(**SIX)
    board.finish()

    miss_deadline(time, 2)

    part = 50 if payout == "each" else 25
    assert api.coins(*SIX) == [0, 0, part, part, 0, 0]
    assert [board.states()[name] for name in ("cy", "eve")] == ["paid", "awaiting-claim"]
    assert api.problems() == []
