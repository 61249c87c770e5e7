"""The times in which Laurel was out of service, during which no claim's deadline runs."""

from datetime import UTC, datetime, timedelta

from app.rules.instants import FOREVER
from tests.faults.clients.daily_checker import GREATEST_SKEW
from tests.support.mongodb import wait_for

# A silence is an outage after the first, and is taken to go on for the second.
NOTICED_AFTER, EXPECTED_TO_LAST = timedelta(seconds=20), timedelta(hours=1)


class Outages:
    """Only their times are Laurel's word. What they do to a deadline is worked out here."""

    def __init__(self, folder, stored=None):
        self._stored, self._notes = stored, folder / "unended outages"
        self._notes.touch()

    def watching(self, outages):
        """A node with a wrong clock or an old heartbeat can see an outage that is never recorded."""

        def watched(now):
            found = outages(now)
            for span in (each for each in found if each.end == FOREVER):
                with self._notes.open("a") as notes:
                    notes.write(f"{span.start.isoformat()} {(now + EXPECTED_TO_LAST).isoformat()}\n")
            return found

        return watched

    def deadline(self, since, allowed):
        """The earliest and the latest at which the `allowed` time can have run out, by any node's clock."""
        recorded, notes = self._recorded(), self._notes.read_text().splitlines()
        unended = [tuple(map(datetime.fromisoformat, each.split())) for each in notes]
        # One that began just before the deadline had not been noticed by then.
        earliest = _after_open_time(since, allowed, recorded, NOTICED_AFTER)
        latest = _after_open_time(since, allowed, recorded + unended, timedelta())
        return earliest - GREATEST_SKEW, latest + GREATEST_SKEW

    def figures(self):
        lengths = [(end - start).total_seconds() for start, end in self._recorded()]
        return {"outages, with skipped time": f"{len(lengths)}, the longest {max(lengths, default=0):.0f} s"}

    def _recorded(self):
        (uptime,) = wait_for(lambda: [self._stored["uptime"].find_one() or {}], "the record of outages")
        spans = uptime.get("outages", ())
        return [(each["start"].replace(tzinfo=UTC), each["end"].replace(tzinfo=UTC)) for each in spans]


def _after_open_time(since, allowed, outages, unnoticed):
    for start, end in sorted(outages):
        if start + unnoticed >= since + allowed:
            break
        allowed -= max(start - since, timedelta())
        since = max(since, end)
    return since + allowed
