"""What a new campaign starts from: the plainest contest, an example, or a copy."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from bson import ObjectId
from msgspec import structs

from app.boards.award_rows import AwardRow
from app.boards.campaign import Campaign
from app.boards.display import Column, Display, arranged
from app.boards.entries import EntryMode, EntryRules
from app.boards.prize_rows import PrizeRow
from app.boards.teams import TeamSettings
from app.communities.member_groups import everyone
from app.rules.audience import MemberSet
from app.rules.calendar import Frequency
from app.rules.cash import Cash
from app.rules.divisions import DivisionRules
from app.rules.limits import Budget
from app.rules.measures import Aggregate, Measure, Round, RoundOrder
from app.rules.metrics import XP
from app.rules.numbers import ZERO, Amount
from app.rules.pools import Pool
from app.rules.prizes import AwardKind
from app.rules.rhythm import moved_up_to
from app.rules.score_format import ScoreFormat, Style
from app.rules.teams import TeamAggregate, TeamPayout
from app.rules.tie_breaks import RankOrder, TieBreak


class Example(NamedTuple):
    name: str
    about: str
    metrics: Mapping[str, str]
    """What it counts, by key. Saving creates those that the community lacks."""
    settings: Mapping[str, Any]


def _prizes(*coins: int) -> tuple[PrizeRow, ...]:
    return tuple(
        PrizeRow(is_range=False, position=place, name="", named_by_reward=True, coins=Amount.of(amount))
        for place, amount in enumerate(coins, 1)
    )


def _dollars(*amounts: int) -> tuple[PrizeRow, ...]:
    return tuple(
        structs.replace(row, coins=ZERO, cash=Cash.of(row.coins, "USD")) for row in _prizes(*amounts)
    )


EXAMPLES = {
    "step-challenge": Example(
        "Step challenge",
        "Teams, by their average. A day counts for 30,000 steps at most.",
        {"steps": "Steps"},
        {
            "measures": (Measure("steps", "steps", daily_cap=Amount.of(30_000)),),
            "metric": "steps",
            "teams": TeamSettings(TeamAggregate.AVERAGE, prize_rows=_dollars(300), payout=TeamPayout.SPLIT),
        },
    ),
    "weekly-league": Example(
        "Weekly league",
        "Groups of 30. Each week seven go up, and five go down.",
        {},
        {
            "frequency": Frequency.WEEKLY,
            "divisions": DivisionRules(
                size=30, tiers=("Bronze", "Silver", "Gold"), promote=7, demote=5, promote_when="score >= 100"
            ),
            "prize_rows": _prizes(100),
        },
    ),
    "trading-return": Example(
        "Trading return",
        "Profit as a share of deposits. It takes five trades to win.",
        {"profit": "Profit", "lots": "Lots", "deposit": "Deposit"},
        {
            "measures": (
                Measure("profit", "profit"),
                Measure("trades", "lots", Aggregate.COUNT),
                Measure("deposit", "deposit"),
            ),
            "metric": "",
            "score_formula": "100 * profit / deposit",
            "qualify_when": "trades >= 5",
            "display": Display(
                columns=arranged([Column("trades")]), score_format=ScoreFormat(Style.PERCENT, 2)
            ),
            "prize_rows": _dollars(500, 200),
        },
    ),
    "affiliate-launch": Example(
        "Affiliate launch",
        "Ranked by revenue. The prizes take five, three and two sales.",
        {"revenue": "Revenue"},
        {
            "measures": (Measure("revenue", "revenue"), Measure("sales", "revenue", Aggregate.COUNT)),
            "metric": "revenue",
            "display": Display(columns=arranged([Column("sales")])),
            "prize_rows": tuple(
                structs.replace(row, when=f"sales >= {sales}")
                for row, sales in zip(_dollars(500, 250, 100), (5, 3, 2), strict=True)
            ),
        },
    ),
    "volume-pool": Example(
        "Volume pool",
        "A dollar for each 100 traded in all, up to 5,000. The best two get 50% and 30%.",
        {"volume": "Volume"},
        {
            "measures": (Measure("volume", "volume"),),
            "metric": "volume",
            "pool": Pool("min(total(volume) / 100, 5000)", "USD"),
            "prize_rows": tuple(
                structs.replace(row, coins=ZERO, pool_percent=row.coins) for row in _prizes(50, 30)
            ),
            "budget": Budget(cash=(Cash.of(Amount.of(4_000), "USD"),)),
        },
    ),
    "time-trial": Example(
        "Time trial",
        "The fastest of the first five laps. None under 30 seconds counts.",
        {"lap_seconds": "Lap time"},
        {
            "measures": (
                Measure("best_lap", "lap_seconds", Aggregate.MIN, min_value=Amount.of(30), first_events=5),
            ),
            "metric": "best_lap",
            "rank_order": RankOrder.LOWEST,
            "display": Display(score_format=ScoreFormat(Style.DURATION, 3)),
            "prize_rows": _prizes(500),
        },
    ),
    "race-series": Example(
        "Race series",
        "Points by place in each race. The best five races count.",
        {"race_seconds": "Race time"},
        {
            "measures": (
                Measure(
                    "points",
                    "race_seconds",
                    round=Round("race", RoundOrder.LOWEST),
                    each="pick(place, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1)",
                    best=5,
                ),
            ),
            "metric": "points",
            "prize_rows": _prizes(500),
        },
    ),
    "slot-race": Example(
        "Slot race",
        "Each win as a multiple of its stake, for stakes of 0.15 or more.",
        {"win": "Win"},
        {
            "measures": (Measure("multiples", "win", where="stake >= 0.15", each="value / stake"),),
            "metric": "multiples",
            "prize_rows": _prizes(500),
        },
    ),
    "trading-volume": Example(
        "Trading volume",
        "How much a lifetime total has grown.",
        {"lifetime_lots": "Lifetime lots"},
        {
            "measures": (Measure("volume", "lifetime_lots", Aggregate.CHANGE),),
            "metric": "volume",
            "display": Display(score_format=ScoreFormat(unit="lots")),
            "prize_rows": _prizes(500),
        },
    ),
    "race-with-400-places": Example(
        "Race with 400 places",
        "Members accept the terms and join, while places last.",
        {},
        {
            "entry": EntryRules(EntryMode.JOIN, max_entrants=400, terms="One account for each person."),
            "prize_rows": (structs.replace(_prizes(0)[0], item="Trophy"),),
        },
    ),
    "first-to-1000": Example(
        "First to 1,000",
        "Those who reach the target win in that order. Fewer tries break a tie, and a sixth disqualifies.",
        {},
        {
            "measures": (Measure("tries", XP, Aggregate.COUNT),),
            "finish_at": Amount.of(1_000),
            "tie_breaks": (TieBreak("tries", RankOrder.LOWEST),),
            "disqualify_when": "tries > 5",
            "prize_rows": _prizes(500),
        },
    ),
    "quest-sprint": Example(
        "Quest sprint",
        "A pool of 1,000 coins, shared in proportion to the scores.",
        {},
        {"award_rows": (AwardRow(kind=AwardKind.SHARE, name="Quest pool", coins=Amount.of(1_000)),)},
    ),
    "deposit-draw": Example(
        "Deposit draw",
        "A ticket for each 100 deposited, in a draw that anyone can check.",
        {"deposit": "Deposit"},
        {
            "metric": "deposit",
            "award_rows": (
                AwardRow(kind=AwardKind.DRAW, name="Lucky draw", item="Phone", tickets="score / 100"),
            ),
        },
    ),
}


def new_campaign(community: ObjectId, today: date, example: str | None = None) -> Campaign:
    all_members = MemberSet(roles=(everyone(community),))
    plain = Campaign(
        name="",
        slug="",
        metric=XP,
        is_enabled=True,
        ranked=all_members,
        viewers=all_members,
        first_day=today,
        has_no_end=True,
        resets=True,
        frequency=Frequency.MONTHLY,
        pays_prizes=True,
        rank_zero=True,
    )
    if example is None:
        return plain
    return structs.replace(plain, name=EXAMPLES[example].name, slug=example, **EXAMPLES[example].settings)


def copy_of(campaign: Campaign, today: date) -> Campaign:
    """One that has started moves on with all its dates, or it would offer prizes for the past again."""
    moved, zone, entry = moved_up_to(campaign.calendar, today), campaign.zone, campaign.entry
    shift = moved.first_day - campaign.first_day
    if entry and entry.closes_at:
        closes = zone.wall_clock(entry.closes_at)
        entry = structs.replace(entry, closes_at=zone.instant(closes.date() + shift, closes.time()))
    return structs.replace(
        campaign,
        name=f"Copy of {campaign.name}"[:100],
        slug=f"copy-of-{campaign.slug}"[:100].rstrip("-"),
        first_day=moved.first_day,
        last_day=moved.last_day,
        entry=entry,
    )
