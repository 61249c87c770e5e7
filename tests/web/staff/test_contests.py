"""Standings, explanations and entries of boards that are more than a sum."""

from tests.support.api import MONTHLY, paying, run_jobs
from tests.support.staff import board_page, explanation_page, member_page

JOIN = {"mode": "join", "terms": "Be fair.", "maxEntrants": 2}


def send(api, time, user, metric, *values):
    for value in values:
        api.events({"user": user, "metric": metric, "value": value})
        time.advance(seconds=1)


def test_a_formula_is_filled_in_and_the_failed_condition_is_named(api, admin, time):
    api.field("deposit")
    board = api.board(
        **paying(500),
        rankingField=...,
        measures=[
            {"name": "profit", "metric": "points", "dailyCap": 50},
            {"name": "trades", "metric": "points", "aggregate": "count"},
            {"name": "deposit", "metric": "deposit"},
        ],
        scoreFormula="100 * profit / deposit",
        qualifyWhen="trades >= 5",
        scoreFormat={"style": "percent", "decimals": 2},
    )
    send(api, time, "ann", "points", 40, 30)
    send(api, time, "ann", "deposit", 300)
    send(api, time, "eve", "points", 10)

    assert "16.67% 50 2 300 Not qualified" in admin.get(board_page(board)).text
    text = admin.get(explanation_page(board, "ann")).text
    for sentence in (
        "with a score of 16.67%.",
        "100 * 50 / 300 = 16.666666667",
        "They do not qualify",
        "They made 2 trades; 5 are needed.",
        "1 event did not count in full towards profit, being over the cap of 50 a day.",
        "In part profit: over the cap of 50 a day",
    ):
        assert sentence in text
    assert "which divides by zero" in admin.get(explanation_page(board, "eve")).text
    assert "16.67%" in admin.get(member_page(api, "ann")).text


def test_a_time_trial_says_which_laps_were_left_out_and_by_how_much_a_prize_was_missed(api, admin, time):
    api.field("boost")
    board = api.board(
        **paying(100),
        measures=[
            {"name": "lap", "metric": "points", "aggregate": "min", "minValue": 30, "firstEvents": 2},
            {"name": "boost", "metric": "boost", "aggregate": "max"},
        ],
        rankingField="lap",
        tieBreakField="boost",
        rankOrder="lowest",
        scoreFormat={"style": "duration", "decimals": 1},
    )
    send(api, time, "ann", "points", 61, 2, 60, 57)
    send(api, time, "bob", "points", 60)
    send(api, time, "bob", "boost", 3)
    send(api, time, "cy", "points", 59.5)

    assert "1:00.0 no value" in admin.get(board_page(board)).text
    page = admin.get(explanation_page(board, "ann"))
    for sentence in (
        "They are 0:00.5 over that.",
        "on the tie-break, boost: 3 against their no value",
        "1 event did not count towards lap, being below 30.",
        "1 event did not count towards lap, being after the first 2.",
    ):
        assert sentence in page.text
    left_out = page.follow("omitted#events").text.partition("Events in this period")[2]
    assert ("+2" in left_out, "+57" in left_out, "+61" in left_out) == (True, True, False)


def test_staff_enter_and_withdraw_members_and_are_told_who_was_refused_and_why(api, admin):
    board = api.board(entry=JOIN)
    api.score(ann=3, bob=2, cy=1)
    page = admin.get(board_page(board)).follow("/entries")

    assert "Tick that they have accepted them." in page.submit(members="ann").text
    page = page.submit(members="ann\nnobody\nbob\ncy", accepts_terms="on")
    for sentence in ("2 members entered.", "known as nobody", "cy All 2 places are taken."):
        assert sentence in page.text
    assert page.values["members"] == ["nobody\r\ncy"]
    assert "bob" not in admin.get(board_page(board, "/entries?q=an")).text

    page = page.submit(f"{member_page(api, 'ann').removeprefix('/staff/members')}/withdraw")
    assert "1 member entered." in page.submit(members="cy", accepts_terms="on").text
    assert board.table() == [(1, "bob", 2), (2, "cy", 1)]


def test_the_explanation_of_a_member_who_joined_too_late_leads_to_admitting_them(api, admin, time):
    board = api.board(**paying(100), **MONTHLY, entry={"mode": "join"})
    api.score(ann=5)
    time.set("2026-11-02T00:00:00Z")
    run_jobs()

    page = admin.get(explanation_page(board, "ann", "2026-10"))
    form = admin.get(next(link for link in page.links if "admit=" in link))
    preview = form.submit("/correct", reason="The form was down", step="preview")
    assert "Admits ann." in preview.text
    preview.submit(step="confirm")
    run_jobs()

    assert api.coins("ann") == [100]
