"""A table's teams. They are worked out from its rows when they are read, so teammates' writes never meet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from app.boards.entries import team_entries
from app.communities.members import load_memberships
from app.rules.audience import Eligibility
from app.rules.formulas import formula, rounded
from app.rules.numbers import ZERO, Amount
from app.rules.prizes import FOR_TEAM, Award, combined
from app.rules.scoring import Score
from app.rules.teams import Progress, Teammate, TeamRules, members_awards, rank_teams
from app.rules.timeline import Terms
from app.standings.replay import histories, places_from_ledger
from app.standings.rows import Standing
from app.standings.tables import Entrant, Table
from app.storage.batches import batches


class TeamStandings:
    def __init__(self, table: Table, standings: Iterable[Standing]) -> None:
        self._terms = terms = table.terms
        self._rules = terms.teams or TeamRules()
        if terms.prizes.pool and any(prize.pool_percent for prize in self._rules.prizes):
            standings = list(standings)
            funding = terms.prizes.pool.funding(terms.scoring.values(e.score) for e in standings if e.key)
            funded = tuple(prize.funded(funding) for prize in self._rules.prizes)
            self._rules = structs.replace(self._rules, prizes=funded)
        self._members: defaultdict[str, list[Teammate]] = defaultdict(list)
        scores, weights = dict[str, Score](), dict[str, int]()
        for each in standings:
            scores[each.entrant] = _result(each.score)
            if self._rules.weight:
                weights[each.entrant] = weight_of(terms, each.score)
        no_events = terms.scoring.judged(Score(has_value=False))
        racing: dict[str, Entrant] = {}
        for entries in batches(team_entries(table.community, table.board), 2_000):
            members = load_memberships(table.community, (entry.entrant for entry in entries))
            for entry in entries:
                entrant = table.entrant(entry.entrant, members.get(entry.entrant), entry)
                score = scores.get(entrant.id, no_events)
                if entrant.team and entrant.eligibility.is_ranked and not score.is_disqualified:
                    if self._rules.finish_at is not None:
                        racing[entrant.id] = entrant
                    may_win = entrant.eligibility is Eligibility.ELIGIBLE and score.is_qualified
                    best_place = table.rulings.best_place(entrant.id, FOR_TEAM)
                    self._members[entrant.team].append(
                        Teammate(
                            entrant.id,
                            score if score.has_value else None,
                            may_win,
                            score.is_qualified,
                            best_place,
                            weights.get(entrant.id, 0),
                        )
                    )

        places = places_from_ledger(table) if racing else None

        def progress(ids: Sequence[str]) -> Iterator[Progress]:
            """A row keeps no history, so this comes from the ledger."""
            for id, instant, score in histories(
                table, [racing[each] for each in ids], places.within(None) if places else None
            ):
                yield Progress(instant, id, score.value if score.has_value else None)

        self.rows = rank_teams(
            self._rules, terms.rule, terms.prizes.tie_policy, self._members, table.rulings.format, progress
        )

    def awards(self) -> dict[str, Award | None]:
        """Each member's part of their team's prize."""
        awards: dict[str, Award | None] = {}
        for row in self.rows:
            for entrant, award in members_awards(self._rules, self._terms.rule, row, self._members[row.team]):
                awards[entrant] = combined(awards.get(entrant), award)
        return awards


def weight_of(terms: Terms, score: Score | None) -> Amount:
    """In a team's prize. It is 0 for one who has no events, and where the formula gives less or nothing."""
    if not (score and terms.teams and terms.teams.weight):
        return ZERO
    return max(rounded(formula(terms.teams.weight).evaluate(terms.scoring.values(score))) or ZERO, ZERO)


def _result(score: Score) -> Score:
    """Without its measures, since every member's is held at once."""
    return structs.replace(score, measures={}, payload=None, last_step=None)
