"""A restore assumes that anything may have happened since the backup."""

from hashlib import sha256

import pytest
from bson import ObjectId

from app.actions.periods import close
from app.maintenance.backup import back_up
from app.maintenance.restore import restore
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.databases import empty_database
from tests.support.prizes import IBAN, act, awarding, cash_prize, fill
from tests.support.public_board import open_to_guests, visit, words
from tests.support.staff import Visitor

VOUCHER = paying(prize(1, 0, voucherPool="Shop"))
DRAW = awarding(("draw", {"coins": 100}))


@pytest.fixture
def backup(tmp_path):
    """Takes one, and returns what restores it."""

    def go_back():
        empty_database()
        return restore(tmp_path / "copy", lambda _: None)

    def take():
        back_up(tmp_path / "copy", lambda _: None)
        return go_back

    return take


def reasons(board, period="all-time"):
    return {name: each["holdReason"] for name, each in board.payouts(period).items()}


def codes(board, user):
    return [each["code"] for each in board.payouts()[user]["vouchers"]]


def draw_of(board, period="all-time"):
    return board.get(f"/periods/{period}/draws").data[0]


def approve(board):
    assert board.post("/periods/all-time/approve").status == 200
    run_jobs()


def test_a_campaign_that_is_ended_again_pays_only_once_approved(api, backup):
    board = api.board(**paying(100))
    api.score(ann=1)
    go_back = backup()
    board.finish()

    go_back()
    board.finish()

    assert (reasons(board), api.coins("ann")) == ({"ann": "restored"}, [0])
    approve(board)
    assert (api.coins("ann"), api.problems()) == ([100], [])


def test_a_campaign_that_the_restore_lost_is_held_when_it_is_made_again(api, time, backup):
    backup()()
    again, later = api.board(**paying(100)), api.board(**paying(7), startDate="2026-10-02")
    time.advance(days=1)
    api.score(ann=1)
    again.finish()
    later.finish()

    assert (reasons(again), api.coins("ann")) == ({"ann": "restored"}, [7])


def test_a_correction_that_is_made_again_is_held_although_the_period_was_paid_in_full(api, backup):
    board = api.board(**paying(100))
    api.score(ann=2, bob=1)
    board.finish()

    backup()()
    board.correct(disqualify=["ann"])
    run_jobs()

    assert (reasons(board)["bob"], api.coins("bob")) == ("restored", [0])


@pytest.mark.parametrize("unclaimed", ["lapse", "pass-down"])
def test_a_claim_that_is_reopened_again_is_held_although_the_period_was_approved(
    api, time, backup, unclaimed
):
    prizes = paying(prize(1, 100, customFields=IBAN))
    board = api.board(**prizes, claimWithinMinutes=60, unclaimedPrizes=unclaimed)
    api.score(ann=1)
    board.finish()
    time.advance(minutes=61)
    run_jobs()

    backup()()
    approve(board)
    board.correct(reinstate=["ann"])

    assert board.states() == {"ann": "held"}


def test_a_payout_that_awaited_approval_says_that_it_may_have_been_paid(api, backup):
    board = api.board(**paying(100), requirePrizeApproval=True)
    api.score(ann=1)
    board.finish()

    assert backup()().held_payouts == 1
    assert reasons(board) == {"ann": "restored"}


def test_cash_that_was_ready_to_send_may_have_been_sent(api, backup):
    board = api.board(**paying(cash_prize(1, 500)))
    api.score(ann=1)
    board.finish()
    assert board.states() == {"ann": "awaiting-delivery"}

    backup()()

    assert (reasons(board), act(board, "ann", "deliver", reference="Again").status) == (
        {"ann": "restored"},
        409,
    )


@pytest.mark.parametrize("unclaimed", ["lapse", "pass-down"])
def test_a_prize_that_may_have_been_claimed_does_not_lapse(api, time, backup, unclaimed):
    terms = {"claimWithinMinutes": 60, "unclaimedPrizes": unclaimed}
    board = api.board(**paying(prize(1, 100, customFields=IBAN)), **terms)
    api.score(ann=2, bob=1)
    board.finish()
    go_back = backup()
    time.advance(days=1)

    go_back()
    run_jobs()

    assert reasons(board) == {"ann": "restored"}
    approve(board)
    assert board.states() == {"ann": "awaiting-claim"}


def test_a_code_that_was_free_in_the_backup_waits_until_someone_says_that_it_is_unused(api, backup):
    fill(api, "GIVEN", "UNUSED")
    board = api.board(**VOUCHER)
    go_back = backup()
    api.score(ann=1)
    board.finish()
    assert codes(board, "ann") == ["GIVEN"]

    assert go_back().codes_set_aside == 2
    api.score(bob=1)
    board.finish()
    approve(board)
    assert (codes(board, "bob"), api.problems()) == ([None], [])

    pool = api.post("/v1/voucher-pools/Shop/confirm", {"codes": ["UNUSED", "UNKNOWN"]}).data
    run_jobs()

    assert [pool[each] for each in ("confirmed", "skipped", "available", "setAside")] == [1, 1, 1, 1]
    assert (codes(board, "bob"), api.problems()) == (["UNUSED"], [])
    assert api.post("/v1/voucher-pools/Shop/confirm", {"codes": ["UNUSED"]}).data["confirmed"] == 0


