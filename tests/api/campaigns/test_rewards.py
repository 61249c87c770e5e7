"""Cash, goods and vouchers."""

from decimal import Decimal

import pytest

from app.journal.audit import AuditEntry
from app.journal.outbox import WebhookDelivery
from app.results.payouts import Payout
from app.results.vouchers import Voucher
from tests.support.api import DAILY, definition, paying, prize, run_jobs
from tests.support.contests import enter
from tests.support.prizes import IBAN, act, announced, cash_prize, fill, listen, usd
from tests.support.receiver import receiving

VOUCHER = prize(1, 0, voucherPool="Shop")


@pytest.fixture
def receiver(configure):
    configure(webhooks_allow_private="true")
    with receiving() as receiver:
        yield receiver


def finished(api, *rows, scores=None, **settings):
    board = api.board(**paying(*rows), **settings)
    api.score(**scores or {"ann": 30, "bob": 20, "cy": 10})
    board.finish()
    return board


def codes(board):
    return {name: [each["code"] for each in payout["vouchers"]] for name, payout in board.payouts().items()}


def test_cash_and_goods_wait_for_delivery_and_coins_do_not(api, receiver):
    listen(api, receiver, "payout.awaiting_delivery", "payout.paid")
    board = finished(
        api, cash_prize(1, 500, coins=7, item="Phone"), cash_prize(2, 200), prize(3, 0, prizeName="Mug")
    )

    assert board.states() == {"ann": "awaiting-delivery", "bob": "awaiting-delivery", "cy": "paid"}
    assert api.coins("ann") == [7]
    assert api.get("/v1/payouts?state=awaiting-delivery").meta["total"] == 2
    told = [(each["cash"], each["items"]) for each in announced("payout.awaiting_delivery")]
    assert told == [([usd(200)], []), ([usd(500)], ["Phone"])]

    first, again = (act(board, "ann", "deliver", reference="TR-1").data for _ in range(2))

    assert first == again
    assert (first["state"], first["history"][-1]["reference"]) == ("paid", "TR-1")
    assert first["credited"] == {"coins": 7, "xp": 0, "cash": [usd(500)], "items": ["Phone"]}
    assert [(each["coinsDelta"], each["cash"], each["state"]) for each in announced("payout.paid")] == [
        (7, [], "awaiting-delivery"),
        (0, [], "paid"),
        (0, [usd(500)], "paid"),
    ]
    assert act(board, "ann", "deliver", reference="TR-2").status == 409
    assert (api.coins("ann"), api.problems()) == ([7], [])


def test_nothing_is_delivered_before_its_approval_and_its_claim(api):
    board = finished(
        api, cash_prize(1, 500, customFields=IBAN), cash_prize(2, 200), requirePrizeApproval=True
    )
    assert act(board, "ann", "deliver").status == 409
    assert board.post("/periods/all-time/approve", {"users": ["ann"]}).data == {"approved": 1}
    assert board.states() == {"ann": "awaiting-claim", "bob": "held"}
    assert act(board, "ann", "deliver").status == 409

    claims = [act(board, "ann", "claim", fields={"IBAN": each}).status for each in ("GB01", "GB02")]

    assert (claims, act(board, "ann", "deliver").status) == ([200, 200], 200)
    assert act(board, "ann", "claim", fields={"IBAN": "GB03"}).status == 409


def test_a_correction_owes_only_the_difference_and_a_stale_receipt_is_refused(api):
    board = finished(api, cash_prize(1, 500, item="Phone"), cash_prize(2, 200), cash_prize(3, 100))
    for name in ("ann", "bob"):
        act(board, name, "deliver", reference="March")

    board.correct(disqualify=["ann"])

    payouts = board.payouts()
    assert payouts["ann"]["state"] == "overpaid"
    assert payouts["bob"]["toDeliver"] == {"coins": 0, "xp": 0, "cash": [usd(300)], "items": ["Phone"]}
    assert act(board, "bob", "deliver", reference="March").status == 409
    assert act(board, "cy", "deliver", revision=1).status == 409
    assert act(board, "bob", "deliver", reference="April", revision=2).data["credited"]["cash"] == [usd(500)]
    assert act(board, "ann", "reclaim").data["credited"] == {"coins": 0, "xp": 0}
    assert api.problems() == []


def test_a_split_tie_divides_cash_to_the_cent_and_gives_things_to_the_earliest(api):
    fill(api, "CODE-1")
    rows = cash_prize(1, 100, item="Phone"), prize(2, 0, voucherPool="Shop")
    board = finished(api, *rows, scores={"ann": 5, "bob": 5, "cy": 5}, tiePolicy="split")

    assert [(str(each["cash"][0]["amount"]), each["items"]) for each in board.payouts().values()] == [
        ("33.34", ["Phone"]),
        ("33.33", []),
        ("33.33", []),
    ]
    assert codes(board) == {"ann": [], "bob": ["CODE-1"], "cy": []}


