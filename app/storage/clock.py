"""The one clock, which is the database's: nodes whose own clocks differ still agree."""

import time
from datetime import UTC, datetime, timedelta

from app.rules.instants import EPOCH, as_stored
from app.storage.connection import Raw, client
from app.storage.transactions import detached

FRESH_SECONDS = 5
# Readings taken by different processes, or a moment apart, differ by less than this.
LEEWAY = timedelta(seconds=5)


class Clock:
    def __init__(self) -> None:
        self._last_reading = (EPOCH, float("-inf"))

    def now(self) -> datetime:
        """The database's latest reading, plus the time that has passed here since."""
        reading, taken = self._last_reading
        elapsed = time.monotonic() - taken
        if elapsed > FRESH_SECONDS:
            with detached():
                return self.at(client().admin.command("hello")["localTime"].replace(tzinfo=UTC))
        return as_stored(reading + timedelta(seconds=elapsed))

    def at(self, reading: datetime) -> datetime:
        """The time at a reading that the database has just given."""
        self._last_reading = (reading, time.monotonic())
        return as_stored(reading)


clock = Clock()


def wait_is_over(field: str, now: datetime, longest_wait: timedelta) -> Raw:
    """A query for a time that has come, or is so far off that the clock has stepped back since it was set."""
    return {"$or": [{field: {"$lte": now}}, {field: {"$gt": now + longest_wait + LEEWAY}}]}
