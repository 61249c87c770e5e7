"""`laurel community`, `key`, `staff`, `jobs` and `verify`."""

import json

import pytest

from app.actions.communities.staff import log_in
from app.errors import UnauthenticatedError
from app.ledger.wallets import Wallet
from app.maintenance.migrate import Format
from tests.support.api import Api, paying


@pytest.fixture
def as_json(laurel):
    """Parses all of standard output, and so fails on anything but one JSON value."""

    def run(*arguments, status=0, **options):
        result = laurel(*arguments, "--json", **options)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    return run


def test_a_new_community_comes_with_a_key_that_works(laurel, as_json, transport):
    assert (as_json("community", "list"), laurel("community", "list").stdout) == ([], "There are none.\n")
    created = as_json("community", "create", "Café Zoë")
    assert list(created) == ["communityId", "apiKey"]
    assert Api(transport, *created.values()).get("/v1/community").data["name"] == "Café Zoë"
    assert [each["communityId"] for each in as_json("community", "list")] == [created["communityId"]]
    assert (
        laurel("community", "list").stdout.splitlines()[1].startswith(f"{created['communityId']}  Café Zoë")
    )


def test_a_key_has_its_permissions_until_it_expires_or_is_revoked(laurel, as_json, api, time):
    create = ("key", "create", "--community", api.community, "--permission", "leaderboard")
    lasting, expiring = as_json(*create), as_json(*create, "--expires-at", "2026-10-02T00:00:00Z")

    def statuses(path="/v1/leaderboards"):
        return [api.using(each["apiKey"]).get(path).status for each in (lasting, expiring)]

    assert (statuses(), statuses("/v1/webhooks")) == ([200, 200], [403, 403])
    time.advance(days=1)
    assert statuses() == [200, 401]
    as_json("key", "revoke", lasting["keyId"])
    assert statuses() == [401, 401]
    listed = {each["keyId"]: each for each in as_json("key", "list", "--community", api.community)}
    assert listed[lasting["keyId"]]["revokedAt"]
    assert lasting["apiKey"] not in str(listed) + laurel("key", "list", "--community", api.community).stdout


def test_a_staff_login_can_be_made_disabled_and_let_back_in(as_json, api):
    within = ("--community", api.community)
    as_json(
        "staff", "create", "sam", *within, "--role", "viewer", "--password-stdin", input="first secret \n"
    )
    assert log_in("sam", "first secret ", "127.0.0.1").credential.role == "viewer"
    assert as_json("staff", "disable", "sam")["disabledAt"]
    with pytest.raises(UnauthenticatedError):
        log_in("sam", "first secret ", "127.0.0.1")
    as_json("staff", "password", "sam", "--password-stdin", input="second secret")
    log_in("sam", "second secret", "127.0.0.1")
    assert [(each["username"], each["disabledAt"]) for each in as_json("staff", "list", *within)] == [
        ("sam", None)
    ]


def test_jobs_run_pays_what_is_due_and_verify_finds_what_differs(laurel, as_json, api):
    board = api.board(**paying(100))
    api.score(ann=1)
    board.post("/end")
    assert as_json("jobs", "run", "--recount") == {"failing": []}
    assert api.coins("ann") == [100]
    assert as_json("verify") == {"ok": True, "problems": []}

    Wallet.collection().delete_many({})
    (problem,) = as_json("verify", "--community", api.community, status=1)["problems"]
    assert "wallet" in problem
    assert laurel("verify").stdout == f"{problem}\n"


def test_a_mistake_is_named_on_standard_error_alone(laurel, api):
    within = f"--community {api.community}"
    mistakes = {
        "verify --community nope": "No community has the id nope",
        f"key create {within} --permission everything": "'everything' is not one of",
        f"key create {within} --permission wallet --expires-at tomorrow": "must be an ISO 8601 time",
        "key revoke nope": "No API key has that id",
        f"staff create sam {within} --role admin --password-stdin": "A password is 8 to",
        "staff disable nobody": "No staff login is called nobody",
        f"community create {'x' * 101}": "1 to 100 characters",
    }
    for command, cause in mistakes.items():
        result = laurel(*command.split(), "--json", input="short")
        assert (bool(result.exit_code), result.stdout) == (True, "")
        assert cause in result.stderr


def test_a_database_of_a_newer_format_is_refused(laurel):
    Format.objects.update(inc__version=1)
    try:
        assert "Upgrade Laurel" in laurel("community", "list").stderr
    finally:
        Format.objects.update(dec__version=1)
