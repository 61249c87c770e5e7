"""Conditions on prizes, one prize each, winning once, pools, own currencies and weighted teams."""

import hmac
from decimal import Decimal

import pytest

from app.results import summaries
from tests.api.campaigns.test_limits import PASSING_DOWN, holds, miss_deadline
from tests.support.api import DAILY, definition, paying, prize, run_jobs
from tests.support.contests import enter
from tests.support.hiding import showing
from tests.support.prizes import IBAN, act, awarding, cash_prize, usd
from tests.support.public_board import reasons, visit, words

SALES = {"measures": [{"name": "sales", "metric": "points", "aggregate": "count"}]} | showing("sales")
AFFILIATE = SALES | paying(
    prize(1, 500, when="sales >= 40"), prize(2, 250, when="sales >= 25"), prize(3, 100, when="sales >= 15")
)
VOLUME = {"measures": [{"name": "volume", "metric": "points"}], "rankingField": "volume"}
ETH_POOL = {"prizePool": {"amount": "min(floor(total(volume) / 1000), 20)", "currency": "eth"}}
PARTS = paying(
    *(prize(at, 0, poolPercent=part, useRewardAsPrizeName=True) for at, part in ((1, 50), (2, 30)))
)
DAYS = [f"2026-10-0{day}" for day in range(1, 6)]


def eth(amount):
    return {"amount": Decimal(amount), "currency": "ETH"}


def declare(api, **decimals):
    listed = [{"code": code, "decimals": each} for code, each in decimals.items()]
    return api.patch("/v1/community", {"currencies": listed})


def won(rows, unit="coins"):
    return {row["user"]["username"]: row["prize"][unit] for row in rows if row["prize"]}


def summary(board, user, period="all-time"):
    return board.get(f"/periods/{period}/explain/{user}").data["summary"]


def sell(api, **sales):
    """Each member's number of sales, and what one brings."""
    for user, (count, value) in sales.items():
        api.events(*[{"user": user, "metric": "points", "value": value}] * count)


def next_day(time):
    time.advance(days=1)
    run_jobs()


def drawn(board, period="all-time"):
    """Each draw's winners, which its published tickets must give."""
    found = []
    for draw in board.get(f"/periods/{period}/draws").data:
        seed, path = bytes.fromhex(draw["seed"]), f"/periods/{period}/draws/{draw['number']}/tickets"
        tickets = [
            (hmac.digest(seed, f"{each['userId']}:{k + 1}".encode(), "sha256"), each["userId"])
            for each in board.get(path).data
            for k in range(each["tickets"])
        ]
        assert draw["winnerIds"] == [user for _, user in sorted(tickets)[:1]]
        found += [each["username"] for each in draw["winners"]]
    return found


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("shape", [{}, {"groups": {"names": ["Pro"]}}, {"groups": {"size": 9}}])
def test_an_affiliate_launch_gives_each_prize_to_the_best_who_has_its_sales(
    api, monkeypatch, shape, is_large
):
    monkeypatch.setattr(summaries, "SMALL", 1 if is_large else 1_000)
    board = api.board(**AFFILIATE | shape)
    enter(board, "ann", "bob", "cy", "dee", **{"group": "Pro"} if "names" in shape.get("groups", {}) else {})
    sell(api, ann=(30, 100), bob=(45, 50), dee=(3, 500), cy=(20, 10))
    run_jobs()
    right = {"bob": 500, "ann": 250, "cy": 100}

    assert won(board.rows()) == won(board.get("/prize-preview").data["winners"]) == right
    assert board.get("/standings/ann").data["prize"]["coins"] == 250
    assert "prize place 1. They made 30 sales; 40 are needed." in summary(board, "ann")
    assert "no prize is left whose condition they meet" in summary(board, "dee")

    board.finish()

    assert won(board.rows("all-time")) == right
    assert api.coins("ann", "bob", "cy", "dee") == [250, 500, 100, 0]
    assert api.problems() == []


def test_members_read_the_conditions_and_what_they_lack(api):
    board = api.board(**AFFILIATE | DAILY, onePrizeEach=True, winOnceIn=3)
    sell(api, ann=(30, 100))
    ann = api.as_member("ann")

    page = words(visit(ann, board).text)
    assert "It takes sales >= 40." in page
    assert "Nobody wins two prizes." in page
    assert "sits out some periods: 3." in page
    assert "you have 30, and need at least 40" in reasons(ann, board)


