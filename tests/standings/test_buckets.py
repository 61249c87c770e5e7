"""Ranks through buckets. Buckets are made tiny here, so that a few hundred rows cross many cuts."""

import random
from functools import partial
from threading import Event

import pytest
from bson import ObjectId

from app.standings import buckets
from app.standings.positions import Positions
from app.standings.rebalance import miscounted, rebalance
from app.standings.rows import StandingDocument
from tests.support.api import paying, prize, run_jobs
from tests.support.racing import at_once


@pytest.fixture(autouse=True)
def _tiny_buckets(monkeypatch):
    monkeypatch.setattr(buckets, "BUCKET_ROWS", 8)


def table_of(board):
    return ObjectId(board.api.community), board.get("/standings").meta["period"]["_id"]


def all_rows(board, limit):
    pages = -(-board.get("/standings").meta["total"] // limit)
    return [
        row for page in range(pages) for row in board.get(f"/standings?limit={limit}&page={page + 1}").data
    ]


def test_pages_and_own_ranks_match_a_plain_sort_through_recuts(api):
    board, chance, totals = api.board(tiePolicy="duplicate"), random.Random(1), {}
    for _ in range(4):
        scores = {f"m{chance.randrange(150)}": chance.randint(-20, 20) for _ in range(90)}
        api.score(**scores)
        totals |= {name: totals.get(name, 0) + score for name, score in scores.items()}
        ranked = {name: total for name, total in totals.items() if total}
        expected = {
            name: 1 + sum(other > total for other in ranked.values()) for name, total in ranked.items()
        }

        assert {row["user"]["username"]: row["rank"] for row in all_rows(board, 23)} == expected
        for name in chance.sample(sorted(ranked), 5):
            assert board.get(f"/standings/{name}").data["rank"] == expected[name]
        run_jobs()

    sizes = Positions(*table_of(board)).sizes
    assert len(sizes) > 10
    assert max(sizes) <= 3 * buckets.bucket_rows(len(sizes))


def test_a_recut_among_writers_loses_no_row(api):
    board, is_cut = api.board(), Event()
    api.score(**{f"m{number}": number + 1 for number in range(100)})
    community, table = table_of(board)

    def write(seed):
        chance = random.Random(seed)
        while not is_cut.is_set():
            api.score(**{f"m{chance.randrange(200)}": chance.randint(1, 50) for _ in range(5)})

    def cut():
        try:
            for _ in range(4):
                rebalance(community, ObjectId(board.id), table)
        finally:
            is_cut.set()

    at_once(cut, cut, partial(write, 1), partial(write, 2))

    assert not miscounted(community, table)
    assert Positions(community, table).total == StandingDocument.how_many(table=table)
    assert api.problems() == []


def test_readers_who_share_a_snapshot_each_get_their_own_window(api):
    board = api.board(**paying(prize((1, 30), 7)), tiePolicy="split")
    api.score(**{f"m{number}": 1 + number // 3 for number in range(60)})
    run_jobs()
    paths = [f"/standings/m{number}?radius={number % 4}" for number in range(0, 60, 5)]
    paths += [f"/standings?limit=7&page={page}" for page in (2, 3, 9, 10)]
    alone = [board.get(path).data for path in paths]

    together = at_once(*(partial(board.get, path) for path in paths))

    assert [answer.data for answer in together] == alone
    assert [len(rows) for rows in alone[-4:]] == [7, 7, 4, 0]


def test_the_recount_mends_a_wrong_tally(api):
    board = api.board()
    api.score(**{f"m{number}": number + 1 for number in range(40)})
    run_jobs()
    community, table = table_of(board)
    base = buckets.Tally.collection().find_one({"table": table, "lane": buckets.BASE})
    counts = [size + 1 for size in buckets.unpack_counts(base["counts"])]
    wrong = buckets.tally_document(community, base["board"], table, base["cuts"], buckets.BASE, counts)
    buckets.Tally.collection().replace_one({"_id": base["_id"]}, wrong)
    assert api.problems()

    run_jobs(recount=True)

    assert api.problems() == []
    assert board.get("/standings/m0").data["rank"] == 40
