import io
from decimal import Decimal

import openpyxl

from app.storage import spreadsheets
from tests.support.api import Api, paying, prize
from tests.support.imports import sent

TEXTS = ["007", "0044123456", "300000000000000101", "=1+1", "<r>a & b</r>", "1-2"]


def sheets(answer):
    assert answer.headers["Content-Disposition"].endswith(".xlsx")
    book = openpyxl.load_workbook(io.BytesIO(answer.content))
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    return [
        [dict(zip(header, row, strict=True)) for row in rows] for header, *rows in (s.values for s in book)
    ]


def test_text_stays_text_and_numbers_are_numbers_unless_digits_would_be_lost(api):
    board = api.board(**paying(prize((1, 6), Decimal("2.5"))))
    scores = [2**62, 5, 4, 3, 2, Decimal("0.125")]
    for text, score in zip(TEXTS, scores, strict=True):
        api.events({"user": api.user(text, externalId=text)["_id"], "value": score})
    board.finish()
    (standings,), (payouts,) = (
        sheets(board.get(f"/periods/all-time/{name}.xlsx")) for name in ("standings", "payouts")
    )
    for rows in (standings, payouts, *sheets(api.get("/v1/users.xlsx"))):
        assert [(row["username"], row["externalId"], row["coins"]) for row in rows] == [
            (t, t, 2.5) for t in TEXTS
        ]
    assert [row["score"] for row in standings] == [str(2**62), 5, 4, 3, 2, 0.125]


def test_rows_that_do_not_fit_in_a_sheet_go_on_in_the_next(api, monkeypatch):
    monkeypatch.setattr(spreadsheets, "ROWS_IN_A_SHEET", 3)
    api.score(ann=1, bob=1, cy=1, gone=1)
    api.delete("/v1/users/gone")
    found = sheets(api.get("/v1/users.xlsx"))
    assert [[row["username"] for row in rows] for rows in found] == [["ann", "bob"], ["cy"]]


def test_exported_members_can_be_imported_elsewhere(api):
    for role in ("VIP", "Trader"):
        api.post("/v1/roles", {"name": role})
    profile = {"email": "a@example.com", "displayname": "Zoë", "roles": ["VIP", "Trader"], "level": 3}
    original = api.user("007", externalId="0044", status="suspended", badges=["Early"], **profile)
    other = Api.of_new_community(api.transport)
    other.put("/v1/import-mappings/members", {"kind": "members"})
    assert sent(other, api.get("/v1/users.xlsx").content, "mapping=members")["state"] == "imported"
    (copy,) = other.get("/v1/users").data
    assert copy | {name: original[name] for name in ("_id", "createdAt")} == original
