"""Rows that are kept in memory, against the same rows read from the database."""

import random
from statistics import median

import pytest
from bson import ObjectId

from app.boards.catalog import catalog
from app.communities.state import current_state
from app.queries.periods import cached_ranking, current_ranking
from app.standings import buckets, read_model
from app.standings.divisions import divisions_of
from app.standings.live_ranking import LiveRanking
from app.storage.clock import clock
from tests.support.api import paying, prize, run_jobs
from tests.support.contests import enter, league


@pytest.fixture(autouse=True)
def _tiny_buckets(monkeypatch):
    monkeypatch.setattr(buckets, "BUCKET_ROWS", 8)


def rankings(board):
    community = ObjectId(board.api.community)
    stored = catalog(community).campaign(board.id)
    return cached_ranking(stored, current_state(community)).ranking, current_ranking(
        stored, clock.now()
    ).ranking


@pytest.fixture
def windows_read(monkeypatch):
    wanted, read = [], LiveRanking.windows
    monkeypatch.setattr(
        LiveRanking, "windows", lambda self, some, *more: wanted.extend(some) or read(self, some, *more)
    )
    return wanted


@pytest.mark.parametrize(("ties", "excluded"), [("earliest", 0), ("earliest", 15), ("split", 15)])
def test_rows_in_memory_follow_scores_ties_and_who_may_win(api, ties, excluded, windows_read):
    chance, names = random.Random(3), [f"m{number}" for number in range(90)]
    api.score(**{name: chance.randint(1, 120) for name in names})
    board = api.board(
        tiePolicy=ties, excludedFromPrizes={"users": names[:excluded]}, **paying(90, prize((2, 7), 10))
    )
    run_jobs()
    watched = [row.entrant for row in rankings(board)[1].page(0, 90).rows[::6]]
    from_memory = 0
    for turn in range(40):
        api.score(
            **{
                chance.choice([*names, f"new{turn}"]): chance.randint(-40, 40)
                for _ in range(60 if turn == 25 else 1)
            }
        )
        if turn == 30:
            run_jobs()
        cached, stored = rankings(board)
        windows_read.clear()
        pages = [cached.page(0, 5), cached.page(40, 5), *(cached.around(each, 2) for each in watched)]
        from_memory += len(pages) - len(windows_read)

        assert pages == [stored.page(0, 5), stored.page(40, 5), *(stored.around(each, 2) for each in watched)]
    assert from_memory > 300


@pytest.mark.parametrize("ties", ["earliest", "split"])
@pytest.mark.parametrize("is_league", [True, False])
def test_groups_in_memory_follow_scores_and_newcomers(api, is_league, ties, windows_read):
    chance, names = random.Random(5), [f"m{number}" for number in range(90)]
    groups = league(9, promote=2) if is_league else {"groups": {"names": ["A", "B", "C"]}}
    board = api.board(tiePolicy=ties, **groups, **paying(90, prize((2, 4), 10)))
    for index, group in enumerate([] if is_league else "ABC"):
        enter(board, *names[index::3], group=group)
    api.score(**{name: chance.randint(1, 40) for name in names[:80]})
    run_jobs()
    watched = rankings(board)[1].page(0, 90).rows[::4]

    def pages(ranking):
        tops = [ranking.within(each.code).page(0, 5) for each in divisions_of(ranking.table)]
        return [ranking.page(0, 0), *tops, *(ranking.around(row.entrant, 1) for row in watched)]

    reads = []
    for turn in range(40):
        api.score(**{chance.choice(names): chance.randint(-15, 15) for _ in range(60 if turn == 25 else 1)})
        if turn % 10 == 0:
            run_jobs()
        cached, stored = rankings(board)
        windows_read.clear()
        from_memory = pages(cached)
        reads.append(len(windows_read))

        assert from_memory == pages(stored)
    assert reads[0] >= 9
    assert median(reads) <= 3


def test_a_member_who_looked_before_they_had_a_seat_then_sees_their_group(api):
    board = api.board(**league(2))
    api.score(ann=3)
    api.user("ben")
    seen = board.seen_by(api.as_member("ben"))
    assert seen.table() == []

    api.score(ben=5)
    run_jobs()

    assert seen.table() == [(1, "ben", 5), (2, "ann", 3)]


def test_a_process_keeps_no_more_rows_than_its_limit(api, monkeypatch):
    monkeypatch.setattr(read_model, "ROWS_KEPT", 20)
    board = api.board()
    api.score(**{f"m{number}": number + 1 for number in range(30)})

    ranks = [board.get(f"/standings/m{number}").data["rank"] for number in range(30)]

    assert ranks == list(range(30, 0, -1))
    assert sum(model.rows for model in read_model._models.values()) <= 20
