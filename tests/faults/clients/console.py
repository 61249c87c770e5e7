"""Increments on a console board. They have no ids, so one that gets no answer may count, but only once."""

from collections import Counter
from contextlib import suppress
from itertools import count

from tests.faults.clients.http import UNANSWERED

PASSWORD = "correct horse battery"
BOARDS = "/console/v1/leaderboards"
RECORDS = f"{BOARDS}/increments/records"
# Each of a user's increments is a digit of its own in base 4, so their total shows how often each counted.
BASE, DIGITS = 4, 30


class ConsoleRecords:
    def __init__(self, client, username):
        self._guest, self._login = client, {"username": username, "password": PASSWORD}
        self._log_in()
        assert self._send("POST", BOARDS, {"id": "increments", "operator": "incr"}).status in (201, 409)
        self._numbers, self._may_count = count(), {}
        self.loops = [(self.submit, 1.5)] * 2

    def submit(self, chance):
        user, digit = divmod(next(self._numbers), DIGITS)
        record = {"user_id": f"user-{user}", "score": BASE**digit}
        self._may_count[record["user_id"], digit] = {0, 1}
        with suppress(*UNANSWERED):
            address = chance.choice(self._guest.addresses)
            while (reply := self._client.once(address, "POST", RECORDS, record)).status == 401:
                self._log_in()
            if reply.status == 200:
                self._may_count[record["user_id"], digit] = {1}
            assert reply.status in (200, 500, 503), reply

    def settle(self):
        return False

    def findings(self):
        rows = []
        while page := self._send("GET", f"{RECORDS}?limit=500&offset={len(rows)}").body["items"]:
            rows += page
        totals = Counter({row["user_id"]: row["score"] for row in rows})
        for (user, digit), allowed in self._may_count.items():
            if (times := totals[user] // BASE**digit % BASE) not in allowed:
                yield f"The increment {BASE**digit} of {user} counted {times} times."
        order = sorted(totals, key=lambda user: (-totals[user], user))
        if [(row["rank"], row["user_id"]) for row in rows] != list(enumerate(order, 1)):
            yield f"The console board is out of order: {rows}."

    def figures(self):
        return {"console records acknowledged": sum(each == {1} for each in self._may_count.values())}

    def _log_in(self):
        self._client = self._guest.using(
            self._guest.send("POST", "/console/v1/login", self._login).body["token"]
        )

    def _send(self, *request):
        while (reply := self._client.send(*request)).status == 401:
            self._log_in()
        return reply
