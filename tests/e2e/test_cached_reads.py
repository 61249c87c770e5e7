"""What one web process has cached, after another has changed it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.storage.embedded import EmbeddedServer
from tests.support.api import paying
from tests.support.public_board import pinned, rows, visit
from tests.support.server import Server, wait_until

MASKED = {"userInformationDisplay": [{"field": "name", "display": "partial"}]}


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two, on one database."""
    folder = tmp_path_factory.mktemp("servers")
    with (
        EmbeddedServer(folder) as database,
        Server(folder, mongodb_uri=database.uri) as writer,
        Server(folder, "--no-jobs", mongodb_uri=database.uri) as reader,
    ):
        yield writer, reader


@pytest.fixture
def api(servers):
    api = servers[0].new_api()
    api.score(**{f"m{number}": 10 * number for number in range(1, 41)})
    return api


def elsewhere(servers, api, name):
    member = api.as_member(name)
    member.transport = servers[1].transport
    return member


def started(api, **settings):
    board = api.board(startDate="2020-01-01", **paying(100), **settings)
    wait_until(lambda: board.get("/standings").meta["state"] != "building", "the board")
    return board


def test_members_see_their_own_writes_at_once_and_never_a_row_drawn_for_another(servers, api):
    board = started(api, **MASKED)

    def play(number):
        name, score = f"m{number}", 10 * number
        member = elsewhere(servers, api, name)
        for _ in range(8):
            api.score(**{name: 50})
            score += 50
            page, top = visit(member, board), board.seen_by(member).rows()

            assert board.seen_by(member).get("/standings/me").data["score"] == score
            assert [
                (row["user"]["username"], row["score"]) for row in top if "*" not in row["user"]["username"]
            ] == [(name, score)]
            assert f"{name} You {score}" in pinned(page)
            assert all(f" {name} You" in row for row in rows(page) if "*" not in row)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(play, range(1, 19, 3)))


def test_a_mask_a_lost_role_and_a_revoked_token_take_effect_on_the_next_request(servers, api):
    role = api.post("/v1/roles", {"name": "Players"}).data["_id"]
    api.patch("/v1/users/m1", {"roles": [role]})
    api.patch("/v1/users/m40", {"roles": [role]})
    board, member = (
        started(api, allowedRolesToView=[role], allowedRolesToRank=[role]),
        elsewhere(servers, api, "m1"),
    )

    def refresh():
        return visit(member, board, If_None_Match=page.headers["ETag"]), board.seen_by(member).get(
            "/standings"
        )

    page = visit(member, board)
    assert [each.status for each in refresh()] == [304, 200]
    board.edit(**MASKED)
    assert ["m40" in each.text for each in (page, *refresh())] == [True, False, False]
    page = visit(member, board)
    api.patch("/v1/users/m1", {"roles": []})
    assert [each.status for each in refresh()] == [404, 404]
    api.post("/v1/users/m1/tokens/revoke")
    assert [each.status for each in refresh()] == [401, 401]


def test_a_kept_page_follows_what_others_write(servers, api):
    columns = {"displayedColumns": ["user", "coins"]}
    board, member = started(api, **columns), elsewhere(servers, api, "m1")

    def seen():
        top = board.seen_by(member).get("/standings?limit=1")
        (row,), own = top.data, pinned(visit(member, board))
        return row["score"], row["columns"]["coins"], top.meta["total"], int(own.split()[0])

    assert seen() == (400, 0, 40, 40)
    api.score(newcomer=15)
    assert seen() == (400, 0, 41, 41)
    api.events({"user": "m40", "metric": "Coins", "value": 7})
    assert seen() == (400, 7, 41, 41)
    api.score(m2=500, newcomer=-10)
    assert seen() == (520, 0, 41, 40)
