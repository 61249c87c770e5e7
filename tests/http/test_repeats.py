"""A repeated reply may be a moment old. Nothing else about the request may be skipped."""

import json
import logging
from datetime import timedelta

import pytest
from cachetools import TTLCache

from app.actions.communities.keys import list_keys, revoke_key
from app.http import draining, repeats
from app.storage.page_cache import OLDEST_SECONDS


@pytest.fixture(autouse=True)
def given(monkeypatch):
    """The kept replies of a busy process. They grow no older by themselves."""
    kept = TTLCache(maxsize=10, ttl=repeats.KEPT_SECONDS, timer=lambda: 0)
    monkeypatch.setattr(repeats, "_given", kept)
    monkeypatch.setattr(draining, "_running", {"another request"})
    return kept


@pytest.fixture
def board(api):
    board = api.board()
    api.score(ann=1)
    return board


def entrants(board, query=""):
    return board.get(f"/standings{query}").meta["total"]


def test_a_reply_is_repeated_for_a_moment_and_only_to_the_same_request(api, board, given):
    first = board.get("/standings")
    api.score(bob=2)

    again = board.get("/standings")

    assert (again.text, again.headers["Content-Type"]) == (first.text, first.headers["Content-Type"])
    assert entrants(board, "?limit=5") == 2
    assert api.post(f"{board.path}/standings").status == 405
    assert board.seen_by(api.as_guest()).get("/standings").status == 401
    assert board.seen_by(api.using(api.token[:-1])).get("/standings").status == 401
    given.expire(1 - OLDEST_SECONDS + 0.001)
    assert entrants(board) == 2


def test_nothing_is_repeated_once_the_process_is_idle(api, board):
    assert entrants(board) == 1
    api.score(bob=2)
    draining._running.clear()

    assert entrants(board) == 2


def test_nothing_is_repeated_to_a_member(api, board):
    seen = board.seen_by(api.as_member("ann"))
    outside = board.seen_by(api.as_member(api.user("bob")["username"]))
    assert entrants(seen) == entrants(outside) == 1

    api.score(cy=2)

    assert entrants(seen) == entrants(outside) == 2


def test_a_key_that_is_revoked_or_expires_is_refused_at_once(api, board, time):
    expiring = board.seen_by(api.with_key("leaderboard", expires_at=time.now() + timedelta(days=1)))
    revoked = board.seen_by(api.with_key("leaderboard"))
    assert entrants(revoked) == 1
    revoke_key(api.actor, str(list_keys(api.actor.community)[-1].id))
    assert revoked.get("/standings").refusal == (401, "AUTH_API_KEY_INVALID")

    assert entrants(expiring) == 1
    time.advance(days=1)
    assert expiring.get("/standings").refusal == (401, "AUTH_API_KEY_INVALID")


def test_a_deleted_board_is_gone_at_once(api, board):
    assert entrants(board) == 1
    api.delete(board.path)

    assert board.get("/standings").status == 404


def test_each_repeat_is_counted_and_logged(api, board, configure, caplog, capsys):
    limited = board.seen_by(api.with_key("leaderboard"))
    configure(rate_limit="3/hour")
    caplog.set_level(logging.INFO, "app")
    capsys.readouterr()

    answers = [limited.get("/standings") for _ in range(4)]

    lines = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert [answer.status for answer in answers] == [line["status"] for line in lines] == [200, 200, 200, 429]
    assert {line["route"] for line in lines} == {"/v1/leaderboards/<id>/standings"}
    assert len({answer.headers["X-Request-Id"] for answer in answers}) == 4
