"""The story that the examples at /docs tell, read from the descriptions that are served."""

import json
from typing import NamedTuple
from urllib.parse import quote, urlencode

from app.actions.communities.staff import create_staff
from app.communities.credentials import Permission
from app.communities.staff import StaffRole
from app.rules.exact_json import to_json
from app.rules.instants import iso
from tests.faults.world import run_jobs_but_deliveries
from tests.support.console import PASSWORD, log_in
from tests.support.self_reports import report_with_photo

# These come first and in this order, as each needs what those before it made. Deletions come last.
PLOT = [
    *("createUser", "upsertUsers", "createUserField", "addWebhook", "createLeaderboard", "editLeaderboard"),
    *("recordEvents", "endLeaderboard", "cancel", "approve", "claim", "deliver"),
    *("giveReference", "undeliver", "correct", "reclaim"),
    *("uploadFile", "startImport", "voidImport", "recordHistory"),
    *("putSettings", "createInstall", "createTicket", "createRun"),
]
PERIOD = "/v1/leaderboards/spring-cup/periods/all-time"


class Request(NamedTuple):
    description: dict
    operation: dict
    method: str
    template: str
    parameters: dict
    """By where they go, and their name."""
    body: object

    @property
    def name(self):
        return self.operation["operationId"]

    @property
    def path(self):
        given = {
            place: {name: value for (at, name), value in self.parameters.items() if at == place}
            for place in ("path", "query")
        }
        path = self.template.format_map({name: quote(value) for name, value in given["path"].items()})
        return f"{path}?{urlencode(given['query'])}".removesuffix("?")


def requests_in(descriptions):
    """One for each example of each operation. An operation that lacks an example which it needs fails."""
    found = []
    for description in descriptions:
        for path, item in description["paths"].items():
            for method in [each for each in item if each != "parameters"]:
                operation = item[method]
                needed = [
                    each
                    for each in (*item.get("parameters", ()), *operation.get("parameters", ()))
                    if each.get("required") or "example" in each
                ]
                content = next(iter(operation.get("requestBody", {}).get("content", {}).values()), None)
                lacking = [_entry_for(each) for each in needed if "example" not in each]
                if content and "examples" not in content:
                    lacking.append(f'"{method.upper()} {path}" to `bodies`')
                assert not lacking, (
                    f"{method.upper()} {path} needs an example. "
                    f"In its API's app/api/*/examples.py, add {' and '.join(lacking)}."
                )
                parameters = {(each["in"], each["name"]): each["example"] for each in needed}
                for example in content["examples"].values() if content else [{"value": None}]:
                    found.append(
                        Request(description, operation, method.upper(), path, parameters, example["value"])
                    )
    return sorted(found, key=_place)


def _entry_for(parameter):
    name = parameter["name"]
    return f'"{{{name}}}" to `parameters`' if parameter["in"] == "path" else f'"?{name}" to `parameters`'


def _place(request):
    if request.name in PLOT:
        return 0, PLOT.index(request.name)
    # What lies within a thing is deleted before the thing.
    return (2, -len(request.template)) if request.method == "DELETE" else (1, request.method == "GET")


class Story:
    """It fills in the placeholders from where the descriptions say, and changes nothing else."""

    def __init__(self, api, time):
        self._api, self._time = api.with_key(*Permission, owner="a-game"), time
        create_staff(api.actor, "sam", PASSWORD, StaffRole.ADMIN)
        self._session, self._replies = log_in(api, "sam").json["token"], {}

    def tell(self, send):
        """`send(request, token)` gives the status and the text of the reply."""
        for request in requests_in(self._api.transport.descriptions):
            status, text = send(self._filled(request), self._token(request))
            if request.name == "requestSignIn":  # The story has no mail server.
                assert (status, "SIGN_IN_OFF" in text) == (404, True), text
                continue
            assert status < 300, (
                f"The example of {request.method} {request.template} got {status}: {text}\n"
                f"Mend it in app/api/*/examples.py. If it needs what another makes, put {request.name!r} "
                "after that one in PLOT, in tests/support/examples.py."
            )
            if text.startswith("{"):
                reply = self._replies[request.name] = json.loads(text)
                data = reply["data"] if isinstance(reply.get("data"), dict) else reply
                complaints = [
                    reply.get("meta", reply).get("warnings"),
                    data.get("rejected"),
                    data.get("refused"),
                ]
                assert not any(complaints), f"The example of {request.name} must draw no complaint: {text}"
            self._time.advance(seconds=1)
            if request.name in ("endLeaderboard", "approve", "claim", "correct", "uploadFile", "startImport"):
                run_jobs_but_deliveries()

    def _token(self, request):
        if request.template.startswith("/console"):
            return self._session
        is_for_members = request.operation.get("x-permission") == "a member token"
        return self._api.as_member("ann").token if is_for_members else self._api.token

    def _filled(self, request):
        def first(path):
            return self._api.get(path).data[0]["_id"]

        def payout():
            winner = "bob" if request.name == "reclaim" else "ann"
            payouts = self._api.get(f"{PERIOD}/payouts").data
            return next(each["_id"] for each in payouts if each["user"]["username"] == winner)

        def entry_request():
            team = "Red" if request.name == "acceptEntryRequest" else None
            own = {"entries": [{"user": "me", "team": team}]}
            self._api.as_member("ann").post("/v1/leaderboards/relay/entries", own)
            return self._api.get("/v1/entry-requests").data[0]["request"]["_id"]

        def with_sign_ups():
            return self._api.get("/v1/leaderboards/steady-effort").data["_id"]

        def sign_up():
            path = f"/v1/leaderboards/{with_sign_ups()}/sign-ups"
            self._api.as_guest().post(path, {"displayName": "Eve", "email": "eve@example.com"})
            return first(path)

        sources = {
            "LEADERBOARD_ID": with_sign_ups,
            "SIGN_UP_ID": sign_up,
            "CODE": lambda: self._api.post("/v1/users/ann/links").data["url"].partition("#code=")[2],
            "REQUEST_ID": entry_request,
            "REPORT_ID": lambda: report_with_photo(self._api, "ann", metric="miles"),
            "COMMUNITY_ID": lambda: self._api.community,
            "PAYOUT_ID": payout,
            "EVENT_ID": lambda: first("/v1/events"),
            "IMPORT_ID": lambda: first("/v1/imports"),
            "WEBHOOK_ID": lambda: first("/v1/webhooks"),
            "DELIVERY_ID": lambda: first(f"/v1/webhooks/{first('/v1/webhooks')}/deliveries"),
            "USERNAME": lambda: "sam",
            "PASSWORD": lambda: PASSWORD,
            "INSTALL_ID": lambda: self._replies["createInstall"]["installId"],
            "TICKET": lambda: self._replies["createTicket"]["ticket"],
            "ENDED_AT": lambda: iso(self._time.now()),
            "PLAYER_ID": lambda: str(self._replies["createUser"]["data"]["id"]),
        }

        def fill(value):
            is_placeholder = (
                isinstance(value, str) and f"| `{value}` |" in request.description["info"]["description"]
            )
            if not is_placeholder:
                return value
            assert value in sources, f"Say how to get {value} in `sources`, in tests/support/examples.py."
            return sources[value]()

        if isinstance(body := request.body, str):  # A file.
            body = body.encode()
        elif body:
            body = {name: fill(value) for name, value in json.loads(to_json(body)).items()}
        return request._replace(
            parameters={key: fill(value) for key, value in request.parameters.items()}, body=body
        )
