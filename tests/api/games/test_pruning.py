from functools import partial

from app.actions.scores.games import GameScore, file_entries
from app.boards.game import Address
from app.communities.credentials import authenticate
from app.rules.numbers import Amount
from tests.support.api import run_jobs
from tests.support.games import board, entry
from tests.support.racing import at_once


def test_a_board_holds_10000_entries_and_prunes_the_worst_not_the_oldest(api, game):
    game.define(board(kind="TIME"))
    oldest_is_best = [GameScore(Address("top"), f"p{time}", Amount.of(time)) for time in range(100, 10_090)]
    for start in range(0, 9_990, 1_000):
        file_entries(authenticate(game.api.token).credential, oldest_is_best[start : start + 1_000])

    at_once(
        *(partial(game.submit, entry(f"a{time}", time), entry(f"b{time}", time)) for time in range(200, 216))
    )

    assert game.read()["board"]["entries"] == 10_000
    assert game.table(limit=1) == [(1, "p100", 100)]
    assert game.table(offset=9_999) == [(10_000, "p10067", 10_067)]
    assert game.row("p10068") is None

    run_jobs()
    assert game.submit(entry("too-slow", 20_000), entry("p10089", 1))["accepted"] == 2
    assert (game.row("too-slow"), game.row("p10067"), game.row("p10089")["rank"]) == (None, None, 1)
    assert game.read()["board"]["entries"] == 10_000
    assert api.problems() == []


def test_a_pruned_player_starts_afresh_and_a_tie_at_the_edge_keeps_its_earliest(api, game, monkeypatch):
    monkeypatch.setattr("app.actions.scores.games.MOST_ENTRIES", 2)
    game.define(board(), board("other"))
    game.submit(entry("a", 9), entry("pruned", 5, meta={"old": True}), entry("a", 1, "other"))

    game.submit(entry("z", 7), entry("b", 1, "other"))
    game.submit(entry("later", 7))
    assert game.table() == [(1, "a", 9), (2, "z", 7)]

    game.submit(entry("z", 1), overwrite=True)
    assert game.submit(entry("pruned", 3))["improved"] == 1
    assert game.row("pruned")["meta"] is None
    run_jobs(recount=True)
    assert game.table() == [(1, "a", 9), (2, "pruned", 3)]
    assert (len(game.table("other")), api.problems()) == (2, [])
