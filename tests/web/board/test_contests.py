import re

from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.contests import enter, measured, trade, trading_board
from tests.support.hiding import masking, showing
from tests.support.public_board import act, advice, part, pinned, reasons, rows, visit, words

LAPS = measured("min", name="best_lap", minValue=30, firstEvents=3) | {
    "scoreFormula": "best_lap",
    "rankOrder": "lowest",
    "scoreFormat": {"style": "duration", "decimals": 3},
}


def rules(answer):
    return part(answer, "<h2>How it is scored", "</section>")


def offer(answer):
    return part(answer, '<section class="card join"[^>]*>', "</section>")


def terms_shown(answer):
    return re.search(r'data-field="terms" value="(\w+)"', answer.text)[1]


def laps(api, user, *times):
    api.events(*({"user": user, "metric": "points", "value": each} for each in times))


def test_a_trading_board_states_its_rules_and_shows_measures_beside_a_formatted_score(api):
    display = showing("profit", "trades", "deposit") | masking("deposit", score="full")
    board = trading_board(api, **display, **paying(9))
    trade(api, "ann", 50, 100, 2)
    trade(api, "bob", 300, 1000, 5)

    answer = visit(api.as_member("ann"), board)

    assert rules(answer) == (
        "Your score is 100 * profit / deposit. The highest score wins. Profit The total of profit. "
        "Trades How many times you record lots. Deposit The total of deposit. "
        "To qualify for a prize Trades: at least 5 A tie goes to whoever got there first."
    )
    assert part(answer, "<thead>", "</thead>") == "Rank Member Profit Trades Deposit Prize Score Details"
    assert rows(answer) == ["1 ann You 50 2 100 Not qualified 50.00%", "2 bob 300 5 *** Prize 1 30.00%"]


def test_a_member_is_told_what_they_lack_before_and_after_they_have_a_row(api):
    board = trading_board(api)
    api.user("ann")
    ann, seen = api.as_member("ann"), []

    for profit, deposit, trades in [(None, None, 0), (10, 0, 2), (0, 100, 2), (0, 0, 1)]:
        if trades:
            trade(api, "ann", profit, deposit, trades)
        seen.append(visit(ann, board))

    lacking = "Not qualified yet. Trades: you have {}, and need at least 5."
    assert [advice(each) for each in seen] == [*map(lacking.format, (0, 2, 4)), ""]
    assert pinned(seen[1]).endswith("cannot be worked out from your numbers: 100 * 10 / 0.")


def test_a_board_where_the_lowest_wins_reads_that_way_everywhere(api):
    board = api.board(**LAPS, **paying(20, 10))
    laps(api, "ann", 61, 2, 59.5, 62, 57)
    laps(api, "bob", 59.25)
    laps(api, "cat", 75)

    answer = visit(api.as_member("ann"), board)

    assert rules(answer).startswith(
        "Your score is Best lap. The lowest score wins. Best lap Your lowest value of points. "
        "Values below 0:30.000 do not count. Only the first 3 count."
    )
    assert rows(answer) == ["1 bob Prize 1 0:59.250", "2 ann You Prize 2 0:59.500", "3 cat 1:15.000"]
    assert advice(answer) == "Go 0:00.250 lower to draw level for Prize 1."
    assert "You are 0:15.500 behind that." in reasons(api.as_member("cat"), board)
    activity = rows(visit(api.as_member("ann"), board, "?view=why"))
    assert [line.partition("UTC ")[2] for line in activity] == [
        "61 1:01.000",
        "Below the lowest value that counts 2 1:01.000",
        "59.5 0:59.500",
        "62 0:59.500",
        "Beyond the number allowed 57 0:59.500",
    ]