@pytest.mark.parametrize(
    ("reward", "named"),
    [
        ({"cash": {"amount": 5, "currency": "USDT"}}, "prizes[0].cash.currency is USDT"),
        ({"cash": usd(Decimal("0.001"))}, "prizes[0].cash.amount is 0.001, which is finer than 0.01 USD"),
        ({"cash": {"amount": Decimal("1.5"), "currency": "JPY"}}, "finer than 1 JPY"),
        ({"voucherPool": "Shop"}, "prizes[0].voucherPool is Shop, but no voucher pool"),
        ({"cash": usd(-1)}, "prizes[0].cash.amount must be above 0"),
    ],
)
def test_a_reward_that_cannot_be_given_is_refused_by_name(api, reward, named):
    answer = api.post("/v1/leaderboards", definition(**paying(prize(1, 0, **reward))))

    assert (answer.status, named in answer.text) == (400, True), answer.text


def test_codes_go_to_the_best_first_and_the_rest_wait_for_more(api, receiver):
    listen(api, receiver, "voucher_pool.empty")
    fill(api, "CODE-1")
    board = finished(api, prize((1, 3), 5, voucherPool="Shop"))

    assert codes(board) == {"ann": ["CODE-1"], "bob": [None], "cy": [None]}
    assert [each["awaitsVouchers"] for each in board.payouts().values()] == [False, True, True]
    assert [each["pool"] for each in announced("voucher_pool.empty")] == ["Shop"]
    assert api.get("/v1/voucher-pools").data == [
        {"name": "Shop", "available": 0, "issued": 1, "owed": 2, "setAside": 0, "isLow": True}
    ]

    refilled = fill(api, "CODE-1", " CODE-2 ", "CODE-2", "CODE-3")
    run_jobs()

    assert (refilled["added"], refilled["duplicates"]) == (2, 2)
    assert codes(board) == {"ann": ["CODE-1"], "bob": ["CODE-2"], "cy": ["CODE-3"]}
    assert (api.coins("ann", "bob", "cy"), api.problems()) == ([5, 5, 5], [])


def test_a_reclaimed_code_never_returns_to_its_pool(api):
    fill(api, "CODE-1", "CODE-2", "CODE-3")
    board = finished(api, prize(1, 0, voucherPool="Shop"))
    board.correct(disqualify=["ann"])
    assert board.states()["ann"] == "overpaid"

    act(board, "ann", "reclaim")
    run_jobs()

    assert codes(board) == {"ann": [], "bob": ["CODE-2"]}
    assert api.delete("/v1/voucher-pools/Shop/codes").data["available"] == 0
    assert (fill(api, "CODE-1", "CODE-3", name="Other")["added"], api.problems()) == (1, [])


def test_a_code_is_shown_to_its_winner_and_to_keys_that_pay_and_is_nowhere_else(api, receiver, caplog):
    listen(api, receiver, "payout.paid", "period.closed")
    fill(api, "SECRET-CODE")
    board = finished(api, prize(1, 0, voucherPool="Shop"))
    payout, period = f"/v1/payouts/{board.payouts()['ann']['_id']}", f"{board.path}/periods/all-time"
    paths = [payout, *(f"{period}/{each}" for each in ("payouts", "explain/ann", "standings", "payouts.csv"))]

    def sees(caller):
        return ["SECRET-CODE" in caller.get(path).text for path in paths]

    assert sees(api) == sees(api.as_member("ann")) == [True, True, True, False, False]
    assert sees(api.as_member("bob")) == sees(api.with_key("leaderboard")) == [False] * 5
    stored = [kind.collection().find().to_list() for kind in (AuditEntry, WebhookDelivery, Payout)]
    assert all(stored)
    assert "SECRET-CODE" not in f"{stored} {caplog.text}"


def test_verify_finds_a_lost_code_and_cash_that_was_never_delivered(api):
    fill(api, "CODE-1")
    finished(api, prize(1, 0, voucherPool="Shop"), cash_prize(2, 5))
    Voucher.collection().update_one({}, {"$unset": {"payout": ""}})
    sent = [{"amount": "2", "currency": "USD", "decimals": 2}]
    Payout.collection().update_one({"rank": 2}, {"$set": {"entitlement.credited.cash": sent}})

    cash, code, pool = api.problems()

    assert "records 2.00 USD as sent, but its deliveries add up to nothing" in cash
    assert "records Shop voucher, but holds the codes of nothing" in code
    assert "counts (0, 1) codes as left and issued, but holds (1, 0)" in pool


@pytest.mark.parametrize(
    ("settings", "entry", "needed"),
    [
        ({"teams": {"prizes": [VOUCHER]}}, {"team": "Red"}, 1 + 5),
        ({"teams": {"prizes": [VOUCHER], "payout": "split"}}, {"team": "Red"}, 1 + 1),
        ({"groups": {"names": ["Pro", "Amateur"]}}, {"group": "Pro"}, 2),
        ({"groups": {"size": 2}} | DAILY, {}, 3),
    ],
)
def test_a_pool_is_low_unless_it_covers_every_teammate_and_every_group(api, settings, entry, needed):
    fill(api, *map(str, range(needed - 1)))
    enter(api.board(**paying(VOUCHER), **settings), *"abcde", **entry)
    api.score(a=1, b=2, c=3, d=4, e=5)

    assert api.get("/v1/voucher-pools").data[0]["isLow"]
    assert not fill(api, "one more")["isLow"]
