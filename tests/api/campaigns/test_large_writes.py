"""Writes are sized by their rows. The limits are scaled down here: each event writes 13 rows."""

from collections import Counter
from functools import partial
from itertools import groupby

import pytest

from app.actions.scores import group_commit
from app.actions.scores.group_commit import Plan, Write
from app.actions.scores.submissions import Naming, Submission
from app.api.campaigns import events as event_routes
from app.standings.row_writer import RowWriter
from app.storage.lanes import TICKS_PER_TRANSACTION
from tests.support.api import run_jobs
from tests.support.racing import at_once

FILTERS = ["daily", "weekly", "monthly"]


@pytest.fixture
def boards(api):
    return [api.board(timeFilters=FILTERS) for _ in range(3)]


@pytest.fixture
def written(boards, monkeypatch):
    """How many standings each transaction wrote."""
    counts, save = [], RowWriter.save
    monkeypatch.setattr(RowWriter, "save", lambda rows: counts.append(save(rows)) or counts[-1])
    monkeypatch.setattr(group_commit, "ROWS_PER_TRANSACTION", 60)
    monkeypatch.setattr(event_routes, "ROWS_PER_REQUEST", 2_000)
    return counts


def batch(size, prefix="m", **more):
    return [{"user": f"{prefix}{number}", "value": number + 1, **more} for number in range(size)]


@pytest.mark.parametrize("size", [20, 120])
def test_a_batch_is_split_by_the_rows_that_it_writes(api, boards, written, size):
    assert api.events(*batch(size))["recorded"] == size

    assert (sum(written), max(written)) == (size * 12, 48)
    assert boards[-1].table(query="timeFilter=weekly")[0] == (1, f"m{size - 1}", size)
    assert api.problems() == []


def test_a_split_batch_keeps_its_order_its_ids_and_one_default_time(api, boards, written):
    overwrites = [{"user": "ann", "value": 20 - n, "action": "overwrite", "id": n} for n in range(12)]

    reply = api.events(*overwrites, overwrites[0], {"user": "ann", "value": 1, "metric": "unknown"})

    assert (reply["recorded"], reply["duplicates"], reply["rejected"][0]["index"]) == (12, 1, 13)
    assert len(written) > 2
    assert boards[0].table() == [(1, "ann", 9)]
    assert len({event["occurredAt"] for event in api.get("/v1/events").data}) == 1


def test_requests_share_a_commit_only_as_far_as_their_rows_fit(api, boards, written):
    replies = at_once(*(partial(api.events, *batch(3, f"client{number}-")) for number in range(12)))

    assert [reply["recorded"] for reply in replies] == [3] * 12
    assert max(written) == 36
    assert boards[0].get("/standings").meta["total"] == 36


@pytest.mark.parametrize(
    ("requests", "commits"),
    [
        (["ab", "cd", "ef", "g"], ["abcd", "efg"]),
        (["ab", "ba", "ab", "cd", "e"], ["abbaabcd", "e"]),
        (["a", "bcdefg", "h"], ["a", "bcdefg", "h"]),
    ],
)
def test_requests_share_a_commit_only_while_they_name_few_entrants(api, monkeypatch, requests, commits):
    monkeypatch.setattr(group_commit, "ENTRANTS_PER_TRANSACTION", 4)
    sent = [[Submission(name, "points", naming=Naming.MEMBER_OR_NEW) for name in each] for each in requests]
    writes = [Write(lambda *_, each=each: Plan(each, list), each) for each in sent]

    answers = group_commit._commit_all((api.actor.community, None), writes)

    turns = [outcome.event.sequence // TICKS_PER_TRANSACTION for answer in answers for outcome in answer]
    together = groupby(zip(turns, "".join(requests), strict=True), lambda pair: pair[0])
    assert ["".join(name for _, name in pairs) for _, pairs in together] == commits


def test_an_event_that_is_larger_than_a_transaction_gets_one_of_its_own(api, written, monkeypatch):
    monkeypatch.setattr(group_commit, "ROWS_PER_TRANSACTION", 5, raising=False)

    assert [api.events(*batch(size))["recorded"] for size in (1, 3)] == [1, 3]
    assert Counter(written) == {12: 4}


def test_a_request_of_too_many_rows_is_refused_whole_with_the_size_that_would_do(api, written):
    events = batch(154, metric="points")

    answer = api.post("/v1/events", {"events": events, "createUsers": True})

    assert answer.refusal == (400, "TOO_MANY_ROWS")
    assert "2,002 rows" in answer.detail
    assert "at most 153 at a time" in answer.detail
    assert (written, api.get("/v1/events").data, api.get("/v1/users").data) == ([], [], [])
    assert api.events(*events[:153])["recorded"] == 153


def test_boards_that_have_ended_add_nothing_to_the_size_of_a_request(api, boards, written, time):
    for board in boards:
        board.finish()
    time.advance(days=1)
    run_jobs()

    assert api.events(*batch(200))["recorded"] == 200
