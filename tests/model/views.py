"""All that the API shows of a campaign at one moment."""

from dataclasses import dataclass
from datetime import UTC, datetime

from tests.model import amounts
from tests.support.time_travel import at

NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Payout:
    shown: dict

    def __getitem__(self, name):
        return self.shown[name]

    @property
    def owed(self):
        return amounts.of_prize(self.shown)

    @property
    def credited(self):
        return amounts.of_prize(self["credited"])

    @property
    def given(self):
        """Staff send what is in To send, so it counts as soon as it is there."""
        return self.credited + amounts.of_prize(self["toDeliver"])

    @property
    def codes(self):
        return {each["code"] for each in self["vouchers"] if each.get("code")}

    @property
    def overtaken_step(self):
        """The last at which it was in To send, if it has since changed without a delivery."""
        for step, line in reversed(list(enumerate(self["history"], 1))):
            if line["state"] == "awaiting-delivery" and (line["owed"], line["state"]) != self._latest:
                return step
            if line["what"] == "delivered":
                break
        return None

    @property
    def _latest(self):
        return self["history"][-1]["owed"], self["state"]

    def count(self, what):
        return sum(each["what"] == what for each in self["history"])


@dataclass(frozen=True)
class Period:
    id: str
    label: str
    start: datetime
    end: datetime
    revision: int | None
    rows: dict
    """By username, as are the payouts."""
    payouts: dict
    teams: dict
    draws: list

    def __str__(self):
        return f"period {self.label}"

    @property
    def path(self):
        return f"/periods/{self.id}"

    @property
    def given(self):
        return amounts.total(each.given for each in self.payouts.values())

    def covers(self, instant):
        return self.start <= instant < self.end

    def overlaps(self, other):
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class View:
    now: datetime
    periods: dict
    """By id, oldest first."""
    entries: dict
    is_building: bool

    @property
    def running(self):
        return next((each for each in self.periods.values() if each.covers(self.now)), None)

    @property
    def archived(self):
        return [each for each in self.periods.values() if each.revision]

    @property
    def payouts(self):
        """(period, username, payout)"""
        return [(period, *each) for period in self.archived for each in period.payouts.items()]

    def team_of(self, name):
        team = self.entries.get(name, {}).get("team")
        return team and team["name"]

    def payout(self, period, name):
        return self.periods[period.id].payouts.get(name) if period.id in self.periods else None


class Viewer:
    def __init__(self, board, settings):
        self._board, self._has_teams, self._results = board, "teams" in settings, {}

    def view(self, now):
        listed = self._list("/periods")
        periods = {each["_id"]: self._period(each) for each in reversed(listed)}
        live = self._board.get("/standings?limit=1")
        is_building = live.status == 200 and live.meta.get("state") == "building"
        return View(now, periods, _by_name(self._list("/entries")), is_building)

    def _period(self, shown):
        path, revision = f"/periods/{shown['_id']}", shown["revision"]
        # A revision never changes, so it is read once.
        if not revision or self._results.get(path, [None])[0] != shown:
            self._results[path] = shown, self._list(f"{path}/standings"), self._list(f"{path}/draws")
        _, rows, draws = self._results[path]
        payouts = _by_name(self._list(f"{path}/payouts")) if revision else {}
        teams = self._list(f"{path}/teams") if self._has_teams else ()
        return Period(
            id=shown["_id"],
            label=shown["label"],
            start=at(shown["start"]),
            end=at(shown["end"]) if shown["end"] else NEVER,
            revision=revision,
            rows=_by_name(rows),
            payouts={name: Payout(each) for name, each in payouts.items()},
            teams={row["team"]["name"]: row for row in teams},
            draws=draws,
        )

    def _list(self, path):
        """Empty for what a deleted campaign no longer shows."""
        reply = self._board.get(f"{path}?limit=100")
        return [] if reply.status == 404 else reply.data


def _by_name(listed):
    return {each["user"]["username"]: each for each in listed}
