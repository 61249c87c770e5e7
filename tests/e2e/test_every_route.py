"""Every route under /v1, tried by callers who have no right to it. A new route fails until it is listed."""

import re
from functools import partial

import pytest
from bson import ObjectId

from app.communities.credentials import Permission
from app.maintenance.migrate import stored_kinds
from tests.support.api import Api, definition, paying, prize
from tests.support.contests import pick
from tests.support.imports import sent
from tests.support.receiver import receiving
from tests.support.runs import Player, take_runs
from tests.support.self_reports import allow_reports, report_with_photo

SECRET = "classified"
"""It is in every name and text of the community, and in no request."""
ANY_KEY = " ".join(Permission)
BOARD = "/v1/leaderboards/<id>"
PERIOD = f"{BOARD}/periods/<period>"
FIELDS = "/v1/communities/<communityId>/user-fields"
HISTORIES = "/v1/communities/<communityId>/users/<user>/user-fields/<field>/histories"

# The permissions of which a key needs one, in an order in which the owner can call every route.
FOR_KEYS = {
    "GET /v1/community": ANY_KEY,
    "PATCH /v1/community": "leaderboard",
    "GET /v1/audit": "getUserData",
    "POST /v1/leaderboards": "leaderboard",
    "GET /v1/leaderboards": "leaderboard",
    f"GET {BOARD}": "leaderboard",
    f"PATCH {BOARD}": "leaderboard",
    f"GET {BOARD}/schedule": "leaderboard",
    f"GET {BOARD}/standings": "leaderboard",
    f"GET {BOARD}/standings/<user>": "leaderboard",
    f"GET {BOARD}/prize-preview": "leaderboard",
    f"GET {BOARD}/periods": "leaderboard",
    f"GET {BOARD}/teams": "leaderboard",
    f"GET {BOARD}/groups": "leaderboard",
    f"GET {PERIOD}/teams": "leaderboard",
    f"GET {PERIOD}/teams.csv": "leaderboard",
    f"GET {PERIOD}/teams.xlsx": "leaderboard",
    f"GET {PERIOD}/groups": "leaderboard",
    f"GET {PERIOD}/draws": "leaderboard",
    f"GET {PERIOD}/draws/<draw>/tickets": "leaderboard",
    f"GET {PERIOD}/draws/<draw>/tickets.csv": "leaderboard",
    f"GET {PERIOD}/draws/<draw>/tickets.xlsx": "leaderboard",
    f"POST {BOARD}/entries": "leaderboard",
    f"POST {BOARD}/entries/from-period": "leaderboard",
    f"GET {BOARD}/entries": "leaderboard",
    f"DELETE {BOARD}/entries/<user>": "leaderboard",
    "GET /v1/entry-requests": "leaderboard",
    f"GET {BOARD}/sign-ups": "createUser",
    "POST /v1/sign-ups/<signUpId>/accept": "createUser",
    "POST /v1/sign-ups/<signUpId>/reject": "createUser",
    "POST /v1/entry-requests/<requestId>/accept": "leaderboard",
    "POST /v1/entry-requests/<requestId>/reject": "leaderboard",
    f"POST {BOARD}/end": "leaderboard",
    f"GET {PERIOD}": "leaderboard",
    f"GET {PERIOD}/standings": "leaderboard",
    f"GET {PERIOD}/standings.csv": "leaderboard",
    f"GET {PERIOD}/standings.xlsx": "leaderboard",
    f"GET {PERIOD}/explain/<user>": "leaderboard",
    f"GET {PERIOD}/revisions": "leaderboard payouts",
    f"GET {PERIOD}/payouts": "leaderboard payouts",
    f"GET {PERIOD}/payouts.csv": "leaderboard payouts",
    f"GET {PERIOD}/payouts.xlsx": "leaderboard payouts",
    "GET /v1/payouts/<payoutId>": "leaderboard payouts",
    "POST /v1/payouts/<payoutId>/claim": "payouts",
    "POST /v1/payouts/<payoutId>/deliver": "payouts",
    "POST /v1/payouts/<payoutId>/reclaim": "payouts",
    "POST /v1/payouts/<payoutId>/reference": "payouts",
    "POST /v1/payouts/<payoutId>/undeliver": "payouts",
    "GET /v1/payouts": "payouts",
    "GET /v1/payouts/to-send.csv": "payouts",
    "GET /v1/payouts/to-send.xlsx": "payouts",
    "POST /v1/voucher-pools": "payouts",
    "GET /v1/voucher-pools": "payouts",
    "POST /v1/voucher-pools/<name>/confirm": "payouts",
    "DELETE /v1/voucher-pools/<name>/codes": "payouts",
    f"POST {PERIOD}/approve": "payouts",
    f"POST {PERIOD}/accept": "payouts",
    "GET /v1/outdated-periods": "leaderboard payouts",
    f"POST {PERIOD}/cancel": "payouts",
    f"POST {PERIOD}/corrections": "payouts",
    f"DELETE {BOARD}": "leaderboard",
    f"POST {FIELDS}": "userFields",
    f"GET {FIELDS}": "userFields",
    f"PATCH {FIELDS}/<field>": "userFields",
    f"DELETE {FIELDS}/<field>": "userFields",
    "GET /v1/self-reports": "userFields",
    "GET /v1/self-reports/<reportId>/photo": "userFields",
    "POST /v1/self-reports/<reportId>/accept": "userFields",
    "POST /v1/self-reports/<reportId>/reject": "userFields",
    f"POST {HISTORIES}": "userFields",
    f"GET {HISTORIES}": "userFields",
    "POST /v1/events": "userFields",
    "GET /v1/events": "userFields",
    "POST /v1/events/<eventId>/void": "userFields",
    "POST /v1/referrals": "userFields",
    "GET /v1/imports": "userFields",
    "GET /v1/imports/<importId>": "userFields",
    "GET /v1/imports/<importId>/totals": "userFields",
    "GET /v1/imports/<importId>/changes": "userFields",
    "GET /v1/imports/<importId>/problems": "userFields",
    "POST /v1/imports/<importId>/start": "userFields",
    "POST /v1/imports/<importId>/void": "userFields",
    "POST /v1/imports": "userFields",
    "GET /v1/import-mappings": "userFields",
    "GET /v1/import-mappings/<name>": "userFields",
    "DELETE /v1/import-mappings/<name>": "userFields",
    "PUT /v1/import-mappings/<name>": "userFields",
    "GET /v1/users/<user>/wallet": "wallet",
    "GET /v1/wallet-entries": "wallet",
    "POST /v1/webhooks": "webhooks",
    "GET /v1/webhooks": "webhooks",
    "GET /v1/webhooks/<id>": "webhooks",
    "GET /v1/webhooks/<id>/deliveries": "webhooks",
    "POST /v1/webhooks/<id>/deliveries/<deliveryId>/resend": "webhooks",
    "PATCH /v1/webhooks/<id>": "webhooks",
    "POST /v1/webhooks/<id>/rotate-secret": "webhooks",
    "DELETE /v1/webhooks/<id>": "webhooks",
    "PUT /v1/run-settings": "runs",
    "GET /v1/run-settings": "runs",
    "PUT /v1/users/<user>/friends": "runs",
    "GET /v1/undecided-runs": "runs",
    "POST /v1/runs/<runId>/verdict": "runs",
    "POST /v1/roles": "createUser",
    "GET /v1/roles": "createUser getUserData leaderboard",
    "DELETE /v1/roles/<name>": "createUser",
    "POST /v1/tags": "createUser",
    "GET /v1/tags": "createUser getUserData leaderboard",
    "DELETE /v1/tags/<name>": "createUser",
    "POST /v1/users": "createUser",
    "PUT /v1/users": "createUser",
    "GET /v1/users": "getUserData",
    "GET /v1/users.csv": "getUserData",
    "GET /v1/users.xlsx": "getUserData",
    "GET /v1/users/<user>": "getUserData",
    "PATCH /v1/users/<user>": "createUser",
    "POST /v1/users/<user>/links": "createUser",
    "POST /v1/users/<user>/tokens": "createUser",
    "POST /v1/users/<user>/tokens/revoke": "createUser",
    "DELETE /v1/users/<user>": "createUser",
}
# These take no credential. Their own tests try them as strangers.
FOR_ANYONE = ["POST /v1/sessions", "POST /v1/sign-in", f"POST {BOARD}/sign-ups"]
# These take any member's token and no key. Run boards have no audience.
FOR_PLAYERS = [
    "GET /v1/users/me/payouts",
    "POST /v1/self-reports",
    "DELETE /v1/sessions/current",
    "POST /v1/installs",
    "POST /v1/run-tickets",
    "POST /v1/runs",
    "GET /v1/boards/<boardId>/top",
    "GET /v1/boards/<boardId>/page",
    "GET /v1/boards/<boardId>/me/around",
    "GET /v1/boards/<boardId>/me/friends",
    "GET /v1/boards/<boardId>/players/<playerId>",
]


