"""A team's score from those of its members, its rank, and each member's part of its prize."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, structs

from app.rules.awards import stake_totals, won
from app.rules.formulas import exact, rounded
from app.rules.numbers import ZERO, Amount
from app.rules.order import sort_key
from app.rules.places import free_placings
from app.rules.prizes import Award, AwardKind, AwardRule, Prize, PrizeList, TiePolicy, unmet_of
from app.rules.ranks import Contender
from app.rules.rewards import Reward
from app.rules.scoring import SCORE, Ranked, Rule, Score

CONTRIBUTIONS_KEPT = 100
STRICT_SINCE = 3
"""The first format in which a team needs someone who may win, qualified scores, and all its finishers."""


class TeamAggregate(StrEnum):
    SUM = "sum"
    AVERAGE = "average"


class TeamPayout(StrEnum):
    EACH = "each"
    SPLIT = "split"
    WEIGHTED = "weighted"


class TeamRules(Struct, frozen=True, omit_defaults=True):
    aggregate: TeamAggregate = TeamAggregate.SUM
    best: int | None = None
    min_members: int | None = None
    payout: TeamPayout = TeamPayout.EACH
    prizes: tuple[Prize, ...] = ()
    weight: str | None = None
    """The formula for a member's part. It is set just where the payout is weighted."""
    finish_at: Amount | None = None


class Teammate(NamedTuple):
    entrant: str
    score: Score | None
    """None unless it has a value."""
    may_win: bool
    is_qualified: bool = True
    best_place: int = 1
    """Whose prize they may still have a part of, after letting a better one lapse."""
    weight: int = 0
    """In billionths."""


class Progress(NamedTuple):
    """A member's score as one instant left it."""

    instant: int
    entrant: str
    value: Amount | None


ReadProgress = Callable[[Sequence[str]], Iterable[Progress]]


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
    missing: int = 0
    """How many scores its sum lacks, where the lowest wins. It ranks after teams that lack fewer."""
    weight: Amount | None = None
    """Of those who share its prize, where that is weighted."""
    cancelled_award: Award | None = None
    """In place of `award`, where all its payouts are cancelled. It is set for readers, and never stored."""
    finished: int | None = None
    """When its score first reached the target, in milliseconds."""


def rank_teams(
    rules: TeamRules,
    rule: Rule,
    tie_policy: TiePolicy,
    teams: Mapping[str, Sequence[Teammate]],
    format: int,
    progress: ReadProgress = lambda _: (),
) -> list[TeamRow]:
    """Teams that have yet to score are listed with 0, except where the lowest wins."""
    hides_negative = rule.ranked in (Ranked.POSITIVE, Ranked.NON_NEGATIVE)
    rule = structs.replace(rule, ranked=Ranked.NON_NEGATIVE if hides_negative else Ranked.ANY)
    is_strict = format >= STRICT_SINCE
    needed = _scores_needed(rules, rule, teams.values()) if is_strict else 0
    rule = structs.replace(rule, finish_at=rules.finish_at)

    def finish(members: Sequence[Teammate]) -> int | None:
        return None if rules.finish_at is None else _finish(rules, rule, members, needed, progress)

    keyed = (
        _keyed_row(rules, rule, team, members, needed, is_strict, finish(members))
        for team, members in teams.items()
    )
    rows = [row for _, row in sorted(filter(None, keyed), key=lambda each: (each[1].missing, each[0]))]
    prizes = PrizeList(rules.prizes, tie_policy)
    conditions = prizes.conditions
    contenders = [
        Contender(
            (row.score, row.missing, row.finished),
            row.may_win,
            min((each.best_place for each in teams[row.team] if each.may_win), default=1),
            unmet_of(conditions, {SCORE: exact(row.score)}),
        )
        for row in rows
    ]
    placed = free_placings(rule, prizes, lambda: contenders)

    def weight(team: str, award: Award | None) -> Amount | None:
        if not (award and rules.weight):
            return None
        return Amount(sum(e.weight for e in teams[team] if e.may_win and e.best_place <= award.place))

    return [
        structs.replace(row, position=position, rank=rank, award=award, weight=weight(row.team, award))
        for position, (row, (rank, award)) in enumerate(zip(rows, placed, strict=True))
    ]


def members_awards(
    rules: TeamRules, rule: Rule, row: TeamRow, members: Sequence[Teammate]
) -> Iterator[tuple[str, Award]]:
    """By entrant. One who let this prize lapse has their part of the one that they had before, if any."""
    if row.award is None:
        return
    winners, place = [each for each in _best_first(rule, members) if each.may_win], row.award.place
    yield from _parts(rules, row, row.award, [each for each in winners if each.best_place <= place])
    for lesser in sorted({each.best_place for each in winners if each.best_place > place}):
        gone_back = {each.entrant for each in winners if each.best_place == lesser}
        parts = _parts(rules, row, PrizeList(rules.prizes).award(lesser), winners)
        yield from ((entrant, part) for entrant, part in parts if entrant in gone_back)


def _parts(
    rules: TeamRules, row: TeamRow, award: Award | None, winners: Sequence[Teammate]
) -> Iterator[tuple[str, Award]]:
    """What is left over of a split, and what cannot be divided, goes to the best of them."""
    for win in award.wins if award else ():
        prize = Prize(
            1, 1, win.name, win.reward, rules.prizes[win.prize_index].named_by_reward, win.claim_fields
        )
        if rules.weight and any(each.weight for each in winners):
            parts = _by_weight(prize, winners)
        else:
            policy = TiePolicy.DUPLICATE if rules.payout is TeamPayout.EACH else TiePolicy.SPLIT
            shared = PrizeList((prize,), policy)
            parts = ((each.entrant, shared.award(1, len(winners), at)) for at, each in enumerate(winners))
        where = {"place": win.place, "prize_index": win.prize_index, "tied": win.tied, "team": row.team}
        for entrant, part in parts:
            if part:
                yield entrant, structs.replace(part, **where, is_from_pool=win.is_from_pool)


