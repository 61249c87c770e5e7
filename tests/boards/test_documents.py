"""How boards and payouts are stored and read back. Nothing here ranks or pays, so mongomock serves."""

from datetime import date, time
from decimal import Decimal

import mongoengine
import pytest
from bson import ObjectId

from app.api.campaigns.definitions import Definition
from app.api.campaigns.schemas.definition import LeaderboardEditSchema
from app.boards.board import Board, Kind
from app.boards.campaign import Campaign
from app.boards.display import Column, Display
from app.boards.prize_rows import PrizeRow
from app.communities.community import Change
from app.results.payouts import Payout
from app.rules.audience import MemberSet
from app.rules.calendar import Frequency
from app.rules.numbers import Amount
from app.rules.payouts import Entitlement, Hold, PayoutState
from app.rules.prizes import Award
from app.rules.rewards import Reward
from tests.support.time_travel import at

NOW = at("2026-10-01T12:00:00Z")
LARGE = Amount.of(Decimal("9999999999999999999.999999999"))
CAMPAIGN = Campaign(
    name="Cup",
    slug="cup",
    metric="XP",
    is_enabled=True,
    ranked=MemberSet(roles=("a",)),
    viewers=MemberSet(members=("b",)),
    first_day=date(2026, 10, 1),
    start_time=time(9, 30),
    zone_minutes=Decimal("5.3"),
    resets=True,
    frequency=Frequency.WEEKLY,
    pays_prizes=True,
    prize_rows=(PrizeRow(is_range=False, position=1, name="Gold", coins=LARGE),),
    display=Display(banner='{"$where":{"a.b":0.10}}', columns=(Column("user"), Column("xp", False))),
)

pytestmark = pytest.mark.usefixtures("mock_database")


def stored(campaign):
    change = Change(ObjectId(), 1, NOW)
    board = Board.new(change, campaign.terms, kind=Kind.CAMPAIGN, name="Cup", slug="cup", campaign=campaign)
    return Board.one(id=board.publish(change).id)


def test_a_board_reads_back_exactly_and_knows_when_it_is_due():
    board = stored(CAMPAIGN)

    assert (board.campaign, board.terms) == (CAMPAIGN, CAMPAIGN.terms)
    assert board.close_at == at("2026-10-05T09:24:42Z")


def test_a_field_from_a_later_version_is_read_past_and_kept():
    board = stored(CAMPAIGN)
    Board.collection().update_one({"_id": board.id}, {"$set": {"novelty": 1}})

    Board.one(id=board.id).publish(Change(board.community, 2, NOW))

    assert Board.collection().find_one({"_id": board.id}, ["novelty", "version"]) == {
        "_id": board.id,
        "novelty": 1,
        "version": 2,
    }


def test_a_board_without_a_slug_is_not_stored():
    change = Change(ObjectId(), 1, NOW)

    with pytest.raises(mongoengine.ValidationError, match="slug"):
        Board.new(change, CAMPAIGN.terms, kind=Kind.CAMPAIGN, name="Cup").publish(change)


def test_both_names_of_a_setting_store_one_document():
    newer = {"rankingField": "Coins", "timeZone": 60, "isEnabled": False, "displayedColumns": ["xp"]}
    older = {"rankBy": "Coins", "duration": {"timeZone": 60}, "enabled": False, "displayedFields": ["xp"]}

    first, second = (
        stored(Definition(ObjectId(), LeaderboardEditSchema().load(body)).applied_to(CAMPAIGN)).campaign
        for body in (newer, older)
    )

    assert first == second
    assert (first.metric, first.zone_minutes, first.is_enabled) == ("Coins", 60, False)
    assert first.display.visible_columns == ["user", "xp"]


def test_a_payout_is_found_by_its_state_with_its_exact_amount_and_history():
    owners = {name: ObjectId() for name in ("community", "board", "period")}
    payout = Payout(**owners, entrant="ann", revision=1, position=0, created_at=NOW)
    payout.record(Entitlement(Award("Gold", Reward(LARGE), 1, 0), holds=(Hold.APPROVAL,)), "awarded", NOW)
    payout.insert()

    found = Payout.one(state=PayoutState.HELD)

    assert found.entitlement.owed.coins == LARGE
    assert found.history == payout.history
