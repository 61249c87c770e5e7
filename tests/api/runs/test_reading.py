"""The five reads. The clock starts in the week 2026-W40."""

from msgspec import structs

from app.actions.scores.events import record
from app.actions.scores.submissions import Naming, Submission
from app.boards.catalog import catalog
from app.communities.member_numbers import new_members
from app.communities.members import insert_members
from app.rules.measures import Action
from app.rules.numbers import Amount
from app.runs.series import Series
from app.storage.batches import batches
from tests.support.runs import answered, refusal, take_runs

WEEK = "weekly-2026-W40"


def test_each_read_gives_its_part_of_one_order(api, players):
    take_runs(api, provisionalDepth=0)
    *ranked, idle = players("ann", "bob", "cy", "dee", "eve", "idle")
    ann, _, cy, _, eve = ranked
    for player, score in zip(ranked, (40, 30, 20, 10, 0), strict=True):
        player.run(score)
    api.patch("/v1/users/ann", {"displayname": "Ann A."})
    api.put("/v1/users/cy/friends", {"friends": ["eve", "idle", ann.id, "cy", "eve"]})
    api.put("/v1/users/idle/friends", {"friends": ["bob"]})
    rows = [(1, "Ann A.", 40), (2, "bob", 30), (3, "cy", 20), (4, "dee", 10), (5, "eve", 0)]

    for board in (WEEK, "all-time"):
        first = {"rank": 1, "playerId": ann.id, "name": "Ann A.", "best": 40, "status": "accepted"}
        assert answered(idle.api.get(f"/v1/boards/{board}/top?limit=1")) == {
            "boardId": board,
            "rows": [first],
        }
        assert answered(idle.api.get(f"/v1/boards/{board}/players/{ann.id}")) == first
        assert idle.rows(board, "top") == idle.rows(board, "page?fromRank=&limit=50") == rows
        assert (idle.rows(board, "page?fromRank=2&limit=2"), idle.rows(board, "page?fromRank=6")) == (
            rows[1:3],
            [],
        )
        windows = [each.rows(board, "me/around?radius=1") for each in (ann, cy, eve, idle)]
        assert windows == [rows[:3], rows[1:4], rows[2:], []]
        assert [each.rows(board, "me/friends") for each in (cy, ann, idle)] == [
            rows[::2],
            rows[:1],
            rows[1:2],
        ]
        assert refusal(ann.api.get(f"/v1/boards/{board}/players/{idle.id}")) == (404, "NOT_RANKED")
    for other in ("bob", "1", "9" * 40, "%00"):
        assert refusal(ann.api.get(f"/v1/boards/{WEEK}/players/{other}")) == (404, "USER_NOT_FOUND")


def test_the_top_shows_a_new_name_and_a_new_run_at_once(api, players):
    take_runs(api, provisionalDepth=0)
    (ann,) = players("ann")
    ann.run(1)

    assert ann.rows(WEEK, "top") == [(1, "ann", 1)]
    api.patch("/v1/users/ann", {"displayname": "Annie"})
    assert ann.rows(WEEK, "top") == [(1, "Annie", 1)]
    ann.run(2)
    assert ann.rows(WEEK, "top") == [(1, "Annie", 2)]


def test_a_week_without_runs_is_empty_and_any_other_id_is_unknown(api, players):
    take_runs(api, provisionalDepth=0)
    (ann,) = players("ann")
    ann.run(1)

    for week in ("weekly-2026-W39", "weekly-2020-W53", "weekly-2026-W41"):
        assert [ann.rows(week, read) for read in ("top", "page", "me/around", "me/friends")] == [[]] * 4
        assert refusal(ann.api.get(f"/v1/boards/{week}/players/{ann.id}")) == (404, "NOT_RANKED")
    for board in (
        "weekly",
        "weekly-2025-W53",
        "weekly-2026-W00",
        "weekly-2026-W4",
        "weekly-9999-W52",
        "ALL-TIME",
    ):
        assert refusal(ann.api.get(f"/v1/boards/{board}/top")) == (404, "BOARD_NOT_FOUND")
    for read in (
        "top?limit=101",
        "top?limit=0",
        "me/around?radius=51",
        "page?limit=101",
        "page?fromRank=0",
        "page?fromRank=x",
    ):
        assert refusal(ann.api.get(f"/v1/boards/{WEEK}/{read}")) == (400, "VALIDATION_FAILED")


def test_a_week_is_named_for_its_iso_year(api, players, time):
    time.set("2027-01-02T12:00:00Z")
    take_runs(api, provisionalDepth=0)
    (ann,) = players("ann")
    ann.run(1)

    assert (ann.rows("weekly-2026-W53"), ann.rows("weekly-2027-W01")) == ([(1, "ann", 1)], [])


def test_a_suspended_player_leaves_the_boards_until_they_are_back(api, players):
    take_runs(api, provisionalDepth=0)
    ann, bob = players("ann", "bob")
    ann.run(2)
    bob.run(1)
    unsent = ann.play(3)

    api.patch("/v1/users/ann", {"status": "suspended"})
    assert (bob.rows(WEEK), refusal(ann.send(unsent))) == ([(1, "bob", 1)], (403, "USER_SUSPENDED"))

    api.patch("/v1/users/ann", {"status": "active"})
    assert bob.rows(WEEK) == [(1, "ann", 2), (2, "bob", 1)]


def test_on_a_large_board_the_top_1000_is_provisional_and_paging_stops_at_rank_10000(api, players, time):
    take_runs(api, externalValidator=True)
    community = api.actor.community
    metric = Series.ALL_TIME.board(catalog(community)).terms.metric
    crowd = [
        structs.replace(each, username=str(each.number))
        for each in new_members(community, 10_010, time.now())
    ]
    insert_members(crowd)
    scores = (
        Submission(each.entrant, metric, Amount.of(200_000 - 10 * rank), Action.BEST, naming=Naming.ENTRANT)
        for rank, each in enumerate(crowd, 1)
    )
    for batch in batches(scores, 5_005):
        record(community, batch)
    (ann,) = players("ann")

    def ranks(read):
        return [row[0] for row in ann.rows("all-time", read)]

    assert ann.run(1)["allTime"]["rank"] == 10_011
    assert ranks("me/around") == list(range(10_001, 10_012))
    assert ranks(f"players/{crowd[-1].number}") == [10_010]
    assert (ranks("top"), ranks("page")) == (list(range(1, 101)), list(range(1, 51)))
    assert ranks("page?fromRank=9990") == list(range(9_990, 10_001))
    assert refusal(ann.api.get("/v1/boards/all-time/page?fromRank=10001")) == (400, "VALIDATION_FAILED")
    assert ann.run(189_995)["allTime"] == {
        "rank": 1_001,
        "best": 189_995,
        "improved": True,
        "status": "accepted",
    }
    assert ann.run(190_005)["allTime"] == {
        "rank": 1_000,
        "best": 190_005,
        "improved": True,
        "status": "provisional",
    }


def test_a_name_that_is_an_email_is_masked(api, players):
    take_runs(api, provisionalDepth=0)
    annabel, bob = players("annabel@mail.example", "bob")
    annabel.run(5)

    assert bob.rows(WEEK) == [(1, "an***", 5)]
