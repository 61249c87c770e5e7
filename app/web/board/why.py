"""A member's own explanation, with one page of their events."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from app.communities.members import Member
from app.queries.explanations import Explanation, Line, explain
from app.queries.statements.reasons import reasons
from app.queries.statements.statement import Paragraph
from app.queries.teams import ShownContribution, ShownTeam, show_contributions, show_teams
from app.queries.viewers.explanations import as_seen_by
from app.queries.viewers.masking import ShownRow, show
from app.results.periods import Period
from app.rules.workings import Workings
from app.web.board.standings import ROWS_PER_PAGE
from app.web.board.visits import Visit

MOST_SUMMED_UP = 5_000


@dataclass(frozen=True)
class Why:
    explanation: Explanation
    reasons: list[Paragraph]
    rivals: dict[str, ShownRow]
    """The other row of each tie by its entrant, as the member may see it."""
    team: ShownTeam | None
    contributions: list[ShownContribution]
    lines: list[Line]
    has_more: bool
    left_out: Counter[str]
    """How many events, by cause. Empty for a member with so many that reading them all would be slow."""
    workings: list[Workings]
    """Empty for such a member too."""


def read_why(visit: Visit, member: Member, period: Period, page: int) -> Why:
    explanation = as_seen_by(visit.viewer, visit.board, explain(visit.board, period, member))
    rivals = [tie.rival for tie in explanation.ties]
    shown = show(visit.viewer, visit.board, explanation.ranking, rivals) if rivals else []
    wanted = range((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE)
    count = explanation.count_lines()
    is_summed_up = count <= MOST_SUMMED_UP
    lines, left_out = [], Counter[str]()
    for index, line in enumerate(islice(explanation.lines(), None if is_summed_up else wanted.stop)):
        if index in wanted:
            lines.append(line)
        if is_summed_up and line.omission and not line.is_start:
            left_out[line.omission] += 1
    seen, team = (visit.viewer, visit.board, explanation.ranking), explanation.team
    return Why(
        explanation=explanation,
        reasons=reasons(explanation),
        rivals={
            rival.entrant: row for rival, row in zip(rivals, shown, strict=True) if isinstance(row, ShownRow)
        },
        team=next((row for row in show_teams(*seen, [team]) if isinstance(row, ShownTeam)), None)
        if team
        else None,
        contributions=show_contributions(*seen, team) if team else [],
        lines=lines,
        has_more=count > wanted.stop,
        left_out=left_out,
        workings=explanation.workings if is_summed_up and page == 1 else [],
    )