class Community:
    """It holds one of everything, and knows a request for each route that would read or change that."""

    def __init__(self, api, time, webhook_url):
        api.patch("/v1/community", {"name": SECRET, "allowGuestPreview": True})
        role, tag = (api.post(f"/v1/{kind}", {"name": SECRET}).data["_id"] for kind in ("roles", "tags"))
        take_runs(api, externalValidator=True)
        player = Player(api, SECRET, time)
        player.run(5, runId="run-1")
        user = api.patch(f"/v1/users/{SECRET}", {"roles": [role], "tags": [tag]}).data["_id"]
        friend = api.user(f"{SECRET}-friend")["_id"]
        hook = api.post("/v1/webhooks", {"url": f"{webhook_url}/{SECRET}", "events": ["period.closed"]}).data
        lists = {"allowedRolesToRank": [role], "allowedRolesToView": [role]}
        board = api.board(
            name=SECRET, slug=SECRET, teams={}, **lists, **paying(prize(1, 100, prizeName=SECRET))
        )
        board.edit(awards=[{"kind": "draw", "prizeName": SECRET, "when": "rank > 1"}])
        api.events({"user": user, "value": 5, "id": SECRET}, {"user": user, "value": 5})
        board.post("/entries", {"entries": [{"user": user, "team": SECRET}]})
        board.finish()
        board.correct(prizes=[prize(1, 50, item=SECRET)], reason=SECRET)
        board.post("/periods/all-time/approve")
        api.post("/v1/voucher-pools", {"name": "shop", "codes": [SECRET]})
        api.put("/v1/import-mappings/nightly", {"sheet": SECRET})
        file = f"user,metric,value,occurredAt\n{SECRET},points,1,2026-10-01T09:00Z"
        checked, imported = (sent(api, file, f"name={SECRET}&dryRun={each}") for each in ("true", "false"))
        # A role of their own hides these, and leaves the other free to be deleted.
        runners = api.post("/v1/roles", {"name": "runners"}).data["_id"]
        api.patch(f"/v1/users/{SECRET}", {"roles": [role, runners]})
        hidden = dict.fromkeys(lists, (runners,))
        relays = [api.board(name=f"{SECRET} {n}", teams={}, **hidden) for n in range(2)]
        for relay in relays:
            pick(relay, user, team=SECRET)
        to_accept, to_reject = (each["request"]["_id"] for each in api.get("/v1/entry-requests").data)
        (heats := api.board(name=f"{SECRET} heats", **hidden)).finish()
        allow_reports(api)
        door = api.board(entry={"signUp": "approval"})
        for number in range(2):
            door.post("/sign-ups", {"displayName": SECRET, "email": f"{SECRET}{number}@example.com"})
        welcome, unwelcome = (each["_id"] for each in door.get("/sign-ups").data)
        self._id = ObjectId(api.community)
        self._parameters = {
            "leaderboards/<id>": board.id,
            "webhooks/<id>": hook["_id"],
            "roles/<name>": role,
            "import-mappings/<name>": "nightly",
            "<importId>/void": imported["_id"],
            "<importId>": checked["_id"],
            "tags/<name>": tag,
            "voucher-pools/<name>": "shop",
            "<signUpId>/accept": welcome,
            "<signUpId>": unwelcome,
            "<requestId>/accept": to_accept,
            "<requestId>": to_reject,
            "<reportId>": report_with_photo(api, user, note=SECRET),
            "<period>": "all-time",
            "<user>": user,
            "<draw>": 1,
            "<communityId>": api.community,
            "<field>/": "points",
            "<field>": api.field(SECRET)["_id"],
            "<payoutId>": board.payouts()[SECRET]["_id"],
            "<eventId>": api.get(f"/v1/events?id={SECRET}").data[0]["_id"],
            "<deliveryId>": api.get(f"/v1/webhooks/{hook['_id']}/deliveries").data[0]["_id"],
            "<runId>": "run-1",
            "<boardId>": "all-time",
            "<playerId>": player.id,
        }
        # Each route ignores the fields that it does not know.
        self._body = definition(**lists, name="Taken over") | {
            "username": "intruder",
            "users": [{"username": "other-intruder"}],
            "reason": "Because",
            "field": "added",
            "type": "number",
            "value": 1,
            "fields": {},
            "entries": [],
            "referrer": user,
            "referee": friend,
            "friends": [friend],
            "user": user,
            "accepted": True,
        }
        delivery = board.payouts()[SECRET]["step"] + 1
        self._own_fields = {
            "POST /v1/events": {"events": [{"user": user, "metric": "points", "value": 1}]},
            "POST /v1/webhooks": {"url": webhook_url, "events": ["payout.paid"]},
            "POST /v1/voucher-pools": {"name": "other", "codes": []},
            "POST /v1/voucher-pools/<name>/confirm": {"codes": []},
            "POST /v1/payouts/<payoutId>/reference": {"delivery": delivery, "reference": "TR-1"},
            "POST /v1/payouts/<payoutId>/undeliver": {"delivery": delivery},
            "PUT /v1/run-settings": {"externalValidator": True},
            f"POST {BOARD}/entries/from-period": {"leaderboard": heats.id, "period": "all-time", "top": 1},
            f"POST {PERIOD}/approve": {"users": [user]},
            f"POST {PERIOD}/cancel": {"users": [user]},
            f"PATCH {BOARD}": {"name": "Renamed", "slug": "renamed"},
            "POST /v1/leaderboards": {"allowedRolesToRank": ["@all"], "allowedRolesToView": ["@all"]},
            "PATCH /v1/users/<user>": {"username": "renamed"},
        }

    def call(self, caller, route):
        method, path = route.split()
        for parameter, value in self._parameters.items():
            path = path.replace(parameter, re.sub("<.*>", str(value), parameter))
        body = None if method in ("GET", "DELETE") else self._body | self._own_fields.get(route, {})
        state = "&state=awaiting-delivery" if path == "/v1/payouts" else ""
        return caller.send(method, f"{path}?communityId={self._id}{state}", body)

    def stored(self):
        its_own = {"$or": [{"community": self._id}, {"_id": self._id}]}
        return {kind: list(kind.collection().find(its_own, sort=[("_id", 1)])) for kind in stored_kinds()}


