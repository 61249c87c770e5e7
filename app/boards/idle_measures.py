"""Measures that decide nothing and that no column shows. Their limits would only look like rules."""

from app.boards.campaign import Campaign
from app.rules.formulas import formula
from app.rules.measures import Measure
from app.rules.timeline import Terms


def idle_measures(campaign: Campaign, terms: Terms) -> list[Measure]:
    formulas = [
        terms.score_formula,
        terms.qualify_when,
        terms.disqualify_when,
        *terms.prizes.conditions,
        terms.teams.weight if terms.teams else None,
        *(each.subject for each in terms.rule.tie_breaks if not each.metric(terms.scoring.named)),
        terms.divisions.promote_when if terms.divisions else None,
        *(text for award in terms.prizes.awards for text in (award.when, award.stake)),
    ]
    used = {terms.metric, terms.tie_metric, *campaign.display.visible_columns}
    used.update(terms.prizes.pool.totalled if terms.prizes.pool else ())
    used.update(name for text in formulas if text for name in formula(text).names)
    return [measure for measure in terms.measures if measure.name not in used]
