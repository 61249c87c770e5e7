"""What stays visible beside what is hidden. `e2e/test_hidden_stays_hidden.py` shows that nothing leaks."""

import pytest

from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.contests import enter
from tests.support.hiding import blurring, masking, measuring, showing
from tests.support.prizes import IBAN, awarding, fill
from tests.support.public_board import address_of, advice, pinned, reasons, rows, visit

RATIO = measuring(lost="points", start="weight") | {"rankingField": ..., "scoreFormula": "100 * lost / start"}


def weighed(api, **settings):
    """The board as bob sees it."""
    api.field("weight")
    board = api.board(**settings)
    api.score(ann=8, bob=3)
    api.events(*({"user": user, "metric": "weight", "value": kg} for user, kg in (("ann", 80), ("bob", 60))))
    return board, board.seen_by(api.as_member("bob"))


def test_others_see_the_score_and_the_chosen_columns_and_a_member_all_of_their_own(api):
    board, as_bob = weighed(api, **RATIO, **showing("lost"))

    assert [(row["score"], row["measures"]) for row in as_bob.rows()] == [
        (10, {"lost": 8}),
        (5, {"lost": 3, "start": 60}),
    ]
    assert board.rows()[0]["measures"] == {"lost": 8, "start": 80}
    page = visit(as_bob.api, board)
    assert (rows(page), "Lost 3 Start 60" in pinned(page)) == (["1 ann 8 10", "2 bob You 3 5"], True)


def test_a_score_of_something_masked_is_hidden_with_a_warning_unless_it_is_set_to_full(api):
    board, as_bob = weighed(api, **RATIO)

    assert "set score to full" in board.edit(**masking("weight")).text
    assert [row.get("score") for row in as_bob.rows()] == [None, 5]
    assert rows(visit(as_bob.api, board)) == ["1 ann ***", "2 bob You 5"]

    assert "warnings" not in board.edit(**masking("weight", score="full")).meta
    assert (as_bob.rows()[0]["score"], as_bob.rows()[0]["measures"]) == (10, {"start": "***"})


def test_a_column_that_names_a_measure_does_not_show_the_field_of_that_name(api):
    weighings = {"name": "weight", "metric": "weight", "aggregate": "count"}
    board, as_bob = weighed(api, measures=[weighings], **showing("weight"))

    assert (as_bob.rows()[0]["columns"], as_bob.rows()[0]["measures"]) == ({}, {"weight": 1})
    board.edit(measures=[])
    assert as_bob.rows()[0]["columns"] == {}


def test_a_renamed_measure_keeps_its_column_also_in_past_periods(api, time):
    board, _ = weighed(api, **measuring(kg="weight"), **showing("kg"), **DAILY)
    time.advance(days=1)
    run_jobs()

    assert board.edit(**measuring(mass="weight")).data["displayedFields"] == ["user", "mass"]
    assert board.seen_by(api.as_member("bob")).rows("2026-10-01")[0]["measures"] == {"kg": 80}


@pytest.mark.parametrize(
    ("columns", "theirs", "rule"), [([], None, "hidden"), (["weight"], 80, "tieBreakField")]
)
def test_a_tie_break_is_shown_where_it_is_a_column(api, columns, theirs, rule):
    board, as_bob = weighed(api, tieBreakField="weight", **showing("user", *columns))
    api.score(bob=5)

    assert [row["tieBreakScore"] for row in as_bob.rows()] == [theirs, 60]
    assert as_bob.get("/periods/all-time/explain/me").data["ties"][0]["decidedBy"] == rule
    assert ("they have 80" if theirs else "that of others is hidden") in reasons(as_bob.api, board)


def test_a_share_of_hidden_weights_is_told_to_its_winner_at_the_close(api):
    pool = awarding(("share", {"coins": 140, "weight": "kg"}))
    board, as_bob = weighed(api, **measuring(kg="weight"), **pool)
    assert "when the period closes" in advice(visit(as_bob.api, board))

    board.finish()

    assert [row["prize"] and row["prize"]["coins"] for row in as_bob.rows()] == [None, 60]
    assert "wins 60 coins" in reasons(as_bob.api, board)
    board.edit(**showing("kg"))
    assert [row["prize"]["coins"] for row in as_bob.rows()] == [80, 60]


