"""A community's settings, keys, roles, tags, user fields and audit log."""

from datetime import timedelta

from app.actions.communities.keys import list_keys, revoke_key
from app.communities.credentials import Credential
from tests.support.api import definition


def test_a_community_keeps_guests_out_until_it_is_told_otherwise(api):
    before = api.with_key("webhooks").get("/v1/community").data

    after = api.patch("/v1/community", before | {"allowGuestPreview": True})

    assert (before["_id"], before["allowGuestPreview"]) == (api.community, False)
    assert after.data == api.get("/v1/community").data == before | {"allowGuestPreview": True}


def test_a_key_is_stored_only_as_a_hash(api):
    assert api.token.rpartition("_")[2] not in str(list(Credential.collection().find()))


def test_a_key_stops_working_when_it_expires_or_is_revoked(api, time):
    expiring = api.with_key("leaderboard", expires_at=time.now() + timedelta(days=1))
    revoked = api.with_key("leaderboard")
    assert expiring.get("/v1/leaderboards").status == revoked.get("/v1/leaderboards").status == 200

    revoke_key(api.actor, str(list_keys(api.actor.community)[-1].id))
    assert revoked.get("/v1/leaderboards").refusal == (401, "AUTH_API_KEY_INVALID")
    assert expiring.get("/v1/leaderboards").status == 200
    time.advance(days=1)
    assert expiring.get("/v1/leaderboards").refusal == (401, "AUTH_API_KEY_INVALID")


def test_each_credential_has_its_own_rate_limit(api, time, configure):
    busy, quiet = api.with_key("leaderboard"), api.with_key("leaderboard")
    configure(rate_limit="3/hour")

    assert [busy.get("/v1/leaderboards").status for _ in range(4)] == [200, 200, 200, 429]
    refused = busy.post("/v1/leaderboards", definition())

    assert refused.refusal == (429, None)
    assert busy.get("/v1/leaderboards").refusal == (429, "RATE_LIMITED")
    assert quiet.get("/v1/leaderboards").data == []
    time.advance(seconds=int(refused.headers["Retry-After"]))
    assert busy.get("/v1/leaderboards").status == 200


def test_roles_and_tags_are_made_listed_and_deleted(api):
    for kind, built_in in (("role", ["@all"]), ("tag", [])):
        path = f"/v1/{kind}s"
        assert api.post(path, {"name": "EU/West"}).status == 201
        assert api.post(path, {"name": "EU/West"}).refusal == (409, f"{kind.upper()}_EXISTS")
        assert [each["name"] for each in api.get(path).data] == [*built_in, "EU/West"]
        api.user(kind, **{f"{kind}s": ["EU/West"]})

        assert api.delete(f"{path}/EU/West").status == 200
        assert api.delete(f"{path}/EU/West").refusal == (404, f"{kind.upper()}_NOT_FOUND")
        api.post(path, {"name": "EU/West"})
        assert api.get(f"/v1/users/{kind}").data[f"{kind}s"] == []
    assert api.delete("/v1/roles/@all").status == 400


def test_a_tag_cannot_be_deleted_while_a_leaderboard_names_it(api):
    api.post("/v1/tags", {"name": "staff"})
    board = api.board(slug="cup", excludedFromPrizes={"tags": ["staff"]})

    answer = api.delete("/v1/tags/staff")

    assert (answer.refusal, "cup" in answer.detail) == ((409, "TAG_IN_USE"), True)
    board.edit(excludedFromPrizes=None)
    assert api.delete("/v1/tags/staff").status == 200


def test_a_user_field_needs_a_free_key_and_a_known_type(api):
    path = f"/v1/communities/{api.community}/user-fields"

    answer = api.post(path, {"field": "volume", "name": "Trading volume", "type": "number"})

    assert answer.status == 201
    assert api.board(rankingField="volume").created["rankBy"] == "volume"
    assert api.post(path, {"field": "volume", "type": "text"}).refusal == (409, "FIELD_EXISTS")
    for field, type in (("coins", "number"), ("two words", "number"), ("a:b", "number"), ("fine", "colour")):
        assert api.post(path, {"field": field, "type": type}).refusal == (400, "VALIDATION_FAILED")
    assert [each["field"] for each in api.get(path).data] == ["points", "volume"]


def test_the_audit_log_says_who_changed_what_and_leaves_out_what_was_refused(api):
    key = f"key:{list_keys(api.actor.community)[0].id}"
    board = api.board(slug="cup")
    api.post("/v1/leaderboards", definition(slug="cup"))
    board.edit(graceMinutes=30)
    api.user("ann")
    api.patch("/v1/users/ann", {"status": "suspended"})
    board.post("/end")
    api.delete(board.path)

    entries = api.get(f"/v1/audit?actor={key}").data

    assert [entry["action"] for entry in reversed(entries)] == [
        "fields.create",
        "campaigns.create",
        "campaigns.update",
        "users.create",
        "users.update",
        "campaigns.end",
        "campaigns.delete",
    ]
    (edit,) = api.get("/v1/audit?action=campaigns.up").data
    assert (edit["target"], edit["details"]) == (
        board.id,
        {"slug": "cup", "changed": ["grace_minutes"], "changes": {"grace_minutes": {"from": None, "to": 30}}},
    )


def test_the_audit_log_finds_all_about_a_member_and_forgets_their_details_with_them(api):
    ann = api.user("ann", email="ann@example.com")
    api.score(ann=5, bob=5)
    api.patch("/v1/users/ann", {"email": "lee@example.com", "status": "suspended", "reason": "Used a bot"})
    api.put("/v1/users", {"users": [{"username": "ann", "status": "active"}]})
    api.patch("/v1/users/bob", {"status": "suspended"})
    api.post(f"/v1/events/{api.get('/v1/events?user=ann').data[0]['_id']}/void", {"reason": "The bot's"})

    void, upsert, update, create = api.get("/v1/audit?user=ann").data

    assert (void["action"], create["action"]) == ("events.void", "users.create")
    assert void["details"]["value"] == api.get("/v1/events?user=ann").data[0]["value"]
    assert upsert["details"]["reinstated"] == [ann["_id"]]
    assert update["details"]["reason"] == "Used a bot"
    assert update["details"]["changes"] == {
        "email": {"from": "ann@example.com", "to": "lee@example.com"},
        "status": {"from": "active", "to": "suspended"},
    }
    api.delete("/v1/users/ann")
    erased = api.get(f"/v1/audit?user={ann['_id']}")
    assert (erased.meta["total"], "example.com" in erased.text) == (5, False)


def test_a_field_can_be_deleted_only_while_nothing_rests_on_it(api):
    path = f"/v1/communities/{api.community}/user-fields"
    for key in ("ranked", "shown", "scored", "typo"):
        api.field(key)
    api.board(rankingField="ranked", displayedColumns=["user", "shown"])
    api.events({"user": "ann", "metric": "scored", "value": 1})

    for key in ("ranked", "shown", "scored"):
        assert api.delete(f"{path}/{key}").refusal == (409, "FIELD_IN_USE"), key
    assert api.delete(f"{path}/typo").data["field"] == "typo"

    assert (
        api.events({"user": "ann", "metric": "typo", "value": 1})["rejected"][0]["code"] == "UNKNOWN_METRIC"
    )
    assert api.delete(f"{path}/typo").refusal == (404, "FIELD_NOT_FOUND")


def test_unknown_routes_and_methods_answer_in_the_envelope(api):
    assert api.get("/v1/nothing").refusal == (404, "NOT_FOUND")
    assert api.put("/v1/leaderboards").refusal == (405, "METHOD_NOT_ALLOWED")
