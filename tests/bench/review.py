"""The review queue, with some reports waiting and with ten times as many."""

import subprocess
import time
from datetime import timedelta
from statistics import median

import requests
from bson import ObjectId

from app.storage.batches import batches
from app.web.staff.sessions import SESSION_COOKIE
from tests.bench.report import Line, at_most
from tests.support.console import PASSWORD, log_in
from tests.support.self_reports import REPORTS, allow_reports, report
from tests.support.server import LAUREL

MEMBERS, REQUESTS = 1_000, 40


class Queue:
    def __init__(self, rig, size):
        self.api, self._address = rig.new_api(), rig.address
        allow_reports(self.api)
        self.api.board(startDate="2020-01-01")
        self.api.put("/v1/users", {"users": [{"username": f"m{number}"} for number in range(MEMBERS)]})
        login = (
            f"keeper-{size}",
            f"--community={self.api.community}",
            "--role=scorekeeper",
            "--password-stdin",
        )
        subprocess.check_output(
            [LAUREL, "staff", "create", *login], input=PASSWORD.encode(), env=rig.environment
        )
        self._cookies = {SESSION_COOKIE: log_in(self.api, login[0]).json["token"]}
        self._fill(rig.database, size)
        self._waiting = [each["_id"] for each in self.api.get(f"{REPORTS}?state=pending&limit=100").data]

    def _fill(self, database, size):
        """With copies of a real report, since sending so many would take most of an hour."""
        first = database.self_reports.find_one(ObjectId(report(self.api.as_member("m0"), 5).data["_id"]))
        members = [str(each) for each in database.members.distinct("_id", {"community": first["community"]})]
        for numbers in batches(range(1, size), 10_000):
            database.self_reports.insert_many(
                first
                | {"_id": ObjectId(), "entrant": members[each % MEMBERS]}
                | {"sent_at": first["sent_at"] - timedelta(milliseconds=each)}
                for each in numbers
            )

    def show(self):
        with requests.Session() as session:
            session.trust_env = False
            page = session.get(f"{self._address}/staff/self-reports", cookies=self._cookies)
        assert page.text.count("data-accept") == 100

    def list(self):
        assert len(self.api.get(f"{REPORTS}?state=pending").data) == 20

    def accept(self):
        assert self.api.post(f"{REPORTS}/{self._waiting.pop()}/accept").data["counted"]


WORK = {
    "The console's review queue": Queue.show,
    "`GET /v1/self-reports?state=pending`": Queue.list,
    "Accepting a report": Queue.accept,
}


def the_queue(rig, large):
    size = max(large.members // 10, 20_000)
    queues = Queue(rig, size // 10), Queue(rig, size)

    def milliseconds(work, queue):
        began = time.perf_counter()
        work(queue)
        return (time.perf_counter() - began) * 1000

    for name, work in WORK.items():
        # The two take turns, so that a slow spell of the machine falls on them alike.
        turns = [[milliseconds(work, queue) for queue in queues] for _ in range(REQUESTS)]
        few, many = map(median, zip(*turns, strict=True))
        yield Line(
            f"{name}, with {size:,} waiting", f"{many:.0f} ms", at_most(many / few, 1.5, f"{size // 10:,}")
        )