@pytest.fixture
def community(api, time):
    with receiving() as receiver:
        yield Community(api, time, receiver.url)


def test_every_route_is_listed(transport):
    served = {
        f"{method} {re.sub(r'<[a-z]+:', '<', rule.rule)}"
        for rule in transport.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/v1/") and not rule.rule.endswith("/openapi.json")
    }

    assert served == {*FOR_ANYONE, *FOR_KEYS, *FOR_PLAYERS}


def test_no_route_leaks_or_changes_anything_for_a_caller_without_the_right(api, transport, community):
    api.user("outsider")
    stranger, outsider, guest = Api.of_new_community(transport), api.as_member("outsider"), api.as_guest()
    lacking = {
        needed: api.with_key(*rest)
        for needed in {"", *FOR_KEYS.values()}
        if (rest := {*Permission} - {*needed.split()})
    }
    before = community.stored()

    def status(caller, route):
        answer = community.call(caller, route)
        assert SECRET not in answer.text, route
        return answer.status

    for route, needed in FOR_KEYS.items():
        lists_boards = route == "GET /v1/leaderboards"
        # A mapping's name is each community's own to give.
        is_ours = ("<" in route or "referrals" in route) and not route.startswith("PUT /v1/import-mappings")
        assert status(stranger, route) in ((404,) if is_ours else (200, 201, 202)), route
        assert needed == ANY_KEY or status(lacking[needed], route) == 403, route
        lists_own = lists_boards or route == "GET /v1/self-reports"
        assert status(outsider, route) in ((200,) if lists_own else (403, 404)), route
        assert status(guest, route) == (200 if lists_boards else 401), route
    for route in FOR_PLAYERS:
        assert list(map(partial(status, route=route), (stranger, lacking[""], guest))) == [403, 403, 401], (
            route
        )
    assert community.stored() == before


def test_the_same_requests_succeed_with_the_permission_alone(api, community):
    holding = {permission: api.with_key(permission) for permission in Permission}

    for route, needed in FOR_KEYS.items():
        for permission in needed.split():
            answer = community.call(holding[permission], route)
            assert answer.status in (200, 201, 202), (route, answer.text)
            assert answer.headers["Cache-Control"] == "no-store", route
