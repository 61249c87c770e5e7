"""Child processes share the replay of a large table, and the result is the same."""

import json
import os
import random
import subprocess
import sys
from itertools import islice

import bson
import msgspec
import pytest
from bson import ObjectId

from app.actions.periods.close import close_next_period
from app.boards.board import Board
from app.ledger.events import EventDocument
from app.results.archive import ArchiveRow, ArchiveTeam, Revision, find_revision
from app.results.archive_writer import attempt
from app.results.periods import Period
from app.standings import replay
from app.standings.recount import recount
from app.standings.rows import StandingDocument
from app.standings.tables import live_tables
from tests.support.api import DAILY, paying, prize, run_jobs
from tests.support.console import Console
from tests.support.contests import enter, league, measured
from tests.support.prizes import awarding
from tests.support.public_board import address_of, visit, words
from tests.support.sharing import sharing

MEMBERS = [f"m{number}" for number in range(24)]
PRIZES = paying(100, 50, prize((3, 6), 10))
ROUNDS = measured(round={"field": "race", "order": "lowest"}, each="finishers - place + 1")
DIVISIONS = {"groups": {"names": ["Red", "Blue", "Green"]}}
CONTESTS = {
    "ties": PRIZES | {"tiePolicy": "split"},
    "teams": PRIZES | {"teams": {"best": 3, "prizes": [prize(1, 100)]}},
    "divisions": PRIZES | DIVISIONS,
    "league": paying(10) | league(5),
    "draws and shares": awarding(
        ("share", {"coins": 1_000}), ("draw", {"coins": 7, "tickets": "score", "winners": 3}), places=[100]
    ),
    "formulas": PRIZES
    | {
        "rankingField": ...,
        "measures": [
            {"name": "mean", "metric": "points", "aggregate": "average"},
            {"name": "best", "metric": "bonus", "per": "day", "best": 2},
        ],
        "scoreFormula": "mean / 3 + best",
        "qualifyWhen": "mean > 2",
    },
    "rounds": PRIZES | ROUNDS,
    "rounds in divisions": PRIZES | ROUNDS | DIVISIONS,
}
DIVISOR = {"name": "bonus", "metric": "bonus"}
WEB_WORKER = """
import json, pathlib, sys
from app.storage.clock import Clock, clock
from tests.support.sharing import sharing
from tests.support.time_travel import TimeTravel
from wsgi import app

now, address, token, file = sys.argv[1:]
(travel := TimeTravel(Clock())).set(now)
clock.now, clock.at = travel.now, travel.at
with sharing() as children:
    page = app.test_client().get(address, headers={"Authorization": f"Bearer {token}"})
seen = {"status": page.status_code, "children": len(children), "page": page.text}
pathlib.Path(file).write_text(json.dumps(seen))
"""


def played(api, settings=PRIZES):
    """With ties, a history longer than a range, a void and a suspension."""
    api.field("bonus")
    board, chance = api.board(**settings), random.Random(1)
    for at, name in enumerate(DIVISIONS["groups"]["names"]):
        if "teams" in settings or "names" in settings.get("groups", {}):
            assert not enter(board, *MEMBERS[at::3], **{"team" if "teams" in settings else "group": name})[
                "rejected"
            ]
    events = [
        {
            "user": user,
            "metric": metric,
            "value": chance.randint(1, 4),
            "fields": {"race": chance.randint(1, 3)},
        }
        for metric, users in (("points", [*MEMBERS, *MEMBERS[::2], *["m7"] * 8]), ("bonus", MEMBERS[::5]))
        for user in chance.sample(users, len(users))
    ]
    assert api.events(*events, {"user": "m3", "value": 1_000, "id": "wrong"})["rejected"] == []
    wrong = api.get("/v1/events?id=wrong").data[0]["_id"]
    assert api.post(f"/v1/events/{wrong}/void", {"reason": "A typo"}).status == 200
    assert api.patch("/v1/users/m4", {"status": "suspended"}).status == 200
    return board


def close(board):
    return close_next_period(ObjectId(board.api.community), ObjectId(board.id))


def as_stored(revision):
    """But for the ids, which are new in every attempt."""
    own = {"revision": revision.id}, {"_id": 0, "revision": 0}
    rows = (kind.collection().find(*own, sort=[("position", 1)]) for kind in (ArchiveRow, ArchiveTeam))
    sums = revision.entrants, revision.winners, revision.winners_within, revision.total
    return [bson.encode(row) for each in rows for row in each], sums


def assert_as_unshared(period):
    revision = find_revision(period)
    table = period.table(Board.one(id=period.board)).under(revision.rulings, revision.prizes)
    with attempt(period, table) as unshared:
        assert as_stored(revision) == as_stored(unshared)


@pytest.mark.parametrize("contest", CONTESTS)
def test_a_shared_close_stores_the_same_bytes_as_one_process(api, contest):
    board = played(api, CONTESTS[contest])
    board.post("/end")

    with sharing() as children:
        period = close(board)

    assert children
    assert period.entrants == len(MEMBERS) - 1
    assert find_revision(period).winners > 1
    assert_as_unshared(period)


