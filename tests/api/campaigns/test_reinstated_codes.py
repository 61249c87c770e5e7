"""A winner cannot unsee a code, so one who wins again gets the same."""

import pytest

from tests.support.api import paying, prize, run_jobs
from tests.support.prizes import act, awarding, fill


def codes(board, user):
    run_jobs()
    return [each["code"] for each in board.payouts()[user]["vouchers"]]


@pytest.mark.parametrize("spare", [(), ("THIRD",)])
def test_a_reinstated_winner_gets_their_first_code_whether_or_not_the_pool_has_more(api, spare):
    fill(api, "FIRST", *spare)
    board = api.board(**paying(prize(1, 0, voucherPool="Shop")))
    api.score(ann=1)
    board.finish()
    board.correct(disqualify=["ann"])
    assert (act(board, "ann", "reclaim").status, codes(board, "ann")) == (200, [])

    board.correct(reinstate=["ann"])

    assert (codes(board, "ann"), fill(api)["available"], api.problems()) == (["FIRST"], len(spare), [])


def test_a_winner_takes_new_codes_only_beyond_those_that_they_have_had(api):
    def giving(times):
        return awarding(("threshold", {"voucherPool": "Shop", "times": str(times), "maxWinners": 1}))

    fill(api, "A", "B", "C", "D")
    board = api.board(**giving(2))
    api.score(ann=1)
    board.finish()
    board.correct(awards=giving(1)["awards"])
    act(board, "ann", "reclaim")

    board.correct(awards=giving(3)["awards"])
    board.post("/periods/all-time/approve")

    assert (codes(board, "ann"), fill(api)["available"], api.problems()) == (["A", "B", "C"], 1, [])
