"""Who is passed over, on a board that lets a member win only once in so many periods."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from bson import ObjectId
from msgspec import structs

from app.results.archive import Revision, winning_rows
from app.results.periods import Period
from app.standings.ranking import Row
from app.standings.tables import Table


def earlier_results(table: Table) -> tuple[ObjectId, ...] | None:
    """The revisions whose winners it passes over: those that its close recorded, or else the latest."""
    count = table.terms.prizes.win_once_in
    if not count or table.rulings.earlier_results is not None:
        return table.rulings.earlier_results
    where = {"community": table.community, "board": table.board}
    periods = Period.some(0, count, "-start", **where, end__lte=table.span.start)
    if periods and periods[0].end < table.span.start:  # The last is in its grace, and so not yet stored.
        periods = periods[: count - 1]
    return _latest_revisions(table, periods)


def recent_winners(table: Table) -> Mapping[str, str]:
    """Each with the label of the last period that they won in."""
    revisions, later = earlier_results(table), table.rulings.later_winners
    earlier = _winners_of(table.community, revisions) if revisions else {}
    return {**earlier, **later} if later else earlier


def later_winners(table: Table, old: Revision) -> dict[str, str]:
    """Those who would win twice within too few periods, if one of this revision's prizes passed to them."""
    if not (count := old.prizes.win_once_in):
        return {}
    where = {"community": table.community, "board": table.board}
    periods = Period.some(0, count, "start", **where, start__gte=table.span.end)
    holders = _winners_of(table.community, (old.id,))
    winners = _winners_of(table.community, _latest_revisions(table, periods))
    return {entrant: label for entrant, label in winners.items() if entrant not in holders}


def with_recent_wins(table: Table, rows: Iterable[Row]) -> Iterator[Row]:
    """For live rows. Those of an archive have theirs."""
    won_in = recent_winners(table)
    return (
        structs.replace(row, won_in=won_in[row.entrant]) if row.entrant in won_in else row for row in rows
    )


def _latest_revisions(table: Table, periods: Iterable[Period]) -> tuple[ObjectId, ...]:
    latest = {period.id: period.revision for period in periods if period.revision}
    found = Revision.collection().find(
        {"community": table.community, "period": {"$in": list(latest)}}, ["period", "number"]
    )
    return tuple(sorted(each["_id"] for each in found if each.get("number") == latest[each["period"]]))


@lru_cache(maxsize=100)
def _winners_of(community: ObjectId, ids: tuple[ObjectId, ...]) -> Mapping[str, str]:
    """A revision never changes."""
    revisions = {each.period: each for each in Revision.each(community=community, id__in=ids)}
    return {
        row.entrant: period.label
        for period in Period.each("start", community=community, id__in=list(revisions))
        for row in winning_rows(revisions[period.id])
        if row.award and any(win.is_exclusive for win in row.award.wins)
    }
