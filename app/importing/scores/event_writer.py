"""Carrying out what was decided for each checked event, or only counting it."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from bson import ObjectId

from app.actions.scores.bulk import record_all
from app.actions.scores.events import MOST_SUBMISSIONS, record
from app.actions.scores.submissions import Outcome, Submission
from app.boards.catalog import catalog
from app.importing.importer import Importer
from app.importing.report import Omission
from app.importing.scores.matching import submission_of
from app.importing.scores.repeats import LANE, load_events, note_repeats
from app.importing.spool import SpooledEvent, Verdict
from app.ledger.events import Event, Late
from app.rules.instants import from_millis
from app.rules.measures import Action
from app.rules.metrics import WALLET
from app.standings.routing import Router
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane


class EventWriter:
    def __init__(self, importer: Importer) -> None:
        self._community, self._report = importer.actor.community, importer.report
        self._spool, self._progress = importer.spool, importer.progress

    def foresee(self) -> None:
        community, done, total = self._community, 0, self._spool.count_events()
        for batch in batches(self._spool.events(), MOST_SUBMISSIONS):
            now = clock.now()
            router = Router(catalog(community), now)
            for row, event in self._with_earlier([each for each in batch if each.is_duplicate]):
                self._count(row, event, None)
            for row in (each for each in batch if not each.is_duplicate):
                is_spending = row.metric in WALLET and row.action == Action.SUBTRACT
                late = () if is_spending else router.lateness(row.metric, from_millis(row.millis), now)
                self._count_new(row.line, row.verdict == Verdict.CORRECTION, late)
            self._progress("Counting rows", done := done + len(batch), total)

    def write(self, identifier: ObjectId) -> None:
        community, report = self._community, self._report
        total = self._spool.count_events() + report.duplicates

        def show_progress() -> None:
            self._progress("Writing rows", report.recorded + report.replaced + report.duplicates, total)

        def submissions() -> Iterator[tuple[SpooledEvent, Submission]]:
            for batch in batches(self._spool.events(), MOST_SUBMISSIONS):
                changed = self._repeat([each for each in batch if each.is_duplicate], identifier)
                for row in (*(each for each in batch if not each.is_duplicate), *changed):
                    yield row, submission_of(community, row, identifier)
                show_progress()

        with closing(record_all(community, submissions())) as written:
            for outcomes in written:
                self._count_outcomes(outcomes, identifier)
                show_progress()

    def _count_outcomes(self, outcomes: list[tuple[SpooledEvent, Outcome]], identifier: ObjectId) -> None:
        overtaken = []
        for row, outcome in outcomes:
            if outcome.error:
                self._spool.reject(row.line, outcome.error)
            elif outcome.is_duplicate:  # Someone else has recorded it since it was checked.
                overtaken.append(row._replace(verdict=Verdict.REPEAT, earlier=outcome.accepted().id.binary))
            else:
                self._count(row, outcome.accepted(), identifier)
        if changed := self._repeat(overtaken, identifier):
            again = record(
                self._community,
                [submission_of(self._community, each, identifier) for each in changed],
            )
            self._count_outcomes(list(zip(changed, again, strict=True)), identifier)

    def _repeat(self, rows: list[SpooledEvent], identifier: ObjectId) -> list[SpooledEvent]:
        """Note that this import holds them too. Returns those whose event has gone since, to be written."""

        def is_there(row: SpooledEvent, event: Event) -> bool:
            return bool(event.key) or row.verdict == Verdict.OUTDATED

        def work(txn: Transaction) -> list[tuple[SpooledEvent, Event]]:
            found = self._with_earlier(rows)
            held = (event for row, event in found if is_there(row, event))
            others = [event.id for event in held if event.import_id not in (None, identifier)]
            note_repeats(txn.community, identifier, others)
            return found

        found = in_lane(self._community, work, LANE) if rows else []
        for row, event in (each for each in found if is_there(*each)):
            self._count(row, event, identifier)
        return [row._replace(verdict=Verdict.CORRECTION) for row, event in found if not is_there(row, event)]

    def _with_earlier(self, rows: list[SpooledEvent]) -> list[tuple[SpooledEvent, Event]]:
        ids = [ObjectId(each.earlier) for each in rows]
        events = load_events(self._community, ids) if ids else {}
        return [(row, events[id]) for row, id in zip(rows, ids, strict=True)]

    def _count(self, row: SpooledEvent, event: Event, identifier: ObjectId | None) -> None:
        """What this import wrote before a restart is still its own work."""
        if identifier and event.import_id == identifier:
            self._count_new(row.line, event.replaces is not None, event.late)
            return
        self._report.duplicates += 1
        self._report.note_late(row.line, event.late)
        if event.void and row.verdict != Verdict.OUTDATED:
            self._report.leave_out(row.line, Omission.VOIDED)

    def _count_new(self, line: int, is_replacement: bool, late: Iterable[Late]) -> None:
        self._report.recorded += not is_replacement
        self._report.replaced += is_replacement
        self._report.note_late(line, late)
