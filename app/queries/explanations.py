"""Why a member got what they got in a period."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from app.boards.board import Board
from app.communities.members import Member
from app.ledger.events import Event
from app.ledger.reading import events_by_entrant
from app.queries.masking import is_blurred
from app.queries.periods import period_ranking
from app.queries.permissions import Viewer
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.audience import Eligibility
from app.rules.numbers import ZERO, Amount
from app.rules.order import Criterion, decided_by, is_ranked
from app.rules.prizes import Prize
from app.rules.scoring import Score, fold
from app.standings.ranking import Ranking, Row
from app.standings.replay import score_of
from app.standings.tables import Omission, Table

_WHY_UNRANKED = {
    Eligibility.OUTSIDE_AUDIENCE: "were not in any role, tag or list that this leaderboard ranks",
    Eligibility.EXCLUDED_FROM_RANK: "were on the list of those excluded from ranking",
    Eligibility.SUSPENDED: "were suspended",
    Eligibility.DELETED: "had been deleted",
    Eligibility.DISQUALIFIED: "were disqualified by a correction",
}


class Decider(StrEnum):
    """What settled a tie on score."""

    TIE_BREAK_FIELD = "tieBreakField"
    EARLIEST = "earliest"
    MEMBER_ID = "member-id"
    JOINT = "joint-rank"


class Verdict(StrEnum):
    """Why a prize is due, or is not."""

    WON = "won"
    UNRANKED = "unranked"
    NO_PRIZES = "no-prizes"
    EXCLUDED = "excluded"
    TOO_LOW = "too-low"
    UNCOVERED = "uncovered"


_WHY_NO_PRIZE = {
    Verdict.NO_PRIZES: "this period has no prizes",
    Verdict.EXCLUDED: "they are excluded from prizes; those pass to the next in line",
    Verdict.UNCOVERED: "no prize row covers their place",
}


class Line(NamedTuple):
    event: Event
    omission: Omission | None
    score_after: Amount


class Tie(NamedTuple):
    rival: Row
    decided_by: Decider
    is_won: bool | None
    """None for a joint rank."""


@dataclass(frozen=True)
class Explanation:
    member: Member
    period: Period
    ranking: Ranking
    eligibility: Eligibility
    score: Score | None
    row: Row | None
    entrants: int
    ties: list[Tie]
    last_winner: Row | None
    payout: Payout | None

    @property
    def prize(self) -> Prize | None:
        award = self.row.award if self.row else None
        return self.ranking.table.terms.prizes.prizes[award.prize_index] if award else None

    def lines(self) -> Iterator[Line]:
        """Each of the member's events in the period, in order, with the score that it left."""
        table, score = self.ranking.table, None
        for event in _events(table, self.member):
            if move := table.move(event):
                score = fold(table.terms.rule, [move], score)
            yield Line(event, table.omission(event), score.value if score else ZERO)

    @property
    def verdict(self) -> Verdict:
        if self.row is None:
            return Verdict.UNRANKED
        if self.row.award:
            return Verdict.WON
        if not self.ranking.table.terms.prizes.prizes:
            return Verdict.NO_PRIZES
        if self.row.is_excluded:
            return Verdict.EXCLUDED
        is_below = self.last_winner is not None and self.row.position > self.last_winner.position
        return Verdict.TOO_LOW if is_below else Verdict.UNCOVERED

    @property
    def gap(self) -> Amount | None:
        """How far their score is from the last that wins a prize."""
        if self.row is None or self.last_winner is None:
            return None
        return Amount(abs(self.last_winner.score.value - self.row.score.value))

    @property
    def why_unranked(self) -> str:
        return why_unranked(self.ranking.table, self.eligibility, self.score)

    @property
    def summary(self) -> str:
        if self.row is None:
            return f"No prize is due. {self.why_unranked}"
        verb = "ranked" if self.period.revision else "rank"
        standing = f"They {verb} {self.row.rank} of {self.entrants} with a score of {self.row.score.value}."
        return f"{standing} {self._about_prize(self.row)}"

    def _about_prize(self, row: Row) -> str:
        if row.award:
            wins = "won" if self.period.revision else "would win"
            state = f" The payout is {self.payout.state}." if self.payout else ""
            return f"Prize place {row.award.place} {wins} {row.award}.{state}"
        if self.verdict is Verdict.TOO_LOW and (last := self.last_winner):
            return f"No prize is due: the last goes to rank {last.rank}, with a score of {last.score.value}."
        return f"No prize is due, because {_WHY_NO_PRIZE[self.verdict]}."


def explain(board: Board, period: Period, member: Member, revision: int | None = None) -> Explanation:
    ranking = period_ranking(board, period, revision)
    table = ranking.table
    window, entrants = ranking.around(member.entrant, 1)
    row = next((each for each in window if each.entrant == member.entrant), None)
    rivals = [each for each in window if row and abs(each.position - row.position) == 1]
    return Explanation(
        member=member,
        period=period,
        ranking=ranking,
        eligibility=table.eligibility(member),
        score=score_of(table, _events(table, member)),
        row=row,
        entrants=entrants,
        ties=[_tie(table, row, rival) for rival in rivals if row and rival.score.value == row.score.value],
        last_winner=max(ranking.winners(), key=lambda winner: winner.position, default=None),
        payout=Payout.first(community=board.community, period=period.id, entrant=member.entrant),
    )


def as_seen_by(viewer: Viewer, board: Board, explanation: Explanation) -> Explanation:
    """Without what it tells of rows that the viewer sees blurred."""
    last = explanation.last_winner
    return replace(
        explanation,
        ties=[tie for tie in explanation.ties if not is_blurred(viewer, board, tie.rival)],
        last_winner=None if last and is_blurred(viewer, board, last) else last,
    )


def why_not_in(table: Table, member: Member) -> str:
    return why_unranked(table, table.eligibility(member), score_of(table, _events(table, member)))


def why_unranked(table: Table, eligibility: Eligibility, score: Score | None) -> str:
    if not eligibility.is_ranked:
        return f"They are not ranked, because they {_WHY_UNRANKED[eligibility]}."
    if score is None:
        return "They are not ranked, because none of their events counts in this period."
    if not is_ranked(table.terms.rule, score):
        return f"They are not ranked, because this leaderboard does not rank a score of {score.value}."
    return "They are not ranked yet, because the standings are still being built."


def _events(table: Table, member: Member) -> Iterator[Event]:
    return events_by_entrant(table.community, table.terms.metrics, table.span, [member.entrant])


def _tie(table: Table, row: Row, rival: Row) -> Tie:
    criterion = decided_by(table.terms.rule, (row.entrant, row.score), (rival.entrant, rival.score))
    if criterion is None:
        return Tie(rival, Decider.JOINT, None)
    deciders = {Criterion.ENTRANT_ID: Decider.MEMBER_ID}
    if table.terms.tie_metric:  # Without one, a second score is a run's tie time.
        deciders[Criterion.SECOND_SCORE] = Decider.TIE_BREAK_FIELD
    return Tie(rival, deciders.get(criterion, Decider.EARLIEST), row.position < rival.position)
