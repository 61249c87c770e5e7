"""The middle of the page. Each view names its template, and reads what only that shows."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial

from app.queries.caching.summaries import PendingError
from app.queries.divisions import NamedDivision, find_division, named_division, named_divisions
from app.queries.prizes.awards import age_of_awards
from app.queries.teams import ShownTeam, TeamsPage, masked_teams, rows_of_teams, teams_page
from app.queries.viewers.masking import BlurredRow
from app.results.periods import Period, PeriodState, list_periods
from app.rules.teams import TeamRow
from app.standings.ranking import Ranking
from app.standings.tables import Entrant
from app.web.board.choices import Choices, View
from app.web.board.draws import read_draws
from app.web.board.names import Names
from app.web.board.own import is_disqualified, last_result, own_standing
from app.web.board.past import Podium
from app.web.board.standings import ROWS_PER_PAGE, read_standings, without_long_blur
from app.web.board.visits import Visit
from app.web.board.why import read_why

Values = dict[str, object]


@dataclass(frozen=True)
class Views:
    visit: Visit
    choices: Choices
    period: Period
    ranking: Ranking
    names: Names
    latest_podium: Podium | None
    now: datetime

    def chosen(self) -> Values:
        try:
            return self._asked_for()
        except PendingError:
            return {"view": "pending"}

    def _asked_for(self) -> Values:
        match self.choices.view:
            case View.PERIODS:
                return self._periods()
            case View.GROUPS if self.ranking.table.terms.divisions:
                return self._groups()
            case View.DRAWS if self.ranking.table.terms.prizes.draws:
                draws = read_draws(self.visit, self.ranking, self.choices.page)
                return {
                    "view": "draws",
                    "draws": draws,
                    "age": next((each.age for each in draws if each.age), None),
                }
            case View.TEAMS:
                return self._teams()
            case None if self._opens_on_teams():
                return self._teams()
            case View.WHY if member := self.visit.viewer.member:
                why = read_why(self.visit, member, self.period, self.choices.page)
                return {"view": "why", "why": why, "age": why.explanation.age}
        return self._standings()

    def _opens_on_teams(self) -> bool:
        """Not while there are none to show."""
        if not self.ranking.table.terms.teams:
            return False
        try:
            return self._teams_page().total > 0
        except PendingError:
            return False

    @cached_property
    def division(self) -> NamedDivision | None:
        """The one asked for, or the member's own, or else the first."""
        table = self.ranking.table
        if self.choices.group:
            return find_division(table, self.choices.group)
        if self._entrant and self._entrant.division:
            return named_division(table, self._entrant.division)
        first, _ = self.visit.visitors.once(
            ("first group", table.id), lambda: named_divisions(table, slice(1))
        )
        return next(iter(first), None)

    @cached_property
    def _entrant(self) -> Entrant | None:
        member = self.visit.viewer.member
        return self.visit.visitors.entrant(self.ranking.table, member) if member else None

    @property
    def _wanted(self) -> slice:
        return slice((self.choices.page - 1) * ROWS_PER_PAGE, self.choices.page * ROWS_PER_PAGE)

    def _standings(self) -> Values:
        whole, entrant, code = self.ranking, self._entrant, self.division.code if self.division else None
        self.visit.visitors.read_groups(whole)
        shown = whole.within(code) if code else whole
        within = (
            whole.within(entrant.division)
            if entrant and entrant.division and entrant.division != code
            else shown
        )
        standings, row = read_standings(self.visit, shown, within, self.names, code, self.choices.page)
        values: Values = {
            "view": "standings",
            "standings": standings,
            "age": age_of_awards(self.visit.board, whole),
        }
        if entrant:
            is_open = self.period.state is PeriodState.OPEN
            values["own"] = own_standing(self.visit, entrant, whole, within, row, is_open)
            if (last := self.latest_podium) and last.period.end == self.period.start:
                values["last_result"] = last_result(self.visit, entrant, last.ranking)
        return values

    def _teams_page(self) -> TeamsPage:
        board, ranking, start = self.visit.board, self.ranking, self._wanted.start
        read = partial(teams_page, board, ranking, start, ROWS_PER_PAGE, may_wait=False)
        return self.visit.visitors.once(("teams", type(ranking), ranking.table.id, start), read)

    def _team_row(self, entrant: Entrant) -> TeamRow | None:
        visitors, table = self.visit.visitors, self.ranking.table

        def read(entrants: list[str]) -> dict[str, TeamRow]:
            members = self.visit.viewer.members(entrants).items()
            teams = {id: team for id, member in members if (team := visitors.entrant(table, member).team)}
            rows = rows_of_teams(self.visit.board, self.ranking, teams.values(), may_wait=False)
            return {id: rows[team] for id, team in teams.items() if team in rows}

        return visitors.look_up(("team", type(self.ranking), table.id), entrant.id, read)

    def _teams(self) -> Values:
        board, entrant = self.visit.board, self._entrant
        listed, total, age = self._teams_page()
        own = entrant.team if entrant else None
        mine = self._team_row(entrant) if entrant and own else None
        wanted = [*listed, mine] if mine else listed
        teams = self.visit.visitors.teams(board.id, (row.team for row in wanted))
        shown = masked_teams(self.visit.viewer, board, self.ranking, wanted, teams, own)
        rows = shown[: len(listed)]
        return {
            "view": "teams",
            "age": age,
            "teams": without_long_blur(rows),
            "own_team": next((row for row in shown if isinstance(row, ShownTeam) and row.is_own), None),
            "is_disqualified": entrant and is_disqualified(self.visit, self.ranking.table, entrant),
            "has_more": self._wanted.stop < total and not any(isinstance(row, BlurredRow) for row in rows),
        }

    def _groups(self) -> Values:
        groups, total = named_divisions(self.ranking.table, self._wanted)
        own = self._entrant.division if self._entrant else None
        return {"view": "groups", "groups": groups, "own_group": own, "has_more": self._wanted.stop < total}

    def _periods(self) -> Values:
        periods, total = list_periods(self.visit.board, self._wanted.start, ROWS_PER_PAGE, self.now)
        return {"view": "periods", "periods": periods, "has_more": self._wanted.stop < total}