def test_an_unclaimed_prize_passes_only_to_one_who_meets_its_condition(api, time):
    first = prize(1, 100, when="sales >= 2", customFields=IBAN)
    board = api.board(**SALES | paying(first, 10) | PASSING_DOWN)
    sell(api, ann=(2, 50), bob=(1, 50), cy=(2, 5))
    board.finish()
    miss_deadline(time)

    assert won(board.rows("all-time")) == {"bob": 10, "cy": 100}
    assert api.problems() == []


def test_a_correction_checks_and_applies_conditions(api):
    board = api.board(**SALES | paying(100))
    sell(api, ann=(1, 50), bob=(2, 5))
    board.finish()
    path = "/periods/all-time/corrections"

    assert board.post(path, {"reason": "x", "prizes": [prize(1, 9, when="sale > 1")]}).status == 400
    assert board.post(path, {"reason": "x", "prizes": [prize(1, 9, poolPercent=5)]}).status == 400
    board.correct(prizes=[prize(1, 100, when="sales > 1")])
    assert won(board.rows("all-time")) == {"bob": 100}


def test_an_edit_that_adds_a_condition_names_who_would_lose(api):
    board = api.board(**SALES | paying(100))
    sell(api, ann=(1, 50))

    refused = api.patch(board.path, paying(prize(1, 100, when="sales > 1")))
    assert (refused.status, "would win nothing" in refused.text) == (409, True)


def raffles(count, **more):
    return [("draw", {"prizeName": f"Draw {n}", "coins": 1, "tickets": "score"} | more) for n in range(count)]


def test_a_raffle_with_one_prize_each_has_three_different_winners_that_anyone_can_check(api):
    board = api.board(**awarding(*raffles(3)), onePrizeEach=True)
    api.score(ann=1_000, bob=1, cy=1)
    board.finish()

    assert sorted(drawn(board)) == ["ann", "bob", "cy"]
    assert "no part in the draw Draw 2, because they won another prize" in summary(board, drawn(board)[0])
    assert api.problems() == []


def test_place_prizes_go_first_and_a_correction_cannot_reorder_the_draws(api):
    settings = awarding(*raffles(2), ("threshold", {"coins": 5}), places=[100])
    board = api.board(**settings, onePrizeEach=True)
    api.score(ann=1_000, bob=1, cy=1)
    board.finish()

    assert api.coins("ann", "bob", "cy") == [105, 6, 6]
    assert sorted(drawn(board)) == ["bob", "cy"]
    swapped = {"reason": "x", "awards": settings["awards"][::-1], "dryRun": True}
    assert "keep the draws in their order" in board.post("/periods/all-time/corrections", swapped).text


def test_a_deadline_unseats_no_winner_of_a_draw(api, time):
    settings = awarding(*raffles(1, when="score > 5"), places=[prize(1, 100, customFields=IBAN)])
    board = api.board(**settings | PASSING_DOWN, onePrizeEach=True)
    api.score(ann=1_000, bob=9, cy=1)
    board.finish()
    miss_deadline(time)

    assert (won(board.rows("all-time")), drawn(board)) == ({"bob": 1, "cy": 100}, ["bob"])
    assert "had won a draw when prizes passed down" in summary(board, "bob")
    assert api.problems() == []


@pytest.mark.parametrize("shape", [DAILY, {"groups": {"size": 9}}])
def test_a_winner_is_passed_over_for_so_many_periods(api, time, shape):
    board = api.board(**paying(100) | DAILY | shape, winOnceIn=2)
    for day, winner in zip(DAYS, ["ann", "bob", "cy", "ann"], strict=False):
        api.score(ann=30, bob=20, cy=10)
        run_jobs()
        assert won(board.rows()) == {winner: 100}
        next_day(time)
        assert won(board.rows(day)) == {winner: 100}

    assert f"they won in {DAYS[0]}, and a winner is passed over for 2 periods" in summary(
        board, "ann", DAYS[2]
    )
    assert api.problems() == []


