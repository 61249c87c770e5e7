"""Where a campaign's budget and its prizes do not match."""

from collections.abc import Iterator

from app.boards.campaign import Campaign
from app.errors import Field, Message
from app.rules.costs import period_cost
from app.rules.limits import Unit, amounts_of, is_unbounded, is_uncovered
from app.rules.prizes import AwardRule, Prize
from app.rules.rewards import Reward


def budget_warnings(campaign: Campaign) -> Iterator[Message]:
    terms, at = campaign.terms, Field("budget")
    for rule in terms.prizes.awards:
        if is_unbounded(rule, campaign.budget):
            sentence = (
                "{name} has no upper limit for one member, so its payouts are held unless {field} covers it."
            )
            yield Message(sentence, field=at, name=rule.name)
    pool = terms.prizes.pool
    if is_uncovered(pool, campaign.budget):
        yield Message("The prize pool's payouts are held unless {field} covers its currency.", field=at)
    if campaign.budget is None:
        return
    rows: list[Prize | AwardRule] = [
        *terms.prizes.prizes,
        *terms.prizes.awards,
        *(terms.teams.prizes if terms.teams else ()),
    ]
    given = amounts_of(sum((row.reward or Reward(named=(row.name,)) for row in rows), Reward()))
    given |= {Unit("cash", pool.currency): 0} if pool else {}
    cost = amounts_of(period_cost(terms).fixed)
    for unit, cap in campaign.budget.caps.items():
        if unit not in given:
            yield Message("{field} limits {unit}, which no prize gives.", field=at, unit=str(unit))
        elif cost.get(unit, 0) > cap:
            sentence = "The prizes add up to more {unit} than {field} allows, so some payouts may be held."
            yield Message(sentence, field=at, unit=str(unit))
