"""An integration that does as the docs advise: it sends a request to node after node until one serves it."""

import copy
import json
import threading
import time
from collections import Counter
from decimal import Decimal
from itertools import count, cycle
from typing import NamedTuple

import requests

PAGE = 100
TIMEOUT_SECONDS = 30
PATIENCE_SECONDS = 600
UNANSWERED = (requests.RequestException, json.JSONDecodeError)


def prize_row(position, **reward):
    row = {"isRange": False, "position": position, "prizeName": "Prize", "useRewardAsPrizeName": False}
    return row | {"coins": 0, "xp": 0, "customFields": []} | reward


class Reply(NamedTuple):
    status: int
    body: dict

    @property
    def code(self):
        return self.body.get("meta", {}).get("code")

    @property
    def asks_for_retry(self):
        return self.status == 503 or self.code == "AUTH_API_KEY_VALIDATION_FAILED"

    @property
    def data(self):
        assert self.status < 300, self.body
        return self.body["data"]


class Client:
    def __init__(self, addresses, key):
        self.addresses, self._key = addresses, key
        self.server_errors, self.retries = [], Counter()
        self.giving_up = threading.Event()
        self._turns, self._lock = cycle(addresses), threading.Lock()

    def using(self, key):
        """It adds to the same counts."""
        other = copy.copy(self)
        other._key = key
        return other

    def as_member(self, user):
        return self.using(self.post(f"/v1/users/{user}/tokens")["token"])

    def once(self, address, method, path, body=None, headers=None):
        headers = {"Authorization": f"Bearer {self._key}", **(headers or {})}
        status, content = self.exchange(address, method, path, body, headers)
        if status == 500:
            self.server_errors.append(f"{method} {path} was answered 500.")
        return Reply(status, json.loads(content, parse_float=Decimal))

    def exchange(self, address, method, path, body, headers):
        content = {"data" if isinstance(body, bytes) else "json": body}
        with requests.Session() as session:
            session.trust_env = False
            got = session.request(method, address + path, headers=headers, timeout=TIMEOUT_SECONDS, **content)
        return got.status_code, got.content

    def send(self, method, path, body=None, headers=None, only_to=None):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and not self.giving_up.is_set():
            try:
                reply = self.once(only_to or next(self._turns), method, path, body, headers)
                if reply.status != 500 and not reply.asks_for_retry:
                    return reply
                cause = "refused"
            except UNANSWERED:
                cause = "unanswered"
            with self._lock:
                self.retries[cause] += 1
            time.sleep(0.2)
        raise TimeoutError(f"{method} {path} was never served.")

    def get(self, path):
        return self.send("GET", path).data

    def post(self, path, body=None):
        return self.send("POST", path, body).data

    def board(self, slug, first_day, settings):
        """Create a campaign, and return its id."""
        definition = {
            "name": slug,
            "slug": slug,
            "displayedColumns": ["user"],
            "startDate": str(first_day),
            "allowedRolesToRank": ["@all"],
            "allowedRolesToView": ["@all"],
            "isEnabled": True,
        }
        reply = self.send("POST", "/v1/leaderboards", definition | settings)
        assert reply.status in (201, 409), reply
        return self.get(f"/v1/leaderboards/{slug}")["_id"]

    def disqualify(self, period, user, revision):
        body = {"reason": "Cheated", "disqualify": [user], "basedOnRevision": revision}
        while (reply := self.send("POST", f"{period}/corrections", body)).status != 201:
            assert reply.status == 409, reply
            if self.get(period)["revision"] > revision:
                break  # An earlier try was stored, and its answer lost.

    def wallet_entries(self):
        after = ""
        while entries := self.get(f"/v1/wallet-entries?limit=1000&after={after}"):
            yield from entries
            after = entries[-1]["_id"]

    def every(self, path):
        """The rows of all pages."""
        rows, pages = [], count(1)
        while page := self.get(f"{path}?limit={PAGE}&page={next(pages)}"):
            rows += page
            if len(page) < PAGE:
                break
        return rows
