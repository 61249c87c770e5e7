"""A round: traffic, a seeded series of faults, and then the check."""

import random
import time
from collections import Counter
from dataclasses import dataclass
from statistics import median

from tests.faults import checker
from tests.faults.client import Client
from tests.faults.faults import Faults
from tests.faults.launcher import ACTIONS
from tests.faults.traffic import METRICS, Traffic
from tests.support.mongodb import wait_for

HOUR = 3600
# Of the faults that remain once every step has had its kill.
OF_NODES = {"kill_node": 6, "stall_node": 8, "skew_clock": 3}
ON_REPLICA_SET = OF_NODES | {"kill_primary": 2, "stall_primary": 1, "kill_database": 2}
ON_TWO_SHARDS = OF_NODES | {"kill_shard": 3}


@dataclass
class Outcome:
    findings: list[str]
    figures: dict[str, object]


def short_plan(steps, chance):
    """One fault of each kind, and a kill in each action."""
    kills = [("kill_node", chance.choice(each)) for each in steps.values()]
    stall = ("stall_node", chance.choice(steps["closing"]))
    return [("skew_clock",), *kills, stall, ("kill_primary",), ("kill_database",)]


def long_plan(size, shares):
    def plan(steps, chance):
        every_step = [step for each in steps.values() for step in each]
        faults = [("kill_node", step) for step in every_step]
        kinds = [kind for kind, share in shares.items() for _ in range(share)]
        while len(faults) < size:
            chance.shuffle(kinds)
            faults += [(kind, chance.choice(every_step)) if "node" in kind else (kind,) for kind in kinds]
        return chance.sample(faults[: max(size, len(every_step))], size)

    return plan


def start_traffic(deployment, community):
    # An hour into a new day, so that no event is dated before the boards begin.
    deployment.calendar.skip_to_midnight()
    deployment.calendar.skip(HOUR)
    client = Client(deployment.addresses, community["apiKey"])
    return Traffic(client, community["communityId"], deployment.calendar)


def check(deployment, traffic):
    """Let the workers finish, well clear of any midnight, and return the checker's findings."""
    calendar = deployment.calendar
    calendar.skip(2 * HOUR if calendar.now().hour == 23 else HOUR)
    deployment.wait_until_paid()
    traffic.reclaim_overpayments()
    found = list(checker.findings(traffic.client, traffic.record, calendar.now().date()))
    return found + traffic.client.server_errors


def play(deployment, community, plan, seed, announce=print):
    began, chance = time.monotonic(), random.Random(seed)
    traffic = start_traffic(deployment, community)
    faults = Faults(deployment, traffic, chance)
    steps = _learn_steps(deployment, traffic)
    planned = plan(steps, chance)
    with traffic.running(seed):
        for number, (kind, *arguments) in enumerate(planned, 1):
            announce(f"{time.monotonic() - began:5.0f} s  {number}/{len(planned)}", kind, *arguments)
            getattr(faults, kind)(*arguments)
    findings = check(deployment, traffic) + faults.findings
    record, kinds = traffic.record, Counter(kind for kind, *_ in planned)
    killed_at = {arguments[0] for kind, *arguments in planned if kind == "kill_node"}
    figures = {
        "faults": len(planned),
        **{f"  {kind.replace('_', ' ')}": times for kind, times in sorted(kinds.items())},
        **{
            f"steps of {name} killed at": f"{len(killed_at & {*each})} of {len(each)}"
            for name, each in steps.items()
        },
        "events acknowledged": len(record.events),
        "  told that they were late": sum(bool(event.late_for) for event in record.events),
        "requests unanswered, sent again": traffic.client.retries["unanswered"],
        "requests refused, sent again": traffic.client.retries["refused"],
        "periods archived": deployment.count("periods", state="archived"),
        "corrections": sum(map(len, record.disqualified.values())),
        "prizes credited": deployment.count("events", cause="prize"),
        "overpayments reclaimed": deployment.count("events", cause="reclaim"),
        "boards that a recount had to mend": deployment.count("boards", drift={"$gt": 0}),
        **{
            f"seconds to {name}": f"median {median(each):.2f}, longest {max(each):.2f}"
            for name, each in faults.seconds.items()
        },
        "seconds in all": round(time.monotonic() - began),
    }
    return Outcome(findings, figures)


def _learn_steps(deployment, traffic):
    """Watch each action run undisturbed, on a day with enough entrants for every prize."""
    calendar, steps = deployment.calendar, {}

    def watch_one_day():
        now, users = calendar.now(), traffic.record.users
        traffic.write_batch([(user, each, n, now) for n, user in enumerate(users, 1) for each in METRICS])
        calendar.skip_to_midnight()
        deployment.wait_until_paid()
        calendar.skip(HOUR)
        deployment.wait_until_paid()
        steps.update({action: deployment.traps.steps_of(action) for action in ACTIONS})
        traffic.disqualify(traffic.record.boards[0], now.date(), users[-1])
        steps["correcting"] = deployment.traps.steps_of("correcting")
        return all(steps.values()) and any("wallets" in step for step in steps["paying"])

    wait_for(watch_one_day, "each action to run undisturbed")
    return steps
