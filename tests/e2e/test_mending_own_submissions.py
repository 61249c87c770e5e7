"""Console and game boards stand on the same ledger, so the same checks find and mend their damage."""

import pytest

from app.journal.audit import AuditEntry
from app.standings.rows import StandingDocument
from tests.support.api import run_jobs
from tests.support.console import Console
from tests.support.games import Game, board, entry


def console_board(api):
    created = Console.of_new_staff(api).board("top", operator="incr")
    for user_id, score in [("ann", 4), ("bob", 7), ("ann", 5), ("cy", 1), ("deleted", 50)]:
        created.submit(user_id, score, metadata={"by": user_id})
    created.delete("deleted")
    # A session lasts no longer than the wait for a recount.
    return lambda: Console.of_new_staff(api).at("top").table()


def game_board(api):
    game = Game.of_owner(api)
    game.define(board())
    game.submit(entry("ann", 9, meta={"by": "ann"}), entry("bob", 7), entry("ann", 5), entry("cy", 1))
    return game.table


@pytest.mark.parametrize("fill", [console_board, game_board])
def test_verify_finds_damaged_rows_and_the_hourly_recount_mends_them(api, time, fill):
    table, rows = fill(api), StandingDocument.collection()
    assert api.problems() == []

    rows.update_one({"entrant": "bob"}, {"$set": {"score.value": "700"}})
    rows.update_one({"entrant": "ann"}, {"$set": {"score.payload.name": "Forged"}})
    rows.delete_one({"entrant": "cy"})

    found = " ".join(api.problems())
    assert all(f"the standing of {entrant} " in found for entrant in ("ann", "bob", "cy"))
    time.advance(minutes=61)
    run_jobs()
    assert table() == [(1, "ann", 9), (2, "bob", 7), (3, "cy", 1)]
    assert api.problems() == []
    assert AuditEntry.how_many(action="standings.repair") == 1
