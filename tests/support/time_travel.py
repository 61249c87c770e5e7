from datetime import datetime, timedelta

from app.rules.instants import as_stored


def at(text):
    return datetime.fromisoformat(text)


class TimeTravel:
    """The database's clock, shifted."""

    def __init__(self, real):
        self._real, self._shift = real, timedelta()

    def now(self):
        return as_stored(self._real.now() + self._shift)

    def at(self, reading):
        return as_stored(self._real.at(reading) + self._shift)

    def set(self, instant):
        self._shift = (at(instant) if isinstance(instant, str) else instant) - self._real.now()

    def advance(self, **length):
        self._shift += timedelta(**length)
