"""The campaign API as a test uses it."""

from itertools import count

from bson import ObjectId

from app.actions.communities.keys import create_key
from app.actions.communities.setup import create_community
from app.communities.credentials import Permission
from app.journal.audit import Actor
from app.maintenance.verify import verify
from jobs.runner import run_until_idle

_numbers = count(1)

DAILY = {"enableLeaderboardReset": True, "leaderboardResetFrequency": "daily"}
MONTHLY = {"enableLeaderboardReset": True, "leaderboardResetFrequency": "monthly"}


def definition(**settings):
    """A valid create body. A setting given as `...` is left out."""
    number = next(_numbers)
    body = {
        "name": f"Board {number}",
        "slug": f"board-{number}",
        "rankingField": "points",
        "displayedColumns": ["user"],
        "startDate": "2026-10-01",
        "allowedRolesToRank": ["@all"],
        "allowedRolesToView": ["@all"],
        "isEnabled": True,
    }
    return {name: value for name, value in (body | settings).items() if value is not ...}


def prize(position, coins, xp=0, **more):
    """A prize row for one position, or for a (first, last) pair."""
    is_range = isinstance(position, tuple)
    where = {"positionFrom": position[0], "positionTo": position[1]} if is_range else {"position": position}
    row = {"isRange": is_range, **where, "prizeName": f"Prize {position}", "useRewardAsPrizeName": False}
    return row | {"coins": coins, "xp": xp, "customFields": []} | more


def paying(*rows):
    """Settings that pay these prize rows; plain numbers are coins for places 1, 2, 3 and so on."""
    prizes = [row if isinstance(row, dict) else prize(place, row) for place, row in enumerate(rows, 1)]
    return {"enablePrizePool": True, "prizes": prizes}


def run_jobs(recount=False):
    assert run_until_idle(recount) == []


class Api:
    def __init__(self, transport, community, token):
        self.transport, self.community, self.token = transport, str(community), token

    @classmethod
    def of_new_community(cls, transport):
        community = create_community("Test community")
        api = cls(transport, community.id, create_key(Actor.operator(community.id), Permission).secret)
        api.field("points")
        return api

    @property
    def actor(self):
        return Actor.operator(ObjectId(self.community))

    def using(self, token):
        return Api(self.transport, self.community, token)

    def with_key(self, *permissions, **options):
        return self.using(create_key(self.actor, map(Permission, permissions), **options).secret)

    def as_member(self, user):
        return self.using(self.post(f"/v1/users/{user}/tokens").data["token"])

    def as_guest(self):
        return self.using(None)

    def send(self, method, path, body=None, headers=None):
        authorization = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.transport.send(method, path, body, authorization | (headers or {}))

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.send("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.send("PUT", path, body, **options)

    def patch(self, path, body=None, **options):
        return self.send("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.send("DELETE", path, **options)

    def field(self, key, type="numerical"):
        return self.post(
            f"/v1/communities/{self.community}/user-fields", {"field": key, "name": key, "type": type}
        ).data

    def user(self, username, **profile):
        return self.post("/v1/users", {"username": username, **profile}).data

    def board(self, **settings):
        return BoardApi(self, self.post("/v1/leaderboards", definition(**settings)).data)

    def events(self, *events):
        """Record events, of `points` unless they say otherwise, making members as needed."""
        body = {"events": [{"metric": "points"} | event for event in events], "createUsers": True}
        return self.post("/v1/events", body).data

    def score(self, at=None, **scores):
        """`api.score(ann=10, bob=5)`; members are made in that order."""
        when = {"occurredAt": at} if at else {}
        reply = self.events(*({"user": user, "value": value, **when} for user, value in scores.items()))
        assert reply["rejected"] == []
        return reply

    def coins(self, *users):
        return [self.get(f"/v1/users/{user}").data["coins"] for user in users]

    def problems(self):
        return list(verify(ObjectId(self.community)))


class BoardApi:
    def __init__(self, api, created):
        self.api, self.created, self.id = api, created, created["_id"]
        self.path = f"/v1/leaderboards/{self.id}"

    def seen_by(self, api):
        return BoardApi(api, self.created)

    def get(self, path="", **options):
        return self.api.get(self.path + path, **options)

    def post(self, path, body=None):
        return self.api.post(self.path + path, body)

    def edit(self, accept_losses=False, **settings):
        answer = self.api.patch(self.path + ("?acceptLosses=true" if accept_losses else ""), settings)
        assert answer.status == 200, answer.text
        return answer

    def rows(self, period=None, query=""):
        return self.get(f"{f'/periods/{period}' if period else ''}/standings?limit=100&{query}").data

    def table(self, period=None, query=""):
        """(rank, username, score) for each row, live or of a period."""
        return [(row["rank"], row["user"]["username"], row["score"]) for row in self.rows(period, query)]

    def periods(self):
        """(label, state), oldest first."""
        return [
            (period["label"], period["state"]) for period in reversed(self.get("/periods?limit=100").data)
        ]

    def payouts(self, period="all-time"):
        """By username."""
        return {row["user"]["username"]: row for row in self.get(f"/periods/{period}/payouts?limit=100").data}

    def states(self, period="all-time"):
        return {username: payout["state"] for username, payout in self.payouts(period).items()}

    def correct(self, period="all-time", **correction):
        return self.post(f"/periods/{period}/corrections", {"reason": "Found in a review"} | correction)

    def finish(self):
        """End it now, and let the jobs close and pay."""
        assert self.post("/end").status == 200
        run_jobs()
