"""Who sees what."""

from tests.support.api import MONTHLY, paying, prize


def visible(caller, query=""):
    return [board["slug"] for board in caller.get(f"/v1/leaderboards?{query}").data]


def readings(board, *users, blurred=()):
    """Every way in which a member or a guest can ask for rows. Those of the `blurred` are not found."""
    named = ",".join((*users, *blurred))
    paths = ["/standings", "/standings?timeFilter=daily", "/prize-preview", "/periods/all-time/standings"]
    paths += [f"/standings?users={named}", f"/periods/all-time/standings?users={named}"]
    answers = [board.get(path) for path in [*paths, *(f"/standings/{user}" for user in users)]]
    assert {answer.status for answer in answers} == {200}
    refused = [board.get(f"/standings/{user}") for user in blurred]
    assert all(answer.refusal == (404, "NOT_RANKED") for answer in refused)
    return "".join(answer.text for answer in answers + refused)


def test_a_member_sees_enabled_leaderboards_that_list_them_to_view_or_to_rank(api):
    api.post("/v1/roles", {"name": "VIP"})
    api.post("/v1/tags", {"name": "pro"})
    api.user("ann", roles=["VIP"], tags=["pro"])
    api.user("bob")
    only_bob = {
        "allowedRolesToRank": [],
        "allowedRolesToView": [],
        "allowedUsersToRank": ["bob"],
        "allowedUsersToView": ["bob"],
    }
    for slug, lists in {
        "role": {"allowedRolesToView": ["VIP"]},
        "tag": {"allowedTagsToView": ["pro"]},
        "user": {"allowedUsersToView": ["ann"]},
        "ranked": {"allowedRolesToRank": ["VIP"]},
        "others": {},
        "disabled": {"allowedRolesToView": ["@all"], "isEnabled": False},
    }.items():
        api.board(slug=slug, **only_bob | lists)
    ann = api.as_member("ann")

    assert visible(ann) == ["role", "tag", "user", "ranked"]
    assert "bob" not in ann.get("/v1/leaderboards").text
    assert ann.get("/v1/leaderboards/disabled/standings").refusal == (404, "LEADERBOARD_NOT_FOUND")
    api.patch("/v1/users/ann", {"roles": []})
    assert visible(ann) == ["tag", "user"]
    assert len(visible(api)) == 6


def test_a_guest_needs_both_the_community_and_the_leaderboard_to_allow_it(api):
    shown = api.board(slug="shown", isPreviewEnabled=True)
    hidden = [api.board(), api.board(isPreviewEnabled=True, isEnabled=False)]
    guest, community = api.as_guest(), f"communityId={api.community}"
    assert guest.get(shown.path).refusal == (401, "AUTH_API_KEY_REQUIRED")

    api.patch("/v1/community", {"allowGuestPreview": True})

    assert visible(guest, community) == ["shown"]
    assert guest.get(shown.path).data == guest.get(f"/v1/leaderboards/shown?{community}").data
    for path in ("/v1/leaderboards", "/v1/leaderboards/shown", *(board.path for board in hidden)):
        assert guest.get(path).refusal == (401, "AUTH_API_KEY_REQUIRED")
    api.patch("/v1/community", {"allowGuestPreview": False})
    assert guest.get(f"{shown.path}/standings").status == 401


def test_rows_below_the_top_are_blurred_on_every_route_except_ones_own(api):
    api.patch("/v1/community", {"allowGuestPreview": True})
    board = api.board(
        **paying(prize((1, 4), 1)),
        topRankOnly=True,
        topRankLimit=1,
        isPreviewEnabled=True,
        allowedTimeFilters=["daily"],
    )
    api.score(leader=900.25, hidden=800.75, own=700.25, tied=700.25)
    as_member, as_guest = board.seen_by(api.as_member("own")), board.seen_by(api.as_guest())

    for close in (lambda: None, board.finish):
        close()
        assert "hidden" in readings(board, "hidden")
        seen = (
            readings(as_member, "me", blurred=["hidden"]) + as_member.get("/periods/all-time/explain/me").text
        )
        assert [word for word in ("leader", "hidden", "800.75", '"own"', "tied") if word in seen] == [
            "leader",
            '"own"',
        ]
        assert "700.25" not in readings(as_guest, blurred=["own"])
        assert as_member.rows()[1::2] == [{"rank": 2, "blurred": True}, {"rank": 4, "blurred": True}]