def test_an_unclaimed_prize_passes_over_one_who_has_won_since(api, time):
    settings = paying(prize(1, 100, customFields=IBAN)) | DAILY | PASSING_DOWN
    board = api.board(**settings | {"claimWithinMinutes": 36 * 60}, winOnceIn=1)
    for _ in range(2):
        api.score(ann=30, bob=20, cy=10)
        next_day(time)
    next_day(time)

    assert (won(board.rows(DAYS[0])), won(board.rows(DAYS[1]))) == ({"cy": 100}, {"bob": 100})
    assert f"because they won in {DAYS[1]}" in summary(board, "bob", DAYS[0])
    assert api.problems() == []


def test_correcting_an_earlier_period_changes_only_those_that_are_yet_to_close(api, time):
    board = api.board(**awarding(*raffles(1)) | DAILY, winOnceIn=5)
    api.score(ann=1)
    next_day(time)
    api.score(ann=1_000, bob=1)
    assert sorted(each["tickets"] for each in board.get(f"/periods/{DAYS[1]}/draws/1/tickets").data) == [0, 1]
    next_day(time)
    api.score(ann=1_000, bob=1)
    assert f"because they won in {DAYS[0]}" in summary(board, "ann", DAYS[2])

    board.correct(DAYS[0], disqualify=["ann"])
    board.correct(DAYS[1])

    assert drawn(board, DAYS[1]) == ["bob"]
    assert "They hold 1000 tickets" in summary(board, "ann", DAYS[2])
    assert api.problems() == []


@pytest.mark.parametrize("budget", [None, {"cash": [eth("16")]}])
def test_a_volume_pool_pays_its_parts_and_is_held_unless_a_budget_covers_it(api, budget):
    declare(api, ETH=6)
    board = api.board(**VOLUME | ETH_POOL | PARTS, budget=budget)
    api.score(ann=2_500, bob=1_700)
    right = {"ann": [eth("2")], "bob": [eth("1.2")]}

    assert won(board.rows(), "cash") == right
    assert (
        "comes to 4 ETH, as min(floor(total(volume) / 1000), 20) is min(floor(4200 / 1000), 20)"
        in summary(board, "bob")
    )
    assert "50% of the prize pool" in words(visit(api.as_member("bob"), board).text)
    assert "Your prize is 30% of the prize pool." in reasons(api.as_member("bob"), board)
    board.finish()

    assert won(board.rows("all-time"), "cash") == right
    assert won(board.rows("all-time"), "prizeName") == {"ann": "2 ETH", "bob": "1.2 ETH"}
    assert "came to 4 ETH" in summary(board, "bob")
    assert holds(board) == ({} if budget else {"ann": "unbounded", "bob": "unbounded"})
    if budget:
        assert act(board, "bob", "deliver").data["state"] == "paid"
    assert api.problems() == []


def test_one_who_moves_up_in_a_pool_as_their_award_lapses_goes_back_to_the_prize_that_they_had(api, time):
    places = prize(1, 0, poolPercent=50, customFields=IBAN), prize(2, 5, poolPercent=15)
    settings = awarding(("threshold", {"item": "Sticker", "customFields": IBAN}), places=places)
    pool = {"prizePool": {"amount": 20, "currency": "USD"}, "budget": {"cash": [usd(20)]}}
    board = api.board(**settings | pool | PASSING_DOWN)
    api.score(bob=20, ann=10)
    board.finish()

    miss_deadline(time)
    assert (won(board.rows("all-time"), "cash"), api.coins("ann")) == ({"ann": [usd(10)]}, [5])
    miss_deadline(time)
    assert (won(board.rows("all-time"), "cash"), api.coins("ann")) == ({"ann": [usd(3)]}, [5])
    assert api.problems() == []


def test_a_pool_is_split_in_a_tie_kept_for_each_division_and_gives_nothing_when_empty(api):
    pool = {"prizePool": {"amount": "10 * (entrants - 1)", "currency": "USD"}}
    board = api.board(**pool | PARTS, tiePolicy="split", groups={"names": ["Pro", "Amateur"]})
    enter(board, "ann", "bob", group="Pro")
    enter(board, "cy", group="Amateur")
    api.score(ann=5, bob=5, cy=9)
    board.finish()

    assert won(board.rows("all-time"), "cash") == {"ann": [usd(4)], "bob": [usd(4)]}