def test_the_gap_is_to_the_last_who_holds_the_next_better_prize_and_never_tells_of_a_blurred_row(api):
    api.score(top=100, mod=90, second=80, third=70.001, fourth=60, level=60)
    runners_up = prize((2, 3), 5, prizeName="Medal")
    board = api.board(
        excludedFromPrizes={"users": ["mod"]}, scoreFormat={"decimals": 1}, **paying(prize(1, 9), runners_up)
    )
    run_jobs()

    def gaps(*names):
        return [advice(visit(api.as_member(name), board)) for name in names]

    assert gaps("top", "mod", "third", "level") == [
        "",
        "",
        "Score 30.0 more to draw level for Prize 1.",
        "Score 10.1 more to draw level for Medal.",
    ]
    board.edit(topRankOnly=True, topRankLimit=3)
    assert gaps("level") == [""]
    assert "70" not in reasons(api.as_member("level"), board)


def test_a_member_picks_any_period_from_the_list_and_reads_why(api, time):
    board = trading_board(
        api, userInformationDisplay=[{"field": "name", "display": "partial"}], **DAILY, **paying(9)
    )
    trade(api, "ann", 50, 100, 2)
    time.advance(minutes=1)
    trade(api, "roberta", 500, 1000, 5)
    time.advance(days=2)
    run_jobs()
    api.events({"user": "ann", "metric": "lots", "value": 1, "occurredAt": "2026-10-01T13:00:00Z"})
    ann = api.as_member("ann")

    listed = visit(ann, board, "?view=periods")

    assert re.findall(r'"\?view=why&amp;period=([\d-]+)"', listed.text) == [
        f"2026-10-0{day}" for day in (3, 2, 1)
    ]
    assert reasons(ann, board, "&period=2026-10-01") == (
        "You rank 1st of 2, with a score of 50.00%. Profit: 50 Trades: 2 Deposit: 100 "
        "100 * profit / deposit = 100 * 50 / 100 = 50 "
        "You did not qualify, so the prizes passed you by. "
        "Prizes go only to those who qualify. Trades: you have 2, and need at least 5. "
        "ro*** has the same score, and ranks below you. "
        "A tie goes to whoever got there first. "
        "Some of your activity is left out: Arrived too late: 1"
    )
    assert "The prize for 1st place passes down to you" in reasons(
        api.as_member("roberta"), board, "&period=2026-10-01"
    )
    assert reasons(ann, board, "&period=2026-10-02").startswith(
        "You are not ranked, because nothing of yours"
    )


def test_a_member_joins_on_the_terms_that_they_read_and_may_withdraw(api):
    board = api.board(entry={"mode": "join", "terms": "One <b>account</b> each.", "maxEntrants": 2})
    api.score(ann=5)
    ann = api.as_member("ann")
    before = visit(ann, board)
    assert "2 places are left. One <b>account</b> each. I accept the terms" in offer(before)
    assert "Accept the terms to join." in act(ann, board, "join").text

    board.edit(entry={"mode": "join", "terms": "Two accounts each."})
    assert "terms have just changed" in act(ann, board, "join", terms=terms_shown(before)).text
    assert pinned(visit(ann, board)) == "You have not joined this contest."
    assert act(ann, board, "join", terms=terms_shown(visit(ann, board))).status == 204
    assert (offer(visit(ann, board)), rows(visit(ann, board))) == (None, ["1 ann You 5"])

    board.edit(entry={"mode": "join", "terms": "Three accounts each."})
    assert offer(visit(ann, board)).startswith("The terms have changed Your entry stands.")
    assert act(ann, board, "withdraw").status == 204
    assert rows(visit(ann, board)) == []


def test_the_page_offers_no_entry_that_would_be_refused_and_says_why(api, time):
    for name in ("ann", "bob"):
        api.user(name)
    entry = {"mode": "join", "maxEntrants": 1, "closesAt": "2026-10-02T00:00:00Z"}
    board = api.board(entry=entry, excludedFromRank={"users": ["bob"]})
    enter(board, "cat")

    def told(name):
        member = api.as_member(name)
        reason = offer(visit(member, board)).removeprefix("Join this contest ")
        assert reason in words(act(member, board, "join").text)
        return reason

    assert told("ann") == "All places are taken."
    assert told("bob") == "You can follow this leaderboard, but it does not rank you."
    time.advance(days=1)
    assert told("ann") == "Entries have closed."
    assert "You will not be able to join again." in visit(api.as_member("cat"), board).text
    assert act(api.as_guest(), board, "join").status == 401