def test_emptying_and_filling_a_pool_does_not_bring_back_a_code_that_is_set_aside(api, backup):
    fill(api, "OLD")
    backup()()
    api.delete("/v1/voucher-pools/Shop/codes")

    pool = fill(api, "OLD", "NEW")
    board = api.board(**VOUCHER)
    api.score(ann=1)
    board.finish()
    approve(board)

    assert (pool["duplicates"], pool["setAside"], codes(board, "ann")) == (1, 1, ["NEW"])


def test_a_confirmation_does_not_outlast_the_next_restore(api, backup):
    fill(api, "ONE", "TWO")
    backup()()
    api.post("/v1/voucher-pools/Shop/confirm", {"codes": ["ONE"]})

    assert (backup()().codes_set_aside, fill(api)["available"], api.problems()) == (2, 0, [])


def test_an_admin_confirms_codes_in_the_console(api, backup):
    fill(api, "ONE", "TWO")
    backup()()
    page = Visitor.on_staff(api).get("/staff/payouts/vouchers")
    assert "2 codes set aside by a restore" in page.text

    after = page.submit("/confirm", unused="TWO\r\nTHREE")

    assert "Put 1 code back in Shop. Skipped 1 code" in after.text
    assert Visitor.on_staff(api, "viewer").get("/staff/payouts/vouchers").actions == []


def test_a_draw_that_reopens_has_a_new_seed_each_time_and_says_so(api, backup):
    board = open_to_guests(api, **DRAW)
    api.score(ann=1, bob=1)
    assert draw_of(board)["seedRenewedAt"] is None
    go_back, seeds = backup(), set()

    for _ in range(3):
        committed = draw_of(board)["commitment"]
        board.finish()
        seeds.add(seed := draw_of(board)["seed"])
        assert (sha256(bytes.fromhex(seed)).hexdigest(), api.problems()) == (committed, [])
        go_back()

    assert (len(seeds), bool(draw_of(board)["seedRenewedAt"])) == (3, True)
    assert "a new seed and a new commitment" in words(visit(api.as_guest(), board, "?view=draws").text)


def test_periods_that_began_after_the_backup_are_held_and_drawn_anew_and_earlier_ones_stay(api, time, backup):
    board = api.board(**DRAW, **DAILY)
    api.score(ann=1, bob=1)
    time.set("2026-10-02T12:00:00Z")
    run_jobs()
    go_back = backup()
    time.set("2026-10-04T12:00:00Z")
    run_jobs()
    days = [f"2026-10-0{day}" for day in range(1, 6)]
    before = [draw_of(board, day)["commitment"] for day in days[:4]]

    go_back()
    for day in (5, 6):
        api.score(ann=1)
        time.set(f"2026-10-0{day}T12:00:00Z")
    run_jobs()

    after = [draw_of(board, day) for day in days]
    assert [each["commitment"] in before for each in after] == [True, False, False, False, False]
    assert [bool(each["seedRenewedAt"]) for each in after] == [False, True, True, True, False]
    assert (reasons(board, days[3]), board.states(days[4])) == ({"ann": "restored"}, {"ann": "paid"})
    assert api.problems() == []


def test_a_draw_that_was_frozen_in_the_backup_finds_the_same_winner_and_is_held(api, backup):
    board = api.board(**DRAW)
    api.score(ann=1, bob=1, cy=1)
    board.post("/end")
    close._freeze_due_periods(ObjectId(api.community), ObjectId(board.id))
    go_back = backup()
    run_jobs()
    published = draw_of(board)

    go_back()
    run_jobs()

    assert (draw_of(board), list(reasons(board).values())) == (published, ["restored"])


@pytest.mark.parametrize("earlier", [0, 1])
def test_no_members_id_is_given_out_again_however_often_a_backup_is_restored(api, time, backup, earlier):
    kept = [api.user(f"old{number}") for number in range(earlier)]
    go_back, made = backup(), []

    for years in (0, 0, 30, 0):
        made += [api.user(name) for name in ("ann", "bob")]
        time.advance(days=365 * years, minutes=1)
        go_back()

    ids = [each["_id"] for each in (*kept, *made, api.user("cy"))]
    assert ids == sorted(set(ids))
    assert api.get("/v1/users").meta["total"] == earlier + 1


def test_a_page_from_the_lost_time_is_not_taken_for_the_present_one(api, backup):
    board, guest = open_to_guests(api), api.as_guest()
    go_back = backup()
    board.edit(name="Lost name")
    tag = visit(guest, board).headers["ETag"]

    go_back()
    page = visit(guest, board, If_None_Match=tag)

    assert (page.status, "Lost name" in page.text) == (200, False)
