"""CSV files of standings and payouts."""

import csv
import io

from app.actions import exporting
from tests.support.api import paying, prize


def download(board, name, query=""):
    answer = board.get(f"/periods/all-time/{name}.csv?{query}")
    assert answer.headers["Content-Type"] == "text/csv; charset=utf-8"
    assert answer.headers["Content-Disposition"].endswith(f"-all-time-{name}.csv")
    assert answer.text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(answer.text[1:], newline="")))


def test_an_export_holds_every_row_of_its_revision_in_order(api, monkeypatch):
    monkeypatch.setattr(exporting, "STRIDE", 2)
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
