from tests.support.games import Game, board, entry


def test_a_game_board_is_shown_as_it_was_declared(api, viewer):
    game = Game.of_owner(api)
    game.define(board(decimals=3, unit="s", description="Best <b>lap</b>", visible=False))
    game.submit(entry("p", 61.2))

    page = viewer.get(next(link for link in viewer.get("/staff").links if "/boards/" in link)).text

    assert "61.200 s" in page
    assert "Hidden in the game Best <b>lap</b>" in page
