"""Members, one by one and in bulk."""

from functools import partial

from app.maintenance.migrate import stored_kinds
from tests.support.api import paying, prize
from tests.support.racing import at_once


def usernames(api, query=""):
    return [user["username"] for user in api.get(f"/v1/users?limit=100&{query}").data]


def test_a_new_member_has_ids_groups_and_an_empty_wallet(api):
    role = api.post("/v1/roles", {"name": "VIP"}).data
    api.post("/v1/tags", {"name": "gold"})
    profile = {"username": "Ann", "email": "ann@mail.example", "displayname": "Ann Lee", "externalId": "1001"}

    answer = api.post("/v1/users", profile | {"roles": [role["_id"], "@all"], "tags": ["gold"]})

    expected = profile | {"roles": ["VIP"], "tags": ["gold"], "status": "active", "coins": 0, "xp": 0}
    assert answer.status == 201
    assert {name: answer.data[name] for name in expected} == expected
    assert answer.data["id"] > 10**12
    assert "warnings" not in (again := api.patch("/v1/users/Ann", answer.data)).meta
    assert again.data == answer.data


def test_a_member_is_found_by_any_of_their_names(api):
    ann = api.user("Ann/Straße", email="ann@mail.example", externalId="Acct-1")

    for name in (ann["_id"], ann["id"], "Acct-1", "ANN/STRAẞE", "ANN@mail.example", "externalId:Acct-1"):
        assert api.get(f"/v1/users/{name}").data == ann
    for name in ("acct-1", "username:Acct-1", "0" * 24, "9" * 5000, "%00", "id:²"):
        assert api.get(f"/v1/users/{name}").refusal == (404, "USER_NOT_FOUND")


def test_an_accent_names_the_same_member_however_it_is_saved(api):
    member = api.user("Bj\u00f6rn", displayname="Zoe\u0308")

    api.events({"user": "bjo\u0308rn", "value": 1})

    assert api.get("/v1/users").data == [member]
    assert api.get("/v1/users?search=zo%C3%AB").data == [member]


def test_a_sharp_s_makes_another_name_and_a_kind_of_space_does_not(api):
    board = api.board()
    scores = {"Groß": 5, "Gross": 3, "GROẞ": 1, "Zoë Müller": 10, "Zoë\xa0Müller": 10, " zoë  müller": 1}

    api.events(*({"user": user, "value": value} for user, value in scores.items()))

    ranked = [(row["user"]["username"], row["score"]) for row in board.get("/standings").data]
    assert ranked == [("Zoë Müller", 21), ("Groß", 6), ("Gross", 3)]
    assert api.post("/v1/users", {"username": "Zoë\u202fMüller"}).refusal == (409, "USER_EXISTS")


def test_a_name_that_fits_two_members_must_say_its_kind(api):
    by_name, by_account = api.user("1001"), api.user("bob", externalId=1001)

    answer = api.get("/v1/users/1001")

    assert answer.refusal == (400, "AMBIGUOUS_USER")
    assert "username:1001 or externalId:1001" in answer.detail
    assert api.get("/v1/users/username:1001").data == by_name
    assert api.get("/v1/users/externalId:1001").data == by_account
    assert api.events({"user": 1001, "value": 1})["rejected"][0]["code"] == "AMBIGUOUS_USER"


def test_a_refused_profile_names_its_field_and_stores_nothing(api):
    api.user("ann", email="ann@mail.example", externalId="1")
    bob = api.user("bob")

    for profile, refusal in (
        ({"username": "ANN"}, (409, "USER_EXISTS")),
        ({"email": "Ann@mail.example"}, (409, "USER_EXISTS")),
        ({"externalId": 1}, (409, "USER_EXISTS")),
        ({"roles": ["nothing"]}, (400, "UNRESOLVED_REFERENCE")),
        ({"username": ""}, (400, "VALIDATION_FAILED")),
        ({"email": "nowhere"}, (400, "VALIDATION_FAILED")),
        ({"status": "deleted"}, (400, "VALIDATION_FAILED")),
        ({"badges": "one"}, (400, "VALIDATION_FAILED")),
    ):
        for answer in (
            api.post("/v1/users", {"username": "cy"} | profile),
            api.patch("/v1/users/bob", profile),
        ):
            assert answer.refusal == refusal
            assert next(iter(profile)) in answer.detail
    assert api.get("/v1/users").data[1:] == [bob]


def test_a_display_name_under_the_spelling_of_a_row_is_not_dropped_in_silence(api):
    answer = api.post("/v1/users", {"username": "ann", "displayName": "Ann"})

    assert answer.meta["warnings"][0].endswith("Did you mean displayname?")


def test_requests_that_race_for_a_username_make_one_member(api):
    created = at_once(*[partial(api.post, "/v1/users", {"username": "ann"})] * 4)
    at_once(
        *[partial(api.score, bob=1)] * 3,
        *[partial(api.put, "/v1/users", {"users": [{"username": "bob"}]})] * 3,
    )

    assert sorted(answer.status for answer in created) == [201, 409, 409, 409]
    assert usernames(api) == ["ann", "bob"]


def test_a_renamed_member_frees_the_old_name(api):
    api.user("ann", email="ann@mail.example")

    renamed = api.patch("/v1/users/ann", {"username": "anna", "email": None, "tier": "Gold", "level": 3}).data

    assert (renamed["username"], renamed["email"], renamed["tier"], renamed["level"]) == (
        "anna",
        None,
        "Gold",
        3,
    )
    assert api.user("ann", email="ann@mail.example")["_id"] != renamed["_id"]