def test_a_web_worker_explains_rounds_without_child_processes(api, time, mongodb_uri, tmp_path):
    """One who has no row in the archive takes their places from the whole ledger."""
    board = played(
        api, PRIZES | ROUNDS | {"measures": [*ROUNDS["measures"], DIVISOR], "scoreFormula": "m / bonus"}
    )
    board.finish()
    member = api.as_member("m1")
    with sharing() as children:
        shared = visit(member, board, "?view=why")
    assert children

    arguments = time.now().isoformat(), f"{address_of(board)}?view=why", member.token, tmp_path / "seen"
    worker = subprocess.run(
        [sys.executable, "-c", WEB_WORKER, *arguments],
        env=os.environ | {"LAUREL_MONGODB_URI": mongodb_uri},
    )

    assert worker.returncode == 0
    seen = json.loads((tmp_path / "seen").read_text())
    assert (seen["status"], seen["children"]) == (200, 0)
    assert words(seen["page"]) == words(shared.text)


def test_a_correction_is_shared_and_goes_by_its_rulings(api):
    board = played(api)
    board.finish()

    with sharing() as children:
        assert board.correct(disqualify=["m7"]).status == 201

    assert children
    assert Period.one().entrants == len(MEMBERS) - 2
    assert_as_unshared(Period.one())


def test_a_shared_recount_repairs_only_the_wrong_row_whatever_the_ids(api, time):
    board = Console.of_new_staff(api).board()
    for score, id in enumerate(["a", "A", "a b", "ab", "é", "\uffee", "😀", "~", "0", "10", "9"], 1):
        board.submit(id, score, metadata={"level": [score, 0.5]})
    StandingDocument.collection().update_one({"entrant": "😀"}, {"$set": {"score.count": 9}})
    (table,) = live_tables(Board.one(), time.now())

    with sharing(events_in_range=1) as children:
        assert recount(table) == 1

    assert children
    assert api.problems() == []


def test_a_small_board_starts_no_child(api, monkeypatch):
    board, usual = played(api), replay.SHARED_FROM

    with sharing() as children, monkeypatch.context() as patch:
        patch.setattr(replay, "SHARED_FROM", usual)
        board.finish()

    assert children == []


@pytest.mark.parametrize(("returning", "is_shared"), [(2, False), (12, True)])
def test_a_period_is_not_shared_if_few_of_the_earlier_entrants_took_part(api, time, returning, is_shared):
    board = api.board(**DAILY)
    api.events(*({"user": user, "value": 1} for user in MEMBERS * 3))
    time.advance(days=1)
    run_jobs()
    api.events(*({"user": user, "value": 1} for user in MEMBERS[:returning]))
    time.advance(days=1)

    with sharing() as children:
        assert close(board).entrants == returning

    assert bool(children) == is_shared


def assert_nothing_is_left():
    assert (Revision.how_many(), ArchiveRow.how_many(), Period.one().revision) == (0, 0, None)


def test_a_close_goes_on_when_a_child_dies_and_the_next_replay_starts_none(api, monkeypatch):
    board, entrant_ranges = played(api), replay.entrant_ranges
    board.post("/end")

    def killing_a_child(*arguments):
        ranges = entrant_ranges(*arguments)
        yield from islice(ranges, 6)
        children[0].kill()
        yield from ranges

    monkeypatch.setattr(replay, "entrant_ranges", killing_a_child)
    with sharing() as children:
        period = close(board)
        monkeypatch.setattr(replay, "entrant_ranges", entrant_ranges)
        assert api.problems() == []

    assert len(children) == 2
    assert period.entrants == len(MEMBERS) - 1
    assert_as_unshared(period)


@pytest.mark.parametrize("program", ["false", "no-such-program"])
def test_a_correction_needs_no_child_to_start(api, monkeypatch, program):
    board = played(api)
    board.finish()
    monkeypatch.setattr(sys, "executable", program)

    with sharing():
        assert board.correct(disqualify=["m7"]).status == 201

    assert Period.one().entrants == len(MEMBERS) - 2
    assert_as_unshared(Period.one())


def test_an_error_in_a_child_fails_the_close_as_itself_and_the_retry_is_shared(api):
    board, events = played(api), EventDocument.collection()
    board.post("/end")
    event = events.find_one({"entrant": api.get("/v1/users/m7").data["_id"], "metric": "points"})
    events.update_one({"_id": event["_id"]}, {"$set": {"action": "unheard-of"}})

    with sharing() as children:
        with pytest.raises(msgspec.ValidationError, match="unheard-of"):
            close(board)
        assert_nothing_is_left()
        events.replace_one({"_id": event["_id"]}, event)
        period = close(board)

    assert len(children) == 4
    assert_as_unshared(period)
