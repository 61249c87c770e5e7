"""The console contract as a test uses it."""

from itertools import count
from urllib.parse import quote

from app.actions.communities.staff import create_staff
from app.communities.staff import StaffRole

PASSWORD = "correct horse battery"

_numbers = count(1)


def ok(answer, status=200):
    assert answer.status == status, answer.text
    return answer.json


def refusal(answer):
    assert set(answer.json) == {"code", "message"}
    return answer.status, answer.json["code"]


def log_in(api, username, password=PASSWORD):
    return api.as_guest().post("/console/v1/login", {"username": username, "password": password})


class Console:
    def __init__(self, api, username=None):
        self.api, self.username = api, username

    @classmethod
    def of_new_staff(cls, api, role="admin"):
        username = f"{role}-{next(_numbers)}"
        create_staff(api.actor, username, PASSWORD, StaffRole(role))
        return cls(api.using(ok(log_in(api, username))["token"]), username)

    def send(self, method, path, body=None):
        return self.api.send(method, f"/console/v1{path}", body)

    def get(self, path):
        return self.send("GET", path)

    def create(self, body):
        return self.send("POST", "/leaderboards", body)

    def board(self, id=None, **settings):
        """Create a board."""
        return self.at(ok(self.create({"id": id or f"board-{next(_numbers)}", **settings}), 201)["id"])

    def at(self, id):
        return ConsoleBoard(self, id)

    def boards(self):
        return ok(self.get("/leaderboards"))["items"]

    def audit(self, query="action=leaderboards"):
        return ok(self.get(f"/audit?{query}"))["entries"]


class ConsoleBoard:
    def __init__(self, console, id):
        self.console, self.id, self.path = console, id, f"/leaderboards/{quote(id, safe='')}"

    def post(self, body):
        return self.console.send("POST", f"{self.path}/records", body)

    def submit(self, user_id, score, subscore=0, **more):
        return ok(self.post({"user_id": user_id, "score": score, "subscore": subscore, **more}))

    def records(self, query=""):
        return self.console.get(f"{self.path}/records?{query}")

    def table(self, query=""):
        """(rank, user id, score) for each record."""
        return [(row["rank"], row["user_id"], row["score"]) for row in ok(self.records(query))["items"]]

    def periods(self, query=""):
        return ok(self.console.get(f"{self.path}/periods?{query}"))["items"]

    def delete(self, user_id=None):
        record = "" if user_id is None else f"/records/{quote(user_id, safe='')}"
        return self.console.send("DELETE", self.path + record)