@pytest.mark.parametrize(
    ("masks", "teammates", "qualified"),
    [([], ["bob", "ann"], [True, False]), (["score"], ["bob"], [True, None])],
)
def test_teams_tell_who_qualifies_only_where_their_scores_would(api, masks, teammates, qualified):
    rules = {"qualifyWhen": "kg < 70", "teams": {"prizes": [prize(1, 40)]}, "enablePrizePool": True}
    board, as_bob = weighed(api, **measuring(kg="weight") | masking(*masks) | rules)
    enter(board, "ann", "bob", team="Red")
    enter(board, "cy", team="Blue")

    team = as_bob.get("/periods/all-time/explain/me").data["team"]
    assert [each["user"]["username"] for each in team["contributions"]] == teammates
    assert [each.get("qualified") for each in as_bob.get("/teams").data] == qualified
    assert ("Not qualified" in rows(visit(as_bob.api, board, "?view=teams"))[1]) == (False in qualified)


def test_a_blurred_member_answers_as_one_who_is_not_ranked(api):
    api.user("cy")
    board = api.board(**blurring(1))
    api.score(ann=3, bob=2, dee=1)
    as_dee = board.seen_by(api.as_member("dee"))

    blurred, unranked = (as_dee.get(f"/standings/{user}") for user in ("bob", "cy"))
    assert (blurred.refusal, blurred.detail) == ((404, "NOT_RANKED"), unranked.detail)
    assert [row["rank"] for row in as_dee.rows(query="users=ann,bob,cy,me")] == [1, 3]


def test_a_username_that_is_an_email_or_an_external_id_is_masked_until_the_board_shows_those(api):
    board = api.board()
    api.score(**{"annabel@mail.example": 3, "externalId:acct-4711": 2, "bob": 1})
    as_bob = board.seen_by(api.as_member("bob"))

    assert [name for _, name, _ in as_bob.table()] == ["an***", "ac***", "bob"]
    assert as_bob.get("/standings/acct-4711").refusal == (404, "USER_NOT_FOUND")
    board.edit(**masking(email="full", externalId="full"))
    assert [name for _, name, _ in as_bob.table()] == ["annabel@mail.example", "acct-4711", "bob"]


@pytest.mark.parametrize("later_id", ["acct-0004711", None])
def test_a_username_that_was_an_external_id_stays_masked_until_it_is_changed(api, later_id):
    board = api.board()
    api.score(**{"externalId:acct-4711": 2, "bob": 1})
    as_bob = board.seen_by(api.as_member("bob"))

    for change in ({"externalId": "acct-1"}, {"externalId": later_id}, {"level": 2}):
        assert api.patch("/v1/users/acct-4711", change).status == 200
        assert as_bob.table()[0][1] == "ac***"
    assert api.patch("/v1/users/acct-4711", {"username": "ann"}).status == 200
    assert as_bob.table()[0][1] == "ann"


@pytest.mark.parametrize(
    ("permissions", "sees_code", "claims"),
    [([], False, False), (["leaderboard"], False, True), (["payouts"], True, True)],
)
def test_a_token_opens_no_more_of_a_prize_than_the_key_that_issued_it(api, permissions, sees_code, claims):
    fill(api, "CODE-123")
    asks = [*IBAN, {"name": "Note"}]
    board = api.board(**paying(prize(1, 0, voucherPool="Shop", customFields=asks)))
    api.score(ann=1)
    board.finish()
    payout = board.payouts()["ann"]["_id"]
    api.post(f"/v1/payouts/{payout}/claim", {"fields": {"IBAN": "DE-456"}})
    run_jobs()
    assert "CODE-123" in visit(api.as_member("ann"), board).text

    issued = api.with_key("createUser", *permissions).post("/v1/users/ann/tokens")
    ann = api.using(issued.data["token"])

    assert ("warnings" in issued.meta) is not sees_code
    paths = ("/v1/users/me/payouts", f"/v1/payouts/{payout}", f"{board.path}/periods/all-time/explain/me")
    for text in (visit(ann, board).text, *(ann.get(path).text for path in paths)):
        assert ("CODE-123" in text, "DE-456" in text) == (sees_code, claims)
    for path in (f"/v1/payouts/{payout}/claim", f"{address_of(board)}/claims/{payout}"):
        assert (ann.post(path, {"fields": {"Note": "Hello"}}).status != 403) is claims
