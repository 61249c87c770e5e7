"""A table's teams. They are worked out from its rows when they are read, so teammates' writes never meet."""

from collections import defaultdict
from collections.abc import Iterable

from app.boards.entries import team_entries
from app.communities.members import load_memberships
from app.rules.audience import Eligibility
from app.rules.prizes import FOR_TEAM, Award, combined
from app.rules.scoring import Score
from app.rules.teams import Teammate, TeamRules, members_awards, rank_teams
from app.standings.rows import Standing
from app.standings.tables import Table
from app.storage.batches import batches


class TeamStandings:
    def __init__(self, table: Table, standings: Iterable[Standing]) -> None:
        self._terms = terms = table.terms
        self._rules = terms.teams or TeamRules()
        self._members: defaultdict[str, list[Teammate]] = defaultdict(list)
        scores = {each.entrant: _result(each.score) for each in standings}
        condition, nothing = terms.scoring.condition, Score(has_value=False)
        no_events = Score(
            has_value=False, is_qualified=not condition or condition.holds(terms.scoring.values(nothing))
        )
        for entries in batches(team_entries(table.community, table.board), 2_000):
            members = load_memberships(table.community, (entry.entrant for entry in entries))
            for entry in entries:
                entrant = table.entrant(entry.entrant, members.get(entry.entrant), entry)
                if entrant.team and entrant.eligibility.is_ranked:
                    score = scores.get(entrant.id, no_events)
                    may_win = entrant.eligibility is Eligibility.ELIGIBLE and score.is_qualified
                    best_place = table.rulings.best_place(entrant.id, FOR_TEAM)
                    self._members[entrant.team].append(
                        Teammate(
                            entrant.id,
                            score if score.has_value else None,
                            may_win,
                            score.is_qualified,
                            best_place,
                        )
                    )
        self.rows = rank_teams(
            self._rules, terms.rule, terms.prizes.tie_policy, self._members, table.rulings.format
        )

    def awards(self) -> dict[str, Award | None]:
        """Each member's part of their team's prize."""
        awards: dict[str, Award | None] = {}
        for row in self.rows:
            for entrant, award in members_awards(self._rules, self._terms.rule, row, self._members[row.team]):
                awards[entrant] = combined(awards.get(entrant), award)
        return awards


def _result(score: Score) -> Score:
    """Without its measures, since every member's is held at once."""
    return Score(
        score.value, score.second, score.reached, has_value=score.has_value, is_qualified=score.is_qualified
    )
