"""Boards filled as an operator would fill them, and the loads that go with one."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tests.bench.wrk import EVENTS, Load
from tests.support.api import BoardApi

EVENT = '{"user":"{member}","metric":"points","value":{value},"id":"{id}"}'
PAGE, SIGNED_IN = 20, 2_000


@dataclass(frozen=True)
class Filled:
    board: BoardApi
    members: int

    @property
    def api(self):
        return self.board.api

    @property
    def own_rank(self):
        return Load(f"{self.board.path}/standings/{{member}}?radius=5", self.api.token, self.members)

    @property
    def any_page(self):
        path = f"{self.board.path}/standings?limit={PAGE}&page={{page}}"
        return Load(path, self.api.token, pages=self.members // PAGE)

    @property
    def write(self):
        return Load(EVENTS, self.api.token, self.members, event=EVENT)

    @property
    def batches(self):
        return self.write.using(events=1_000, connections=4)


def sign_in(rig, filled):
    """A file with the tokens of random members."""
    names = random.Random(0).sample(range(1, filled.members + 1), min(SIGNED_IN, filled.members))
    body = {"expiresInSeconds": 86_400}
    with ThreadPoolExecutor(8) as threads:
        tokens = list(
            threads.map(lambda n: filled.api.post(f"/v1/users/m{n}/tokens", body).data["token"], names)
        )
    file = rig.folder / f"tokens-{filled.api.community}"
    file.write_text("\n".join(tokens))
    return file


def yesterday():
    return str(datetime.now(UTC).date() - timedelta(days=1))


def fill(rig, members, highest=1_000_000, **settings):
    """A new community and board, in which each member has one event, of 1 to `highest` points."""
    api, scores = rig.new_api(), random.Random(members)
    board = api.board(startDate=yesterday(), **settings)
    file = rig.folder / "events.csv"
    with file.open("w") as rows:
        rows.write("user,metric,value\n")
        rows.writelines(
            f"m{number},points,{scores.randint(1, highest)}\n" for number in range(1, members + 1)
        )
    options = ("--community", api.community, "--create-users", "--occurred-at", datetime.now(UTC).isoformat())
    with rig.scheduler():
        rig.run("import", str(file), *options)
    rig.run("jobs", "run")
    assert board.get("/standings").meta["total"] == members
    return Filled(board, members)
