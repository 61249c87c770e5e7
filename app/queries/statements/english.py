"""The API's table of sentences: an explanation in plain English."""

from collections.abc import Callable
from typing import Any, TypeVar

from app.communities.members import Member
from app.queries.explanations import Explanation
from app.queries.statements import awards, events, groups, payouts, prizes, standing, teams, ties
from app.queries.statements.reasons import reasons
from app.queries.statements.statement import Statement
from app.rules.audience import Eligibility
from app.rules.instants import iso
from app.standings.entrants import entrant_in
from app.standings.places import places_held
from app.standings.replay import events_of, score_of
from app.standings.tables import Table

S = TypeVar("S", bound=Statement)

SENTENCES: dict[type[Statement], Callable[[Any], str] | None] = {}


def summary(facts: Explanation) -> str:
    whose = " of their own" if facts.team and facts.team.award else " for their place" if facts.awards else ""

    def in_full(statement: Statement) -> str:
        if isinstance(statement, standing.Unranked):
            return f"No prize{whose} is due. {plain(statement)}"
        is_reason = isinstance(statement, prizes.NoPrize)
        return f"No prize{whose} is due{plain(statement)}" if is_reason else plain(statement)

    statements = [each for paragraph in reasons(facts) for each in paragraph]
    statements.sort(key=lambda each: isinstance(each, teams.AboutTeam | groups.AboutGroup))
    return " ".join(filter(None, map(in_full, statements)))


def why_not_in(table: Table, member: Member) -> str:
    entrant = entrant_in(table, member)
    score = score_of(table, entrant, events_of(table, entrant), places_held(table, entrant.id))
    return plain(standing.unranked(table.terms, entrant.eligibility, score))


def plain(statement: Statement) -> str:
    sentence = SENTENCES[type(statement)]
    return sentence(statement) if sentence else ""


def _say(kind: type[S], sentence: Callable[[S], str] | str) -> None:
    SENTENCES[kind] = (lambda _: sentence) if isinstance(sentence, str) else sentence


def _omit(*kinds: type[Statement]) -> None:
    """The reply has fields for these, or they are advice to staff."""
    SENTENCES.update(dict.fromkeys(kinds))


_INELIGIBLE = {
    Eligibility.OUTSIDE_AUDIENCE: "were not in any role, tag or list that this leaderboard ranks",
    Eligibility.EXCLUDED_FROM_RANK: "were on the list of those excluded from ranking",
    Eligibility.NOT_ENTERED: "had not entered",
    Eligibility.SUSPENDED: "were suspended",
    Eligibility.DELETED: "had been deleted",
    Eligibility.DISQUALIFIED: "were disqualified by a correction",
}
_UNRANKED, _NOT_YET = "They are not ranked, because", "They are not ranked yet, because"
_NO_VALUE = f"{_UNRANKED} their score has no value:"

_say(
    standing.Placed,
    lambda s: (
        f"They {'ranked' if s.is_final else 'rank'} {s.rank} of {s.entrants} with a score of {s.score}."
    ),
)
_say(standing.Ineligible, lambda s: f"{_UNRANKED} they {_INELIGIBLE[s.eligibility]}.")


def _disqualified(s: standing.Disqualified) -> str:
    team = ["They do not count for a team."] if s.has_teams else []
    breaches = (each.sentence("Their") for each in s.breaches)
    return " ".join([f"{_UNRANKED} the rules disqualify them.", *breaches, *team])


_say(standing.Disqualified, _disqualified)
_say(standing.DisqualifiedSince, lambda s: f"That has been so since {iso(s.at)}.")
_say(standing.Finished, lambda s: f"They reached the target of {s.target} at {iso(s.at)}.")
_say(
    standing.NotFinished, lambda s: f"They have not reached the target of {s.target}, so follow all who have."
)
_say(standing.NothingCounts, f"{_UNRANKED} none of their events counts in this period.")
_say(standing.MeasuresEmpty, lambda s: f"{_NO_VALUE} no event counts towards {' or '.join(s.measures)}.")
_say(
    standing.FormulaFails,
    lambda s: (
        f"{_NO_VALUE} {s.formula} is {s.filled_in}, which "
        + ("is too large." if s.is_too_large else "divides by zero.")
    ),
)
_say(standing.ScoreUnranked, lambda s: f"{_UNRANKED} this leaderboard does not rank a score of {s.score}.")
_say(standing.AwaitsGroup, f"{_NOT_YET} they get a group once the last period has closed.")
_say(standing.AwaitsStandings, f"{_NOT_YET} the standings are still being built.")
_say(standing.Working, lambda s: f"That is {s.filled_in}." if s.is_ranked else "")
_omit(standing.Measured, standing.MayBeReinstated, standing.MayBeAdmitted)


