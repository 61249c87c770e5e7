"""An explanation in English sentences, for the API and staff. The public board has translated ones."""

from collections.abc import Iterator

from app.communities.members import Member
from app.queries.explanations import Explanation, Verdict
from app.rules.audience import Eligibility
from app.rules.order import is_ranked
from app.rules.scoring import Score, Scoring
from app.standings.entrants import entrant_in
from app.standings.replay import events_of, score_of
from app.standings.tables import Table

_WHY_UNRANKED = {
    Eligibility.OUTSIDE_AUDIENCE: "were not in any role, tag or list that this leaderboard ranks",
    Eligibility.EXCLUDED_FROM_RANK: "were on the list of those excluded from ranking",
    Eligibility.NOT_ENTERED: "had not entered",
    Eligibility.SUSPENDED: "were suspended",
    Eligibility.DELETED: "had been deleted",
    Eligibility.DISQUALIFIED: "were disqualified by a correction",
}


_WHY_NO_PRIZE = {
    Verdict.NO_PRIZES: "this period has no prizes",
    Verdict.EXCLUDED: "they are excluded from prizes; those pass to the next in line",
    Verdict.FORFEITED: "they did not claim theirs in time, and it passed to the next in line",
    Verdict.UNQUALIFIED: "they do not qualify",
    Verdict.UNCOVERED: "no prize row covers their place",
    Verdict.TOO_LITTLE: "what their tie shares is too little to go round, and goes to the earliest",
}


def summary(facts: Explanation) -> str:
    own = _about_themselves(facts)
    if facts.team and facts.team.award:
        own = own.replace("No prize is due", "No prize of their own is due")
    if facts.awards:
        own = own.replace("No prize is due", "No prize for their place is due")
    awards = (each.sentence(bool(facts.period.revision)) for each in facts.awards)
    state = [f"The payout is {facts.payout.state}."] if facts.payout and facts.row and facts.row.award else []
    return " ".join([own, *awards, *state, *_about_team(facts), *_about_league(facts)])


def _about_team(facts: Explanation) -> Iterator[str]:
    if team := facts.team:
        score = f" with a score of {team.score}" if facts.tells_team_score else ""
        yield f"Their team ranks {team.rank}{score}."
        if team.missing:
            yield f"It lacks {team.missing} of its scores, so it ranks after the teams that lack fewer."
        if team.cancelled_award:
            yield f"Its prize, {team.cancelled_award}, was cancelled."
        elif team.award:
            yield f"It {'won' if facts.period.revision else 'would win'} {team.award}."
        elif not team.may_win:
            yield "It cannot win: it has too few members, no score that qualifies, or nobody who may win."


def _about_league(facts: Explanation) -> Iterator[str]:
    if (prospects := facts.prospects) is None:
        return
    yield f"That is in the group {prospects.division.name}."
    if prospects.movement:
        verb = "are" if facts.period.revision else "would be"
        yield f"They {verb} {prospects.movement} to {prospects.next_tier}."
    if prospects.gap is not None:
        yield f"Their score is {prospects.gap} from the last that goes up."
    if prospects.unmet:
        yield f"Going up also takes {prospects.unmet}."


def _about_themselves(facts: Explanation) -> str:
    if facts.row is None:
        return f"No prize is due. {why_unranked(facts.ranking.table, facts.eligibility, facts.score)}"
    verb = "ranked" if facts.period.revision else "rank"
    standing = f"They {verb} {facts.row.rank} of {facts.entrants} with a score of {facts.row.score.value}."
    sums = [f"That is {facts.working}."] if facts.working and facts.ranking.table.terms.score_formula else []
    lacks = [each.sentence("They", "Their") for each in facts.shortfalls]
    return " ".join([standing, *sums, *filter(None, [_about_prize(facts)]), *lacks])


def _about_prize(facts: Explanation) -> str | None:
    if prize := facts.place_prize:
        return f"Prize place {prize.place} {'won' if facts.period.revision else 'would win'} {prize}."
    if facts.verdict is Verdict.ONLY_AWARDS:
        return None
    if facts.verdict is Verdict.TOO_LOW and (last := facts.last_winner):
        return f"No prize is due: the last goes to rank {last.rank}, with a score of {last.score.value}."
    return f"No prize is due, because {_WHY_NO_PRIZE[facts.verdict]}."


def why_not_in(table: Table, member: Member) -> str:
    entrant = entrant_in(table, member)
    return why_unranked(table, entrant.eligibility, score_of(table, entrant, events_of(table, entrant)))


def why_unranked(table: Table, eligibility: Eligibility, score: Score | None) -> str:
    if not eligibility.is_ranked:
        return f"They are not ranked, because they {_WHY_UNRANKED[eligibility]}."
    if score is None:
        return "They are not ranked, because none of their events counts in this period."
    if not score.has_value:
        cause = _why_no_value(table.terms.scoring, score)
        return f"They are not ranked, because their score has no value: {cause}."
    if not is_ranked(table.terms.rule, score):
        return f"They are not ranked, because this leaderboard does not rank a score of {score.value}."
    if table.terms.is_league:
        return "They are not ranked yet, because they get a group once the last period has closed."
    return "They are not ranked yet, because the standings are still being built."


def _why_no_value(scoring: Scoring, score: Score) -> str:
    assert scoring.formula is not None
    values = scoring.values(score)
    if empty := [name for name in scoring.formula.names if values[name] is None]:
        return f"no event counts towards {' or '.join(empty)}"
    problem = "is too large" if scoring.formula.evaluate(values) is not None else "divides by zero"
    return f"{scoring.formula.text} is {scoring.formula.filled_in(values)}, which {problem}"
