"""A round: traffic, a seeded series of faults, and then the check."""

import math
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from statistics import median

from tests.faults.ambush import SIGNALS, Ambush
from tests.faults.clients.console import ConsoleRecords
from tests.faults.clients.contests import TeamContests
from tests.faults.clients.daily import METRICS, DailyBoards
from tests.faults.clients.draws import Draws
from tests.faults.clients.games import GameEntries
from tests.faults.clients.http import Client
from tests.faults.clients.imports import Imports
from tests.faults.clients.leagues import League
from tests.faults.clients.mail import MailedWinners
from tests.faults.clients.prizes import ClaimedPrizes
from tests.faults.clients.runs import Runs
from tests.faults.clients.self_reports import SelfReports
from tests.faults.clients.webhooks import Webhooks
from tests.faults.faults import Faults
from tests.faults.launcher import ACTIONS
from tests.support.mongodb import wait_for

HOUR = 3600
LONGEST_REST_SECONDS = 10
# How often each comes. A fault of the database takes as long as twenty kills.
OF_NODES = {"kill_node": 76, "stall_node": 18, "skew_clock": 2}
OF_DATABASE = ("cut_off_primary", "kill_primary", "cut_off_node", "kill_database", "stall_primary")
ON_REPLICA_SET = OF_NODES | dict.fromkeys(OF_DATABASE, 1)
ON_TWO_SHARDS = OF_NODES | {"kill_shard": 4}
MOST_DAYS_TO_SETTLE = 40
MAIN_PATH = ("recording", "closing", "paying", "correcting")


@dataclass
class Outcome:
    findings: list[str]
    figures: dict[str, object]


class Traffic:
    """Daily boards and their webhooks in one community and, with `add_the_rest`, all else in others."""

    def __init__(self, deployment, shard=None):
        self._deployment, self._shard, self._running = deployment, shard, []
        # An hour into a new day, so that no event is dated before the boards begin.
        deployment.calendar.skip_to_midnight()
        deployment.calendar.skip(HOUR)
        made = deployment.new_community(shard)
        self.http = Client(deployment.addresses, made["apiKey"])
        self.daily = DailyBoards(self.http, made["communityId"], deployment.calendar)
        self.clients = [self.daily, Webhooks(self.http, deployment.new_receiver(), self.daily.record)]

    def add_the_rest(self):
        where = self._deployment
        prizes = partial(ClaimedPrizes, outages=where.outages)
        for kinds in ((TeamContests, Draws, League), (prizes, SelfReports, Imports)):
            community, http = self._new_community()
            self.clients += [kind(http, community, where.calendar) for kind in kinds]
        community, http = self._new_community()
        self.clients.append(MailedWinners(http, community, where.calendar, where.mail_server))
        its = f"--community={community}"
        login = where.run("staff", "create", f"admin-{community}", its, "--role=admin", "--password-stdin")
        scopes = [f"--permission=LEADERBOARD_{each}" for each in ("READ", "WRITE")]
        game_key = where.run("key", "create", its, "--owner=server", *scopes)
        self.clients += [
            ConsoleRecords(http, login["username"]),
            GameEntries(http.using(game_key["apiKey"])),
            Runs(http, where.calendar),
        ]

    def _new_community(self):
        made = self._deployment.new_community(self._shard)
        return made["communityId"], self.http.using(made["apiKey"])

    @contextmanager
    def running(self, seed):
        """On the way out, every request that was begun is sent until it is answered."""
        loops, stopping = [loop for client in self.clients for loop in client.loops], threading.Event()

        def repeat(act, longest_pause, chance):
            """It rests longer after a slow answer, so as not to swamp a slow machine."""
            pause = 0
            while not stopping.wait(pause):
                began = time.monotonic()
                act(chance)
                pause = chance.uniform(0, longest_pause + min(time.monotonic() - began, LONGEST_REST_SECONDS))

        with ThreadPoolExecutor(len(loops)) as threads:
            self._running = [
                threads.submit(repeat, *loop, random.Random(f"{seed}/{number}"))
                for number, loop in enumerate(loops)
            ]
            try:
                yield
            except BaseException:
                self.http.giving_up.set()  # A fault that was cut short is never undone.
                raise
            finally:
                stopping.set()
        self.raise_failure()

    def raise_failure(self):
        for loop in self._running:
            if loop.done():
                loop.result()

    def check(self):
        """Let the workers finish, well clear of any midnight, and return every client's findings."""
        calendar = self._deployment.calendar
        calendar.skip(2 * HOUR if calendar.now().hour == 23 else HOUR)
        self._deployment.wait_until_idle()
        for _ in range(MOST_DAYS_TO_SETTLE):
            if not (busy := [client for client in self.clients if client.settle()]):
                break
            calendar.skip(24 * HOUR)
            self._deployment.wait_until_idle()
        else:
            return [f"The work of {type(client).__name__} never came to an end." for client in busy]
        return [*chain.from_iterable(client.findings() for client in self.clients), *self.http.server_errors]

    def figures(self):
        return {name: figure for client in self.clients for name, figure in client.figures().items()} | {
            "requests unanswered, sent again": self.http.retries["unanswered"],
            "requests refused, sent again": self.http.retries["refused"],
        }