def _wins(is_final: bool) -> str:
    return "won" if is_final else "would win"


_say(prizes.PrizeWon, lambda s: f"Prize place {s.prize.place} {_wins(s.is_final)} {s.prize}.")
_say(prizes.FallsShort, lambda s: s.shortfall.sentence("They", "Their"))
_omit(prizes.PassedDown, prizes.PrizesShared, prizes.PrizeRepeated, prizes.MustQualify)

# Each `NoPrize` follows "No prize is due".
_say(prizes.BelowLastPrize, lambda s: f": the last goes to rank {s.rank}, with a score of {s.score}.")
_say(prizes.NoPrizesSet, ", because this period has no prizes.")
_say(prizes.NoPrizesInGroup, ", because their group has no prizes.")
_say(prizes.OnlyTeamPrizes, ", because only teams win prizes in this period.")
_say(prizes.PlaceUncovered, ", because no prize row covers their place.")
_say(prizes.ExcludedFromPrizes, ", because they are excluded from prizes; those pass to the next in line.")
_say(prizes.Unqualified, ", because they do not qualify.")
_say(prizes.Forfeited, ", because they did not claim theirs in time, and it passed to the next in line.")
_say(
    prizes.TooLittleToShare,
    ", because what their tie shares is too little to go round, and goes to the earliest.",
)


_say(prizes.WonRecently, lambda s: f", because they won in {s.period}, and {_sits_out(s.periods)}.")
_say(prizes.HasAnotherPrize, ", because they had won a draw when prizes passed down, and nobody wins two.")
_say(prizes.ConditionsUnmet, ", because no prize is left whose condition they meet.")
_say(prizes.PrizeWithheld, "What their place wins is told when the period closes.")


def _sits_out(periods: int) -> str:
    return f"a winner is passed over for {'the next period' if periods == 1 else f'{periods} periods'}"


def _missed(s: prizes.PrizeMissed) -> str:
    lacks = (each.sentence("They", "Their") for each in s.shortfalls)
    return " ".join([f"They do not meet the condition of prize place {s.prize.first}.", *lacks])


def _pool(s: prizes.PoolComesTo) -> str:
    working = "" if s.filled_in == s.formula else f", as {s.formula} is {s.filled_in}"
    part = f" Their prize is {s.percent}% of it." if s.percent else ""
    return f"The prize pool {'came' if s.is_final else 'comes'} to {s.cash}{working}.{part}"


_say(prizes.PrizeMissed, _missed)
_say(prizes.PoolComesTo, _pool)


def _gives(s: awards.AboutAward) -> str:
    return "gives" if s.is_final else "would give"


def _unmet(s: awards.AwardUnmet) -> str:
    lacks = (each.sentence("They", "Their") for each in s.shortfalls)
    return " ".join([f"They take no part in {s.rule.name}.", *lacks])


def _tickets(s: awards.Tickets) -> str:
    tickets = f"{s.count} {'ticket' if s.count == 1 else 'tickets'}"
    result = {None: "", True: ", and won", False: ", and did not win"}[s.is_drawn]
    return f"They {'held' if s.is_final else 'hold'} {tickets} in the draw {s.rule.name}{result}."


def _share(s: awards.Share) -> str:
    part = s.won.reward if s.won else "nothing, as it is less than the smallest unit"
    return f"In {s.rule.name} their weight is {s.weight} of {s.total}, which {_gives(s)} {part}."


