"""The checked rows of a file. They wait on disk, so that a file of any length takes the same memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from app.actions.members.roster import Profile
from app.actions.scores.submissions import Submission
from app.errors import ConflictError
from app.rules.instants import from_millis, to_millis
from app.rules.measures import Action
from app.rules.numbers import Amount

_CONTENT = "member, metric, action, value, millis"


class Row(NamedTuple):
    line: int
    member: str
    """The one handle that stands for the member, however the file names them."""
    metric: str
    action: str
    value: str
    millis: int
    key: str | None
    twin: int
    """How many rows up to this one have the same content and no id."""

    def submission(self, member_number: int) -> Submission:
        # This recipe can never change, or a file that was imported once would count again.
        content = f"{member_number}/{self.metric}/{self.action}/{self.value}/{self.millis}/{self.twin}"
        key = self.key or f"import:{sha256(content.encode()).hexdigest()[:32]}"
        value, occurred_at = Amount.parse(self.value), from_millis(self.millis)
        return Submission(f"id:{member_number}", self.metric, value, Action(self.action), occurred_at, key)


class Spool:
    def __init__(self) -> None:
        # A nameless SQLite database is a temporary file.
        self._db = sqlite3.connect("")
        self._db.executescript(f"""
            CREATE TABLE rows (line INTEGER PRIMARY KEY, {_CONTENT}, key);
            CREATE TABLE newcomers (handle PRIMARY KEY, username, external_id);
        """)

    def close(self) -> None:
        self._db.close()

    def add(self, line: int, member: str, submission: Submission) -> None:
        assert submission.occurred_at is not None
        content = submission.metric, submission.action.value, str(submission.value)
        self._db.execute(
            "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)",
            (line, member, *content, to_millis(submission.occurred_at), submission.key),
        )

    def add_newcomer(self, handle: str, username: str, external_id: str | None) -> None:
        (kept,) = self._db.execute(
            """INSERT INTO newcomers VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET external_id = coalesce(external_id, excluded.external_id)
            RETURNING external_id""",
            (handle, username, external_id),
        ).fetchone()
        if external_id not in (None, kept):
            raise ConflictError(f"Another new member has the username {username}.", "USER_EXISTS")

    def newcomers(self) -> Iterable[Profile]:
        """In the order in which the file first names them."""
        found = self._db.execute("SELECT username, external_id FROM newcomers ORDER BY rowid")
        return (Profile(username=username, external_id=external_id) for username, external_id in found)

    def count_newcomers(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM newcomers").fetchone()[0])

    def drop_repeats(self) -> int:
        """Keep the first of the rows that share their id and their content. Returns how many went."""
        return self._db.execute(f"""
            DELETE FROM rows WHERE key NOTNULL
            AND line NOT IN (SELECT min(line) FROM rows WHERE key NOTNULL GROUP BY key, {_CONTENT})
        """).rowcount

    def drop_reused_keys(self) -> Iterable[tuple[int, str, int]]:
        """Keep the first row with each id. Returns the others' line and id, and the line of that first."""
        self._db.executescript("""
            CREATE TABLE reused AS SELECT * FROM (
                SELECT line, key, min(line) OVER (PARTITION BY metric, key) AS first
                FROM rows WHERE key NOTNULL
            ) WHERE line > first;
            DELETE FROM rows WHERE line IN (SELECT line FROM reused);
        """)
        return self._db.execute("SELECT * FROM reused")

    def rows(self, with_keys_only: bool = False) -> Iterator[Row]:
        twin = f"row_number() OVER (PARTITION BY {_CONTENT}, key ORDER BY line)"
        where = "WHERE key NOTNULL" if with_keys_only else ""
        return map(Row._make, self._db.execute(f"SELECT *, {twin} FROM rows {where} ORDER BY line"))
