"""Format 1 put a late run in its week's ledger unreplayed, where a correction could take it in."""

from functools import partial

from app.actions.runs.placement import in_players_lane
from app.boards.board import Board, Kind
from app.boards.catalog import catalog
from app.journal.outbox import announce
from app.ledger.reading import events_by_entrant
from app.ledger.writing import mark_void
from app.results.archive import Revision
from app.rules.calendar import Span
from app.rules.instants import MILLISECOND
from app.runs.notices import run_provisional
from app.runs.run import Run, RunState
from app.runs.series import Series
from app.storage.lanes import Transaction

UNJUDGED = {"is_late": True, "state": RunState.ACCEPTED, "verdict": None}


def hold_late_runs() -> None:
    Board.objects(kind=Kind.RUN).update(awaits_verdicts=True)
    for run in Run.each(**UNJUDGED):
        in_players_lane(run.community, run.entrant, partial(_hold, found=run))


def list_late_weeks() -> None:
    """Format 1 did not list the week of a late run that was provisional for all time, and 2 left it so."""
    Run.collection().update_many(
        {"is_late": True, "provisional_on": [Series.ALL_TIME]}, {"$set": {"provisional_on": list(Series)}}
    )


def _hold(txn: Transaction, found: Run) -> None:
    run = Run.first(community=found.community, id=found.id, **UNJUDGED)
    if run is None:
        return
    metric = Series.WEEKLY.board(catalog(run.community)).terms.metric
    instant = Span(run.ended_at, run.ended_at + MILLISECOND)
    for event in list(events_by_entrant(run.community, [metric], instant, [run.entrant])):
        if event.payload != run.payload or not event.late:
            continue
        counting = {"period": event.late[0].period, "rulings.late_through": {"$gte": event.sequence}}
        if not Revision.collection().find_one({"community": run.community, **counting}):
            mark_void(txn, event, "upgrade", "No validator has replayed this late run.")
            run.state, run.provisional_on = RunState.PROVISIONAL, (Series.WEEKLY,)
            run.save()
            announce(run.community, [run_provisional(run)])
