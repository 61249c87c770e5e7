"""The last minute of a large contest: boards open, scores arrive, the day resets, and its prizes are paid."""

import asyncio
import gc
import json
import random
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from statistics import mean, quantiles

from bson import ObjectId

from app.storage.batches import batches
from tests.bench.audience import EVENTS_A_SECOND, Audience
from tests.bench.boards import fill
from tests.bench.connections import Connections
from tests.bench.contests import GROUP, LEAGUE
from tests.bench.report import Line
from tests.support.api import DAILY, paying, prize
from tests.support.nginx import nginx_before
from tests.support.public_board import address_of, open_to_guests
from tests.support.server import wait_until

ENTRANTS, OPEN_BOARDS, WINNERS = 50_000, 30_000, 100
BUILDING, OPENING, LAST_MINUTE, AFTER = 45, 100, 60, 70
MOST_MILLISECONDS, OLDEST_SECONDS = 500, 60


def the_last_minute(rig, _large):
    api, tokens = _members(rig)
    prizes = paying(1_000, 500, prize((3, WINNERS), 25))
    with nginx_before(rig.address, rig.folder) as nginx:
        for way, address in {"Directly": rig.address, "Behind nginx": nginx}.items():
            yield from _lines(way, *_one_day(rig, api, address, tokens, prizes, WINNERS))


def in_a_league(rig, _large):
    """Each member sees a table of their own, and the first of every group wins."""
    api, tokens = _members(rig)
    league = {"groups": LEAGUE} | paying(25)
    for some in (tokens[::2], tokens):
        yield from _lines("A league", *_one_day(rig, api, rig.address, some, league, ENTRANTS // GROUP))


def _members(rig):
    """A community whose members have all scored, and the tokens of those who will watch."""
    filled = fill(rig, ENTRANTS)
    assert filled.api.delete(filled.board.path).status == 200
    members = [f"m{number}" for number in random.Random(0).sample(range(1, ENTRANTS + 1), OPEN_BOARDS // 2)]
    return filled.api, _tokens(filled.api, members)


def _tokens(api, members):
    headers = {"Authorization": f"Bearer {api.token}", "Content-Type": "application/json"}

    body = json.dumps({"expiresInSeconds": 86_400}).encode()

    async def issue():
        tokens = []
        with closing(Connections(api.transport.address)) as connections:
            for batch in batches(members, 16):
                sent = (connections.send("POST", f"/v1/users/{each}/tokens", headers, body) for each in batch)
                tokens += [json.loads(reply.body)["data"]["token"] for reply in await asyncio.gather(*sent)]
        return tokens

    return asyncio.run(issue())


def _one_day(rig, api, address, tokens, settings, winners):
    newcomers = [f"new-{time.time_ns()}-{number}" for number in range(OPENING + LAST_MINUTE + AFTER - 1)]
    api.put("/v1/users", {"users": [{"username": name} for name in newcomers]})
    newcomers = dict(zip(newcomers, _tokens(api, newcomers), strict=True))
    start = int(time.time()) + BUILDING
    reset = start + OPENING + LAST_MINUTE
    board = open_to_guests(api, **DAILY | settings | _midnight_at(reset) | {"graceMinutes": 0})
    with rig.scheduler():
        wait_until(lambda: board.get("/standings").meta["total"] >= ENTRANTS, "the board")
        assert time.time() < start, "The board was not built in time."
        audience = Audience(address, address_of(board), api.token, reset + AFTER)
        asyncio.run(_watch(audience, start, reset, tokens, newcomers))
        payouts = f"/periods/{board.get('/periods').data[-1]['label']}/payouts?state=paid"
        wait_until(lambda: board.get(payouts).meta["total"] >= winners, "the prizes")
    stored = rig.database.payouts.find({"board": ObjectId(board.created["_id"]), "state": "paid"})
    paid = max(each["history"][-1]["at"].replace(tzinfo=UTC).timestamp() for each in stored)
    assert api.delete(board.path).status == 200
    return 2 * len(tokens), audience.seen, reset, paid - reset


def _midnight_at(instant):
    """The zone in which a day ends then."""
    moment, day = datetime.fromtimestamp(instant, UTC), 86_400
    minutes = ((day / 2 - instant) % day - day / 2) / 60
    return {"timeZone": minutes, "startDate": str((moment + timedelta(minutes=minutes, days=-1)).date())}


async def _watch(audience, start, reset, tokens, newcomers):
    chance = random.Random(2)
    async with asyncio.TaskGroup() as tasks:
        for token in [*tokens, *[None] * len(tokens)]:
            tasks.create_task(audience.watch(start + chance.random() * OPENING, token))
        for at, (member, token) in enumerate(newcomers.items(), start):
            if not reset - 5 < at <= reset:  # Their score and their page might fall on different days.
                tasks.create_task(audience.score_and_look(at, member, token))
        tasks.create_task(audience.score(start, ENTRANTS))
        await asyncio.sleep(0)
        gc.freeze()  # A collection over so many tasks would count as the server's delay.
    gc.unfreeze()
    audience.close()


def _lines(way, boards, seen, reset, seconds_to_pay):
    def verdict(target, is_met):
        return f"{target}: {'met' if is_met else 'MISSED'}"

    before, after = (
        1000 * quantiles((took for due, took in seen.scores if (due >= reset) == is_after), n=100)[-1]
        for is_after in (False, True)
    )
    yield Line(
        f"{way}: {EVENTS_A_SECOND} scores a second, beside {boards:,} open boards",
        f"{seen.failed_scores} of {len(seen.scores):,} failed; p99 {before:.0f} ms, and {after:.0f} ms "
        f"after the reset; the prizes were paid {seconds_to_pay:.0f} s after it",
        verdict(
            f"none fails, p99 under {MOST_MILLISECONDS} ms",
            not seen.failed_scores and max(before, after) < MOST_MILLISECONDS,
        ),
    )
    assert seen.statuses.keys() <= {200, 304, 503}, seen.statuses
    late = sum(age > OLDEST_SECONDS for age in seen.ages)
    yield Line(
        f"{way}: the oldest board",
        f"{max(seen.ages):.0f} s, and {late} of {len(seen.ages):,} over a minute; told to wait "
        f"{mean(seen.paces):.0f} s on average; {seen.statuses[503] / seen.statuses.total():.1%} turned away",
        verdict(f"at most {OLDEST_SECONDS} s", not late),
    )
    shown, waits = zip(*seen.own_scores, strict=True)
    yield Line(
        f"{way}: a member scores, and looks",
        f"{sum(shown)} of {len(shown)} saw it, after {1000 * sorted(waits)[len(waits) // 2]:.0f} ms "
        f"in the median and {1000 * max(waits):.0f} ms at most",
        verdict("all, at once", all(shown) and max(waits) < 2),
    )
    usual = mean(seen.asked[second] for second in range(reset - LAST_MINUTE, reset))
    most = max(seen.asked[second] for second in range(reset, reset + 15))
    yield Line(
        f"{way}: requests for the page",
        f"{usual:,.0f} a second in the last minute; at most {most:,} in the 15 seconds after the reset",
    )
