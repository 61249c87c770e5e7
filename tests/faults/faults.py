"""Faults of clocks, the network and the database. Each does its harm, and undoes what an operator would."""

import time
from collections import defaultdict
from contextlib import ExitStack

from tests.faults.clients.daily_checker import GREATEST_SKEW
from tests.support.mongodb import wait_for

SECONDS_BEFORE_MIDNIGHT = 0.7
LONGEST_CUT_SECONDS = 10
PROBES = (("GET", "/v1/leaderboards", None), ("POST", "/v1/events", {"events": []}), ("GET", "/readyz", None))


class Faults:
    def __init__(self, deployment, traffic, chance):
        self._deployment, self._traffic, self._chance = deployment, traffic, chance
        self._database, self._calendar = deployment.database, deployment.calendar
        self.findings, self.seconds = [], defaultdict(list)

    def skew_clock(self):
        """One node runs some seconds early or late, until the next of these faults."""
        chosen = self._chance.choice(self._deployment.nodes)
        for node in self._deployment.nodes:
            if node.skew or node is chosen:
                seconds = self._chance.choice((-1, 1)) * self._chance.randint(2, GREATEST_SKEW.seconds)
                node.skew = seconds if node is chosen else 0
                node.restart()

    def kill_primary(self):
        primary = self._busy_primary()
        primary.kill()
        self._time("failover", self.wait_for_service)
        primary.start()

    def stall_primary(self):
        """It wakes believing that it is still the primary."""
        primary = self._busy_primary()
        primary.pause()
        self._time("failover", self.wait_for_service)
        primary.wake()

    def cut_off_node(self):
        """It hears nothing from the database, until the others have closed and paid a further day."""
        self._wait_for_busy_moment()
        node = self._chance.choice(self._deployment.nodes)
        with self._cut([node.life], self._database.members):
            self._calendar.skip_to_midnight()
            self._let_day_be_paid()

    def cut_off_primary(self):
        """It keeps an API node and a worker on its side, and days end on both sides."""
        primary, nodes = self._busy_primary(), self._deployment.nodes
        majority = [member for member in self._database.members if member is not primary]
        near = [nodes[0].life, nodes[-1].life]
        far = [*(node.life for node in nodes[1:-1]), *(member.caller_name for member in majority)]
        with self._cut([primary.caller_name, *near], majority), self._cut(far, [primary]):
            self._calendar.skip_to_midnight()
            self._time("election", self._database.primary, primary)
            self._let_day_be_paid()
        self._time("resumption", self.wait_for_service)

    def kill_database(self):
        for address in self._traffic.http.addresses:  # One that is still starting could not refuse.
            self._traffic.http.send("GET", "/v1/leaderboards", only_to=address)
        self._busy_primary()
        for member in self._database.members:
            member.kill()
        for probe in PROBES * 2:
            self._time("refusal", self._expect_refusal, *probe)
        for member in self._database.members:
            member.start()
        self._database.primary()
        self._time("resumption", self.wait_for_service)

    def kill_shard(self):
        """Transactions that were between the two phases of their commit have to survive it."""
        self._wait_for_busy_moment()
        shard = self._chance.choice(self._database.members)
        shard.kill()
        shard.start()
        self._time("resumption", self.wait_for_service)

    def _cut(self, names, members):
        cuts = ExitStack()
        for member in members:
            cuts.enter_context(member.relay.cut_from(names))
        return cuts

    def _let_day_be_paid(self):
        """On a busy machine that can take too long, and then the cut ends in the midst of it."""
        now, deadline = self._calendar.now(), time.monotonic() + LONGEST_CUT_SECONDS
        wait_for(lambda: time.monotonic() > deadline or self._deployment.has_paid(now), "the day to be paid")

    def _end_day(self):
        return self._calendar.skip_to_midnight(SECONDS_BEFORE_MIDNIGHT)

    def _busy_primary(self):
        self._database.wait_until_whole()
        self._wait_for_busy_moment()
        return self._database.primary()

    def _wait_for_busy_moment(self):
        """Some moment of closing and paying a day."""
        self.wait_for_service()
        self._end_day()
        time.sleep(self._chance.uniform(0, SECONDS_BEFORE_MIDNIGHT + 1.5))

    def wait_for_service(self):
        self._deployment.revive()
        daily = self._traffic.daily
        daily.write_batch([(daily.record.users[0], "points", 1, self._calendar.now())])

    def _expect_refusal(self, method, path, body):
        client = self._traffic.http
        reply = client.once(self._chance.choice(client.addresses), method, path, body)
        if not reply.asks_for_retry:
            self.findings.append(f"With the database away, {method} {path} was answered {reply}.")

    def _time(self, name, act, *arguments):
        began = time.monotonic()
        act(*arguments)
        self.seconds[name].append(time.monotonic() - began)
