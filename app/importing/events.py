"""Importing a file of events."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from bson import ObjectId

from app.actions.scores.bulk import record_all
from app.actions.scores.events import MOST_SUBMISSIONS
from app.actions.scores.submissions import Submission
from app.boards.catalog import catalog
from app.errors import ConflictError, InvalidError, LaurelError
from app.importing.event_rows import EventReader, EventRow
from app.importing.header import ANY_DATE
from app.importing.importer import Importer, LeftOutError
from app.importing.layout import Wanted
from app.importing.matching import Match, match_with_ledger, submission_of
from app.importing.metrics import Metrics
from app.importing.people import People, create_newcomers
from app.importing.problems import Option, extended
from app.importing.report import Omission
from app.importing.spool import SpooledEvent
from app.importing.total_rows import TotalRows, Values
from app.ledger.events import Event, Late
from app.rules.instants import to_millis
from app.rules.measures import Action
from app.rules.metrics import WALLET
from app.standings.routing import Router
from app.storage.batches import batches
from app.storage.clock import clock

# The third of 10, 20, 30 is the sum of the others by chance.
FEWEST_ROWS_IN_A_TOTAL = 3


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
        """An id may come again, in the file or in the ledger, only with the same content."""
        no_ids = Option("columns", "id", "")
        hint = "{} If the column does not hold ids of events, say {no_ids}."
        self.report.duplicates += self.spool.drop_repeats()
        for line, key, first in self.spool.drop_reused_keys():
            error = ConflictError(
                f"The id {key} is used for another event on line {first}.", "EVENT_ID_CONFLICT"
            )
            self.spool.reject(line, extended(error, hint, no_ids=no_ids))
        for line, first in self.spool.simultaneous() if self.mapping.replace else ():
            sentence = "Line {first} has the same member, metric and time, so {option} needs a column of ids."
            self.spool.reject(line, InvalidError(sentence, first=first, option=Option("replace")))
        for batch in self._batches("Checking ids", with_keys_only=not self.mapping.replace):
            for each in match_with_ledger(self.actor.community, batch, self.mapping.replace):
                if each.conflict and each.earlier:
                    sentence = f"{hint} If the row has been corrected, say {{replace}}."
                    self.spool.reject(
                        each.line, extended(each.conflict, sentence, no_ids=no_ids, replace=Option("replace"))
                    )
                elif each.conflict:
                    self.spool.reject(each.line, each.conflict)

    def _foresee(self) -> None:
        community, report = self.actor.community, self.report
        report.new_members = self.spool.count_newcomers()
        for batch in self._batches("Comparing rows"):
            now = clock.now()
            router = Router(catalog(community), now)
            for each in self._changes(match_with_ledger(community, batch, self.mapping.replace), None):
                new = each.submission
                is_spending = new.metric in WALLET and new.action is Action.SUBTRACT
                late = () if is_spending else router.lateness(new.metric, new.occurred_at or now, now)
                self._count_new(each.line, new.replace, late)

    def _write(self, identifier: ObjectId) -> None:
        self._metrics.create()
        create_newcomers(self)
        report, total = self.report, self.spool.count_events() + self.report.duplicates

        def show_progress() -> None:
            self.progress("Writing rows", report.recorded + report.replaced + report.duplicates, total)

        with closing(
            record_all(self.actor.community, self._submissions(identifier, show_progress))
        ) as written:
            for outcomes in written:
                for line, outcome in outcomes:
                    if outcome.error:
                        self.spool.reject(line, outcome.error)
                    else:
                        self._count(line, outcome.accepted(), identifier)
                show_progress()

    def _submissions(
        self, identifier: ObjectId, show_progress: Callable[[], None]
    ) -> Iterator[tuple[int, Submission]]:
        """The ledger tells duplicates itself, but not which rows are to replace."""
        community = self.actor.community
        if not self.mapping.replace:
            yield from (
                (each.line, submission_of(community, each, identifier)) for each in self.spool.events()
            )
            return
        for batch in batches(self.spool.events(), MOST_SUBMISSIONS):
            changes = self._changes(match_with_ledger(community, batch, True, identifier), identifier)
            yield from ((each.line, each.submission) for each in changes)
            show_progress()

    def _batches(self, stage: str, with_keys_only: bool = False) -> Iterator[list[SpooledEvent]]:
        done, total = 0, None if with_keys_only else self.spool.count_events()
        for batch in batches(self.spool.events(with_keys_only), MOST_SUBMISSIONS):
            yield batch
            self.progress(stage, done := done + len(batch), total)

    def _changes(self, matches: list[Match], identifier: ObjectId | None) -> list[Match]:
        """Counts the duplicates, and returns the others."""
        for each in matches:
            if each.earlier and each.is_duplicate:
                self._count(each.line, each.earlier, identifier)
        return [each for each in matches if not each.is_duplicate]

    def _count(self, line: int, event: Event, identifier: ObjectId | None) -> None:
        """What this import wrote before a restart is still its own work."""
        if identifier and event.import_id == identifier:
            self._count_new(line, event.replaces is not None, event.late)
            return
        self.report.duplicates += 1
        self.report.note_late(line, event.late)
        if event.void:
            self.report.leave_out(line, Omission.VOIDED)

    def _count_new(self, line: int, is_replacement: bool, late: Iterable[Late]) -> None:
        self.report.recorded += not is_replacement
        self.report.replaced += is_replacement
        self.report.note_late(line, late)
