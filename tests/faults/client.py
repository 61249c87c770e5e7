"""An integration that does as the docs advise: it sends a request to node after node until one serves it."""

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


class Reply(NamedTuple):
    status: int
    body: dict

    @property
    def asks_for_retry(self):
        return self.status == 503 or self.body["meta"].get("code") == "AUTH_API_KEY_VALIDATION_FAILED"

    @property
    def data(self):
        assert self.status < 300, self.body
        return self.body["data"]


class Client:
    def __init__(self, addresses, key):
        self.addresses, self._key = addresses, key
        self.server_errors, self.retries = [], Counter()
        self._turns, self._lock = cycle(addresses), threading.Lock()

    def once(self, address, method, path, body=None, headers=None):
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Authorization": f"Bearer {self._key}", **(headers or {})}
            got = session.request(method, address + path, json=body, headers=headers, timeout=TIMEOUT_SECONDS)
        if got.status_code == 500:
            self.server_errors.append(f"{method} {path} was answered 500.")
        return Reply(got.status_code, json.loads(got.content, parse_float=Decimal))

    def send(self, method, path, body=None, headers=None, only_to=None):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                reply = self.once(only_to or next(self._turns), method, path, body, headers)
                if reply.status != 500 and not reply.asks_for_retry:
                    return reply
                cause = "refused"
            except (requests.RequestException, json.JSONDecodeError):
                cause = "unanswered"
            with self._lock:
                self.retries[cause] += 1
            time.sleep(0.2)
        raise TimeoutError(f"{method} {path} was not served in {PATIENCE_SECONDS} s.")

    def get(self, path):
        return self.send("GET", path).data

    def post(self, path, body=None):
        return self.send("POST", path, body).data

    def every(self, path):
        """The rows of all pages."""
        rows, pages = [], count(1)
        while page := self.get(f"{path}?limit={PAGE}&page={next(pages)}"):
            rows += page
            if len(page) < PAGE:
                break
        return rows
