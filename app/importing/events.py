"""Importing a file of events."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

from bson import ObjectId

from app.actions.scores.bulk import record_all
from app.actions.scores.events import MOST_SUBMISSIONS, record
from app.actions.scores.submissions import Outcome, Submission
from app.boards.catalog import catalog
from app.errors import ConflictError, InvalidError, LaurelError
from app.importing.event_rows import EventReader, EventRow
from app.importing.header import ANY_DATE
from app.importing.importer import Importer, LeftOutError
from app.importing.layout import Wanted
from app.importing.matching import Matcher, submission_of
from app.importing.metrics import Metrics
from app.importing.people import People, create_newcomers
from app.importing.problems import Option
from app.importing.repeats import LANE, load_events, note_repeats
from app.importing.report import Omission
from app.importing.spool import SpooledEvent, Verdict
from app.importing.total_rows import TotalRows, Values
from app.ledger.events import Event, Late
from app.rules.instants import from_millis, to_millis
from app.rules.measures import Action
from app.rules.metrics import WALLET
from app.standings.routing import Router
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.lanes import Transaction, in_lane

# The third of 10, 20, 30 is the sum of the others by chance.
FEWEST_ROWS_IN_A_TOTAL = 3
MOST_AT_ONE_TIME = 100_000


class EventImporter(Importer):
    def _required(self) -> Wanted:
        mapping = self.mapping
        stand_ins = {
            "user": mapping.user,
            "value": mapping.values or mapping.date_columns,
            "metric": mapping.values or mapping.metric,
            "occurredAt": mapping.occurred_at or mapping.date_columns,
            ANY_DATE: not mapping.date_columns,
        }
        return [[column] for column, stand_in in stand_ins.items() if not stand_in]

    def _check(self) -> None:
        self._metrics = Metrics(self.actor, self.mapping, "numerical")
        self.report.new_fields = self._metrics.new
        self._check_rows()
        self._check_ids()
        self._match()

    def _check_rows(self) -> None:
        reader = EventReader(self, self._metrics)
        self._total_rows = TotalRows()
        self._suspect: tuple[int, str] | None = None
        for batch in self._read(reader.read):
            self.spool.add_events(list(self._events(batch)))
        for line, error in reader.gaps():
            self.spool.reject(line, error)
        self._refuse_unnamed_total()

    def _events(
        self, batch: list[tuple[int, EventRow]]
    ) -> Iterator[tuple[int, str, str, str, str, int, str | None]]:
        people, has_days = People(self, {row.user for _, row in batch}), self.mapping.date_columns
        for line, row in batch:
            values: Values = [((metric, has_days and day), value) for metric, value, day in row.values]
            is_new = people.is_new(row.user)
            try:
                if self._total_rows.judge(row.user, values, is_new, row.is_bare):
                    raise LeftOutError(Omission.TOTAL)
                summed = self._total_rows.add(values)
                person = people.handle(row.user)
            except LeftOutError as left_out:
                self.report.leave_out(line, left_out.reason)
                continue
            except LaurelError as error:
                self.spool.reject(line, error)
                continue
            is_stranger = summed >= FEWEST_ROWS_IN_A_TOTAL and is_new
            self._suspect = (
                (line, person) if row.is_bare and (is_stranger or (summed and self.mapping.user)) else None
            )
            for metric, value, instant in row.values:
                yield line, person, metric, row.action.value, str(value), to_millis(instant), row.key

    def _refuse_unnamed_total(self) -> None:
        if self._suspect and (self.mapping.user or self.spool.count_lines_of(self._suspect[1]) == 1):
            sentence = (
                "This last row is the sum of those above, and looks like their total. "
                "Leave it out with {option} or, if it is someone's own, make them a member first."
            )
            self.spool.reject(self._suspect[0], InvalidError(sentence, "TOTAL_ROW", option=Option("where")))

    def _check_ids(self) -> None:
        """An id may come again in the file only with the same content."""
        self.report.duplicates += self.spool.drop_repeats()
        sentence = (
            "The id {key} is used for another event on line {first}. "
            "If the column does not hold ids of events, say {no_ids}."
        )
        for line, key, first in self.spool.drop_reused_keys():
            params = {"key": key, "first": first, "no_ids": Option("columns", "id", "")}
            self.spool.reject(line, ConflictError(sentence, "EVENT_ID_CONFLICT", **params))

    def _match(self) -> None:
        """Decides each row once, for the preview and for the writing."""
        matcher, done, outdated = Matcher(self), 0, list[int]()
        for slots in self._slots():
            for event, decision in matcher.match(slots):
                if isinstance(decision, LaurelError):
                    self.spool.reject(event.line, decision)
                    continue
                self.spool.plan(event, decision)
                if decision.verdict is Verdict.OUTDATED:
                    outdated.append(event.line)
            self.progress("Comparing rows", done := done + sum(map(len, slots)), None)
        if outdated:
            self.report.notes.append(
                "Rows that a later import has corrected, and that keep their correction: "
                f"{len(outdated):,}, from line {min(outdated)}."
            )
        for line, first in self.spool.simultaneous() if self.mapping.replace else ():
            sentence = "Line {first} has the same member, metric and time, so {option} needs a column of ids."
            self.spool.reject(line, InvalidError(sentence, first=first, option=Option("replace")))

    def _slots(self) -> Iterator[list[list[SpooledEvent]]]:
        """In batches. A slot is matched as a whole, so it has to fit in memory."""
        batch, size = list[list[SpooledEvent]](), 0
        for slot in self.spool.slots():
            batch.append(rows := list(islice(slot, MOST_AT_ONE_TIME + 1)))
            if len(rows) > MOST_AT_ONE_TIME:
                raise InvalidError(
                    f"Line {rows[-1].line}: over {MOST_AT_ONE_TIME:,} rows share a member, metric and time."
                )
            if (size := size + len(rows)) >= MOST_SUBMISSIONS:
                yield batch
                batch, size = [], 0
        yield from filter(None, [batch])

    def _foresee(self) -> None:
        community, done, total = self.actor.community, 0, self.spool.count_events()
        self.report.new_members = self.spool.count_newcomers()
        for batch in batches(self.spool.events(), MOST_SUBMISSIONS):
            now = clock.now()
            router = Router(catalog(community), now)
            for row, event in self._with_earlier([each for each in batch if each.is_duplicate]):
                self._count(row, event, None)
            for row in (each for each in batch if not each.is_duplicate):
                is_spending = row.metric in WALLET and row.action == Action.SUBTRACT
                late = () if is_spending else router.lateness(row.metric, from_millis(row.millis), now)
                self._count_new(row.line, row.verdict == Verdict.CORRECTION, late)
            self.progress("Counting rows", done := done + len(batch), total)

    def _write(self, identifier: ObjectId) -> None:
        self._metrics.create()
        create_newcomers(self)
        community, report = self.actor.community, self.report
        total = self.spool.count_events() + report.duplicates

        def show_progress() -> None:
            self.progress("Writing rows", report.recorded + report.replaced + report.duplicates, total)

        def submissions() -> Iterator[tuple[SpooledEvent, Submission]]:
            for batch in batches(self.spool.events(), MOST_SUBMISSIONS):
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
                self.spool.reject(row.line, outcome.error)
            elif outcome.is_duplicate:  # Someone else has recorded it since it was checked.
                overtaken.append(row._replace(verdict=Verdict.REPEAT, earlier=outcome.accepted().id.binary))
            else:
                self._count(row, outcome.accepted(), identifier)
        if changed := self._repeat(overtaken, identifier):
            again = record(
                self.actor.community,
                [submission_of(self.actor.community, each, identifier) for each in changed],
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

        found = in_lane(self.actor.community, work, LANE) if rows else []
        for row, event in (each for each in found if is_there(*each)):
            self._count(row, event, identifier)
        return [row._replace(verdict=Verdict.CORRECTION) for row, event in found if not is_there(row, event)]

    def _with_earlier(self, rows: list[SpooledEvent]) -> list[tuple[SpooledEvent, Event]]:
        ids = [ObjectId(each.earlier) for each in rows]
        events = load_events(self.actor.community, ids) if ids else {}
        return [(row, events[id]) for row, id in zip(rows, ids, strict=True)]

    def _count(self, row: SpooledEvent, event: Event, identifier: ObjectId | None) -> None:
        """What this import wrote before a restart is still its own work."""
        if identifier and event.import_id == identifier:
            self._count_new(row.line, event.replaces is not None, event.late)
            return
        self.report.duplicates += 1
        self.report.note_late(row.line, event.late)
        if event.void and row.verdict != Verdict.OUTDATED:
            self.report.leave_out(row.line, Omission.VOIDED)

    def _count_new(self, line: int, is_replacement: bool, late: Iterable[Late]) -> None:
        self.report.recorded += not is_replacement
        self.report.replaced += is_replacement
        self.report.note_late(line, late)
