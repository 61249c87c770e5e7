"""Thresholds and shares."""

import csv
from decimal import Decimal

import pytest

from tests.support.api import definition, run_jobs
from tests.support.contests import enter, league
from tests.support.prizes import IBAN, act, awarding, fill, usd

POOL = ("share", {"coins": 1000})


def coins(rows):
    return {row["user"]["username"]: row["prize"]["coins"] for row in rows if row["prize"]}


def explained(board, user, period="all-time"):
    return board.get(f"/periods/{period}/explain/{user}").data


def test_a_quest_sprint_shares_its_pool_alike_live_in_the_preview_and_at_the_close(api):
    board = api.board(**awarding(POOL))
    api.score(ann=50, bob=30, cy=10, dee=-5)
    right = {"ann": 556, "bob": 333, "cy": 111}

    preview = board.get("/prize-preview").data
    assert coins(board.rows()) == coins(preview["winners"]) == right
    assert (preview["total"]["coins"], board.get("/standings/ann").data["prize"]["coins"]) == (1000, 556)
    assert "weight is 50 of 90, which would give 556 coins" in explained(board, "ann")["summary"]

    board.finish()

    assert coins(board.rows("all-time")) == right
    assert api.coins("ann", "bob", "cy", "dee") == [556, 333, 111, 0]
    (share,) = explained(board, "bob")["awards"]
    assert (share["weight"], share["totalWeight"], share["prize"]["coins"]) == (30, 90, 333)
    assert api.problems() == []


def test_a_members_wins_add_up_in_one_payout_that_asks_for_all_their_fields(api):
    fill(api, "A", "B", "C")
    rebate = {"when": "score >= 20", "times": "score / 20", "voucherPool": "Shop", "coins": 10}
    pot = {"cash": usd(1), "weight": 1, "customFields": IBAN}
    board = api.board(**awarding(("threshold", rebate), ("share", pot), places=[100]), budget={"coins": 500})
    api.score(ann=50, bob=20, cy=10)
    board.finish()

    assert set(board.states().values()) == {"awaiting-claim"}
    won = act(board, "ann", "claim", fields={"IBAN": "DE1"}).data
    assert (won["prizeName"], won["coins"]) == ("Prize 1 + Threshold + Share", 125)
    assert (won["cash"], len(won["vouchers"])) == ([usd(Decimal("0.34"))], 2)
    assert [each.get("kind") for each in board.rows()[0]["prize"]["parts"]] == [None, "threshold", "share"]
    assert explained(board, "cy")["awards"][0]["lacks"] == ["Your score is 10; it must be at least 20."]
    assert board.get("/periods/all-time/revisions").data[0]["total"]["cash"] == [usd(1)]


def test_a_capped_threshold_goes_to_the_best_who_may_win(api):
    api.user("bob")
    near = {"when": "score >= topScore / 2 and rank > 1", "maxWinners": 1, "coins": 5}
    board = api.board(**awarding(("threshold", near)), excludedFromPrizes={"users": ["bob"]})
    api.score(ann=100, bob=90, cy=80, dee=70, eve=10)

    assert coins(board.rows()) == {"cy": 5}
    board.finish()

    assert list(board.payouts()) == ["cy"]
    assert "goes only to the best 1" in explained(board, "dee")["summary"]
    assert "excluded from prizes" in explained(board, "bob")["summary"]


def test_a_correction_of_a_share_pays_only_the_difference(api):
    board = api.board(**awarding(POOL))
    api.score(ann=50, bob=30, cy=10)
    board.finish()

    board.correct(disqualify=["ann"])
    board.finish()
    assert (api.coins("bob", "cy"), board.states()["ann"]) == ([750, 250], "overpaid")

    board.correct(awards=awarding(("share", {"coins": 2000}))["awards"])
    board.finish()
    assert (api.coins("bob", "cy"), api.problems()) == ([1500, 500], [])