def test_a_bulk_write_matches_by_external_id_then_username_and_rejects_rows_alone(api):
    api.user("ann", externalId="1")
    api.user("bob")
    users = [
        {"externalId": "1", "username": "anna"},
        {"username": "BOB", "externalId": "2"},
        {"username": "cy"},
        {"username": "cy", "tier": "Gold"},
        {"username": "anna", "externalId": "3"},
        {"externalId": "4"},
        {"username": "di", "roles": ["nothing"]},
        "di",
    ]

    reply = api.put("/v1/users", {"users": users}).data

    assert (reply["created"], reply["updated"]) == (1, 3)
    assert [(each["index"], each["code"]) for each in reply["rejected"]] == [
        (4, "USER_EXISTS"),
        (5, "VALIDATION_FAILED"),
        (6, "UNRESOLVED_REFERENCE"),
        (7, "VALIDATION_FAILED"),
    ]
    assert [(each["username"], each["externalId"], each["tier"]) for each in api.get("/v1/users").data] == [
        ("anna", "1", None),
        ("BOB", "2", None),
        ("cy", None, "Gold"),
    ]


def test_a_bulk_write_takes_a_thousand_members_and_no_more(api):
    users = [{"username": f"m{number}"} for number in range(1001)]

    assert api.put("/v1/users", {"users": users}).refusal == (400, "VALIDATION_FAILED")
    assert api.put("/v1/users", {"users": users[1:]}).data == {"created": 1000, "updated": 0, "rejected": []}
    assert api.get("/v1/users").meta["total"] == 1000


def test_members_are_searched_by_an_id_or_the_start_of_a_name(api):
    api.user("ann", displayname="Ann van Lee", externalId="77")
    api.user("annex", email="post@mail.example")

    for search, found in {
        "AN": ["ann", "annex"],
        "lee an": ["ann"],
        "post@": ["annex"],
        "77": ["ann"],
        ".*": [],
    }.items():
        assert usernames(api, f"search={search}") == found


def test_an_erased_member_leaves_an_anonymous_row_and_no_trace_of_the_person(api):
    api.field("city", "text")
    api.user("zelda", email="zelda@mail.example", displayname="Zelda Z", externalId="zelda-1")
    board = api.board(displayedColumns=["city"], **paying(prize(1, 100, customFields=[{"name": "address"}])))
    live = api.board(displayedColumns=["city"])
    api.score(zelda=9, bob=5)
    api.post(
        f"/v1/communities/{api.community}/users/zelda/user-fields/city/histories", {"value": "Zeldaville"}
    )
    board.finish()
    token = api.as_member("zelda")
    token.post(f"/v1/payouts/{board.payouts()['zelda']['_id']}/claim", {"fields": {"address": "1 Zelda St"}})

    assert api.delete("/v1/users/zelda").status == 200

    assert board.table("all-time") == [(1, "Deleted member", 9), (2, "bob", 5)]
    assert live.table() == [(1, "bob", 5)]
    assert usernames(api) == ["bob"]
    assert token.get("/v1/leaderboards").status == 401
    assert [kind for kind in stored_kinds() if "zelda" in str(list(kind.collection().find())).lower()] == []
    assert api.problems() == []


def test_a_token_lasts_as_long_as_asked_and_only_while_its_member_is_active(api, time):
    api.user("ann")
    answer = api.post("/v1/users/ann/tokens", {"expiresInSeconds": 600})
    ann = api.using(answer.data["token"])

    assert (answer.status, answer.data["expiresAt"][:15]) == (201, "2026-10-01T12:1")
    api.patch("/v1/users/ann", {"status": "suspended"})
    assert ann.get("/v1/leaderboards").refusal == (403, "USER_SUSPENDED")
    assert api.post("/v1/users/ann/tokens").refusal == (409, "USER_SUSPENDED")
    api.patch("/v1/users/ann", {"status": "active"})
    assert ann.get("/v1/leaderboards").status == 200
    time.advance(minutes=10)
    assert ann.get("/v1/leaderboards").refusal == (401, "AUTH_API_KEY_INVALID")


def test_members_are_listed_by_tag_role_and_status(api):
    gold = api.post("/v1/tags", {"name": "gold"}).data["_id"]
    api.post("/v1/roles", {"name": "VIP"})
    api.user("ann", tags=["gold"], roles=["VIP"])
    api.user("bob", tags=["gold"], status="suspended")
    api.user("cat", roles=["VIP"])
    api.user("dan", tags=["gold"])
    api.delete("/v1/users/dan")

    for query, expected in {
        "tag=gold": ["ann", "bob"],
        f"tag={gold}&search=b": ["bob"],
        "role=VIP": ["ann", "cat"],
        "role=VIP&tag=gold": ["ann"],
        "role=@all": ["ann", "bob", "cat"],
        "status=active": ["ann", "cat"],
        "status=suspended&tag=gold": ["bob"],
    }.items():
        assert usernames(api, query) == expected, query
    for name, value in (("tag", "VIP"), ("role", "nobody"), ("status", "deleted")):
        answer = api.get(f"/v1/users?{name}={value}")
        assert answer.data == []
        assert [warning.startswith(f"{name} {value} ") for warning in answer.meta["warnings"]] == [True]


def test_revoking_ends_every_token_of_one_member_at_once(api):
    board = api.board()
    api.score(ann=1, bob=2)
    holders = [api.as_member(name) for name in ("ann", "ann", "bob")]

    def statuses():
        return [board.seen_by(each).get("/standings").status for each in holders]

    assert statuses() == [200, 200, 200]
    assert api.post("/v1/users/ann/tokens/revoke").data == {"revoked": 2}
    assert api.post("/v1/users/ann/tokens/revoke").data == {"revoked": 0}
    holders.append(api.as_member("ann"))
    assert statuses() == [401, 401, 200, 200]
