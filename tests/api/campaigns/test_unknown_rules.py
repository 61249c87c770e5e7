"""A misspelt rule is refused, as the campaign would otherwise pay by other rules."""

import pytest
from bson import ObjectId
from msgspec import structs

from app.actions.boards.campaigns import create_campaign
from app.boards.board import Board
from tests.support.api import definition, paying, prize
from tests.support.contests import measured

DRAW = {"kind": "draw", "prizeName": "Luck", "coins": 5}


def asking(**question):
    return paying(prize(1, 5, customFields=[{"name": "IBAN"} | question]))


@pytest.mark.parametrize(
    ("settings", "place", "hint"),
    [
        (measured(weeklyCap=5), "measures[0].weeklyCap", ""),
        (measured(minvalue=5), "measures[0].minvalue", "Did you mean minValue?"),
        (paying(5, prize(2, 5, itme="Mug")), "prizes[1].itme", "Did you mean item?"),
        (
            paying(prize(1, 0, cash={"amount": 1, "currency": "USD", "zz": 1})),
            "prizes[0].cash.zz",
            "Use amount",
        ),
        (asking(required=True), "prizes[0].customFields[0].required", "Did you mean isRequired?"),
        (asking(isRequierd=True), "prizes[0].customFields[0].isRequierd", "Did you mean isRequired?"),
        ({"awards": [DRAW | {"winner": 3}]}, "awards[0].winner", "Did you mean winners?"),
        ({"teams": {"minMember": 3}}, "teams.minMember", "Did you mean minMembers?"),
        ({"teams": {"prizes": [prize(1, 5, coin=1)]}}, "teams.prizes[0].coin", "Did you mean coins?"),
        ({"entry": {"maxEntrant": 3}}, "entry.maxEntrant", "Did you mean maxEntrants?"),
        ({"groups": {"size": 5, "promotes": 1}}, "groups.promotes", "Did you mean promote?"),
    ],
)
def test_an_unknown_key_in_a_rule_is_refused_by_its_place(api, settings, place, hint):
    edit = {name: value for name, value in settings.items() if value is not ...}

    for answer in (api.post("/v1/leaderboards", definition(**settings)), api.patch(api.board().path, edit)):
        assert answer.status == 400
        assert f"{place} is not a known field. {hint}" in answer.text


def test_a_correction_refuses_a_misspelt_prize(api):
    board = api.board(**paying(5))
    api.score(ann=1)
    board.finish()

    answer = board.correct(prizes=[prize(1, 5, itme="Mug")])

    assert (answer.status, "prizes[0].itme is not a known field" in answer.text) == (400, True)


def test_a_prize_may_have_an_id_and_a_question_keeps_its_other_keys(api):
    question = {"name": "Size", "_id": "a1", "placeholder": "M"}

    board = api.board(**paying(prize(1, 5, _id="b2", customFields=[question])))

    assert board.created["prizes"][0]["customFields"] == [question]


def test_a_misspelling_that_is_already_stored_can_be_sent_back(api):
    campaign = Board.one(id=ObjectId(api.board(**paying(5)).id)).definition
    row = structs.replace(campaign.prize_rows[0], custom_fields='[{"name":"IBAN","required":true}]')
    create_campaign(api.actor, structs.replace(campaign, name="Old", slug="old", prize_rows=(row,)), 0)

    read = api.get("/v1/leaderboards/old").data

    assert read["prizes"][0]["customFields"] == [{"name": "IBAN", "required": True, "isRequired": False}]
    assert api.patch("/v1/leaderboards/old", read).status == 200
