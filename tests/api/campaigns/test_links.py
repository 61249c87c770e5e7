from app.maintenance.migrate import stored_kinds
from tests.support.access import code_for, home, signed_in, trade
from tests.support.api import Api
from tests.support.public_board import act, won_by_ann, words


def test_a_link_opens_sessions_of_30_days_on_each_device_until_it_expires(api, time):
    api.user("ann")
    board = api.board()
    link = api.post("/v1/users/ann/links", {"leaderboard": board.id, "expiresInDays": 2}).data
    page, _, code = link["url"].partition("#code=")

    phone, laptop = trade(api, code).data, signed_in(api, code)

    assert page.endswith(f"/c/{api.community}/{board.created['slug']}")
    assert (link["expiresAt"][:10], phone["expiresAt"][:10]) == ("2026-10-03", "2026-10-31")
    time.advance(days=2)
    assert (trade(api, code).status, home(laptop).status) == (401, 200)
    time.advance(days=28)
    assert home(laptop).status == 401


def test_a_code_is_stored_nowhere_and_is_no_token(api):
    ann = api.user("ann")
    code = code_for(api, "ann")
    signed_in(api, code)

    assert code[-40:] not in str([kind.collection().find().to_list() for kind in stored_kinds()])
    assert api.get("/v1/audit?action=links.create").data[0]["target"] == ann["_id"]
    assert api.using(code).get("/v1/leaderboards").status == 401
    assert [trade(api, wrong).status for wrong in (api.token, code[:-1], "é")] == [401] * 3


def test_a_link_reaches_no_other_community(api, transport):
    other = Api.of_new_community(transport)
    api.user("ann")
    code = code_for(api, "ann")

    assert trade(api, code.replace(api.community, other.community)).status == 401
    assert home(other.using(signed_in(api, code).token)).status == 401


def test_signing_out_ends_one_session_and_revoking_ends_all_with_the_links(api):
    api.user("ann")
    code = code_for(api, "ann")
    phone, laptop = signed_in(api, code), signed_in(api, code)

    assert phone.delete("/v1/sessions/current").status == 200
    assert (home(phone).status, home(laptop).status) == (401, 200)
    assert api.post("/v1/users/ann/tokens/revoke").data == {"revoked": 2}
    assert (home(laptop).status, trade(api, code).status) == (401, 401)


def test_a_suspended_or_erased_member_gets_no_session(api):
    api.user("ann")
    code = code_for(api, "ann")

    api.patch("/v1/users/ann", {"status": "suspended"})
    assert (trade(api, code).status, api.post("/v1/users/ann/links").status) == (409, 409)
    api.delete("/v1/users/ann")
    assert trade(api, code).status == 401


def test_a_link_claims_no_prize_that_its_key_could_not(api):
    board = won_by_ann(api)
    claim = f"claims/{board.payouts()['ann']['_id']}"
    weak, strong = (signed_in(api, code_for(key, "ann")) for key in (api.with_key("createUser"), api))

    assert [act(each, board, claim, Address="Here").status for each in (weak, strong)] == [403, 204]


def test_the_home_page_has_a_members_campaigns_places_and_prizes(api):
    won_by_ann(api, name="Spring <cup>")
    api.post("/v1/roles", {"name": "VIP"})
    api.board(name="Secret", allowedRolesToRank=["VIP"], allowedRolesToView=["VIP"])

    ann, bob = (words(home(api.as_member(name)).text) for name in ("ann", "bob"))

    assert "You won: Trophy" in ann
    assert "Spring <cup> Over 1st · 20" in ann
    assert "Spring <cup> Over 2nd · 10" in bob
    assert "You won" not in bob
    assert "Secret" not in ann
    assert home(api.as_guest()).status == 401
