"""Open boards that refresh as `timing.js` makes them, and the scores that arrive meanwhile."""

import asyncio
import json
import random
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

from app.web import board
from tests.bench.connections import Connections

SCRIPT = (Path(board.__file__).parent / "static/timing.js").read_text()
JITTER = float(re.search(r"const JITTER = (.*);", SCRIPT)[1])
LANGUAGES = ("en-GB,en;q=0.9", "en-US,en;q=0.9", "de-DE,de;q=0.9,en;q=0.8", "es-ES,es;q=0.9")
EVENTS_A_SECOND = 100


@dataclass
class Seen:
    """Times are seconds since 1970."""

    scores: list[tuple[float, float]] = field(default_factory=list)
    """When each was due, and how long after that it was acknowledged."""
    failed_scores: int = 0
    ages: list[float] = field(default_factory=list)
    """Of each page just before it was renewed, and at the end."""
    paces: list[float] = field(default_factory=list)
    asked: Counter = field(default_factory=Counter)
    """By the second."""
    statuses: Counter = field(default_factory=Counter)
    own_scores: list[tuple[bool, float]] = field(default_factory=list)
    """Whether the first page that a scorer got had their score, and how long they waited for it."""


class Audience:
    def __init__(self, address, path, key, until):
        self._pages, self._scores = Connections(address), Connections(address)
        self._path, self._key, self._until = path, key, until
        self._chance, self._ids = random.Random(1), count()
        self.seen = Seen()

    async def watch(self, opens_at, token):
        """One open board: a guest's if `token` is None. It begins at the script's first request."""
        drawn, asks_at, headers = opens_at, opens_at, self._headers(token)
        while asks_at < self._until:
            await asyncio.sleep(asks_at - time.time())
            asked_at = time.time()
            reply = await self._ask(headers)
            if reply.status == 503:
                headers["Laurel-Priority"] = "medium" if "If-None-Match" in headers else "high"
                asks_at = time.time() + self._retry(reply)
                continue
            pace = float(reply.headers["laurel-refresh"])
            asks_at = asked_at + pace * (1 - self._chance.random() * JITTER)
            self.seen.ages.append(time.time() - drawn)
            self.seen.paces.append(pace)
            drawn = datetime.fromisoformat(reply.headers["laurel-time"]).timestamp()
            headers |= {"If-None-Match": reply.headers["etag"], "Laurel-Priority": "low"}
        self.seen.ages.append(self._until - drawn)

    async def score(self, since, members):
        """Each is sent when it is due, however long the earlier ones take."""
        async with asyncio.TaskGroup() as sending:
            for number in range(int((self._until - since) * EVENTS_A_SECOND)):
                await asyncio.sleep((due := since + number / EVENTS_A_SECOND) - time.time())
                member, value = f"m{self._chance.randint(1, members)}", self._chance.randint(1, 1000)
                sending.create_task(self._send(member, value, due))

    async def score_and_look(self, at, member, token):
        """A member with no score yet gets one, and turns to their board."""
        await asyncio.sleep(at - time.time())
        await self._send(member, value := self._chance.randint(100, 999), at)
        began, headers = time.time(), self._headers(token)
        while (reply := await self._ask(headers)).status == 503:
            await asyncio.sleep(self._retry(reply))
        own = re.search(r'class="pinned"(.*?)</div>', reply.body.decode(), re.DOTALL)
        self.seen.own_scores.append((bool(own) and f"<bdi>{value}</bdi>" in own[1], time.time() - began))

    def close(self):
        self._pages.close()
        self._scores.close()

    def _headers(self, token):
        return {"Accept-Language": self._chance.choice(LANGUAGES), "Laurel-Priority": "high"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )

    def _retry(self, refusal):
        assert "laurel-refresh" in refusal.headers, "The page was not turned away, but failed."
        return int(refusal.headers["retry-after"]) + self._chance.random()

    async def _ask(self, headers):
        self.seen.asked[int(time.time())] += 1
        reply = await self._pages.send("GET", self._path, headers)
        self.seen.statuses[reply.status] += 1
        return reply

    async def _send(self, member, value, due):
        event = {"user": member, "metric": "points", "value": value, "id": f"{due}-{next(self._ids)}"}
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        reply = await self._scores.send(
            "POST", "/v1/events", headers, json.dumps({"events": [event]}).encode()
        )
        self.seen.scores.append((due, time.time() - due))
        self.seen.failed_scores += reply.status != 200 or json.loads(reply.body)["data"]["recorded"] != 1