def weighted(api, *rows, **settings):
    teams = {"payout": "weighted", "weight": "volume", "prizes": list(rows)}
    board = api.board(**VOLUME | settings, teams=teams, enablePrizePool=True)
    enter(board, "ann", "bob", "cy", "dee", "idle", team="Red")
    return board


def test_a_team_divides_its_prize_by_volume_and_its_things_go_to_the_heaviest(api):
    board = weighted(api, prize(1, 6_000, item="Cup"))
    api.score(ann=10, bob=50, cy=40, dee=20)
    board.finish()

    assert api.coins("ann", "bob", "cy", "dee", "idle") == [500, 2_500, 2_000, 1_000, 0]
    assert [user for user, each in board.payouts().items() if each["items"]] == ["bob"]
    assert "divided by volume, of which they have 10 out of 120" in summary(board, "ann")
    assert "Your part is 10 of 120." in reasons(api.as_member("ann"), board)
    assert api.problems() == []


def test_a_team_wins_a_part_of_the_pool_only_if_it_meets_the_condition(api):
    rows = prize(1, 900, when="score > 100"), prize(2, 0, poolPercent=50)
    board = weighted(api, *rows, prizePool={"amount": "total(score)", "currency": "USD"})
    api.score(ann=10, bob=30)
    board.finish()

    assert won(board.rows("all-time"), "cash") == {"ann": [usd(5)], "bob": [usd(15)]}
    assert holds(board) == {"ann": "unbounded", "bob": "unbounded"}
    assert "takes score > 100, which it does not meet: 40 > 100" in summary(board, "ann")


def test_a_currency_is_divided_by_its_decimals_and_stays_while_a_campaign_uses_it(api):
    assert declare(api, usdt=1).data["currencies"] == [{"code": "USDT", "decimals": 1}]
    sent = {"amount": 1, "currency": "USDT"}
    board = api.board(**awarding(("share", {"cash": sent})))
    api.score(ann=1, bob=1, cy=1)

    assert [str(each[0]["amount"]) for each in won(board.rows(), "cash").values()] == ["0.4", "0.3", "0.3"]
    assert [declare(api).status, declare(api, USDT=2).status, declare(api, USDT=1, ETH=9).status] == [
        409,
        409,
        200,
    ]
    assert [declare(api, USDT=1, **more).status for more in ({"USD": 2}, {"BTC": 10}, {"usdt": 1})] == [
        400
    ] * 3
    assert api.patch(board.path, api.get(board.path).data).status == 200
    board.finish()
    board.correct(prizes=[prize(1, 0, cash=sent)])
    assert api.problems() == []


def pool_of(amount, currency="USD"):
    return VOLUME | PARTS | {"prizePool": {"amount": amount, "currency": currency}}


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (paying(prize(1, 5, when="sales > 1")), "prizes[0].when cannot be read at character 1"),
        (PARTS, "prizes[0].poolPercent needs prizePool"),
        (pool_of(5) | paying(5), "No prize is a part of prizePool"),
        (pool_of(5) | paying(prize((1, 3), 0, poolPercent=40)), "come to 120% of the pool"),
        (pool_of(5) | paying(prize(1, 0, poolPercent=0)), "poolPercent must be above 0"),
        (pool_of("2 * volume"), "character 5: a pool is made of entrants and totals, such as total(volume)"),
        (pool_of("total(volum)"), "character 7: volum is not a measure"),
        (pool_of("total(volume) +* 2"), "prizePool.amount cannot be read at character 16"),
        (pool_of(None), "prizePool.amount"),
        (PARTS | {"prizePool": {"amount": 5, "currency": "USD", "max": 3}}, "prizePool.max is not a known"),
        (pool_of(5, "ETH"), "prizePool.currency is ETH, which is no currency"),
        (paying(cash_prize(1, 5) | {"cash": eth("1")}), "which is no currency"),
        ({"winOnceIn": 2}, "winOnceIn needs a campaign that resets"),
        ({"teams": {"weight": "score"}}, "teams.weight needs teams.payout to be weighted"),
        ({"teams": {"payout": "weighted", "weight": "kg"}}, "teams.weight cannot be read"),
    ],
)
def test_a_bad_rule_is_refused_by_its_place(api, settings, problem):
    refused = api.post("/v1/leaderboards", definition(**settings))

    assert (refused.status, problem in refused.text) == (400, True), refused.text
