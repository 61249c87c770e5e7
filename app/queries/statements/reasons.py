"""An explanation as statements, in the order in which they are read."""

from app.queries.explanations import Explanation
from app.queries.score_history import Trace
from app.queries.statements import awards, events, groups, payouts, prizes, standing, teams, ties
from app.queries.statements.statement import Paragraph


def reasons(facts: Explanation, trace: Trace | None = None) -> list[Paragraph]:
    """They tell all that `facts` holds, so a member's come from `as_seen_by`. Events need a `trace`."""
    is_final = facts.period.revision is not None
    paragraphs = [
        [standing.rank(facts, is_final)],
        standing.milestone(facts),
        standing.working(facts),
        standing.remedy(facts, is_final),
        prizes.place_prize(facts, is_final),
        *prizes.conditions_and_pool(facts, is_final),
        *(awards.outcome(each, is_final) for each in facts.awards),
        *prizes.qualification(facts),
        *([ties.settled(each)] for each in facts.ties),
        teams.result(facts, is_final),
        groups.result(facts.prospects, is_final),
        *([each] for each in events.left_out(facts, trace)),
        payouts.revision(facts),
        payouts.progress(facts),
    ]
    return [paragraph for each in paragraphs if (paragraph := list(each))]
