from tests.support.api import run_jobs
from tests.support.public_board import address_of, part, visit, won_by_ann, words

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
