import pytest

from app.communities import listing
from app.web.staff.parameters import MOST_FOUND
from tests.support.games import Game, board, entry
from tests.support.staff import member_page


@pytest.mark.parametrize(
    ("profile", "typed"),
    [
        ({"username": "Cätlin"}, "catlin"),
        ({"username": "catlin"}, "CÄT"),
        ({"username": "p1", "displayname": "Łukasz Sørensen-Núñez"}, "sorensen-nun luk"),
        ({"username": "p1", "email": "zoë@example.com"}, "zoe@ex"),
    ],
)
def test_a_search_ignores_accents(api, viewer, profile, typed):
    api.user("carl")
    member = api.post("/v1/users", profile).data

    assert viewer.get("/staff/members", query_string={"q": typed}).path == member_page(api, member["_id"])
    assert [each["_id"] for each in api.get(f"/v1/users?search={typed}").data] == [member["_id"]]


def test_a_whole_id_is_listed_first_however_many_names_start_with_it(api, viewer):
    api.put("/v1/users", {"users": [{"username": f"10{number}"} for number in range(MOST_FOUND + 5)]})
    api.user("zed", externalId="10")

    text = viewer.get("/staff/members?q=10").text

    assert f"More than {MOST_FOUND} members found" in text
    assert "Status zed" in text
    assert api.get("/v1/users?search=10").meta["total"] == MOST_FOUND + 6


def test_the_count_of_members_is_exact_between_and_across_recounts(api, monkeypatch):
    monkeypatch.setattr(listing, "MOST_COUNTED_AGAIN", 3)
    totals = []
    for number in range(1, 10):
        api.user(f"member-{number}")
        api.post("/v1/users", {"username": f"member-{number}"})  # Refused, which may leave a gap.
        if number % 3 == 0:
            api.delete(f"/v1/users/member-{number - 2}")
        totals.append(api.get("/v1/users").meta["total"])

    assert totals == [1, 2, 2, 3, 4, 4, 5, 6, 6]


def test_a_game_board_and_its_players_are_found_by_name(api, viewer):
    game = Game.of_owner(api)
    game.define(board(kind="TIME", name="Côte d'Azur sprint"))
    game.submit(entry("p1", 61, name="Cätlin"), entry("p2", 60, name="Bob"))

    page = viewer.get("/staff/members?q=sprint cote")
    found = viewer.get(f"{page.path}?q=catlin").text

    assert ("2 Cätlin p1" in found, "Bob" in found) == (True, False)
