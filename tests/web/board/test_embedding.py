from bson import ObjectId

from app.boards.board import Board
from app.web.board.embedding import embed_of
from tests.support.public_board import address_of, open_to_guests


def test_a_snippet_has_room_for_a_token_unless_guests_are_let_in_and_keeps_the_name_as_text(api):
    private, public = api.board(name='">'), open_to_guests(api, name="Open")

    with api.transport.app.test_request_context(base_url="https://example.com"):
        snippets = [embed_of(Board.one(id=ObjectId(board.id))).snippet for board in (private, public)]

    assert [snippet.partition(" width")[0] for snippet in snippets] == [
        f'<iframe src="https://example.com{address_of(private)}#token=MEMBER_TOKEN" title="&quot;&gt;"',
        f'<iframe src="https://example.com{address_of(public)}" title="Open"',
    ]