def short_plan(steps, chance):
    """A kill in each action on the way from an event to a wallet, and one fault of most other kinds."""
    first_steps = {action: [step for step in each if step.endswith("#1")] for action, each in steps().items()}
    kills = [("kill_node", chance.choice(first_steps[each])) for each in MAIN_PATH]
    stall = ("stall_node", chance.choice(first_steps["closing"]))
    return [("skew_clock",), *kills, stall, ("cut_off_node",), ("cut_off_primary",), ("kill_database",)]


def endless_plan(shares):
    """Kills come to every step in turn, and so do stalls."""

    def plan(steps, chance):
        def turns(choices):
            while True:
                yield from chance.sample(some := choices(), len(some))

        where = {kind: turns(lambda: [*chain(*steps().values())]) for kind in SIGNALS}
        for kind in turns(lambda: [*Counter(shares).elements()]):
            yield (kind, next(where[kind])) if kind in SIGNALS else (kind,)

    return plan


def play(deployment, plan, seed, shard=None, announce=print, size=None, minutes=math.inf):
    """With a `size`, every client takes part, until that many faults have come about or the minutes are up.

    Without one the whole plan is played, on the daily boards alone.
    """
    began, chance, done = time.monotonic(), random.Random(seed), []

    def note(*fault):
        done.append(fault)
        announce(f"{time.monotonic() - began:5.0f} s {len(done):5}", *fault)

    def steps():
        return {action: deployment.traps.steps_of(action) for action in ACTIONS}

    traffic = Traffic(deployment, shard)
    if size:
        traffic.add_the_rest()
    faults = Faults(deployment, traffic, chance)
    ambush = Ambush(deployment, traffic, random.Random(seed), note)
    _watch_one_day(deployment, traffic.daily)
    with traffic.running(seed):
        wait_for(lambda: ambush.tend() or all(map(steps().get, MAIN_PATH)), "the main actions to run")
        for kind, *arguments in plan(steps, chance):
            if size and (len(done) >= size or time.monotonic() - began > 60 * minutes):
                break
            if kind in SIGNALS:
                ambush.add(kind, *arguments)
            else:
                ambush.pause(waits=not size)
                getattr(faults, kind)()
                note(kind)
        ambush.pause(waits=not size)
        faults.wait_for_service()
    announce(f"{time.monotonic() - began:5.0f} s  Checking")
    findings = traffic.check() + faults.findings
    killed_at = {arguments[0] for kind, *arguments in done if kind == "kill_node"}
    kinds = Counter(kind for kind, *_ in done)
    figures = {
        "faults": len(done),
        **{f"  {kind.replace('_', ' ')}": times for kind, times in sorted(kinds.items())},
        "traps that no node reached in time": ambush.missed,
        **{
            f"steps of {name} killed at": f"{len(killed_at & {*each})} of {len(each)}"
            for name, each in steps().items()
        },
        **traffic.figures(),
        **deployment.outages.figures(),
        "periods archived": deployment.count("periods", state="archived"),
        "prizes credited": deployment.count("events", cause="prize"),
        "overpayments reclaimed": deployment.count("events", cause="reclaim"),
        "boards that a recount had to repair": deployment.count("boards", drift={"$gt": 0}),
        **{
            f"seconds to {name}": f"median {median(each):.2f}, longest {max(each):.2f}"
            for name, each in faults.seconds.items()
        },
        "seconds in all": round(time.monotonic() - began),
    }
    return Outcome(findings, figures)


def _watch_one_day(deployment, daily):
    """A day with enough entrants for every prize, closed, paid and corrected."""
    calendar, users = deployment.calendar, daily.record.users
    now = calendar.now()
    daily.write_batch([(user, each, n, now) for n, user in enumerate(users, 1) for each in METRICS])
    calendar.skip_to_midnight()
    calendar.skip(HOUR)
    deployment.wait_until_paid()
    daily.disqualify(daily.record.boards[0], now.date(), users[-1])
