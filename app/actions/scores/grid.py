"""Scores that staff type into a grid. A cell is one member's value of a metric on one day."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from bson import ObjectId

from app.actions.payouts.payment import sync_payouts
from app.actions.scores.group_commit import how_many_fit, row_counts
from app.actions.scores.ingest import ingest
from app.actions.scores.submissions import Submission
from app.actions.scores.voids import void_events
from app.boards.catalog import catalog
from app.journal.audit import Actor, audit
from app.ledger.events import Event
from app.ledger.reading import events_with_keys
from app.results.periods import Period
from app.rules.numbers import ZERO, Amount
from app.standings.places import place_small_tables
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane


class Cell(NamedTuple):
    entrant: str
    metric: str
    day: date

    @property
    def key(self) -> str:
        """By which typing it again replaces its event."""
        return f"typed:{self.entrant}:{self.day}"


def typed_events(community: ObjectId, cells: Iterable[Cell]) -> dict[Cell, Event]:
    by_key = {(cell.metric, cell.key): cell for cell in cells}
    return {
        by_key[key]: event for key, event in events_with_keys(community, by_key).items() if not event.void
    }


def type_scores(actor: Actor, values: Mapping[Cell, Amount | None], occurred_at: datetime) -> list[Period]:
    """None empties a cell. Returns the closed periods that this changes."""

    def work(txn: Transaction, cells: list[Cell]) -> tuple[int, list[Period], PendingRefresh | None]:
        boards, typed = catalog(txn.community), typed_events(txn.community, cells)
        submissions = {
            cell: Submission(
                f"_id:{cell.entrant}",
                cell.metric,
                values[cell] or ZERO,
                occurred_at=typed[cell].occurred_at if cell in typed else occurred_at,
                key=cell.key,
                replace=True,
            )
            for cell in cells
        }
        cells = cells[: how_many_fit(row_counts(boards, submissions.values(), txn.now)) or 1]
        emptied = [typed[cell] for cell in cells if values[cell] is None and cell in typed]
        outdated = void_events(txn, emptied, actor.name, "Its cell was emptied.", frees_keys=True)
        for event in emptied:
            audit(actor, "events.void", event.id, user=event.entrant, metric=event.metric)
        filled = [submissions[cell] for cell in cells if values[cell] is not None]
        for outcome in ingest(txn, filled, txn.now, boards) if filled else ():
            event = outcome.accepted()
            outdated += outcome.outdated
            if not outcome.is_duplicate:
                audit(
                    actor,
                    "events.record",
                    event.id,
                    user=event.entrant,
                    metric=event.metric,
                    value=event.value,
                )
        note = request_refresh(txn, {each.entrant for each in emptied}) if emptied else None
        return len(cells), outdated, note

    waiting, changed = list(values), dict[ObjectId, Period]()
    while waiting:
        written, outdated, note = in_lane(actor.community, partial(work, cells=waiting))
        refresh(note)
        waiting, changed = waiting[written:], changed | {each.id: each for each in outdated}
    place_small_tables(actor.community)
    for period_id in changed:
        sync_payouts(period_id)
    return list(changed.values())
