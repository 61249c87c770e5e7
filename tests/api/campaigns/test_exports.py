"""CSV files of standings and payouts."""

import csv
import io
from itertools import count

import pytest
from pymongo.errors import ConnectionFailure

from app.queries import exports
from app.storage.transactions import is_in_session
from tests.support.api import paying, prize
from tests.support.racing import at_once


def download(board, name, query=""):
    answer = board.get(f"/periods/all-time/{name}.csv?{query}")
    assert answer.headers["Content-Type"] == "text/csv; charset=utf-8"
    assert answer.headers["Content-Disposition"].endswith(f"-all-time-{name}.csv")
    assert answer.text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(answer.text[1:], newline="")))


def after_the_first_page(monkeypatch, interruption):
    """Pages are of two rows."""
    load_members, pages = exports.load_members, count()

    def interrupted(*arguments):
        if next(pages) == 1:
            at_once(interruption)  # In another thread, as another request would be.
        return load_members(*arguments)

    monkeypatch.setattr(exports, "STRIDE", 2)
    monkeypatch.setattr(exports, "load_members", interrupted)


def test_an_export_holds_every_row_of_its_revision_in_order(api, monkeypatch):
    monkeypatch.setattr(exports, "STRIDE", 2)
    board = api.board(**paying(100), tiePolicy="split")
    api.score(ann=5, bob=5, cy=0.1, di=-2, ed=-3)
    live = download(board, "standings")
    board.finish()
    board.correct(disqualify=["ann"])

    assert [(row["rank"], row["username"], row["score"], row["coins"]) for row in live] == [
        ("1", "ann", "5", "50"),
        ("1", "bob", "5", "50"),
        ("3", "cy", "0.1", ""),
        ("4", "di", "-2", ""),
        ("5", "ed", "-3", ""),
    ]
    assert download(board, "standings", "revision=1") == live
    assert download(board, "standings")[0]["username"] == "bob"
    assert [
        (row["username"], row["coins"], row["creditedCoins"], row["state"])
        for row in download(board, "payouts")
    ] == [
        ("bob", "100", "50", "pending"),
        ("ann", "0", "50", "overpaid"),
    ]


def test_what_members_wrote_stays_text_in_a_spreadsheet(api):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", 'Zoë, "Z"']
    asks = [{"name": "=address", "isRequired": True}]
    board = api.board(**paying(prize(1, 5, prizeName="=Gold", customFields=asks)))
    api.score(**{name: 9 - place for place, name in enumerate(names)})
    board.finish()
    api.post(f"/v1/payouts/{board.payouts()['=1+1']['_id']}/claim", {"fields": {"=address": "=A1\nOslo"}})

    (payout,) = download(board, "payouts")

    assert [row["username"] for row in download(board, "standings")] == [
        *(f"'{name}" for name in names[:-1]),
        names[-1],
    ]
    assert (payout["prizeName"], payout["claim: =address"]) == ("'=Gold", "'=A1\nOslo")


@pytest.mark.parametrize("separator", [";", "\t"])
def test_no_cell_is_a_formula_when_read_with_another_separator(api, separator):
    asks = [{"name": "note;=A1", "isRequired": True}]
    board = api.board(**paying(prize(1, 5, prizeName="Gold;@SUM(A1);", customFields=asks)))
    api.score(**{"x;=1+1;": 9, 'y;"=1+1";': 8, "z,; +1": 7, "a;b - c": 6})
    board.finish()
    answers = {"note;=A1": "Oslo\t=1+1\t\n-1;;\r\n\uff1d1"}
    assert api.post(f"/v1/payouts/{board.payouts()['x;=1+1;']['_id']}/claim", {"fields": answers}).data

    for name in ("standings", "payouts"):
        text = board.get(f"/periods/all-time/{name}.csv").text
        cells = [
            cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row
        ]
        assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@\uff1d"))] == []
    assert [row["username"] for row in download(board, "standings")][::3] == ["x;'=1+1;", "a;b - c"]


def test_an_export_of_the_open_period_is_of_one_moment(api, monkeypatch):
    board = api.board()
    api.score(ann=6, bob=5, cy=4, di=3, ed=2, flo=1)
    after_the_first_page(monkeypatch, lambda: api.score(flo=100))

    rows = download(board, "standings")

    assert [row["username"] for row in rows] == ["ann", "bob", "cy", "di", "ed", "flo"]
    assert board.table()[0] == (1, "flo", 101)


def test_an_export_that_fails_halfway_is_an_error_and_no_part_of_a_file(api, monkeypatch):
    def lose_the_database():
        raise ConnectionFailure

    board = api.board()
    api.score(ann=4, bob=3, cy=2, di=1)
    after_the_first_page(monkeypatch, lose_the_database)

    assert board.get("/periods/all-time/standings.csv").refusal == (503, "UNAVAILABLE")
    assert not is_in_session()


@pytest.mark.parametrize("name", ["standings", "payouts"])
def test_an_export_states_its_length_so_that_a_cut_shows_under_any_http_version(api, name):
    board = api.board(**paying(100))
    api.score(zoë=1)
    board.finish()

    answer = board.get(f"/periods/all-time/{name}.csv")

    assert "zoë" in answer.text
    assert answer.headers.get("Content-Length") == str(len(answer.text.encode()))
