"""The table of standings, as one visitor sees it."""

from dataclasses import dataclass
from itertools import islice

from bson import ObjectId

from app.communities.fields import user_fields
from app.queries.masking import BlurredRow, ShownRow, show
from app.results.archive import ArchivedRanking
from app.results.payouts import Payout
from app.rules.payouts import PayoutState
from app.standings.entrants import entrant_in
from app.standings.ranking import Ranking
from app.storage.transactions import snapshot
from app.web.board.visits import Visit

ROWS_PER_PAGE = 25
BLURRED_ROWS = 4
"""Enough to show that the table goes on."""

_TITLES = {
    "tier": "Tier",
    "level": "Level",
    "badges": "Badges",
    "email": "Email",
    "xp": "Total XP",
    "coins": "Balance",
}


@dataclass(frozen=True)
class StandingsPage:
    rows: list[ShownRow | BlurredRow]
    total: int
    has_more: bool
    own: ShownRow | None
    prize_states: dict[ObjectId, PayoutState]
    own_page: int | None
    """The page that lists the visitor's row, unless it lies among blurred ones."""
    may_rank: bool
    """Whether the visitor is a member whom this table would rank."""
    score_title: str
    tie_title: str | None
    column_titles: dict[str, str]

    @property
    def clear_rows(self) -> list[ShownRow]:
        return [row for row in self.rows if isinstance(row, ShownRow)]

    @property
    def column_values(self) -> list[list[object]]:
        return [[row.columns[name] for row in self.clear_rows] for name in self.column_titles]


def read_standings(visit: Visit, ranking: Ranking, page: int) -> StandingsPage:
    member, display, offset = visit.viewer.member, visit.campaign.display, (page - 1) * ROWS_PER_PAGE
    with snapshot():
        listed, total = ranking.page(offset, ROWS_PER_PAGE)
        mine = [row for row in listed if visit.viewer.is_self(row.entrant)]
        if member and not mine:
            mine = ranking.among([member.entrant]).rows
    shown = show(visit.viewer, visit.board, ranking, [*listed, *mine])
    rows = shown[: len(listed)]
    blurred = [index for index, row in enumerate(rows) if isinstance(row, BlurredRow)]
    is_listed = mine and not (display.top_only and mine[0].rank > display.top_limit)
    fields = user_fields(visit.board.community, visit.version)
    names = {key: field.name for key, field in fields.items()}
    metric, tie_metric = ranking.table.terms.metric, ranking.table.terms.tie_metric
    return StandingsPage(
        rows=rows[: next(islice(blurred, BLURRED_ROWS, None), None)],
        total=total,
        has_more=not blurred and offset + len(listed) < total,
        own=next((row for row in shown if isinstance(row, ShownRow) and row.is_own), None),
        prize_states=prize_states(ranking, [row for row in shown if isinstance(row, ShownRow)]),
        own_page=mine[0].position // ROWS_PER_PAGE + 1 if is_listed else None,
        may_rank=member is not None and entrant_in(ranking.table, member).eligibility.is_ranked,
        score_title=names.get(metric, metric),
        tie_title=names.get(tie_metric, tie_metric) if tie_metric else None,
        column_titles={
            name: _TITLES.get(name)
            or names.get(name, name) + (" (total)" if name in (metric, tie_metric) else "")
            for name in display.visible_columns
            if name in _TITLES or name in fields
        },
    )


def prize_states(ranking: Ranking, rows: list[ShownRow]) -> dict[ObjectId, PayoutState]:
    """By member. A row's prize has none until its payout has been drawn up."""
    winners = [str(row.person.id) for row in rows if row.award]
    if not (winners and isinstance(ranking, ArchivedRanking)):
        return {}
    payouts = Payout.each(community=ranking.table.community, period=ranking.table.period, entrant__in=winners)
    return {
        ObjectId(each.entrant): each.state for each in payouts if each.revision == ranking.revision.number
    }
