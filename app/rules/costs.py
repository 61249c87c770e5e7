"""What one period pays when every place is taken and nobody ties."""

from typing import NamedTuple

from app.rules.divisions import Division
from app.rules.prizes import PrizeList
from app.rules.rewards import Reward
from app.rules.teams import TeamPayout
from app.rules.timeline import Terms


class PeriodCost(NamedTuple):
    fixed: Reward
    each_teammate: Reward = Reward()
    """To be multiplied by the size of the teams that win."""
    each_group: tuple[tuple[str | None, Reward], ...] = ()
    """By tier. A league makes as many groups as its members fill."""
    unbounded: tuple[str, ...] = ()
    """The names of the thresholds, and of a pool, that have no bound, and so are left out."""

    @property
    def grows_with_members(self) -> bool:
        return bool(self.each_teammate or self.each_group or self.unbounded)


def period_cost(terms: Terms) -> PeriodCost:
    names = [rule.name for rule in terms.prizes.unbounded] + ["the prize pool"] * bool(terms.prizes.pool)
    return _bounded_cost(terms)._replace(unbounded=tuple(names))


def _bounded_cost(terms: Terms) -> PeriodCost:
    if teams := terms.teams:
        for_teams = PrizeList(teams.prizes).cost
        if teams.payout is not TeamPayout.EACH:
            return PeriodCost(terms.prizes.cost + for_teams)
        return PeriodCost(terms.prizes.cost, each_teammate=for_teams)
    if (rules := terms.divisions) is None:
        return PeriodCost(terms.prizes.cost)
    if rules.names:
        costs = (terms.prizes_in(Division(0, number).code).cost for number, _ in enumerate(rules.names, 1))
        return PeriodCost(sum(costs, Reward()))
    by_tier = [
        (rules.tier_name(tier), terms.prizes_in(Division(tier, 1).code).cost)
        for tier in range(rules.top_tier + 1)
    ]
    if len({cost for _, cost in by_tier}) == 1:
        by_tier = [(None, by_tier[0][1])]
    return PeriodCost(Reward(), each_group=tuple(each for each in by_tier if each[1]))
