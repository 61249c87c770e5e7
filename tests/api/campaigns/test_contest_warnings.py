import pytest

from tests.support.api import definition, paying, prize
from tests.support.contests import JOINING, enter, league

LOWEST = {"rankOrder": "lowest"}


def warnings(answer):
    return " ".join(answer.meta.get("warnings", []))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (LOWEST | {"teams": {"maxMembers": 3}}, "more scores ranks first. Set teams.best"),
        (league(5) | paying(prize(6, 10)), "the prize for place 6, because groups.size is 5"),
        (
            {"teams": {"prizes": [prize(1, 5, customFields=[{"name": "Address", "type": "colour"}])]}},
            "teams.prizes[0].customFields[0] takes any text",
        ),
        ({"entry": {"mode": "join", "closesAt": "2026-01-01T00:00:00Z"}}, "entry.closesAt has passed"),
    ],
)
def test_rules_that_would_surprise_draw_a_warning(api, settings, words):
    assert words in warnings(api.post("/v1/leaderboards", definition(**settings)))


def test_rules_that_work_as_they_read_draw_none(api):
    for settings in (LOWEST | {"teams": {"best": 3}}, league(5) | paying(prize((5, 9), 10))):
        assert warnings(api.post("/v1/leaderboards", definition(**settings))) == ""


def test_an_edit_says_what_it_does_to_those_who_have_entered(api):
    teams, divisions = api.board(**JOINING, teams={}), api.board(groups={"names": ["Pro", "Am"]})
    enter(teams, "a", "b", "c", team="Red")
    enter(divisions, "a", "b", group="Am")

    assert "entry.maxEntrants is below the 3" in warnings(teams.edit(entry={"maxEntrants": 2}))
    assert "teams.maxMembers is below the 3" in warnings(teams.edit(teams={"maxMembers": 2}))
    assert warnings(teams.edit(name="Renamed")) == warnings(divisions.edit(groups={"names": ["AM"]})) == ""
    assert "lacks the group of 2 of those" in warnings(divisions.edit(groups={"names": ["Amateur"]}))
