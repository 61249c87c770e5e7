"""What members and guests ask of a contest, in one and in another with ten times the entrants."""

import random
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from app.storage.batches import batches
from tests.bench.audience import LANGUAGES
from tests.bench.boards import fill
from tests.bench.report import Line, at_most
from tests.support.api import paying, prize
from tests.support.prizes import awarding
from tests.support.public_board import address_of

PERIOD, TEAM, SIGNED_IN, REQUESTS = "/periods/all-time", 10, 50, 40
CONTEST = awarding(
    ("share", {"coins": 10**9}),
    ("threshold", {"coins": 5, "maxWinners": 500}),
    ("draw", {"coins": 100, "tickets": "3", "winners": 10}),
    places=(100, 50, prize((3, 10), 25)),
) | {
    "teams": {"prizes": paying(1_000, 500)["prizes"]},
    "isPreviewEnabled": True,
    "requirePrizeApproval": True,
}
OF_THE_API = (
    "/standings/me",
    "/standings",
    "/prize-preview",
    "/teams",
    f"{PERIOD}/explain/me",
    f"{PERIOD}/draws",
    f"{PERIOD}/draws/1/tickets",
    f"{PERIOD}/draws/1/tickets.csv",
)
OF_THE_PAGE = ("", "?view=teams", "?view=draws", "?view=why")


def members_and_guests(rig, large):
    """CPU time of the web workers and MongoDB. While it is open, a score arrives before every request."""
    sizes = max(large.members // 250, 2_000), max(large.members // 25, 20_000)
    contests = [_contest(rig, size) for size in sizes]
    processes = [*psutil.Process(rig.server.pid).children(), *_databases()]
    asked = [*((path, False) for path in (*OF_THE_API, *OF_THE_PAGE)), ("", True), ("/prize-preview", True)]
    for stage in ("open", "archived"):
        if stage == "archived":
            assert all(filled.board.post("/end").status == 200 for filled, _ in contests)
        rig.run("jobs", "run")
        for path, is_guest in asked:
            # They take turns, so that a slow spell of the machine falls on them alike.
            rounds = [
                [_milliseconds(processes, *each, path, is_guest, stage == "open") for each in contests]
                for _ in range(REQUESTS * rig.rounds)
            ]
            few, many = map(median, zip(*rounds, strict=True))
            name = f"`{path.removeprefix(PERIOD)}`" if path else "the board's page"
            yield Line(
                f"{'A guest' if is_guest else 'A member'} reads {name}, {stage}",
                f"{few:.1f} ms of CPU among {sizes[0]:,}, {many:.1f} ms among {sizes[1]:,}",
                at_most(many / few, 1.5, "the smaller"),
            )


def _contest(rig, size):
    filled = fill(rig, size, **CONTEST)
    assert filled.api.patch("/v1/community", {"allowGuestPreview": True}).status == 200
    for numbers in batches(range(1, size + 1), 1_000):
        entries = [{"user": f"m{number}", "team": f"Team {number // TEAM}"} for number in numbers]
        assert filled.board.post("/entries", {"entries": entries}).data["rejected"] == []
    assert filled.board.get("/teams").status == 200
    chosen = random.Random(size).sample(range(1, size + 1), SIGNED_IN)
    return filled, [filled.api.as_member(f"m{number}") for number in chosen]


def _milliseconds(processes, filled, members, path, is_guest, is_open):
    if is_open:
        filled.api.score(**{f"m{random.randint(1, filled.members)}": 1})
    viewer = filled.api.as_guest() if is_guest else random.choice(members)
    address = (filled.board.path if path in OF_THE_API else address_of(filled.board)) + path
    before = _nanoseconds(processes)
    reply = viewer.get(address, headers={"Accept-Language": LANGUAGES[0]})
    spent = sum(now - before.get(thread, 0) for thread, now in _nanoseconds(processes).items())
    assert reply.status == 200, address
    assert "being worked out" not in reply.text, address
    return spent / 10**6


def _databases():
    return [each for each in psutil.Process().children(recursive=True) if each.name() == "mongod"]


def _nanoseconds(processes):
    """By thread, from Linux's scheduler. The usual counters move only every 10 ms."""
    found = {}
    for process in processes:
        for file in Path(f"/proc/{process.pid}/task").glob("*/schedstat"):
            with suppress(OSError):  # The thread has ended.
                found[file] = int(file.read_text().split()[0])
    return found