def test_details_are_masked_for_everyone_but_a_key_and_their_owner(api):
    api.field("city", "text")
    secret = api.user(
        "annabelle", displayname="Annabelle Lee", email="belle@mail.example", externalId="acct-9"
    )
    masks = [{"field": field, "display": "partial"} for field in ("username", "displayName", "city")]
    board = api.board(
        **paying(2, 1),
        userInformationDisplay=masks,
        displayedColumns=["email", "city"],
        allowedTimeFilters=["daily"],
    )
    api.score(annabelle=1, robert=1)
    api.post(
        f"/v1/communities/{api.community}/users/annabelle/user-fields/city/histories", {"value": "Montevideo"}
    )
    as_other = board.seen_by(api.as_member("robert"))

    for close in (lambda: None, board.finish):
        close()
        assert board.rows()[0]["columns"] == {"email": "belle@mail.example", "city": "Montevideo"}
        seen = readings(as_other, secret["_id"]) + as_other.get("/periods/all-time/explain/me").text
        assert [word for word in ("belle", "Lee", "acct-9", "externalId", "video") if word in seen] == []

    masked, own = as_other.rows()
    assert (masked["user"]["username"], masked["columns"]) == ("an***", {"email": "be***", "city": "Mo***"})
    assert own["user"]["username"] == "robert"
    for name in ("annabelle", "belle@mail.example", "acct-9"):
        assert as_other.get(f"/standings/{name}").refusal == (404, "USER_NOT_FOUND")


def test_an_email_is_masked_unless_the_leaderboard_says_to_show_it(api):
    api.user("ann@mail.example", email="ann@mail.example")
    board = api.board(displayedColumns=["email"])
    api.score(**{"ann@mail.example": 2, "bob": 1})
    as_bob = board.seen_by(api.as_member("bob"))

    assert "mail.example" not in as_bob.get("/standings").text
    board.edit(userInformationDisplay=[{"field": "email", "display": "full"}])
    assert as_bob.rows()[0]["columns"] == {"email": "ann@mail.example"}


def test_a_member_reads_only_their_own_payout_and_explanation_without_staff_notes(api):
    board = api.board(**paying(100, 50))
    api.score(ann=2, bob=1)
    board.finish()
    board.correct(prizes=[prize((1, 2), 100)], reason="A note for staff")
    as_bob = board.seen_by(api.as_member("bob"))

    assert list(as_bob.payouts()) == ["bob"]
    assert as_bob.api.get(f"/v1/payouts/{board.payouts()['ann']['_id']}").status == 404
    assert as_bob.get("/periods/all-time/explain/ann").status == 403
    assert "for staff" in board.get("/periods/all-time/explain/bob").text
    assert "for staff" not in as_bob.get("/periods/all-time/explain/bob").text


def test_a_member_reads_a_leaderboard_in_their_language(api):
    def known_in(**texts):
        return [{"languageCode": code.replace("_", "-"), "translation": text} for code, text in texts.items()]

    translations = {
        "name": known_in(de="Pokal", pt_BR="Copa", pt_PT="Taça"),
        "description": known_in(de="Hallo"),
    }
    board = api.board(**MONTHLY, name="Cup", description="Hello", translations=translations)
    api.user("ann")
    as_ann = board.seen_by(api.as_member("ann"))

    for languages, texts in {
        "de-CH": ("Pokal", "Hallo"),
        "fr, de;q=0.5, pt-pt;q=0.8": ("Taça", "Hallo"),
        "pt": ("Copa", "Hello"),
        "de;q=0, *": ("Cup", "Hello"),
        "": ("Cup", "Hello"),
    }.items():
        answer = as_ann.get(headers={"Accept-Language": languages})
        assert (answer.data["name"], answer.data["description"]) == texts, languages
        assert "Accept-Language" in answer.headers["Vary"]
