"""Importing a file of events."""

from collections.abc import Iterator
from itertools import islice

from bson import ObjectId

from app.actions.scores.events import MOST_SUBMISSIONS
from app.errors import ConflictError, InvalidError, LaurelError
from app.importing.importer import Importer, LeftOutError
from app.importing.problems import Option
from app.importing.report import Omission
from app.importing.rosters.people import People, create_newcomers
from app.importing.scores.event_rows import EventReader, EventRow
from app.importing.scores.event_writer import EventWriter
from app.importing.scores.matching import Matcher
from app.importing.scores.metrics import Metrics
from app.importing.spool import SpooledEvent, Verdict, spooled_fields
from app.importing.tables.header import ANY_DATE
from app.importing.tables.layout import Wanted
from app.importing.tables.total_rows import TotalRows, Values
from app.rules.instants import to_millis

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
        self._check_rows(reader := EventReader(self, self._metrics))
        self._check_ids()
        self._match(Matcher(self, reader.has_time_without_seconds))

    def _check_rows(self, reader: EventReader) -> None:
        self._total_rows = TotalRows()
        self._suspect: tuple[int, str] | None = None
        for batch in self._read(reader.read):
            self.spool.add_events(list(self._events(batch)))
        for line, error in reader.gaps():
            self.spool.reject(line, error)
        self._refuse_unnamed_total()
        if self.mapping.occurred_at and self.spool.count_events() and not reader.has_used_default_time:
            self.report.notes.append("Each row has its own time, so the one given for all rows was not used.")

    def _events(
        self, batch: list[tuple[int, EventRow]]
    ) -> Iterator[tuple[int, str, str, str, str, int, str | None, bytes | None]]:
        people, has_days = People(self, {row.user for _, row in batch}), self.mapping.date_columns
        for line, row in batch:
            values: Values = [((metric, has_days and day), value) for metric, value, day in row.values]
            is_new = people.is_new(row.user)
            try:
                if self._total_rows.judge(row.user, values, is_new, row.is_bare):
                    raise LeftOutError(Omission.TOTAL)
                if is_new and row.could_be_header:
                    sentence = (
                        "{name} could be a second header or a new member. Delete the row or, "
                        "if it is someone's own, make them a member first."
                    )
                    raise InvalidError(sentence, "SECOND_HEADER", name=row.user)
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
            fields = spooled_fields(row.fields)
            for metric, value, instant in row.values:
                yield line, person, metric, row.action.value, str(value), to_millis(instant), row.key, fields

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

    def _match(self, matcher: Matcher) -> None:
        """Decides each row once, for the preview and for the writing."""
        done, outdated = 0, list[int]()
        for slots in self._slots():
            for event, decision in matcher.match(slots):
                if isinstance(decision, LaurelError):
                    self.spool.reject(event.line, decision)
                    continue
                self.spool.plan(event, decision)
                if decision.verdict is Verdict.OUTDATED:
                    outdated.append(event.line)
            self.progress("Comparing rows", done := done + sum(map(len, slots)), None)
        for lines, what in (
            (outdated, "a later import has corrected, and that keep their correction"),
            (matcher.revived, "replace an event that was voided, and so count again"),
            (matcher.by_minute, "were compared with earlier ones by the minute, as one file has no seconds"),
        ):
            if lines:
                self.report.notes.append(f"Rows that {what}: {len(lines):,}, from line {min(lines)}.")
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
                    f"Line {rows[-1].line}: over {MOST_AT_ONE_TIME:,} rows share a member, metric and minute."
                )
            if (size := size + len(rows)) >= MOST_SUBMISSIONS:
                yield batch
                batch, size = [], 0
        yield from filter(None, [batch])

    def _foresee(self) -> None:
        self.report.new_members = self.spool.count_newcomers()
        EventWriter(self).foresee()

    def _write(self, identifier: ObjectId) -> None:
        self._metrics.create()
        create_newcomers(self)
        EventWriter(self).write(identifier)