def _by_weight(prize: Prize, winners: Sequence[Teammate]) -> Iterator[tuple[str, Award | None]]:
    """Its amounts are divided as a share is, and its things go to the heaviest."""
    stakes = [(each.entrant, each.weight) for each in sorted(winners, key=lambda each: -each.weight)]
    share = AwardRule(AwardKind.SHARE, prize.name, prize.reward.amounts)
    totals = stake_totals(share, lambda: stakes)
    for position, (entrant, weight) in enumerate(stakes):
        reward = won(share, totals, position, entrant, weight) or Reward()
        reward += Reward() if position else prize.reward.things
        if reward or not (position or prize.reward):
            yield entrant, Award(prize.name_for(reward), reward, 1, 0, claim_fields=prize.claim_fields)


def _scores_needed(rules: TeamRules, rule: Rule, teams: Iterable[Sequence[Teammate]]) -> int:
    """Where the lowest wins, only sums of as many scores can be compared. Elsewhere none are needed."""
    if not rule.lower_is_better or rules.aggregate is TeamAggregate.AVERAGE:
        return 0
    finishers = (sum(1 for each in members if each.score and each.is_qualified) for members in teams)
    return rules.best or max(finishers, default=0)


def _finish(
    rules: TeamRules, rule: Rule, members: Sequence[Teammate], needed: int, progress: ReadProgress
) -> int | None:
    """When the members that it has now first took it to the target. They count as in `_keyed_row`."""
    sign, is_qualified = 1 if rule.lower_is_better else -1, {m.entrant: m.is_qualified for m in members}
    # Both hold what counts, with the sign that sorts the best first.
    held: dict[str, int] = {} if rule.lower_is_better else dict.fromkeys(is_qualified, 0)
    ordered, total = list(held.values()), 0
    for instant, together in groupby(sorted(progress(list(is_qualified))), attrgetter("instant")):
        for _, entrant, value in together:
            if (before := held.pop(entrant, None)) is not None:
                total -= ordered.pop(bisect_left(ordered, before))
            counted = value if value is not None and _counts(rule, value, is_qualified[entrant]) else None
            if counted is not None or not rule.lower_is_better:
                held[entrant] = number = sign * (counted or 0)
                insort(ordered, number)
                total += number
        count = min(len(ordered), rules.best or len(ordered))
        best = Amount(sign * (total if count == len(ordered) else sum(ordered[:count])))
        if count >= max(needed, 1) and rule.is_finish(_aggregated(rules, best, count)):
            return int(instant)
    return None


def _aggregated(rules: TeamRules, total: Amount, count: int) -> Amount | None:
    return rounded(exact(total, count)) if count and rules.aggregate is TeamAggregate.AVERAGE else total


def _keyed_row(
    rules: TeamRules,
    rule: Rule,
    team: str,
    members: Sequence[Teammate],
    needed: int,
    is_strict: bool,
    finished: int | None,
) -> tuple[str, TeamRow] | None:
    """A row that has yet to be placed, with its sort key. None for a team that is not ranked."""
    own = {each.entrant: each.score for each in members}
    ordered = _best_first(rule, [_as_counted(rule, each) for each in members] if is_strict else members)
    able = [each for each in ordered if each.score or not rule.lower_is_better]
    counted = able[: rules.best]
    scores = [each.score for each in counted if each.score]
    total = sum((score.value for score in scores), ZERO)
    reached = max((each.reached for each in scores), default=0)
    score = Score(_aggregated(rules, total, len(counted)) or ZERO, reached=reached, finished=finished)
    if not (counted and (key := sort_key(rule, team, score))):
        return None
    contributions = tuple(
        Contribution(
            each.entrant,
            shown.value if (shown := own[each.entrant]) else None,
            counts=place < len(counted) and each.score is shown,
        )
        for place, each in enumerate(ordered[:CONTRIBUTIONS_KEPT])
    )
    may_win = len(able) >= (rules.min_members or 0) and any(each.score for each in members)
    if is_strict:
        may_win &= any(each.may_win for each in members)
        may_win &= any(each.score and each.is_qualified for each in members)
    missing = max(0, needed - len(counted))
    return key, TeamRow(
        0, 0, team, score.value, len(members), may_win, contributions, missing=missing, finished=finished
    )


def _as_counted(rule: Rule, member: Teammate) -> Teammate:
    counts = member.score and _counts(rule, member.score.value, member.is_qualified)
    return member if counts else member._replace(score=None)


def _counts(rule: Rule, value: Amount, is_qualified: bool) -> bool:
    """An unqualified score never helps a team. A loss still counts, or not qualifying would hide it."""
    return is_qualified or (value < 0 and not rule.lower_is_better)


def _best_first(rule: Rule, members: Sequence[Teammate]) -> list[Teammate]:
    """A member without a score counts as 0, or else comes last."""
    every = structs.replace(rule, ranked=Ranked.ANY, finish_at=None)

    def key(member: Teammate) -> tuple[bool, str | None]:
        return rule.lower_is_better and not member.score, sort_key(
            every, member.entrant, member.score or Score()
        )

    return sorted(members, key=key)
