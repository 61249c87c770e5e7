from tests.support.games import PREFIX, board, entry


def test_a_tie_is_joint_on_every_page_and_in_a_players_own_row(game):
    game.define(board(kind="TIME"))
    for player, value in {"z": 8, "first": 5, "y": 8, "x": 8, "last": 9}.items():
        game.submit(entry(player, value))

    table = [(1, "first", 5), (2, "z", 8), (2, "y", 8), (2, "x", 8), (5, "last", 9)]
    assert game.table() == table
    for offset, (rank, player, _) in enumerate(table):
        assert game.table(offset=offset, limit=2) == table[offset : offset + 2]
        assert game.row(player, limit=1)["rank"] == rank


def test_ranks_follow_the_next_score_at_once(game):
    game.define(board())
    game.submit(entry("a", 5))
    assert game.row("a")["rank"] == 1

    game.submit(entry("b", 6))
    assert game.row("a")["rank"] == 2


def test_self_is_null_without_a_player_or_without_a_row(game):
    game.define(board())
    game.submit(entry("a", 5))

    assert game.read()["self"] is game.row("") is game.row("A") is None


def test_a_page_holds_25_rows_unless_a_limit_of_up_to_100_is_given(game):
    game.define(board(kind="PENALTY"))
    for start in (1, 51, 101):
        game.submit(*(entry(f"p{number}", number) for number in range(start, start + 50)))

    def ranks(**query):
        return [rank for rank, _, _ in game.table(**query)]

    assert ranks() == list(range(1, 26))
    assert ranks(limit=100, offset=3) == list(range(4, 104))
    assert (ranks(offset=149), ranks(offset=150)) == ([150], [])
    assert game.read(offset=10**12)["board"]["entries"] == 150


def test_a_bad_query_is_a_400_that_names_the_parameter(game):
    game.define(board())
    nine = ";".join(f"d{number}=x" for number in range(9))
    bad = {
        "board": ["", "a b"],
        "scope": ["map", "map=", "=a", "a=b=c", "a=1;a=2", nine],
        "limit": [0, 101, "ten"],
        "offset": [-1, 1.5],
        "player": ["a\0"],
        "ts": ["now"],
    }
    for name, values in bad.items():
        for value in values:
            answer = game.get(**{name: value})
            assert (answer.status, list(answer.json["issues"]["fieldErrors"])) == (400, [name])


def test_an_undeclared_board_is_a_404(game):
    answer = game.api.get(f"{PREFIX}/leaderboard/board?board=top&scope=map=a;mode=b")

    assert (answer.status, answer.json) == (404, {"error": "No board top|map=a;mode=b has been declared."})
