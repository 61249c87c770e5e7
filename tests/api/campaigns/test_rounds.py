"""Places in rounds, which depend on other entrants."""

import pytest

from app.importing.mapping import FileMapping
from app.importing.running import checked
from app.importing.scores.outlook import foreseen_totals
from app.rules.numbers import Amount
from app.standings import places
from app.standings.rows import StandingDocument
from tests.support.api import paying, run_jobs
from tests.support.contests import enter, measured, send, team_table
from tests.support.hiding import masking
from tests.support.public_board import rows, visit
from tests.support.staff import Visitor, board_page, explanation_page

RACES = {"round": {"field": "race", "order": "lowest"}, "each": "pick(place, 12, 10, 8)"}
SERIES = measured(**RACES)
RESULTS = [
    ("a", "Spa", 1210),
    ("b", "Spa", 1240),
    ("c", "SPA", 1260),
    ("b", "Monza", 1190),
    ("c", "Monza", 1205),
]


def race(api, results=RESULTS):
    for user, name, seconds in results:
        send(api, user, seconds, race=name)


def scores(board, period=None, query=""):
    return {user: score for _, user, score in board.table(period, query)}


def void_first_of(api, user):
    api.post(
        f"/v1/events/{api.get(f'/v1/events?user={user}').data[-1]['_id']}/void", {"reason": "Cut a corner"}
    )


def test_a_race_series_gives_points_by_place_and_a_void_moves_others_up(api):
    board = api.board(**SERIES, allowedTimeFilters=["daily"])
    race(api)
    assert board.table() == [(1, "b", 22), (2, "c", 18), (3, "a", 12)]

    void_first_of(api, "a")

    assert scores(board) == scores(board, query="timeFilter=daily") == {"b": 24, "c": 20}
    assert "isCurrent" not in board.get("/standings").meta
    assert api.problems() == []


def test_a_flag_is_worth_less_with_each_solver_and_more_to_the_first(api, time):
    each = "max(100, 500 - 10 * (finishers - 1)) + 20 * (place = 1)"
    board = api.board(**measured(round={"field": "flag", "order": "earliest"}, each=each))
    for minute, (user, flag) in enumerate([("a", "X"), ("b", "X"), ("b", "Y"), ("a", "X")]):
        time.set(f"2026-10-02T10:0{minute}:00Z")
        send(api, user, 1, flag=flag)

    assert scores(board) == {"b": 1_010, "a": 510}


def test_equal_values_share_the_better_place_and_only_a_members_best_counts(api):
    board = api.board(**SERIES)
    race(api, [("a", 1, 70), ("a", "1", 50), ("b", 1, 50), ("c", 1, 60), ("a", 1, 55)])

    assert scores(board) == {"a": 12, "b": 12, "c": 8}
    left_out = board.get("/periods/all-time/explain/a").data["notCounted"]
    assert [(each["value"], each["reason"]) for each in left_out] == [
        (70, "other-in-round"),
        (55, "other-in-round"),
    ]


def test_places_are_within_a_division_and_follow_a_move_or_a_suspension(api):
    board = api.board(**SERIES, groups={"names": ["Pro", "Amateur"]})
    enter(board, "a", "c", group="Pro")
    enter(board, "b", group="Amateur")
    race(api)
    assert scores(board) == {"a": 12, "b": 24, "c": 22}

    enter(board, "b", group="Pro")
    assert scores(board) == {"a": 12, "b": 22, "c": 18}
    api.patch("/v1/users/b", {"status": "suspended"})
    assert scores(board) == {"a": 12, "c": 22}


def test_a_countback_goes_by_places_and_sees_the_rounds_that_were_dropped(api):
    board = api.board(**measured(**RACES, best=1), tieBreaks=[{"countback": "m"}])
    race(api, [("a", 1, 10), ("b", 1, 20), ("b", 2, 10), ("c", 2, 20), ("a", 2, 30)])

    assert board.table()[:2] == [(1, "b", 12), (2, "a", 12)]


def test_one_who_is_out_by_a_condition_takes_no_place_from_others(api):
    api.field("faults")
    counted = [*SERIES["measures"], {"name": "faults", "metric": "faults"}]
    board = api.board(**SERIES | {"measures": counted}, disqualifyWhen="faults > 1")
    race(api)

    api.events({"user": "a", "metric": "faults", "value": 2})

    assert (scores(board), api.problems()) == ({"b": 24, "c": 20}, [])
    board.finish()
    assert scores(board, "all-time") == {"b": 24, "c": 20}


def test_teams_add_up_points_by_place(api):
    board = api.board(**SERIES, teams={})
    enter(board, "a", "c", team="Red")
    enter(board, "b", team="Blue")
    race(api)

    assert team_table(board) == [(1, "Red", 30, 2), (2, "Blue", 22, 1)]


