"""What holds for every route. They are read from the application, so a new one is covered at once."""

import re
from html import escape
from itertools import product
from typing import NamedTuple

import pytest

from app.actions.communities.staff import create_staff
from app.communities.staff import StaffRole
from app.maintenance.migrate import stored_kinds
from app.runs.run import Run
from app.storage.quotas import Quota
from tests.support import imports
from tests.support.api import Api, paying, prize, run_jobs
from tests.support.console import PASSWORD
from tests.support.contests import waiting_request
from tests.support.runs import Player, take_runs
from tests.support.self_reports import allow_reports, report_with_photo
from tests.support.staff import Visitor

MARKUP = "<xmp a=\"'>{{7*7}}"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
FILLED = {"reason": "Asked for", "revision": "2", "based_on": "2", "step": "confirm"}
NONSENSE = ("\x00", "9" * 5_000, MARKUP)
# What is read from the query or the form, by how the address ends.
INPUTS = {
    "GET": {
        "/staff": "page q kind",
        r"/boards/\w+": "q view",
        r"staff/boards/\w+/periods/\w+": "revision",
        r"members/.*/periods/\w+": "events",
        "/standings.csv": "revision",
        r"(staff|periods/\w+)/payouts|/webhooks/\w+": "state",
        "/campaigns/new": "example",
        "/entries": "q team",
        "/teams": "team",
        r"periods/\w+/groups": "tier",
        "/members": "q group status",
        "/events": "metric",
        "/self-reports": "state page",
        r"/scores/\w+": "day q",
        "/audit": "actor action member",
    },
    "POST": {
        "/new|/edit": "shown",
        "/entries": "members team",
        "/self-reports/accept": "reports only",
        r"/scores/\w+": "day entrants",
        r"/metrics/\w+/edit": "review max_value backdate_days",
        "/move": "team division",
        "/end": "grace",
        "/approve": "revision",
        r"periods/\w+/accept": "as_of",
        "/correct": "based_on disqualify",
        "/keys": "name permissions expires_on owner",
        "/webhooks": "url topics",
        "/settings": "origins",
        "/mail/test": "address",
        "/metrics": "name key type",
        "/groups": "name kind",
        "/logins": "username role",
        r"/members/(new|\w+/edit)": "username email badges roles",
        "/events/new": "metric value action",
        "/columns": "kind sheet encoding column_user time_zone occurred_at decimal",
        "/save": "name",
    },
}


class Route(NamedTuple):
    method: str
    address: str
    ids: list[str]


@pytest.fixture
def routes(api, time, receiver):
    """Each route, aimed at something that it could show or change. Whatever can be named is named MARKUP."""
    webhook = api.post("/v1/webhooks", {"url": receiver.url, "events": ["period.closed"]}).data
    role = api.post("/v1/roles", {"name": MARKUP}).data
    field = api.post(
        f"/v1/communities/{api.community}/user-fields", {"field": "spare", "name": MARKUP, "type": "text"}
    ).data
    member = api.user("ann", displayname=MARKUP, externalId=MARKUP, tier=MARKUP, roles=[MARKUP])
    trophy = prize(1, 100, prizeName=MARKUP, customFields=[{"name": MARKUP}])
    board = api.board(**paying(trophy, 50), name=MARKUP, description=MARKUP, requirePrizeApproval=True)
    api.events({"user": "ann", "value": 20, "id": MARKUP})
    api.score(bob=10, cy=10)
    board.post("/entries", {"entries": [{"user": "ann"}]})
    board.finish()
    board.post("/periods/all-time/approve")
    payout = board.payouts()["ann"]
    run_jobs()
    assert board.correct(disqualify=["bob"], reason=MARKUP).status < 300
    take_runs(api, externalValidator=True)
    Player(api, MARKUP + "r", time).run(500)
    api.with_key("wallet", name=MARKUP, owner=MARKUP)
    api.put("/v1/import-mappings/our-steps", {"sheet": MARKUP})
    file = f"user,metric,value,occurredAt,{MARKUP}\nann,points,1,2026-10-01T09:00Z,{MARKUP}"
    allow_reports(api)
    door = api.board(entry={"signUp": "approval"})
    door.post("/sign-ups", {"displayName": MARKUP, "email": "dee@example.com"})
    ids = {
        "sign_up_id": door.get("/sign-ups").data[0]["_id"],
        "import_id": imports.sent(api, file, f"name={MARKUP}&dryRun=true")["_id"],
        "mapping_name": "our-steps",
        "board_id": board.id,
        "period_id": board.get("/periods/all-time").data["_id"],
        "member_id": member["_id"],
        "payout_id": payout["_id"],
        "event_id": api.get("/v1/events?user=ann&metric=points").data[0]["_id"],
        "key_id": api.get("/v1/audit?action=keys.create").data[0]["target"],
        "webhook_id": webhook["_id"],
        "delivery_id": api.get(f"/v1/webhooks/{webhook['_id']}/deliveries").data[0]["_id"],
        "group_id": role["_id"],
        "field_id": field["_id"],
        "report_id": report_with_photo(api, "ann", note=MARKUP),
        "login_id": str(create_staff(api.actor, MARKUP, PASSWORD, StaffRole.VIEWER).id),
        "run_id": str(Run.one().id),
        "request_id": waiting_request(api, "ann", MARKUP),
    }
    choices = {name: [value] for name, value in ids.items()} | {
        "number": [2],
        "switch": ["disable", "enable"],
        "change": ["suspend", "reinstate"],
        "role": ["admin"],
        "file_format": ["csv", "xlsx"],
        "verdict": ["accept", "reject"],
    }
    return [
        Route(method, rule.build(values)[1], [ids[name] for name in rule.arguments if name in ids])
        for rule in api.transport.app.url_map.iter_rules()
        if rule.endpoint.startswith("staff.")
        for method in rule.methods & {"GET", "POST"}
        for picked in product(*(choices[name] for name in rule.arguments))
        for values in [dict(zip(rule.arguments, picked, strict=True))]
    ]


