"""Laurel beside Flask on a Redis sorted set that syncs each write."""

import random
import secrets
import sys
from contextlib import ExitStack, contextmanager, suppress

from redis import Redis

from tests.bench.boards import EVENT, SIGNED_IN, fill, sign_in
from tests.bench.redis_board import BACKEND, NAMES, SCORES, TOKENS
from tests.bench.report import Line, at_least
from tests.bench.rig import WORKERS
from tests.bench.serving import warm
from tests.bench.wrk import EVENTS, Load
from tests.support.ports import HOST, reserved_port
from tests.support.server import wait_until
from tests.support.transport import OverNetwork

ENTRANTS, BATCH = 50_000, 100
TARGETS = {
    "Own rank, 5 rows each side": 0.6,
    "Top 100": 1.5,
    "Own rank, with every tenth request a write": 0.55,
    "One event a request": 0.45,
    f"Batches of {BATCH}": 0.14,
}


def side_by_side(rig, _large):
    filled = fill(rig, ENTRANTS)
    ours = loads(filled.write, f"{filled.board.path}/standings", sign_in(rig, filled))
    with redis_board(rig) as theirs, rig.scheduler():
        warm(rig, ours[0])
        for (work, target), laurel, baseline in zip(TARGETS.items(), ours, theirs, strict=True):
            rates = {
                name: figures.rate * laurel.events
                for name, figures in rig.compare(laurel=laurel, baseline=baseline).items()
            }
            yield Line(
                work,
                f"{rates['laurel']:,.0f}/s; baseline {rates['baseline']:,.0f}/s",
                at_least(rates["laurel"] / rates["baseline"], target, "the baseline"),
            )


def loads(write, standings, tokens):
    """In the order of the targets."""
    own_rank = write.using(path=f"{standings}/me?radius=5", tokens=tokens, event="")
    return (
        own_rank,
        own_rank.using(path=f"{standings}?limit=100"),
        own_rank.using(event=write.event, every=10),
        write,
        write.using(events=BATCH),
    )


@contextmanager
def redis_board(rig):
    """Start Redis and the baseline, fill its board, and yield its loads."""
    redis_port, port = reserved_port(), reserved_port()
    address, key = f"http://{HOST}:{port}", secrets.token_urlsafe()
    options = ("--bind", HOST, "--port", str(redis_port), "--dir", str(rig.folder), "--save", "")
    durable = ("--appendonly", "yes", "--appendfsync", "always")
    log = rig.folder / "redis.log"
    log.write_text("")
    with ExitStack() as stack:
        stack.enter_context(rig.running("redis-server", *options, *durable, "--logfile", str(log)))
        wait_until(lambda: "Ready to accept connections" in log.read_text(), "Redis")
        with Redis(HOST, redis_port) as redis:
            tokens = _fill(redis, key, rig.folder / "tokens-baseline")
        command = (sys.executable, "-m", "tests.bench.redis_board", str(port), str(WORKERS))
        stack.enter_context(rig.running(*command, REDIS_PORT=str(redis_port)))
        wait_until(lambda: _refuses_strangers(address), "the baseline")
        yield loads(Load(EVENTS, key, ENTRANTS, event=EVENT, address=address), "/standings", tokens)


def _fill(redis, key, file):
    """Returns the file of members' tokens."""
    chance, members = random.Random(0), [f"m{number}" for number in range(1, ENTRANTS + 1)]
    tokens = {secrets.token_urlsafe(): member for member in chance.sample(members, SIGNED_IN)}
    redis.zadd(SCORES, {member: chance.randint(1, 1_000_000) for member in members})
    redis.hset(NAMES, mapping={member: member for member in members})
    redis.hset(TOKENS, mapping={key: BACKEND, **tokens})
    file.write_text("\n".join(tokens))
    return file


def _refuses_strangers(address):
    with suppress(OSError):
        return OverNetwork(address).send("GET", "/standings").status == 401
