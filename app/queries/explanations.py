"""Why a member got what they got in a period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from app.boards.board import Board
from app.communities.members import Member, Status
from app.ledger.events import Event
from app.queries.caching.summaries import age_of
from app.queries.caching.summary_parts import Age
from app.queries.divisions import Prospects, prospects_of
from app.queries.periods import period_ranking
from app.queries.prizes.awards import STAKE_TOTALS, Participation, participations, with_present_awards
from app.queries.prizes.places import PLACE_PRIZES, funding_in, with_place_prizes
from app.queries.prizes.winners import last_place_winner
from app.queries.teams import TEAMS, team_row
from app.queries.ties import Tie, tie_between
from app.queries.viewers.outlooks import Withheld
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.audience import Eligibility
from app.rules.event_fields import Fields
from app.rules.formulas import formula
from app.rules.instants import from_millis
from app.rules.measures import Limit, Move
from app.rules.numbers import ZERO, Amount
from app.rules.pools import Funding
from app.rules.prizes import Award, Prize, combined
from app.rules.qualifying import Breach, Shortfall, breaches, shortfalls, unmet
from app.rules.rounds import PlaceOf, as_held
from app.rules.scoring import Score, Scorecard
from app.rules.teams import TeamRow
from app.rules.timeline import Terms
from app.rules.workings import Kept, Workings, has_workings, workings
from app.standings.entrants import entrant_in
from app.standings.live_ranking import STRIDE, LiveRanking
from app.standings.places import places_held
from app.standings.ranking import Ranking, Row
from app.standings.replay import count_events_of, events_of, histories, moves_of, places_from_ledger, score_of
from app.standings.tables import Entrant, Omission

MOST_MISSED = 5


class Verdict(StrEnum):
    """Why a prize is due, or is not."""

    WON = "won"
    UNRANKED = "unranked"
    NO_PRIZES = "no-prizes"
    EXCLUDED = "excluded"
    FORFEITED = "forfeited"
    UNQUALIFIED = "unqualified"
    TOO_LOW = "too-low"
    UNCOVERED = "uncovered"
    TOO_LITTLE = "too-little"
    ONLY_AWARDS = "only-awards"
    WON_RECENTLY = "won-recently"
    HAS_ANOTHER = "has-another"
    CONDITIONS_UNMET = "conditions-unmet"
    WITHHELD = "withheld"


class Line(NamedTuple):
    event: Event
    omission: Omission | Limit | None
    score_after: Amount
    has_score: bool = True
    limits: dict[str, Limit] = {}
    """By measure, what left out the event or a part of it."""
    is_start: bool = False
    """Whether it precedes the counting, and a change may be measured from it."""
    fields: Fields | None = None
    numbers: dict[str, Amount] = {}
    """By measure with `each`, what that gave."""


@dataclass(frozen=True)
class Explanation:
    member: Member
    period: Period
    ranking: Ranking
    entrant: Entrant
    score: Score | None
    row: Row | None
    entrants: int
    ties: list[Tie]
    last_winner: Row | None
    payout: Payout | None
    team: TeamRow | None = None
    prospects: Prospects | None = None
    awards: Sequence[Participation | Withheld] = ()
    ties_with_a_winner: bool = False
    tells_team_score: bool = True
    funding: Funding | None = None
    """Of the pool, where the viewer may know it."""
    withholds_prize: bool = False
    withholds_team_prize: bool = False
    tells_team_weight: bool = True
    age: Age | None = None
    """Of the team, the totals and the places."""
    place_of: PlaceOf | None = None

    @property
    def eligibility(self) -> Eligibility:
        return self.entrant.eligibility

    @property
    def measures(self) -> dict[str, Amount | None]:
        return self.ranking.table.terms.scoring.measured(self.score or Score())

    @property
    def working(self) -> str | None:
        """The formula with their numbers in it: `100 * 300 / 1000 = 30`."""
        scoring = self.ranking.table.terms.scoring
        if scoring.formula is None or self.score is None:
            return None
        filled_in = scoring.formula.filled_in(scoring.values(self.score))
        return f"{filled_in} = {self.score.value}" if self.score.has_value else f"{filled_in} has no value"

    @property
    def shortfalls(self) -> list[Shortfall]:
        return shortfalls(self.ranking.table.terms.scoring, self.score or Score(has_value=False))

    @property
    def breaches(self) -> list[Breach]:
        return breaches_of(self.ranking.table.terms, self.score) if self.eligibility.is_ranked else []

    def disqualified_since(self) -> datetime | None:
        """From when the condition has held without a break."""
        since = None
        for _, instant, score in histories(self.ranking.table, [self.entrant], self.place_of):
            since = (since or from_millis(instant)) if score.is_disqualified else None
        return since

    @property
    def prize(self) -> Prize | None:
        award = self.row.award if self.row else None
        prizes = self.ranking.table.terms.prizes_in(self.entrant.division).prizes
        return prizes[award.prize_index] if award and award.is_for_place else None

    @property
    def place_prize(self) -> Award | None:
        """Without their awards, and their part of a team's prize."""
        award = self.row.award if self.row else None
        return combined(*(each for each in award.parts or (award,) if each.is_for_place)) if award else None

    @property
    def team_share(self) -> Award | None:
        """Their part of their team's prize, which the close works out. It needs no rank of their own."""
        award = self.row.award if self.row else self.payout.entitlement.award if self.payout else None
        return next((each for each in award.wins if each.team), None) if award else None

    @property
    def missed(self) -> list[tuple[Prize, list[Shortfall]]]:
        """The nearest prizes above their own, if they have one, whose conditions they do not meet."""
        terms, row, own = self.ranking.table.terms, self.row, self.place_prize
        if row is None or row.is_excluded or row.won_in:
            return []
        values = terms.scoring.values(row.score)
        better = (each for each in terms.prizes_in(row.division).prizes if not own or each.last < own.place)
        lacking = (
            (prize, unmet(terms.scoring, formula(prize.when), values))
            for prize in sorted(better, key=lambda each: each.first)
            if prize.when
        )
        return [each for each in lacking if each[1]][-MOST_MISSED:]

    def lines(self) -> Iterator[Line]:
        """Each of the member's events in the period, in order, with the score that it left."""
        table = self.ranking.table
        card = Scorecard(table.terms.scoring)
        totals = table.terms.scoring.totals(self.score or Score())
        kept = {
            each: Kept(table.terms.scoring, each, totals[each.name])
            for each in table.terms.measures
            if each.best
        }
        with_formulas = [each for each in table.terms.measures if each.each]
        for event, move in self._events:
            omission, limits, numbers = table.omission(event, self.entrant), {}, {}
            if move and not omission:
                limits = card.limits_on(move)
                for each in (each for each in with_formulas if each.metric == move.metric):
                    if isinstance(number := each.read(card.total(each), move), Amount):
                        numbers[each.name] = number
                for each in (each for each in kept if each.metric == move.metric):
                    if limits.get(each.name, Limit.CAP).is_partial and not kept[each].has(move):
                        limits[each.name] = Limit.NOT_BEST
            if move:
                card.add(move)
            whole = [limit for limit in limits.values() if not limit.is_partial]
            is_left_out = len(whole) == len(table.terms.scoring.fed_by[event.metric])
            named = {name: limit for name, limit in limits.items() if name in table.terms.scoring.named}
            yield Line(
                event,
                whole[0] if is_left_out else omission,
                card.value or ZERO,
                card.value is not None,
                named,
                bool(move and omission),
                None if self.member.status is Status.DELETED else event.fields,
                numbers,
            )

    @cached_property
    def workings(self) -> list[Workings]:
        scoring = self.ranking.table.terms.scoring
        if self.member.status is Status.DELETED:
            return []
        found = (
            workings(scoring, each, (move for _, move in self._events if move))
            for each in scoring.named.values()
            if has_workings(each)
        )
        return [each for each in found if each.rounds or each.parts]

    @property
    def _events(self) -> Iterator[tuple[Event, Move | None]]:
        table, entrant = self.ranking.table, self.entrant
        if not table.terms.scoring.rounds:
            return ((event, table.move(event, entrant)) for event in events_of(table, entrant))
        events = list(events_of(table, entrant))
        moves = iter(moves_of(table, entrant, events, self.place_of))
        return ((event, table.move(event, entrant) and next(moves)) for event in events)

    def count_lines(self) -> int:
        return count_events_of(self.ranking.table, self.entrant)

    @property
    def verdict(self) -> Verdict:
        if self.row is None:
            return Verdict.UNRANKED
        if self.place_prize:
            return Verdict.WON
        # Prizes pass an erased member by, even if they had none to claim.
        may_have_lapsed = self.payout or self.member.status is not Status.DELETED
        if may_have_lapsed and self.entrant.id in self.ranking.table.rulings.unclaimed:
            return Verdict.FORFEITED
        prizes = self.ranking.table.terms.prizes_in(self.row.division)
        if self.row.is_excluded and prizes.has_any:
            return Verdict.UNQUALIFIED if self.eligibility is Eligibility.ELIGIBLE else Verdict.EXCLUDED
        if not prizes.prizes:
            return Verdict.ONLY_AWARDS if prizes.awards else Verdict.NO_PRIZES
        if self.row.won_in:
            return Verdict.WON_RECENTLY
        if self.ranking.table.rulings.only_prize.get(self.row.entrant):
            return Verdict.HAS_ANOTHER
        if self.withholds_prize:
            return Verdict.WITHHELD
        is_below = self.last_winner is not None and self.row.position > self.last_winner.position
        if self.missed and not is_below:
            return Verdict.CONDITIONS_UNMET
        if self.ties_with_a_winner:
            return Verdict.TOO_LITTLE
        return Verdict.TOO_LOW if is_below else Verdict.UNCOVERED

    @property
    def gap(self) -> Amount | None:
        """How far their score is from the last that wins a prize. No score overtakes one who has finished."""
        if self.row is None or self.last_winner is None or self.last_winner.score.finished:
            return None
        return Amount(abs(self.last_winner.score.value - self.row.score.value))


