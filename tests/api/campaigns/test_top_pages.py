"""The first page is shared between readers, and must still be each reader's own."""

from tests.support.api import DAILY


def names(board):
    return [row["user"]["username"] if "user" in row else None for row in board.rows()]


def test_a_lone_reader_sees_every_change_at_once(api, time):
    board = api.board(**DAILY)
    changes = [
        (lambda: api.score(ann=1, bob=2), ["bob", "ann"]),
        (lambda: api.score(ann=5), ["ann", "bob"]),
        (lambda: api.patch("/v1/users/bob", {"username": "rob"}), ["ann", "rob"]),
        (lambda: api.patch("/v1/users/ann", {"status": "suspended"}), ["rob"]),
        (lambda: time.advance(days=1), []),
    ]
    assert names(board) == []

    for change, expected in changes:
        change()
        assert names(board) == expected


def test_no_reader_gets_a_page_that_was_made_for_another(api):
    board = api.board(topRankOnly=True, topRankLimit=1)
    api.score(ann=3, bob=2, cy=1)
    api.user("di")
    expected = {
        board: ["ann", "bob", "cy"],
        board.seen_by(api.as_member("bob")): ["ann", "bob", None],
        board.seen_by(api.as_member("di")): ["ann", None, None],
        board.seen_by(api.as_member("cy")): ["ann", None, "cy"],
    }

    for reader in [*expected, *reversed(expected)]:
        assert names(reader) == expected[reader]
        assert ("externalId" in reader.rows()[0]["user"]) == (reader is board)
