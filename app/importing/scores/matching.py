"""What each checked row is to the ledger: new, a repeat of an earlier row, its correction, or a question."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from datetime import UTC
from functools import cache
from itertools import count

from bson import ObjectId
from msgspec import structs

from app.actions.scores.submissions import Naming, Submission, is_repeat
from app.communities.members import member_id
from app.errors import ConflictError, LaurelError
from app.importing.importer import Importer
from app.importing.problems import Option
from app.importing.scores.repeats import holders
from app.importing.spool import DERIVED, MINUTE, Plan, SpooledEvent, Verdict, spooled_fields
from app.importing.stored.records import Import
from app.ledger.events import Event
from app.ledger.reading import events_by_entrant, events_of_import, events_with_keys, find_event
from app.rules.calendar import Span
from app.rules.event_fields import Fields
from app.rules.instants import from_millis, to_millis
from app.rules.measures import Action
from app.rules.numbers import Amount

Decision = tuple[SpooledEvent, Plan | LaurelError]

EVENTS_SAMPLED = 100
_HINTS = {"no_ids": Option("columns", "id", ""), "replace": Option("replace")}


def submission_of(community: ObjectId, event: SpooledEvent, import_id: ObjectId | None = None) -> Submission:
    """A member who has yet to be made is nobody in the ledger."""
    entrant = str(member_id(community, event.member)) if event.member else ""
    content = event.metric, Amount.parse(event.value), Action(event.action), from_millis(event.millis)
    replace = event.verdict == Verdict.CORRECTION
    return Submission(
        entrant,
        *content,
        event.key,
        naming=Naming.ENTRANT,
        replace=replace,
        import_id=import_id,
        fields=event.fields,
    )


class Matcher:
    """Rows that the ledger knows nothing of get no decision, and are recorded as they stand."""

    def __init__(self, importer: Importer, has_time_without_seconds: bool) -> None:
        self._community, self._mapping = importer.actor.community, importer.mapping
        self._settled = importer.report.settled
        self.revived: list[int] = []
        """The lines of rows that correct a voided event."""
        self.by_minute: list[int] = []
        """The lines of rows that were compared with an event at another second."""
        self._name_of = cache(lambda identifier: Import.one(id=identifier).name)
        self._had_seconds = cache(self._has_seconds)
        self._precision = MINUTE if has_time_without_seconds else 1
        self._may_have_lost_seconds = has_time_without_seconds or not importer.spool.has_seconds()

    def match(self, slots: list[list[SpooledEvent]]) -> Iterator[Decision]:
        """A slot is all the rows of one member, metric and minute."""
        with_ids = ((row.metric, row.given_key) for rows in slots for row in rows if row.given_key)
        by_id = events_with_keys(self._community, with_ids)
        unknown = {
            (first.metric, first.entrant, rows[0].millis // MINUTE): left
            for rows in slots
            if rows[0].member and (left := [row for row in rows if (row.metric, row.given_key) not in by_id])
            for first in [submission_of(self._community, rows[0])]
        }
        for row in (row for rows in slots for row in rows):
            if earlier := by_id.get((row.metric, row.given_key or "")):
                yield row, self._by_id(row, earlier)
        if not unknown:
            return
        metrics, entrants, minutes = map(set, zip(*unknown, strict=True))
        span = Span(from_millis(min(minutes) * MINUTE), from_millis((max(minutes) + 1) * MINUTE))
        imported = defaultdict(list)
        for event in events_by_entrant(self._community, list(metrics), span, entrants):
            slot = event.metric, event.entrant, to_millis(event.occurred_at) // MINUTE
            is_imported = event.key and (event.import_id or event.key.startswith(DERIVED))
            if slot in unknown and is_imported and (event.metric, event.key) not in by_id:
                imported[slot].append(event)
        for slot, events in imported.items():
            yield from self._by_slot(unknown[slot], events)

    def _by_slot(self, rows: list[SpooledEvent], events: list[Event]) -> Iterator[Decision]:
        """Times that only one side has join the minute's start, if the other may have lost its seconds."""
        rows_at, events_at = defaultdict(list), defaultdict(list)
        for row in rows:
            rows_at[row.millis].append(row)
        for event in events:
            events_at[to_millis(event.occurred_at)].append(event)
        start = rows[0].millis // MINUTE * MINUTE
        whole = events_at.get(start, [])
        if len(whole) > len(rows_at.get(start, [])) and self._may_be_shortened(whole):
            unmet = sorted(rows_at.keys() - events_at.keys())
            moved = [row for time in unmet for row in rows_at.pop(time)]
            rows_at[start] += moved
            self.by_minute += (row.line for row in moved)
        if rows_at.get(start) and self._may_have_lost_seconds:
            unmet = sorted(events_at.keys() - rows_at.keys())
            events_at[start] += (event for time in unmet for event in events_at[time])
            self.by_minute += (row.line for row in rows_at[start] if unmet)
        taken = {each.key for each in events}
        for time, together in rows_at.items():
            yield from self._by_time(together, events_at[time], taken)

    def _may_be_shortened(self, events: list[Event]) -> bool:
        """Whether those at a minute's start came in a file without seconds, or replace one that had them."""
        return not all(self._had_seconds(each.import_id) for each in events) or any(
            to_millis(each.occurred_at) % MINUTE for each in self._former_selves(events)
        )

    def _has_seconds(self, import_id: ObjectId | None) -> bool:
        events = events_of_import(self._community, import_id, 0, EVENTS_SAMPLED) if import_id else []
        return any(to_millis(each.occurred_at) % MINUTE for each in events)

    def _by_id(self, row: SpooledEvent, earlier: Event) -> Plan | LaurelError:
        """An unchanged row repeats even a voided event, which the next night must not revive."""
        new = structs.replace(submission_of(self._community, row), replace=self._mapping.replace)
        if is_repeat(new, new.entrant, earlier):
            return Plan.of(Verdict.REPEAT, earlier)
        for former in () if new.replace else self._former_selves([earlier]):
            if is_repeat(new, new.entrant, former):
                return Plan.of(Verdict.OUTDATED, former)
        has_moved = new.entrant != earlier.entrant or (
            earlier.is_timed and new.occurred_at != earlier.occurred_at
        )
        if new.replace and (self._mapping.move or not has_moved):
            return self._correction(row, earlier)
        sentence = (
            "The id {key} was recorded with {other}. If the column numbers rows or people, and not events, "
            "say {no_ids}. If the row has been corrected, say {replace}"
            + " with {move}." * has_moved
            + "." * (not has_moved)
        )
        other = self._described(earlier)
        if has_moved:
            other = "another member" if new.entrant != earlier.entrant else self._time_of(earlier)
        options = _HINTS | ({"move": Option("move")} if has_moved else {})
        return ConflictError(sentence, "EVENT_ID_CONFLICT", key=row.given_key, other=other, **options)

    def _time_of(self, event: Event) -> str:
        """In the file's zone, so that it can be compared with the row."""
        local = event.occurred_at.astimezone(self._mapping.times.zone or UTC).replace(tzinfo=None)
        return f"the time {local} ({self._mapping.time_zone or 'UTC'})"

    def _by_time(
        self, rows: list[SpooledEvent], events: list[Event], taken: set[str | None]
    ) -> Iterator[Decision]:
        # Two ids are two events. But a file with ids may follow one without, or the other way round.
        if without_ids := [row for row in rows if not row.given_key]:
            rows = without_ids
        else:
            events = [each for each in events if (each.key or "").startswith(DERIVED)]
        repeats, rows = _paired(rows, events, self._precision)
        yield from ((row, Plan.of(Verdict.REPEAT, event)) for row, event in repeats)
        repeated = {event.id for _, event in repeats}
        events = [each for each in events if each.id not in repeated]
        if rows and not self._mapping.replace:
            outdated, rows = _paired(rows, self._former_selves(events), self._precision)
            yield from ((row, Plan.of(Verdict.OUTDATED, event)) for row, event in outdated)
            revised = {event.former_key for _, event in outdated}
            events = [each for each in events if each.key not in revised]
        if rows and events and not self._mapping.add:
            yield from ((row, self._changed(row, events, is_alone=len(rows) == 1)) for row in rows)
            return
        self._settled.add |= bool(rows and events)
        twins = defaultdict[tuple[str, str], Iterator[int]](lambda: count(1))
        for row in (row for row in rows if not row.given_key):
            # A corrected row keeps the id that its first value gave it.
            keys = (row._replace(twin=twin).key for twin in twins[row.action, row.value])
            yield row, Plan(Verdict.NEW, next(key for key in keys if key not in taken), None)

    def _changed(self, row: SpooledEvent, events: list[Event], is_alone: bool) -> Plan | LaurelError:
        # A running total has only one value at a time.
        is_running_total = row.action == Action.OVERWRITE and events[0].action is Action.OVERWRITE
        is_same_time = row.millis // self._precision == to_millis(events[0].occurred_at) // self._precision
        if is_alone and len(events) == 1 and (self._mapping.replace or (is_running_total and is_same_time)):
            self._settled.replace |= self._mapping.replace
            return self._correction(row, events[0])
        if self._mapping.replace:
            detail = (
                "Several earlier rows, or several of this file's, have this member, metric and time, so "
                "any might replace any. Void the import that was wrong, or give the rows ids."
            )
            return ConflictError(detail, "AMBIGUOUS_REPLACEMENT")
        return ConflictError(
            "This row gives {value} for {metric}, where the same member and {time} have {earlier}. "
            "If it takes the place of that, say {replace}. If both count, say {add}.",
            "ROW_CHANGED",
            value=(row.value if row.action == Action.ADD else f"{row.action} {row.value}")
            + _with(row.fields),
            metric=row.metric,
            time="time" if row.millis == to_millis(events[0].occurred_at) else "minute",
            earlier=" and ".join(map(self._described, events[:3])),
            replace=Option("replace"),
            add=Option("add"),
        )

    def _correction(self, row: SpooledEvent, earlier: Event) -> Plan:
        if earlier.void:
            self.revived.append(row.line)
        return Plan.of(Verdict.CORRECTION, earlier)

    def _described(self, event: Event) -> str:
        action = "" if event.action is Action.ADD else f"{event.action} "
        source = f" from {self._name_of(event.import_id)}" if event.import_id else ""
        return f"{action}{event.value}{_with(event.fields)}{source}{' (voided)' * bool(event.void)}"

    def _former_selves(self, events: list[Event]) -> list[Event]:
        """What they have replaced, latest first, apart from what only voided imports held."""
        former = []
        for event in events:
            while event.replaces:
                former.append(event := find_event(self._community, str(event.replaces)))
        held = holders(self._community, former) if former else {}
        return [each for each in former if held[each.id]]


def _with(fields: Fields | None) -> str:
    return f" ({', '.join(f'{name} {held}' for name, held in fields.by_name.items())})" if fields else ""


def _paired(
    rows: list[SpooledEvent], events: Iterable[Event], precision: int
) -> tuple[list[tuple[SpooledEvent, Event]], list[SpooledEvent]]:
    """Each row with an equal event of its own, and the rows that have none."""
    equal = defaultdict[tuple[int, str, str, bytes | None], deque[Event]](deque)
    for event in events:
        time = to_millis(event.occurred_at) // precision
        equal[time, event.action, str(event.value), spooled_fields(event.fields)].append(event)
    pairs, others, used = [], [], set()
    for row in rows:
        waiting = equal[row.millis // precision, row.action, row.value, row.packed_fields]
        # One row's several forms stand for one row only.
        while waiting and (waiting[0].key or waiting[0].former_key) in used:
            waiting.popleft()
        if waiting:
            used.add(waiting[0].key or waiting[0].former_key)
            pairs.append((row, waiting.popleft()))
        else:
            others.append(row)
    return pairs, others