_say(awards.AwardUnmet, _unmet)
_say(awards.Tickets, _tickets)
_say(
    awards.NotInDraw,
    lambda s: (
        f"They take no part in the draw {s.rule.name}, because they "
        + (f"won in {s.won_in}." if s.won_in else "won another prize, and nobody wins two.")
    ),
)
_say(awards.Share, _share)
_say(
    awards.StakeTooSmall,
    lambda s: f"{s.rule.name} {_gives(s)} them nothing, as {s.rule.formula} is too small.",
)
_say(awards.AwardFull, lambda s: f"They meet {s.rule.name}, but it goes only to the best {s.rule.winners}.")
_say(
    awards.AwardWon,
    lambda s: f"They meet {s.rule.name}" + (f", which {_gives(s)} {s.won.reward}." if s.won.reward else "."),
)
_say(awards.ResultWithheld, lambda s: f"What {s.rule.name} gives them is told when the period closes.")
_say(awards.BareResult, lambda s: f"They won {s.won}." if s.won else f"{s.rule.name} gives them nothing.")
_omit(awards.AwardNamed)

_omit(ties.JointRank, ties.TieByValue, ties.TieByHiddenValue, ties.TieByTime, ties.TieByMemberId)
_omit(ties.TieByCountback, ties.TieByFinish)

_CANNOT_WIN = "It cannot win: it has too few members, no score that qualifies, or nobody who may win."
_say(
    teams.TeamPlaced,
    lambda s: f"Their team ranks {s.rank}" + ("." if s.score is None else f" with a score of {s.score}."),
)
_say(
    teams.TeamLacksScores,
    lambda s: f"It lacks {s.count} of its scores, so it ranks after the teams that lack fewer.",
)
_say(teams.TeamFinished, lambda s: f"It reached the target of {s.target} at {iso(s.at)}.")
_say(teams.TeamPrizeCancelled, lambda s: f"Its prize, {s.prize}, was cancelled.")
_say(teams.TeamPrizeWon, lambda s: f"It {_wins(s.is_final)} {s.prize}.")
_say(teams.TeamShare, lambda s: f"Their share is {s.prize.reward or s.prize}.")
_say(teams.NoTeamPrizes, lambda s: "" if s.may_win else _CANNOT_WIN)
_say(teams.TeamPrizeWithheld, "What it wins is told when the period closes.")
_say(
    teams.TeamPrizeMissed,
    lambda s: (
        f"Prize place {s.prize.first} takes {s.prize.when}, which it does not meet"
        + (f": {s.filled_in}." if s.filled_in else ".")
    ),
)
_say(
    teams.TeamWeight,
    lambda s: (
        f"Nobody in it has any {s.formula}, so its prize is split equally."
        if s.total == 0
        else f"Its prize is divided by {s.formula}, of which they have {s.weight}"
        + ("." if s.total is None else f" out of {s.total}.")
    ),
)
_say(teams.TeamHasNoScore, _CANNOT_WIN)
_say(teams.TeamTooSmall, _CANNOT_WIN)
_say(teams.TeamHasNoWinner, _CANNOT_WIN)
_omit(teams.InNoTeam, teams.TeamPlaceUncovered, teams.Contributions)

_say(groups.InGroup, lambda s: f"That is in the group {s.group.name}.")
_say(groups.GoesUp, lambda s: f"They {'are' if s.is_final else 'would be'} promoted to {s.tier}.")
_say(groups.GoesDown, lambda s: f"They {'are' if s.is_final else 'would be'} relegated to {s.tier}.")
_say(groups.BelowPromotion, lambda s: f"Their score is {s.gap} from the last that goes up.")
_say(groups.PromotionUnmet, lambda s: f"Going up also takes {s.filled_in}.")
_omit(groups.Stays)

_omit(events.Omitted, events.Limited, events.VoidedSince)

_say(payouts.PayoutIs, lambda s: f"The payout is {s.state}.")
_omit(payouts.Corrected, payouts.Paid, payouts.Held, payouts.AwaitsClaim, payouts.AwaitsDelivery)
_omit(payouts.AwaitsCodes, payouts.OnItsWay, payouts.Lapsed, payouts.Overpaid)
_omit(payouts.Cancelled, payouts.Withdrawn)
