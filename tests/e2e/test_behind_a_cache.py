"""Laurel behind nginx's cache. A reply that keeps its request id has come from there."""

import re

import pytest

from tests.support.api import Api
from tests.support.nginx import documented_settings, nginx_before
from tests.support.public_board import address_of, open_to_guests, pinned, rows, visit
from tests.support.server import Server, wait_until
from tests.support.transport import OverNetwork

# It takes no notice of tokens, and keeps for an hour whatever does not say otherwise.
CARELESS = re.sub(r"proxy_cache \S+;", "proxy_cache laurel; proxy_cache_valid any 1h;", documented_settings())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture(params=[documented_settings(), CARELESS], ids=["documented", "careless"])
def api(server, tmp_path, request):
    direct = server.new_api()
    with nginx_before(server.address, tmp_path, request.param) as nginx:
        yield Api(OverNetwork(nginx), direct.community, direct.token)


def is_kept(viewer, path):
    ids = [viewer.get(path).headers["X-Request-Id"] for _ in range(4)]
    return len(set(ids)) < len(ids)


def test_only_what_guests_see_is_kept(api):
    board, private = open_to_guests(api), api.board()
    api.score(ann=2, bob=1)
    guest, ann = api.as_guest(), api.as_member("ann")
    public = [address_of(board), f"{address_of(board)}?view=screen", f"{board.path}/standings"]
    personal = [address_of(board), address_of(private), f"{board.path}/standings/me", f"/c/{api.community}"]

    assert [is_kept(ann, path) for path in personal] == [False] * 4
    assert [is_kept(api, path) for path in (f"{board.path}/standings", "/v1/users")] == [False] * 2
    assert [is_kept(guest, path) for path in (address_of(private), "/v1/users", "/staff/login")] == [
        False
    ] * 3
    assert [is_kept(guest, path) for path in public] == [True] * 3
    assert pinned(visit(guest, board)) is None


def test_a_member_is_never_given_the_kept_page_and_guests_catch_up(api):
    board = open_to_guests(api)
    api.score(ann=2, bob=1)
    guest, bob = api.as_guest(), api.as_member("bob")
    wait_until(lambda: rows(visit(guest, board)) == ["1 ann 2", "2 bob 1"])

    api.score(bob=2)

    assert pinned(visit(bob, board)) == "1 bob You 3"
    assert 'lang="de"' in visit(guest, board, Accept_Language="de").text
    wait_until(lambda: rows(visit(guest, board)) == ["1 bob 3", "2 ann 2"])
    board.edit(isPreviewEnabled=False)
    wait_until(lambda: visit(guest, board).status == 401)