def test_each_division_has_its_own_awards(api):
    board = api.board(**awarding(("share", {"coins": 3, "weight": "1"})), groups={"names": ["East", "West"]})
    api.score(ann=4, bob=3, cy=2, dee=1)
    enter(board, "ann", "cy", group="East")
    enter(board, "bob", "dee", group="West")

    live = coins(board.rows())
    board.finish()

    assert live == coins(board.rows()) == {"ann": 2, "cy": 1, "bob": 2, "dee": 1}
    assert api.problems() == []


def test_each_group_of_a_league_has_its_own_awards(api):
    board = api.board(**awarding(("share", {"coins": 10})), **league(2))
    api.score(ann=4, bob=1, cy=2)

    assert coins(board.rows()) == coins(board.get("/prize-preview").data["winners"])
    assert coins(board.rows()) == {"ann": 8, "bob": 2, "cy": 10}


def test_awards_go_on_beside_a_teams_prize(api):
    settings = awarding(POOL, places=[7])
    board = api.board(**settings, teams={"prizes": settings["prizes"]})
    api.score(ann=3, bob=1)
    api.user("cy")
    enter(board, "ann", "cy", team="Red")
    board.finish()

    assert (api.coins("ann", "bob", "cy"), api.problems()) == ([764, 250, 7], [])


def test_a_threshold_gives_no_more_than_a_wallet_can_take(api):
    board = api.board(**awarding(("threshold", {"coins": 10**18, "times": "score"})))
    api.score(ann=10**18)
    board.finish()
    board.post("/periods/all-time/approve")
    run_jobs()

    assert (api.coins("ann"), api.problems()) == ([10**19 - 1], [])


def test_a_split_too_small_to_go_round_is_explained_as_that(api):
    board = api.board(**awarding(places=[1]), tiePolicy="split")
    api.score(ann=5, bob=5)

    assert "too little to go round" in explained(board, "bob")["summary"]


def test_awards_are_given_back_as_sent_and_survive_being_sent_again(api):
    board = api.board(**awarding(("draw", {"tickets": 2, "item": "Phone"})))

    assert board.edit(awards=board.created["awards"]).data["awards"] == board.created["awards"]
    assert (board.created["awards"][0]["tickets"], board.created["awards"][0]["item"]) == ("2", "Phone")


@pytest.mark.parametrize(
    ("kind", "settings", "named"),
    [
        ("raffle", {}, "awards[0].kind"),
        ("share", {"coins": 1, "weight": "deposit"}, "awards[0].weight cannot be read at character 1"),
        ("threshold", {"when": "score >"}, "awards[0].when cannot be read"),
        ("share", {"item": "Phone"}, "takes no item or voucher"),
        ("share", {"coins": 1, "winners": 2}, "awards[0].winners is for a draw"),
        ("draw", {"maxWinners": 2}, "awards[0].maxWinners is for a threshold"),
        ("draw", {"voucherPool": "Nowhere"}, "awards[0].voucherPool is Nowhere"),
        ("draw", {"cash": usd(0.001)}, "awards[0].cash.amount"),
    ],
)
def test_an_award_that_cannot_be_given_is_refused_by_name(api, kind, settings, named):
    reply = api.post("/v1/leaderboards", definition(**awarding((kind, settings))))

    assert (reply.status, named in reply.text) == (400, True), reply.text


def test_exports_hold_shares_and_cash(api):
    board = api.board(
        **awarding(("share", {"cash": usd(9)}), ("threshold", {"item": "Pin", "when": "rank = 1"}))
    )
    api.score(ann=2, bob=1)

    def exported(name):
        lines = board.get(f"/periods/all-time/{name}.csv").text.splitlines()
        return [(row["cash"], row["items"]) for row in csv.DictReader(lines)]

    live = exported("standings")
    board.finish()

    assert live == exported("standings") == exported("payouts") == [("6.00 USD", "Pin"), ("3.00 USD", "")]
