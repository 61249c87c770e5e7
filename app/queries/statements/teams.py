"""How a member's team did."""

from collections.abc import Iterator
from datetime import datetime

from app.queries.explanations import Explanation
from app.queries.statements.statement import Statement
from app.rules.audience import Eligibility
from app.rules.formulas import exact, formula
from app.rules.numbers import Amount
from app.rules.order import finish_time
from app.rules.prizes import Award, Prize
from app.rules.scoring import SCORE
from app.rules.teams import TeamPayout, TeamRow, TeamRules
from app.rules.timeline import Terms
from app.standings.teams import weight_of


class AboutTeam(Statement):
    pass


class InNoTeam(AboutTeam):
    is_final: bool


class TeamPlaced(AboutTeam):
    team: str
    rank: int
    score: Amount | None
    """None where it is hidden."""
    is_final: bool


class TeamFinished(AboutTeam):
    target: Amount
    at: datetime


class TeamLacksScores(AboutTeam):
    count: int


class TeamPrizeCancelled(AboutTeam):
    prize: Award


class TeamPrizeWon(AboutTeam):
    prize: Award
    is_split: bool
    is_final: bool


class TeamShare(AboutTeam):
    prize: Award


class TeamPrizeWithheld(AboutTeam):
    pass


class TeamPrizeMissed(AboutTeam):
    prize: Prize
    filled_in: str | None
    """None where the team's score is hidden."""


class TeamWeight(AboutTeam):
    formula: str
    weight: Amount
    total: Amount | None
    """None where it is hidden."""


class NoTeamPrizes(AboutTeam):
    may_win: bool


class TeamPlaceUncovered(AboutTeam):
    pass


class TeamHasNoScore(AboutTeam):
    pass


class TeamTooSmall(AboutTeam):
    fewest: int


class TeamHasNoWinner(AboutTeam):
    may_lack_scores: bool
    must_qualify: bool


class Contributions(AboutTeam):
    """The place for its members' scores, which each page reads as its reader may see them."""


def result(facts: Explanation, is_final: bool) -> Iterator[Statement]:
    terms, team = facts.ranking.table.terms, facts.team
    if terms.teams and team:
        yield TeamPlaced(team.team, team.rank, team.score if facts.tells_team_score else None, is_final)
        target, at = terms.teams.finish_at, finish_time(team.finished)
        if target is not None and at and facts.tells_team_score:
            yield TeamFinished(target, at)
        if team.missing:
            yield TeamLacksScores(team.missing)
        if facts.withholds_team_prize:
            yield TeamPrizeWithheld()
        else:
            missed = list(_missed(terms.teams, team, facts.tells_team_score))
            prize = _prize(terms, terms.teams, team, is_final)
            yield from missed if missed and isinstance(prize, TeamPlaceUncovered) else (prize, *missed)
        if terms.teams.weight and team.weight is not None:
            may_win = facts.eligibility is Eligibility.ELIGIBLE and not facts.shortfalls
            total = team.weight if facts.tells_team_weight else None
            yield TeamWeight(terms.teams.weight, weight_of(terms, facts.score if may_win else None), total)
        if team.award and (share := facts.team_share):
            yield TeamShare(share)
        yield Contributions()
    elif terms.teams and not facts.entrant.team:
        yield InNoTeam(is_final)


def _missed(rules: TeamRules, team: TeamRow, tells_score: bool) -> Iterator[TeamPrizeMissed]:
    values, won = {SCORE: exact(team.score)}, team.award or team.cancelled_award
    for prize in rules.prizes if team.may_win else ():
        if prize.when and not (won and won.place <= prize.last) and not formula(prize.when).holds(values):
            yield TeamPrizeMissed(prize, formula(prize.when).filled_in(values) if tells_score else None)


def _prize(terms: Terms, rules: TeamRules, team: TeamRow, is_final: bool) -> Statement:
    if team.cancelled_award:
        return TeamPrizeCancelled(team.cancelled_award)
    if team.award:
        return TeamPrizeWon(team.award, rules.payout is not TeamPayout.EACH, is_final)
    if not rules.prizes:
        return NoTeamPrizes(team.may_win)
    if team.may_win:
        return TeamPlaceUncovered()
    if all(each.score is None for each in team.contributions):
        return TeamHasNoScore()
    if rules.min_members and team.members < rules.min_members:
        return TeamTooSmall(rules.min_members)
    return TeamHasNoWinner(bool(rules.min_members and terms.rule.lower_is_better), bool(terms.qualify_when))
