"""What a member is told, and in which language."""

import pytest

from tests.support.api import paying, prize, run_jobs
from tests.support.contests import enter, league
from tests.support.public_board import act, part, pinned, reasons, rows, visit, words

WEIGHT = [{"name": "Weight", "type": "number", "isRequired": True}, {"name": "Note"}]


@pytest.fixture
def asks_for_a_number(api):
    board = api.board(**paying(prize(1, 100, customFields=WEIGHT)), requirePrizeApproval=True)
    api.score(ann=1)
    board.finish()
    return board


@pytest.mark.parametrize(
    ("tag", "typed", "stored", "shown"),
    [
        ("de", "42,5", "42.5", "42,5"),
        ("de", "42.5", "42.5", "42,5"),
        ("de", "1.042,50", "1042.50", "1042,50"),
        ("de", "1,234", "1.234", "1,234"),
        ("de", "007", "007", "007"),
        ("es-MX", "1,042.5", "1042.5", "1042.5"),
        ("en", "1,234", "1234", "1234"),
    ],
)
def test_a_number_is_read_and_shown_again_as_the_member_writes_it(
    api, asks_for_a_number, tag, typed, stored, shown
):
    board, ann = asks_for_a_number, api.as_member("ann")
    claim = f"claims/{board.payouts()['ann']['_id']}?lang={tag}"

    assert act(ann, board, claim, Weight=typed, Note=typed).status == 204

    assert [each["value"] for each in board.payouts()["ann"]["claimFields"]] == [stored, typed]
    assert f'value="{shown}"' in visit(ann, board, f"?lang={tag}").text.partition('data-field="Note"')[0]


@pytest.mark.parametrize(("tag", "typed", "example"), [("de", "1.2,5", "12,5"), ("en", "42,5", "12.5")])
def test_what_is_no_number_is_refused_with_an_example_that_is_one(
    api, asks_for_a_number, tag, typed, example
):
    claim = f"claims/{asks_for_a_number.payouts()['ann']['_id']}?lang={tag}"

    refused = act(api.as_member("ann"), asks_for_a_number, claim, Weight=typed)

    assert (refused.status, example in words(refused.text)) == (400, True)


@pytest.mark.parametrize(
    "query", ["period=1999", "page=x", "view=x", "timeFilter=daily", "group=x", "view=teams"]
)
def test_no_refusal_stays_in_english(api, query):
    board = api.board()
    api.score(ann=1)
    ann = api.as_member("ann")

    answers = [visit(ann, board, f"?{query}&lang={tag}") for tag in ("en", "de", "es", "ar")]

    assert len({part(each, 'id="detail"[^>]*>', "</p>") for each in answers}) == 4


def test_a_team_contest_opens_on_its_teams_once_it_has_any(api):
    board = api.board(teams={})
    api.score(ann=3)
    ann = api.as_member("ann")
    assert rows(visit(ann, board)) == ["1 ann You 3"]

    enter(board, "ann", team="Red")

    assert rows(visit(ann, board)) == ["1 Red Your team 1 3"]
    assert 'id="members" href="?view=members"' in visit(ann, board).text
    assert rows(visit(ann, board, "?view=members")) == ["1 ann You 3"]


def test_a_member_who_scores_before_the_last_period_has_closed_sees_their_score(api, time):
    board = api.board(**league(3))
    api.score(ann=9)
    time.advance(days=1)
    api.score(ann=1234)

    assert pinned(visit(api.as_member("ann"), board)) == (
        "Your score of 1,234 counts. You get your group once the last period has closed."
    )


def test_a_promoted_member_is_told_their_tier_before_they_score_even_after_a_period_away(api, time):
    board = api.board(**league(3))
    api.score(ann=9, bob=8, cat=7)
    time.advance(days=1)
    assert "tier" not in pinned(visit(api.as_member("ann"), board))

    for _ in range(2):
        run_jobs()
        assert pinned(visit(api.as_member("ann"), board)).startswith("Your tier is Silver.")
        assert pinned(visit(api.as_member("cat"), board)).startswith("Your tier is Bronze.")
        time.advance(days=1)


def test_an_explanation_says_that_teams_have_the_prizes_and_gives_the_member_s_share(api):
    board = api.board(teams={"prizes": [prize(1, 90)], "payout": "split"}, enablePrizePool=True)
    enter(board, "ann", "bob", "cat", team="Red")
    api.score(ann=3, bob=2)
    assert "A team's members share its prize." in reasons(api.as_member("bob"), board)

    board.finish()

    assert "Only teams win prizes in this period." in reasons(api.as_member("bob"), board)
    for name in ("bob", "cat"):
        assert "Your share is 30 coins." in reasons(api.as_member(name), board)


def test_hidden_teammates_are_counted_and_not_listed(api):
    board = api.board(teams={"best": 3}, topRankOnly=True, topRankLimit=1)
    enter(board, "ann", "bob", "cat", "dan", "eve", team="Red")
    api.score(ann=9, bob=8, cat=7, dan=6, eve=5)

    told = reasons(api.as_member("bob"), board)

    assert told.endswith("ann: 9 bob: 8 Hidden teammates: 3 (not counted: 2)")


def test_a_member_who_does_not_qualify_is_told_that_the_prizes_pass_them_by(api):
    board = api.board(qualifyWhen="score >= 5", **paying(10))
    api.score(ann=3)
    assert "Until you qualify, the prizes pass you by." in reasons(api.as_member("ann"), board)

    board.finish()

    assert "You did not qualify, so the prizes passed you by." in reasons(api.as_member("ann"), board)


def test_a_member_who_forfeited_is_told_where_their_prize_went(api, time):
    deadline = {"claimWithinMinutes": 60, "unclaimedPrizes": "pass-down"}
    board = api.board(**paying(prize(1, 100, customFields=WEIGHT)), **deadline)
    api.score(ann=3, bob=2)
    board.finish()
    time.advance(minutes=61)
    run_jobs()

    assert "in time, so it passed to the next in line." in reasons(api.as_member("ann"), board)
