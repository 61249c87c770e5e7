from tests.support.api import DAILY, Api, paying, run_jobs
from tests.support.public_board import address_of, open_to_guests, pinned, rows, visit


def test_a_guest_needs_both_switches_and_cannot_tell_a_closed_board_from_none(api):
    guest = api.as_guest()
    shown, private = api.board(isPreviewEnabled=True), api.board()
    unknown = guest.get(f"/c/{api.community}/no-such-board")
    refusals = [visit(guest, shown), guest.get("/c/nonsense/x"), guest.get(f"/c/{'0' * 24}/x")]

    api.patch("/v1/community", {"allowGuestPreview": True})
    assert visit(guest, shown).status == 200
    shown.edit(isEnabled=False)
    refusals += [visit(guest, private), visit(guest, shown)]

    assert {(each.status, each.text) for each in refusals} == {(401, unknown.text)}


def test_only_a_current_token_of_a_member_in_the_audience_opens_a_board(api, transport, time):
    stranger = Api.of_new_community(transport)
    stranger.user("ann")
    api.score(ann=3, bob=2, cat=1)
    listed = {"allowedUsersToRank": ["ann", "cat"], "allowedUsersToView": ["ann"]}
    board = api.board(name="Secret cup", allowedRolesToRank=[], allowedRolesToView=[], **listed)
    run_jobs()
    ann, bob, cat = map(api.as_member, ("ann", "bob", "cat"))
    api.patch("/v1/users/cat", {"status": "suspended"})
    assert rows(visit(ann, board)) == ["1 ann You 3"]

    refused = {
        "outside the audience": visit(bob, board),
        "of another community": visit(stranger.as_member("ann"), board),
        "suspended": visit(cat, board),
        "an API key": visit(api, board),
        "made up": visit(api.using("nonsense"), board),
        "in the query": api.as_guest().get(f"{address_of(board)}?token={ann.token}"),
    }
    time.advance(hours=2)
    refused["expired"] = visit(ann, board)

    assert [answer.status for answer in refused.values()] == [404, 404, 403, 403, 401, 401, 401]
    for answer in refused.values():
        assert "Secret cup" not in answer.text
        assert "laurel_member" not in answer.text
    assert "Your session has ended" in refused["expired"].text


def test_blurred_rows_and_masked_details_are_in_no_view(api, time):
    board = open_to_guests(
        api,
        topRankOnly=True,
        topRankLimit=1,
        displayedColumns=["email"],
        allowedTimeFilters=["all-time"],
        userInformationDisplay=[{"field": "username", "display": "partial"}],
        **DAILY,
        **paying(30, 20, 10),
    )
    api.user("leader", email="leader@example.com")
    scores = {"leader": 900, "runner": 876, "viewer": 700} | {f"runner{n}": 876 for n in range(30)}
    api.score(**scores)
    time.advance(days=1)
    run_jobs()
    api.score(**scores)
    viewer = api.as_member("viewer")

    for query in ("", "?page=2", "?timeFilter=all-time", "?period=2026-10-01"):
        for who in (viewer, api.as_guest()):
            text = " ".join(visit(who, board, query).text.partition("<body>")[2].split())
            assert not [
                secret for secret in ("leader<", "leader@", "runner", "ru***", "876") if secret in text
            ]
    answer = visit(viewer, board)
    assert rows(answer) == ["1 le*** le*** Prize 1 900", "2 Hidden", "3 Hidden", "4 Hidden", "5 Hidden"]
    assert pinned(answer) == "33 viewer You 700"


def test_the_page_that_guests_share_is_never_a_members_nor_older_than_an_edit(api):
    board = open_to_guests(api)
    api.score(ann=2, bob=1)
    ann, guest, stale = api.as_member("ann"), api.as_guest(), {"If_None_Match": '"old"'}

    seen = [rows(visit(who, board, **stale)) for who in (ann, guest, ann)]
    board.edit(topRankOnly=True, topRankLimit=1)

    assert seen == [["1 ann You 2", "2 bob 1"], ["1 ann 2", "2 bob 1"], ["1 ann You 2", "2 bob 1"]]
    assert rows(visit(guest, board, **stale)) == ["1 ann 2", "2 Hidden"]


def test_a_page_is_kept_by_no_cache_and_sets_no_cookie(api):
    api.user("ann")
    headers = visit(api.as_member("ann"), api.board()).headers

    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert "Set-Cookie" not in headers
    assert "default-src 'none'; script-src 'self'; style-src 'self'" in headers["Content-Security-Policy"]


def test_guests_are_rate_limited(api, configure):
    board = open_to_guests(api)
    configure(rate_limit="1/minute")
    client = api.transport.app.test_client()

    answers = [client.get(address_of(board), environ_base={"REMOTE_ADDR": "127.0.0.9"}) for _ in range(2)]

    assert [answer.status_code for answer in answers] == [200, 429]
    assert "Retry-After" in answers[1].headers
