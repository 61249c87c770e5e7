"""A board's rules as statements, by topic. The API has no sentences for them: it gives the settings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from app.boards.campaign import Campaign
from app.boards.idle_measures import idle_measures
from app.queries.statements.statement import Paragraph, Statement
from app.rules.divisions import DivisionRules
from app.rules.measures import Measure
from app.rules.numbers import Amount
from app.rules.pools import Pool
from app.rules.prizes import PrizeList, TiePolicy
from app.rules.qualifying import Comparison, limits, requirements
from app.rules.scoring import Ranked
from app.rules.teams import TeamRules
from app.rules.timeline import Terms


class AboutRules(Statement):
    pass


class ScoreIsTotal(AboutRules):
    metric: str


class ScoreIsMeasure(AboutRules):
    name: str


class ScoreIsFormula(AboutRules):
    formula: str


class ScoreIsDescribed(AboutRules):
    text: str
    rule: Statement
    """What it stands for."""


class BestScore(AboutRules):
    is_lowest: bool


class ZeroUnranked(AboutRules):
    pass


class NegativeUnranked(AboutRules):
    pass


class OnlyPositiveRanked(AboutRules):
    pass


class MeasureIs(AboutRules):
    measure: Measure


class ToQualify(AboutRules):
    condition: str
    parts: list[Comparison | str]


class Disqualifies(AboutRules):
    condition: str
    parts: list[Comparison | str]


class FinishLine(AboutRules):
    target: Amount


class MustJoin(AboutRules):
    counts_from_entry: bool


class InTeams(AboutRules):
    rules: TeamRules
    most_members: int | None


class InDivisions(AboutRules):
    names: Sequence[str]


class InLeague(AboutRules):
    size: int


class Tiers(AboutRules):
    rules: DivisionRules


class TieBreak(AboutRules):
    name: str
    is_lowest: bool
    is_first: bool


class Countback(AboutRules):
    name: str
    is_by_place: bool
    is_lowest: bool
    is_first: bool


class TieRule(AboutRules):
    policy: TiePolicy
    follows_tie_break: bool


class TieGoesToEarliest(TieRule):
    pass


class TieSharesRank(TieRule):
    pass


class TieSharesPrizes(TieRule):
    pass


class TieRepeatsPrize(TieRule):
    pass


class PoolIs(AboutRules):
    pool: Pool


class PrizesHaveConditions(AboutRules):
    pass


class OnePrizeEach(AboutRules):
    pass


class WinOnceIn(AboutRules):
    periods: int


class Rules(NamedTuple):
    """Each page lays these out in its own way."""

    entry: Paragraph
    score: Paragraph
    ranked: Paragraph
    measures: Paragraph
    qualifying: Paragraph
    grouping: Paragraph
    ties: Paragraph
    prizes: Paragraph


_UNRANKED: dict[Ranked, Paragraph] = {
    Ranked.ANY: [],
    Ranked.NON_ZERO: [ZeroUnranked()],
    Ranked.NON_NEGATIVE: [NegativeUnranked()],
    Ranked.POSITIVE: [OnlyPositiveRanked()],
}


def rules_of(campaign: Campaign, terms: Terms, prizes: PrizeList) -> Rules:
    """`prizes` are those that the page shows beside them."""
    return Rules(
        entry=[MustJoin(terms.counts_from_entry)] if terms.needs_entry or terms.counts_from_entry else [],
        score=[_described(campaign, terms), BestScore(terms.rule.lower_is_better), *_finish(terms)],
        ranked=_UNRANKED[terms.rule.ranked],
        measures=[MeasureIs(each) for each in terms.measures if each not in idle_measures(campaign, terms)],
        qualifying=list(_conditions(terms)),
        grouping=list(_grouping(campaign, terms)),
        ties=list(_ties(terms, prizes)),
        prizes=list(_prizes(prizes)),
    )


def _described(campaign: Campaign, terms: Terms) -> Statement:
    """A past period may have been scored otherwise than the description says."""
    text, present = campaign.display.score_description, (campaign.metric, campaign.score_formula)
    is_same = (terms.metric, terms.score_formula) == present and terms.measures == (campaign.measures or ())
    return ScoreIsDescribed(text, _score(terms)) if text and is_same else _score(terms)


def _score(terms: Terms) -> Statement:
    if terms.score_formula:
        return ScoreIsFormula(terms.score_formula)
    return ScoreIsMeasure(terms.metric) if terms.metric in terms.scoring.named else ScoreIsTotal(terms.metric)


def _finish(terms: Terms) -> Iterator[Statement]:
    if terms.rule.finish_at is not None:
        yield FinishLine(terms.rule.finish_at)


def _conditions(terms: Terms) -> Iterator[Statement]:
    if terms.qualify_when:
        yield ToQualify(terms.qualify_when, requirements(terms.scoring))
    if terms.disqualify_when:
        yield Disqualifies(terms.disqualify_when, limits(terms.scoring))


def _grouping(campaign: Campaign, terms: Terms) -> Iterator[Statement]:
    if terms.teams:
        yield InTeams(terms.teams, campaign.teams.max_members if campaign.teams else None)
    elif rules := terms.divisions:
        yield InLeague(rules.size) if rules.size else InDivisions(rules.names or ())
        if rules.top_tier:
            yield Tiers(rules)


def _prizes(prizes: PrizeList) -> Iterator[Statement]:
    if prizes.pool:
        yield PoolIs(prizes.pool)
    if prizes.conditions:
        yield PrizesHaveConditions()
    if prizes.one_each:
        yield OnePrizeEach()
    if prizes.win_once_in:
        yield WinOnceIn(prizes.win_once_in)


def _ties(terms: Terms, prizes: PrizeList) -> Iterator[Statement]:
    for index, each in enumerate(terms.tie_breaks):
        if each.countback:
            is_by_place = each.is_lowest and terms.scoring.named[each.countback].round is not None
            yield Countback(each.countback, is_by_place, each.is_lowest, index == 0)
        else:
            yield TieBreak(each.subject, each.is_lowest, index == 0)
    about = prizes.tie_policy, bool(terms.tie_breaks)
    if not terms.rule.joint_ranks:
        yield TieGoesToEarliest(*about)
    elif not prizes.prizes:
        yield TieSharesRank(*about)
    else:
        yield TieSharesPrizes(*about) if prizes.tie_policy is TiePolicy.SPLIT else TieRepeatsPrize(*about)