def test_a_correction_gives_the_places_of_whoever_it_disqualifies_to_others(api):
    race(api)
    board = api.board(**SERIES, **paying(100))
    board.finish()
    assert (scores(board, "all-time"), api.coins("b")) == ({"b": 22, "c": 18, "a": 12}, [100])

    assert board.correct(disqualify=["b"]).status == 201

    assert (scores(board, "all-time"), api.problems()) == ({"c": 22, "a": 12}, [])


def test_an_edit_places_everyone_again(api):
    board = api.board(**SERIES)
    race(api)

    board.edit(True, measures=measured(**RACES | {"each": "finishers - place + 1"})["measures"])

    assert (scores(board), api.problems()) == ({"b": 4, "a": 3, "c": 2}, [])


@pytest.mark.parametrize("is_archived", [False, True])
def test_an_explanation_gives_each_place_even_to_one_who_is_not_ranked(api, is_archived):
    board = api.board(**measured(**RACES, best=1), rankZero=False)
    race(api, [*RESULTS, ("d", "Spa", 1300)])
    if is_archived:
        board.finish()

    b, d = (board.get(f"/periods/all-time/explain/{user}").data["steps"][0]["rounds"] for user in "bd")

    assert [(each["round"], each["place"], each["number"], each["counts"]) for each in (*b, *d)] == [
        ("Spa", 2, 10, False),
        ("Monza", 1, 12, True),
        ("Spa", 4, 0, True),
    ]
    assert "Not among your best" in visit(api.as_member("b"), board, "?view=why").text
    assert "Spa 2nd 10 No" in Visitor.on_staff(api).get(explanation_page(board, "b")).text


def test_a_series_has_a_column_for_each_round_unless_it_is_masked(api):
    board = api.board(**SERIES)
    race(api)
    own = board.seen_by(api.as_member("a"))

    assert own.rows()[0]["rounds"]["m"][1] == {"round": "Monza", "place": 1, "finishers": None, "number": 12}
    assert own.get("/standings/me").data["rounds"]["m"][0]["place"] == 1
    assert "10 12 22" in " ".join(rows(visit(own.api, board))[0].split())
    assert "10 2nd 12 1st" in Visitor.on_staff(api).get(board_page(board)).text
    board.edit(**masking("points"))
    assert ["rounds" in row for row in own.rows()] == [False, False, True]
    assert "Monza" not in visit(own.api, board).text
    board.finish()
    header, first, *_ = board.get("/periods/all-time/standings.csv").text.splitlines()
    assert header.endswith("place: m in Spa,round: m in Spa,place: m in Monza,round: m in Monza")
    assert first.endswith(",2,10,1,12")


def test_a_large_table_says_that_it_is_behind_until_the_job_has_placed_it(api, monkeypatch):
    monkeypatch.setattr(places, "LARGEST_SMALL_TABLE", 2)
    board = api.board(**SERIES)
    race(api)

    assert (board.get("/standings").meta["isCurrent"], "c" in scores(board), api.problems()) == (
        False,
        False,
        [],
    )
    run_jobs()
    assert (scores(board), "isCurrent" in board.get("/standings").meta) == (
        {"b": 22, "c": 18, "a": 12},
        False,
    )


def test_a_close_is_exact_while_the_live_places_are_behind(api, monkeypatch):
    monkeypatch.setattr(places, "LARGEST_SMALL_TABLE", 0)
    board = api.board(**SERIES)
    race(api)

    board.finish()

    assert scores(board, "all-time") == {"b": 22, "c": 18, "a": 12}


def test_verify_finds_a_wrong_place_and_a_recount_repairs_it(api):
    api.board(**SERIES)
    race(api, [("a", "Spa", 1)])
    StandingDocument.collection().update_many({}, {"$set": {"score.measures.m.rounds.0.2": 2}})

    assert any("the places of" in each for each in api.problems())
    run_jobs(recount=True)
    assert api.problems() == []


def test_the_preview_of_a_file_places_its_members_among_everyone(api, tmp_path):
    board = api.board(**SERIES)
    race(api)
    (file := tmp_path / "spa.csv").write_text("user,value,Race\nc,20:00,Spa\nnew,20:20,Spa\n")
    mapping = FileMapping(
        metric="points", fields=(("race", "Race"),), occurred_at="2026-10-01T01:00:00Z", create_users=True
    )

    with checked(api.actor, file, mapping, lambda *_: None) as importer:
        foreseen = {each.name: each.scores[board.id] for each in foreseen_totals(importer)}

    assert foreseen == {"c": Amount.of(22), "new": Amount.of(8)}
