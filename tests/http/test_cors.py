import pytest

from app.rules.addresses import origin_of
from tests.support.api import Api

SITE = "https://shop.example"
ALLOWED = "Access-Control-Allow-Origin"


@pytest.fixture
def board(api):
    api.patch("/v1/community", {"allowedOrigins": [SITE], "allowGuestPreview": True})
    api.score(ann=5)
    return api.board(isPreviewEnabled=True)


def shared_with(caller, path, origin=SITE, method="GET"):
    return caller.send(method, path, headers={"Origin": origin}).headers.get(ALLOWED)


def test_a_listed_site_reads_for_members_and_guests_but_never_with_a_key(api, board):
    path, member, guest = f"{board.path}/standings", api.as_member("ann"), api.as_guest()

    assert [shared_with(caller, path) for caller in (member, guest, api)] == [SITE, SITE, None]
    assert shared_with(guest, f"/v1/leaderboards?communityId={api.community}") == SITE
    assert shared_with(member, path, "https://shop.example.net") is None
    assert "Origin" in member.get(path).headers["Vary"]
    api.patch("/v1/community", {"allowedOrigins": []})
    assert [shared_with(member, path), shared_with(guest, path, method="OPTIONS")] == [None, None]


def test_one_community_s_list_opens_no_other(api, transport, board):
    other = Api.of_new_community(transport)
    other.user("bob")

    assert shared_with(other.as_member("bob"), "/v1/leaderboards") is None


def test_a_listed_site_can_read_that_a_token_has_expired(api, board, time):
    member = api.as_member("ann")
    time.advance(hours=2)

    answer = member.get(board.path, headers={"Origin": SITE})

    assert (answer.status, answer.headers[ALLOWED]) == (401, SITE)


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        ("https://Shop.Example:443/", SITE),
        ("http://localhost:3000", "http://localhost:3000"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        *((text, None) for text in ("shop.example", "https://*.example", f"{SITE}/boards", "null", "*")),
    ],
)
def test_a_site_is_stored_as_browsers_send_it(text, origin):
    assert origin_of(text) == origin


def test_a_cache_is_told_every_header_that_a_guests_reply_depends_on(api, board):
    answer = api.as_guest().get(board.path)

    assert "public" in answer.headers["Cache-Control"]
    assert set(answer.headers["Vary"].split(", ")) == {"Accept-Language", "Authorization", "Origin"}
