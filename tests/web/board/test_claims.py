import pytest

from tests.support.api import paying, prize, run_jobs
from tests.support.public_board import ASKS, address_of, part, pinned, rows, visit, won_by_ann, words

DETAILS = {"fields": {"Address": "1 Example Street"}}


def claim_path(board, through=None):
    return f"{address_of(through or board)}/claims/{board.payouts()['ann']['_id']}"


def test_only_the_winner_sees_the_form_and_what_was_filled_in(api):
    board = won_by_ann(api)
    ann, bob = api.as_member("ann"), api.as_member("bob")
    assert ["<form" in visit(who, board).text for who in (ann, bob)] == [True, False]

    assert ann.post(claim_path(board), DETAILS).status == 204
    assert "On its way" in part(visit(ann, board), "Your prizes", "</section>")
    run_jobs()

    assert api.coins("ann") == [100]
    assert "Paid" in part(visit(ann, board), "Your prizes", "</section>")
    assert ["Example Street" in visit(who, board).text for who in (ann, bob)] == [True, False]


def test_a_prize_in_review_can_be_claimed_and_a_cancelled_one_is_not_offered(api):
    board = won_by_ann(api, requirePrizeApproval=True)
    ann = api.as_member("ann")

    assert ann.post(claim_path(board), DETAILS).status == 204
    assert "In review" in part(visit(ann, board), "Your prizes", "</section>")
    board.post("/periods/all-time/cancel", {"reason": "Called off"})

    assert part(visit(ann, board), "Your prizes", "</section>") is None


def test_a_claim_by_anyone_else_from_another_site_or_with_bad_details_changes_nothing(api):
    api.patch("/v1/community", {"allowGuestPreview": True})
    board = won_by_ann(api, isPreviewEnabled=True)
    ann, path = api.as_member("ann"), claim_path(board)

    for answer, status, cause in [
        (api.as_guest().post(path, DETAILS), 401, "Sign in"),
        (api.as_member("bob").post(path, DETAILS), 404, "No payout"),
        (api.post(path, DETAILS), 403, "member token"),
        (ann.post(claim_path(board, through=api.board()), DETAILS), 404, "No payout"),
        (ann.post(path, DETAILS, headers={"Content-Type": "text/plain"}), 415, "application/json"),
        (ann.post(path, b"{"), 400, "not valid JSON"),
        (ann.post(path, {"fields": None}), 400, "fields"),
        (ann.post(path, {"fields": {"Address": "  "}}), 400, "Address is required"),
        (ann.post(path, {"fields": {"Address": "x" * 2001}}), 400, "2000 characters"),
        (ann.post(path, {"fields": {"Address": "x", "Other": "y"}}), 400, "Other is not asked for"),
    ]:
        assert answer.status == status, cause
        assert cause in words(answer.text)

    assert board.states()["ann"] == "awaiting-claim"


@pytest.mark.parametrize("loss", ["role", "board"])
def test_a_winner_who_can_no_longer_see_the_board_sees_and_claims_their_prize_alone(api, loss):
    api.post("/v1/roles", {"name": "VIP"})
    for name in ("ann", "bob", "cat"):
        api.user(name, roles=["VIP"])
    board = won_by_ann(api, allowedRolesToRank=["VIP"], allowedRolesToView=["VIP"], description="Inside")
    if loss == "role":
        api.put("/v1/users", {"users": [{"username": name, "roles": []} for name in ("ann", "cat")]})
    else:
        board.edit(isEnabled=False)
    ann = api.as_member("ann")

    page = visit(ann, board, "?period=all-time")
    assert "You won: Trophy" in words(page.text)
    assert not [each for each in ("bob", "Inside", "Prize 2", "<table") if each in page.text]
    assert visit(api.as_member("cat"), board).status == 404
    assert board.seen_by(ann).get("/standings").status == 404

    (payout,) = ann.get("/v1/users/me/payouts").data
    assert ann.post(f"/v1/payouts/{payout['_id']}/claim", DETAILS).status == 200
    assert ann.post(claim_path(board), {"fields": {"Shirt size": "XL"}}).status == 204
    run_jobs()
    assert api.coins("ann") == [100]
    assert "Paid" in part(visit(ann, board), "Your prizes", "</section>")


def test_a_prize_shows_as_won_only_once_it_is_approved_and_never_once_it_is_cancelled(api):
    board = won_by_ann(api, requirePrizeApproval=True)
    ann, bob = api.as_member("ann"), api.as_member("bob")
    assert pinned(visit(ann, board)) == "1 ann You 20 In review: Trophy"
    assert "You won" not in visit(ann, board).text

    board.post("/periods/all-time/cancel", {"reason": "Broke the rules", "users": ["bob"]})
    board.post("/periods/all-time/approve")

    assert pinned(visit(ann, board)) == "1 ann You 20 Won Trophy"
    assert pinned(visit(bob, board)) == "2 bob You 10 Cancelled: Prize 2"
    assert rows(visit(ann, board)) == ["1 ann You Trophy 20", "2 bob 10"]


def test_a_prize_without_coins_is_shown_by_its_name_alone(api):
    phone = prize(1, 0, prizeName="Phone", customFields=ASKS)
    board = api.board(**paying(phone, prize(2, 0, prizeName="Voucher", useRewardAsPrizeName=True)))
    api.score(ann=20, bob=10)
    board.finish()

    for name, won in (("ann", "Phone"), ("bob", "Voucher")):
        answer = visit(api.as_member(name), board)
        assert pinned(answer).endswith(won)
        assert not [each for each in ("nothing", "0 coins") if each in answer.text]
