from app.boards.catalog import catalog
from app.communities.directory import find_member
from app.rules.instants import FOREVER
from app.runs.run import result_of
from app.runs.series import Series
from app.standings.tables import live_tables
from app.standings.what_if import WhatIfRanking
from app.storage.transactions import snapshot
from tests.support.runs import Player, take_runs

SCORES = {"ann": 50, "bob": 40, "cy": 30, "dee": 20, "eve": 10}


def test_a_player_sees_the_table_that_accepting_their_run_would_give(api, time):
    take_runs(api, provisionalDepth=0)
    for name, score in SCORES.items():
        Player(api, name, time).run(score)
    api.user("new")
    community = api.actor.community
    (table,) = live_tables(Series.ALL_TIME.board(catalog(community)), time.now())
    public = {find_member(community, name).entrant: score for name, score in SCORES.items()}

    for name in ("ann", "cy", "eve", "new"):
        entrant = find_member(community, name).entrant
        for offered in (5, 15, 35, 45, 55):
            bests = public | {entrant: max(offered, public.get(entrant, 0))}
            expected = list(enumerate(sorted(bests, key=bests.get, reverse=True), 1))
            position = [each for _, each in expected].index(entrant)
            with snapshot():
                view = WhatIfRanking(table, entrant, [result_of(offered, FOREVER), result_of(1, FOREVER)])
                assert (view.best is not view.stored) == (offered > public.get(entrant, 0))
                assert [(row.rank, row.entrant) for row in view.among(list(bests)).rows] == expected
                for radius in (0, 1, 5):
                    start = max(0, min(position - radius, len(expected) - 2 * radius - 1))
                    window = [(row.rank, row.entrant) for row in view.around(entrant, radius).rows]
                    assert window == expected[start : start + 2 * radius + 1]
