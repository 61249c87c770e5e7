"""What has been read of a file. It waits on disk, so that a file of any length takes the same memory."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple, Self, TypeVar

from bson import ObjectId
from msgspec import Struct

from app.actions.members.newcomers import Name
from app.errors import ConflictError, LaurelError
from app.importing.problems import Problem
from app.importing.report import Change
from app.ledger.events import Event
from app.rules.event_fields import Fields
from app.rules.measures import Action
from app.rules.numbers import ZERO, Amount
from app.storage.documents import from_bytes, to_bytes

T = TypeVar("T")

DERIVED = "import:"
"""How the id begins that is given to a row without one."""
MINUTE = 60_000
_CONTENT = "person, metric, action, value, millis"
_PLAN = "events.rowid, verdict, planned, earlier"
_PLANNED = "events LEFT JOIN plans ON place = events.rowid"


class Verdict(StrEnum):
    NEW = "new"
    REPEAT = "repeat"
    OUTDATED = "outdated"
    """It repeats a row as that was before a correction, which stands."""
    CORRECTION = "correction"


class Plan(NamedTuple):
    """What is to be done with a row that meets something in the ledger."""

    verdict: Verdict
    key: str | None
    earlier: bytes | None
    """The id of the event that it repeats or corrects."""

    @classmethod
    def of(cls, verdict: Verdict, earlier: Event) -> Self:
        return cls(verdict, earlier.key or earlier.former_key, earlier.id.binary)


class SpooledEvent(NamedTuple):
    line: int
    member: int | None
    """Their number; None for one who has yet to be made."""
    metric: str
    action: str
    value: str
    millis: int
    given_key: str | None
    twin: int
    """How many events up to this one have the same content and no id."""
    packed_fields: bytes | None = None
    place: int = 0
    verdict: str | None = None
    planned_key: str | None = None
    earlier: bytes | None = None

    @property
    def fields(self) -> Fields | None:
        return from_bytes(self.packed_fields, Fields) if self.packed_fields else None

    @property
    def key(self) -> str:
        # This recipe can never change, or a file that was imported once would count again.
        content = f"{self.member}/{self.metric}/{self.action}/{self.value}/{self.millis}/{self.twin}"
        return self.planned_key or self.given_key or f"{DERIVED}{sha256(content.encode()).hexdigest()[:32]}"

    @property
    def is_duplicate(self) -> bool:
        return self.verdict in (Verdict.REPEAT, Verdict.OUTDATED)


class Total(Struct, frozen=True):
    name: str
    is_new: bool
    events: int
    values: dict[str, Amount]
    """What the file holds for them."""
    member: int | None = None
    """Their number."""
    totals: dict[str, Amount] | None = None
    """In a preview, what they will have of each metric, with all that was recorded before."""
    scores: dict[str, Amount] | None = None
    """In a preview, what each campaign will show, by its id."""


def spooled_fields(fields: Fields | None) -> bytes | None:
    """Equal for equal fields, which are always in the order of their names."""
    return to_bytes(fields) if fields else None


def applied(total: Amount, action: str, value: Amount) -> Amount:
    return (
        value if action == Action.OVERWRITE else total - value if action == Action.SUBTRACT else total + value
    )


class Spool:
    def __init__(self) -> None:
        # A nameless SQLite database is a temporary file.
        self._db = sqlite3.connect("")
        self._db.executescript(f"""
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -8000;
            CREATE TABLE people (handle UNIQUE, username, external_id, number);
            CREATE TABLE events (line, {_CONTENT}, key, fields);
            CREATE TABLE plans (place INTEGER PRIMARY KEY, verdict, planned, earlier);
            CREATE INDEX corrected ON plans (earlier) WHERE verdict = 'correction';
            CREATE TABLE records (line INTEGER PRIMARY KEY, content);
            CREATE TABLE claims (handle PRIMARY KEY, line);
            CREATE TABLE changes (line, change);
            CREATE TABLE problems (line INTEGER PRIMARY KEY, problem);
            CREATE TABLE display_names (name, number, username, PRIMARY KEY (name, number));
        """)
        self._display_names: int | None = None

    def close(self) -> None:
        self._db.close()

    def reject(self, line: int, error: LaurelError) -> None:
        """A line keeps its first problem."""
        self._db.execute(
            "INSERT OR IGNORE INTO problems VALUES (?, ?)", (line, to_bytes(Problem.of(line, error)))
        )

    def problems(self) -> Iterator[Problem]:
        return (from_bytes(each, Problem) for (each,) in self._db.execute("SELECT problem FROM problems"))

    def count_problems(self) -> int:
        return self._count("problems")

    def add_changes(self, changes: Iterable[Change]) -> None:
        self._db.executemany(
            "INSERT INTO changes VALUES (?, ?)", ((each.line, to_bytes(each)) for each in changes)
        )

    def changes(self) -> Iterator[Change]:
        found = self._db.execute("SELECT change FROM changes ORDER BY line, rowid")
        return (from_bytes(each, Change) for (each,) in found)

    def add_person(self, handle: str, name: Name, number: int | None) -> None:
        """Under the one handle that stands for them, however the file names them."""
        if name.external_id is None:
            self._db.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?, ?)", (handle, *name, number))
            return
        (kept,) = self._db.execute(
            """INSERT INTO people VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET external_id = coalesce(external_id, excluded.external_id)
            RETURNING external_id""",
            (handle, *name, number),
        ).fetchone()
        if name.external_id != kept:
            raise ConflictError(f"Another new member has the username {name.username}.", "USER_EXISTS")

    def with_display_name(
        self, name: str, read_all: Callable[[], Iterable[tuple[str, int, str]]]
    ) -> list[tuple[int, str]]:
        """No index of the database finds one, so all are read when the first is asked for."""
        if self._display_names is None:
            query = "INSERT OR IGNORE INTO display_names VALUES (?, ?, ?)"
            self._display_names = self._db.executemany(query, read_all()).rowcount
        query = "SELECT number, username FROM display_names WHERE name = ? LIMIT 2"
        return self._db.execute(query, (name,)).fetchall() if self._display_names else []

    def username_of(self, handle: str) -> str:
        return str(self._db.execute("SELECT username FROM people WHERE handle = ?", (handle,)).fetchone()[0])

    def newcomers(self, at_once: int) -> Iterator[dict[int, Name]]:
        """By their place, which is the order in which the file first names them."""
        query, last = (
            "SELECT rowid, username, external_id FROM people WHERE rowid > ? AND number ISNULL LIMIT ?",
            0,
        )
        while found := self._db.execute(query, (last, at_once)).fetchall():
            last = found[-1][0]
            yield {place: Name(username, external_id) for place, username, external_id in found}

    def count_newcomers(self) -> int:
        return self._count("people WHERE number ISNULL")

    def number_newcomers(self, numbers_and_places: Iterable[tuple[int, int]]) -> None:
        self._db.executemany("UPDATE people SET number = ? WHERE rowid = ?", numbers_and_places)

    def add_record(self, line: int, record: object, handles: Iterable[str]) -> bool:
        """A row that is the only one about its person. False if it repeats an earlier row."""
        content = to_bytes(record)
        for handle in handles:
            query = "SELECT line, content FROM claims JOIN records USING (line) WHERE handle = ?"
            if first := self._db.execute(query, (handle,)).fetchone():
                if first[1] == content:
                    return False
                raise ConflictError(f"Line {first[0]} is about the same member, and says something else.")
        self._db.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?)", ((each, line) for each in handles))
        self._db.execute("INSERT INTO records VALUES (?, ?)", (line, content))
        return True

    def records(self, kind: type[T]) -> Iterator[tuple[int, T]]:
        return ((line, from_bytes(each, kind)) for line, each in self._db.execute("SELECT * FROM records"))

    def add_events(
        self, events: Iterable[tuple[int, str, str, str, str, int, str | None, bytes | None]]
    ) -> None:
        self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", events)

    def count_events(self) -> int:
        return self._count("events")

    def has_seconds(self) -> bool:
        return self._count("(SELECT 1 FROM events WHERE millis % ? LIMIT 1)", MINUTE) > 0

    def count_lines_of(self, person: str) -> int:
        return self._count("(SELECT DISTINCT line FROM events WHERE person = ?)", person)

    def drop_repeats(self) -> int:
        """Keep the first of the events that share their id and their content. Returns how many went."""
        return self._db.execute(f"""
            DELETE FROM events WHERE key NOTNULL
            AND rowid NOT IN (
                SELECT min(rowid) FROM events WHERE key NOTNULL GROUP BY key, {_CONTENT}, fields
            )
        """).rowcount

    def drop_reused_keys(self) -> Iterable[tuple[int, str, int]]:
        """Keep the first event with each id. Returns the others' line and id, and the line of that first."""
        self._db.executescript("""
            CREATE TABLE reused AS SELECT * FROM (
                SELECT rowid AS place, line, key, min(line) OVER (PARTITION BY metric, key) AS first
                FROM events WHERE key NOTNULL
            ) WHERE line > first;
            DELETE FROM events WHERE rowid IN (SELECT place FROM reused);
        """)
        return self._db.execute("SELECT line, key, first FROM reused")

    def slots(self) -> Iterator[Iterator[SpooledEvent]]:
        """The events of each member, metric and minute. A new member's are new unless they have ids."""
        found = self._db.execute("""
            SELECT person, line, number, metric, action, value, millis, key, 0, fields, events.rowid
            FROM events JOIN people ON handle = person WHERE number NOTNULL OR key NOTNULL
            ORDER BY person, metric, millis, line
        """)
        slots = groupby(found, lambda each: (each[0], each[3], each[6] // MINUTE))
        return ((SpooledEvent(*each[1:]) for each in rows) for _, rows in slots)

    def plan(self, event: SpooledEvent, plan: Plan) -> None:
        self._db.execute("INSERT INTO plans VALUES (?, ?, ?, ?)", (event.place, *plan))

    def simultaneous(self) -> Iterable[tuple[int, int]]:
        """Lines of events that are new, have no id, and share member, metric and time; and the first such."""
        return self._db.execute(f"""
            SELECT * FROM (
                SELECT line, min(line) OVER (PARTITION BY person, metric, millis) AS first
                FROM {_PLANNED} WHERE key ISNULL AND earlier ISNULL
            ) WHERE line > first
        """)

    def events(self) -> Iterator[SpooledEvent]:
        twin = f"row_number() OVER (PARTITION BY {_CONTENT}, key ORDER BY line)"
        found = self._db.execute(f"""
            SELECT line, number, metric, action, value, millis, key, {twin}, fields, {_PLAN}
            FROM {_PLANNED} JOIN people ON handle = person ORDER BY events.rowid
        """)
        return map(SpooledEvent._make, found)

    def events_to_write(self, person: str) -> Iterator[SpooledEvent]:
        """One person's, in the order in which they will count."""
        self._db.execute("CREATE INDEX IF NOT EXISTS by_person ON events (person, millis)")
        found = self._db.execute(
            f"""SELECT line, NULL, metric, action, value, millis, key, 0, fields, {_PLAN}
            FROM {_PLANNED} WHERE person = ? ORDER BY millis, events.rowid""",
            (person,),
        )
        return (each for each in map(SpooledEvent._make, found) if not each.is_duplicate)

    def is_corrected(self, event: ObjectId) -> bool:
        query = "SELECT 1 FROM plans WHERE verdict = 'correction' AND earlier = ?"
        return bool(self._db.execute(query, (event.binary,)).fetchone())

    def latest_millis(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(millis), 0) FROM events").fetchone()[0])

    def totals(self) -> Iterator[Total]:
        """In the order in which the file first names each member."""
        found = self._db.execute("""
            SELECT people.rowid, username, number, metric, action, value
            FROM events JOIN people ON handle = person ORDER BY people.rowid, millis, line
        """)
        for (_, name, number), events in groupby(found, lambda row: row[:3]):
            count, values = 0, dict[str, Amount]()
            for *_, metric, action, text in events:
                values[metric], count = (
                    applied(values.get(metric, ZERO), action, Amount.parse(text)),
                    count + 1,
                )
            yield Total(name, number is None, count, values, number)

    def _count(self, source: str, *parameters: object) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {source}", parameters).fetchone()[0])
