"""A team's score from those of its members, its rank, and each member's part of its prize."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, structs

from app.rules.formulas import exact, rounded
from app.rules.numbers import ZERO, Amount
from app.rules.order import sort_key
from app.rules.prizes import Award, Prize, PrizeList, TiePolicy
from app.rules.ranks import Contender, placings, tie_sizes
from app.rules.scoring import Ranked, Rule, Score

CONTRIBUTIONS_KEPT = 100


class TeamAggregate(StrEnum):
    SUM = "sum"
    AVERAGE = "average"


class TeamPayout(StrEnum):
    EACH = "each"
    SPLIT = "split"


class TeamRules(Struct, frozen=True, omit_defaults=True):
    aggregate: TeamAggregate = TeamAggregate.SUM
    best: int | None = None
    min_members: int | None = None
    payout: TeamPayout = TeamPayout.EACH
    prizes: tuple[Prize, ...] = ()


class Teammate(NamedTuple):
    entrant: str
    score: Score | None
    """None unless it has a value."""
    may_win: bool


class Contribution(Struct, frozen=True):
    entrant: str
    score: Amount | None
    counts: bool


class TeamRow(Struct, frozen=True, omit_defaults=True):
    position: int
    rank: int
    team: str
    score: Amount
    members: int
    may_win: bool
    contributions: tuple[Contribution, ...]
    """Of its best members."""
    award: Award | None = None


def rank_teams(
    rules: TeamRules, rule: Rule, tie_policy: TiePolicy, teams: Mapping[str, Sequence[Teammate]]
) -> list[TeamRow]:
    """Teams that have yet to score are listed with 0, except where the lowest wins."""
    hides_negative = rule.ranked in (Ranked.POSITIVE, Ranked.NON_NEGATIVE)
    rule = structs.replace(rule, ranked=Ranked.NON_NEGATIVE if hides_negative else Ranked.ANY)
    keyed = []
    for team, members in teams.items():
        ordered = _best_first(rule, members)
        able = [each for each in ordered if each.score or not rule.lower_is_better]
        counted = able[: rules.best]
        scores = [each.score for each in counted if each.score]
        total = sum((score.value for score in scores), ZERO)
        value = (
            rounded(exact(total, len(counted)))
            if counted and rules.aggregate is TeamAggregate.AVERAGE
            else total
        )
        score = Score(value or ZERO, reached=max((each.reached for each in scores), default=0))
        if counted and (key := sort_key(rule, team, score)):
            contributions = tuple(
                Contribution(each.entrant, each.score.value if each.score else None, place < len(counted))
                for place, each in enumerate(ordered[:CONTRIBUTIONS_KEPT])
            )
            may_win = len(able) >= (rules.min_members or 0) and any(each.score for each in members)
            keyed.append((key, TeamRow(0, 0, team, score.value, len(members), may_win, contributions)))
    rows = [row for _, row in sorted(keyed, key=lambda each: each[0])]
    contenders = [Contender((row.score, ZERO), row.may_win) for row in rows]
    placed = placings(rule, PrizeList(rules.prizes, tie_policy), contenders, tie_sizes(contenders))
    return [
        structs.replace(row, position=position, rank=rank, award=award)
        for position, (row, (rank, award)) in enumerate(zip(rows, placed, strict=True))
    ]


def members_awards(
    rules: TeamRules, rule: Rule, row: TeamRow, members: Sequence[Teammate]
) -> Iterator[tuple[str, Award]]:
    """By entrant. What is left over of a split, and what cannot be divided, goes to the best of them."""
    winners = [each for each in _best_first(rule, members) if each.may_win]
    policy = TiePolicy.SPLIT if rules.payout is TeamPayout.SPLIT else TiePolicy.DUPLICATE
    for won in (row.award.parts or (row.award,)) if row.award else ():
        named_by_reward = rules.prizes[won.prize_index].named_by_reward
        shared = PrizeList((Prize(1, 1, won.name, won.reward, named_by_reward, won.claim_fields),), policy)
        for index, member in enumerate(winners):
            if part := shared.award(1, len(winners), index):
                where = {"place": won.place, "prize_index": won.prize_index, "tied": won.tied}
                yield member.entrant, structs.replace(part, **where, team=row.team)


def _best_first(rule: Rule, members: Sequence[Teammate]) -> list[Teammate]:
    """A member without a score counts as 0, or else comes last."""
    every = structs.replace(rule, ranked=Ranked.ANY)

    def key(member: Teammate) -> tuple[bool, str | None]:
        return rule.lower_is_better and not member.score, sort_key(
            every, member.entrant, member.score or Score()
        )

    return sorted(members, key=key)
