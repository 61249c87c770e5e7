"""The faults. Each lets a day end under traffic, does its harm, and undoes what an operator would."""

import time
from collections import defaultdict
from signal import SIGKILL, SIGSTOP

from tests.faults.checker import GREATEST_SKEW
from tests.support.mongodb import wait_for

SECONDS_BEFORE_MIDNIGHT = 0.7
LONGEST_DAY_SECONDS = 6
PROBES = (("GET", "/v1/leaderboards", None), ("POST", "/v1/events", {"events": []}), ("GET", "/readyz", None))


class Faults:
    def __init__(self, deployment, traffic, chance):
        self._deployment, self._traffic, self._chance = deployment, traffic, chance
        self._database, self._calendar = deployment.database, deployment.calendar
        self.findings, self.seconds = [], defaultdict(list)

    def kill_node(self, step):
        """SIGKILL whichever node next completes the step."""
        self._spring(step, SIGKILL).restart()

    def stall_node(self, step):
        """SIGSTOP it until its lease is over and the others have closed and paid a further day."""
        node = self._spring(step, SIGSTOP)
        self._calendar.skip_to_midnight()
        self._deployment.wait_until_paid()
        node.wake()

    def skew_clock(self):
        """One node runs some seconds early or late, until the next of these faults."""
        for node in self._deployment.nodes:
            if node.skew:
                node.skew = 0
                node.restart()
        node = self._chance.choice(self._deployment.nodes)
        node.skew = self._chance.choice((-1, 1)) * self._chance.randint(2, GREATEST_SKEW.seconds)
        node.restart()
        midnight = self._end_day()
        self._days_until(lambda: self._deployment.has_closed(midnight), "a close under a skewed clock")

    def kill_primary(self):
        primary = self._busy_primary()
        primary.kill()
        self._time("failover", self._wait_for_service)
        primary.start()

    def stall_primary(self):
        """It wakes believing that it is still the primary."""
        primary = self._busy_primary()
        primary.pause()
        self._time("failover", self._wait_for_service)
        primary.wake()

    def kill_database(self):
        self._busy_primary()
        for member in self._database.members:
            member.kill()
        for probe in PROBES * 2:
            self._time("refusal", self._expect_refusal, *probe)
        for member in self._database.members:
            member.start()
        self._database.primary()
        self._time("resumption", self._wait_for_service)

    def kill_shard(self):
        """Transactions that were between the two phases of their commit have to survive it."""
        self._wait_for_busy_moment()
        shard = self._chance.choice(self._database.members)
        shard.kill()
        shard.start()
        self._time("resumption", self._wait_for_service)

    def _end_day(self):
        return self._calendar.skip_to_midnight(SECONDS_BEFORE_MIDNIGHT)

    def _days_until(self, condition, what):
        """Days keep ending meanwhile, each once the one before has closed or has had its time."""
        began = time.monotonic()

        def is_met():
            nonlocal began
            self._traffic.raise_failure()
            self._deployment.revive()
            if met := condition():
                return met
            if time.monotonic() > began + LONGEST_DAY_SECONDS:
                began = time.monotonic()
                self._end_day()
            return None

        return wait_for(is_met, what)

    def _spring(self, step, signal):
        self._deployment.traps.set(step, signal)
        self._end_day()
        return self._days_until(self._deployment.victim, f"a node to reach {step}")

    def _busy_primary(self):
        self._database.wait_until_whole()
        self._wait_for_busy_moment()
        return self._database.primary()

    def _wait_for_busy_moment(self):
        """Some moment of closing and paying a day."""
        self._wait_for_service()
        self._end_day()
        time.sleep(self._chance.uniform(0, SECONDS_BEFORE_MIDNIGHT + 1.5))

    def _wait_for_service(self):
        self._deployment.revive()
        self._traffic.write_batch([(self._traffic.record.users[0], "points", 1, self._calendar.now())])

    def _expect_refusal(self, method, path, body):
        client = self._traffic.client
        reply = client.once(self._chance.choice(client.addresses), method, path, body)
        if not reply.asks_for_retry:
            self.findings.append(f"With the database away, {method} {path} was answered {reply}.")

    def _time(self, name, act, *arguments):
        began = time.monotonic()
        act(*arguments)
        self.seconds[name].append(time.monotonic() - began)
