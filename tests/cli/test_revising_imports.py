"""Replacing rows, and voiding a whole import."""

import json

import pytest

from app.importing.scores import voiding
from tests.support.imports import totals

DAY, NEXT_DAY = "2026-10-01T08:00Z", "2026-10-01T09:00Z"


@pytest.fixture
def load(importing, laurel, api):
    """Imports rows of user, value, time and id. Returns the counts, and a function that voids the import."""

    def run(*rows, replace=True, metric="points"):
        content = "\n".join(["user,value,occurredAt,id", *rows])
        result = importing(content, f"--metric={metric}", "--json", *["--replace"] * replace)
        assert result.exit_code == 0, result.output
        report = json.loads(result.stdout)
        latest = json.loads(laurel("imports", "list", "--community", api.community, "--json").stdout)[0]

        def void():
            voided = laurel(
                "imports", "void", latest["id"], "--community", api.community, "--reason=Oops", "--json"
            )
            assert api.problems() == []
            return json.loads(voided.stdout)["voided"]

        return (report["recorded"], report["replaced"], report["duplicates"]), void

    return run


@pytest.mark.parametrize("key", ["", "t1"])
def test_a_changed_row_takes_the_place_of_its_earlier_self(load, api, key):
    board = api.board()
    assert load(f"ann,5,{DAY},{key}", f"bob,1,{DAY}", replace=False)[0] == (2, 0, 0)
    revised = (f"ann,8,{DAY},{key}", f"bob,1,{DAY}", f"ann,2,{NEXT_DAY}")
    assert [load(*revised)[0], load(*revised)[0]] == [(1, 1, 1), (0, 0, 3)]
    assert board.table() == [(1, "ann", 10), (2, "bob", 1)]


def test_rows_that_cannot_be_told_apart_replace_nothing(importing, load):
    twins = f"user,metric,value,occurredAt\nann,points,1,{DAY}\nann,points,2,{DAY}"
    assert "Line 3: Line 2 has the same member, metric and time" in importing(twins, "--replace").stderr
    assert importing(twins).exit_code == 0
    revised = f"user,metric,value,occurredAt\nann,points,3,{DAY}"
    assert "Line 2: Several earlier rows" in importing(revised, "--replace").stderr


def test_the_next_nights_file_does_not_revive_a_voided_event(load, importing, api):
    load(f"ann,5,{DAY},t1")
    api.post(f"/v1/events/{api.get('/v1/events').data[0]['_id']}/void", {"reason": "Cheated"})
    result = importing(f"user,metric,value,occurredAt,id\nann,points,5,{DAY},t1", "--replace")
    assert "Duplicates of voided events, which do not count: 1, from line 2." in result.stdout
    load(f"ann,6,{DAY},t1")[1]()
    assert (load(f"ann,6,{DAY},t1")[0], totals(api)) == ((0, 0, 1), {})


def test_a_voided_import_leaves_boards_and_wallets_and_can_be_sent_again(load, api, monkeypatch):
    monkeypatch.setattr(voiding, "EVENTS_AT_ONCE", 2)
    board = api.board(rankingField="Coins")
    load(f"ann,1,{DAY}", metric="Coins", replace=False)
    rows = (f"ann,1,{DAY}", f"ann,20,{NEXT_DAY}", f"bob,30,{DAY},t1", f"bob,40,{DAY},t2")
    _, void = load(*rows, metric="Coins", replace=False)
    assert [void(), void()] == [3, 3]
    assert (board.table(), api.coins("ann", "bob")) == ([(1, "ann", 1)], [1, 0])
    assert load(*rows[:3], f"bob,4,{DAY},t2", metric="Coins", replace=False)[0] == (3, 0, 1)
    assert api.coins("ann", "bob") == [21, 34]


@pytest.mark.parametrize(
    ("order", "scores"), [((2, 1, 0), [7, 5, None]), ((1, 2, 0), [5, 5, None]), ((0, 2, 1), [5, 7, None])]
)
def test_voiding_brings_back_what_the_latest_import_that_stands_said(load, api, order, scores):
    board = api.board()
    voids = [load(f"ann,{value},{DAY},t1")[1] for value in (5, 7, 5)]
    for number, score in zip(order, scores, strict=True):
        voids[number]()
        assert board.table() == ([(1, "ann", score)] if score else [])
