"""Kills and stalls of nodes. Many traps are set at a time, so these faults overlap while days end."""

import time
from collections import deque
from contextlib import suppress
from signal import SIGKILL, SIGSTOP

from pymongo.errors import PyMongoError

from tests.faults.faults import SECONDS_BEFORE_MIDNIGHT

SIGNALS = {"kill_node": SIGKILL, "stall_node": SIGSTOP}
TRAPS_AT_ONCE = 24
# Some steps are rare. A trap that no node reaches in so many days is taken away, and is no fault.
LONGEST_TRAP_DAYS = 12
SHORTEST_DAY_SECONDS = 3
LEASE_SECONDS = 15
LONGEST_STALL_SECONDS = 5
# This share of stalls is so short that the node wakes inside its transaction and its lease.
BRIEF_STALLS = 0.4


class Ambush:
    def __init__(self, deployment, traffic, chance, note):
        self._deployment, self._traffic, self._chance, self._note = deployment, traffic, chance, note
        self._traps, self._calendar = deployment.traps, deployment.calendar
        self._waiting, self._set, self._stalls = deque(), {}, {}
        self._days, self._next_look, self._midnight = 0, 0, self._calendar.now()
        self.missed = 0

    def add(self, kind, step):
        """Returns once there is room for another."""
        self._waiting.append((kind, step, 0))
        self._tend_while(lambda: len(self._waiting) + len(self._set) >= TRAPS_AT_ONCE)

    def pause(self, waits):
        """Leave every node running. Traps that have not sprung are waited for, or else set again later."""
        self._tend_while(lambda: waits and (self._waiting or self._set))
        for step, (kind, since) in list(self._set.items()):
            if self._traps.disarm(step):
                del self._set[step]
                self._waiting.append((kind, step, self._days - since))
        self._collect()
        while self._stalls:
            self._wake_nodes()
            time.sleep(0.1)

    def tend(self):
        self._traffic.raise_failure()
        self._set_traps()
        self._collect()
        self._wake_nodes()
        with suppress(PyMongoError):
            self._end_day()

    def _tend_while(self, condition):
        while condition():
            self.tend()
            time.sleep(0.1)

    def _set_traps(self):
        for _ in range(len(self._waiting)):
            kind, step, age = trap = self._waiting.popleft()
            if step in self._set:
                self._waiting.append(trap)
            else:
                self._set[step] = kind, self._days - age
                self._traps.set(step, SIGNALS[kind])

    def _collect(self):
        dead = [node for node in self._deployment.nodes if not node.process.is_alive()]
        for pid, signal, step in self._traps.sprung():
            del self._set[step]
            if node := self._deployment.node_of(pid):
                self._note("stall_node" if signal == SIGSTOP else "kill_node", step)
                if signal == SIGSTOP:
                    self._stall(node)
                else:
                    dead.append(node)
        for node in set(dead):
            node.restart()
            self._stalls.pop(node, None)
            self._skip_lease()
        for step, (_, since) in list(self._set.items()):
            if self._days > since + LONGEST_TRAP_DAYS and self._traps.disarm(step):
                del self._set[step]
                self.missed += 1

    def _stall(self, node):
        if self._chance.random() < BRIEF_STALLS:
            self._stalls[node] = time.monotonic() + self._chance.uniform(0.2, 1.5)
        else:
            self._skip_lease()
            self._stalls[node] = time.monotonic() + self._chance.uniform(1, LONGEST_STALL_SECONDS)

    def _skip_lease(self):
        self._calendar.skip(LEASE_SECONDS)

    def _wake_nodes(self):
        for node, wakes_at in list(self._stalls.items()):
            if time.monotonic() > wakes_at:
                node.wake()
                del self._stalls[node]

    def _end_day(self):
        """Only once the day before has been paid, or a slow machine would fall ever further behind."""
        if time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + 0.3
            if self._deployment.has_paid(self._midnight):
                self._midnight = self._calendar.skip_to_midnight(SECONDS_BEFORE_MIDNIGHT)
                self._days, self._next_look = self._days + 1, time.monotonic() + SHORTEST_DAY_SECONDS
