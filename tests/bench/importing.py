"""`laurel import` of large files, and how its memory grows with them."""

import random
import resource
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from app.storage.embedded import EmbeddedServer
from tests.bench.report import Line, at_most
from tests.bench.rig import Rig

ROWS_PER_MEMBER = 100
DAYS = 30


class Spent(NamedTuple):
    seconds: float
    processor_seconds: float
    """Of the command, the jobs and MongoDB. A busy machine changes these far less."""
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.0f} s ({self.processor_seconds:.0f} s of CPU), {self.megabytes:.0f} MB"


def two_files(_rig, large):
    rows = large.members
    for name, shape in {
        "each a new member": _sign_ups,
        f"{ROWS_PER_MEMBER} for each member": _history,
    }.items():
        now = _import(shape, rows)
        yield Line(f"Import of {rows:,} rows, {name}", now)
        tenth = _import(shape, rows // 10)
        yield Line("A tenth of them", tenth, at_most(now.megabytes / tenth.megabytes, 1.25, "its memory"))


def _sign_ups(rows, scores, start):
    yield "user,metric,value,occurredAt\n"
    for number in range(rows):
        yield f"m{number},points,{scores.randint(1, 1_000_000)},{start:%FT%TZ}\n"


def _history(rows, scores, start):
    yield "id,user,metric,value,occurredAt\n"
    for number in range(rows):
        member, time = scores.randrange(rows // ROWS_PER_MEMBER), start + timedelta(DAYS) * number / rows
        yield f"t{number},m{member},points,{scores.randint(-50_000, 50_000) / 100},{time:%FT%TZ}\n"


def _import(shape, rows):
    """Into a live board, with a server and jobs running on a new database."""
    start = datetime.now(UTC) - timedelta(DAYS + 1)
    with (
        TemporaryDirectory(prefix="laurel-bench-") as folder,
        Rig(Path(folder), 0, 0) as rig,
    ):
        api, database = rig.new_api(), EmbeddedServer(rig.folder).process()
        board = api.board(startDate=str(start.date()))
        with (path := rig.folder / "events.csv").open("w") as file:
            file.writelines(shape(rows, random.Random(rows), start))
        rig.run("jobs", "run")

        def processor_seconds():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + sum(database.cpu_times()[:2])

        used = processor_seconds()
        with rig.scheduler():
            cost = rig.run("import", str(path), "--community", api.community, "--create-users")
        used = processor_seconds() - used
        assert rig.count("events", api) == rows
        assert board.get("/standings").meta["total"] == rig.count("members", api)
    return Spent(cost.seconds, used, cost.own_megabytes)