def breaches_of(terms: Terms, score: Score | None) -> list[Breach]:
    """In a team, a member without events counts too, and so can be disqualified."""
    return breaches(terms.scoring, score or Score(has_value=False)) if score or terms.teams else []


def explain(
    board: Board, period: Period, member: Member, revision: int | None = None, may_wait: bool = False
) -> Explanation:
    """`may_wait` is as for `summary_of`."""
    ranking = period_ranking(board, period, revision)
    age = age_of((STAKE_TOTALS, PLACE_PRIZES, TEAMS), board, ranking, may_wait)
    table, entrant = ranking.table, entrant_in(ranking.table, member)
    window, entrants = ranking.around(member.entrant, 1)
    row = next((each for each in window if each.entrant == member.entrant), None)
    row = with_present_awards(board, ranking, [row])[0] if row else None
    rivals = [each for each in window if row and abs(each.position - row.position) == 1]
    field = ranking.within(entrant.division) if entrant.division else ranking
    last_winner = last_place_winner(board, ranking, entrant.division, may_wait)
    place_of = _places_of(ranking, entrant, row)
    return Explanation(
        place_of=place_of,
        member=member,
        period=period,
        ranking=ranking,
        entrant=entrant,
        score=row.score if row else score_of(table, entrant, events_of(table, entrant), place_of),
        row=row,
        funding=funding_in(board, ranking, entrant.division, may_wait),
        entrants=entrants,
        ties=[
            tie_between(table, row, rival) for rival in rivals if row and rival.score.value == row.score.value
        ],
        last_winner=last_winner,
        ties_with_a_winner=bool(
            row and last_winner and row.rank <= last_winner.rank and _tie_wins(board, field, row)
        ),
        awards=participations(board, ranking, row) if row else (),
        team=team_row(board, ranking, entrant.team, may_wait),
        age=age,
        prospects=prospects_of(ranking, row) if row else None,
        payout=Payout.first(community=board.community, period=period.id, entrant=member.entrant),
    )


def _places_of(ranking: Ranking, entrant: Entrant, row: Row | None) -> PlaceOf | None:
    """An archive holds only the rows that are ranked, so anyone else's places take the whole ledger."""
    table, rounds = ranking.table, ranking.table.terms.scoring.rounds
    if not (rounds and entrant.eligibility.is_ranked):
        return None
    if row:
        return as_held(rounds, row.score.measures)
    if isinstance(ranking, LiveRanking):
        return places_held(table, entrant.id)
    places = places_from_ledger(table) if count_events_of(table, entrant) else None
    return places.within(entrant.division) if places else None


def _tie_wins(board: Board, ranking: Ranking, row: Row) -> bool:
    """What cannot be shared goes to the first of a tie, so its leading rows tell."""
    leading = ranking.page(row.rank - 1, min(row.position - row.rank + 2, STRIDE)).rows
    return any(
        each.award and each.award.is_for_place for each in (row, *with_place_prizes(board, ranking, leading))
    )