def everything_stored():
    """Apart from the count of requests."""
    kinds = (kind for kind in stored_kinds() if kind is not Quota)
    return {kind.__name__: kind.collection().find().sort("_id").to_list() for kind in kinds}


def test_only_an_admin_of_the_community_changes_anything_and_only_from_its_own_forms(
    api, admin, viewer, routes
):
    stranger = Visitor.on_staff(Api.of_new_community(api.transport))
    outsiders = [Visitor(api.transport, secret) for secret in (None, api.token, api.as_member("ann").token)]
    posts = [route.address for route in routes if route.method == "POST"]
    before = everything_stored()

    for (method, address, _), outsider in product(routes, outsiders):
        page = outsider.send(method, address, follow_redirects=False)
        assert (page.status, page.headers["Location"].partition("?")[0]) == (303, "/staff/sign-in"), address
    for address in posts:
        own = FILLED | {"token": admin.token}
        assert "only reads" in viewer.post(address, FILLED | {"token": viewer.token}).text, address
        for page in (
            admin.post(address, FILLED),
            admin.post(address, FILLED | {"token": viewer.token}),
            admin.post(address, own, headers={"Sec-Fetch-Site": "same-site"}),
        ):
            assert (page.status, "Go back to its page" in page.text) == (403, True), address
    for method, address, ids in routes:
        if ids:
            assert stranger.send(method, address, data=FILLED | {"token": stranger.token}).status == 404, (
                address
            )
        elif method == "GET":
            page = stranger.get(address)
            assert page.status == 200
            assert "xmp" not in page.html, address
            assert not [each for route in routes for each in route.ids if each in page.html], address

    assert everything_stored() == before
    assert len(posts) > 20
    # The same requests do get through for an admin. The webhook is deleted last, as others need it.
    for address in sorted(posts, key=lambda address: address.endswith("/delete")):
        # Whichever verdict comes second finds the request gone.
        allowed = (200, 404) if "/sign-ups/" in address or "/entry-requests/" in address else (200, 400, 409)
        assert admin.post(address, FILLED | {"token": admin.token}).status in allowed, address
    assert everything_stored() != before


def test_a_scorekeeper_reaches_only_the_queue_and_the_grid(api, routes):
    keeper, before = Visitor.on_staff(api, "scorekeeper"), everything_stored()

    for method, address, _ in routes:
        page = keeper.send(method, address, data=FILLED | {"token": keeper.token})
        is_theirs = re.match("/staff($|/self-reports|/scores)", address)
        assert page.status == (403 if not is_theirs else 200 if method == "GET" else 400), address

    assert everything_stored() == before


def test_every_page_keeps_text_as_text_under_a_strict_policy(api, admin, viewer, routes):
    marked = 0
    for address in (route.address for route in routes if route.method == "GET"):
        page, read_only = admin.get(address), viewer.get(address)
        is_a_form = address.endswith(("/new", "/edit", "/correct"))
        assert (page.status, read_only.status) == (200, 403 if is_a_form else 200), address
        assert read_only.actions == [], address
        for each in (page, read_only):
            assert each.headers["Content-Security-Policy"] == POLICY
            assert each.headers["Cache-Control"] == "no-store"
        if not address.endswith((".csv", ".xlsx", ".jpg")):
            assert not re.search(r'<xmp|<style|<script(?! src="/)|<[^>]* (style|on\w+)=', page.html), address
            marked += escape(MARKUP, quote=False)[:7] in page.html
    assert marked > 15


def test_nonsense_in_an_address_or_a_form_is_refused_in_words(admin, routes):
    for method, address, ids in routes:
        sent = FILLED | {"token": admin.token}
        for wrong in ids:
            page = admin.send(method, address.replace(wrong, "%00"), data=sent)
            assert (page.status, "There is nothing here" in page.text) == (404, True), address
        read = (names for ending, names in INPUTS[method].items() if re.search(f"({ending})$", address))
        for name, value in product(" ".join(read).split(), NONSENSE):
            values = {"query_string": {name: value}} if method == "GET" else {"data": sent | {name: value}}
            page = admin.send(method, address, **values)
            assert page.status in (200, 400), (address, name, value)
            assert page.status == 200 or 'role="alert"' in page.html, (address, name, value)
            assert "<xmp" not in page.html, (address, name)
        if re.search(r"/(cancel|reclaim|void|suspend|erase|runs/\w+/(accept|reject))$", address):
            assert "The reason cannot hold" in admin.post(address, sent | {"reason": "\x00"}).text, address
