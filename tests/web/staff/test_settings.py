"""What an organiser sets up, with nothing but the console."""

from app.actions.communities.setup import create_community
from app.communities.staff import Staff
from tests.support.api import Api, paying
from tests.support.console import PASSWORD
from tests.support.staff import Visitor, member_page


def test_a_new_community_is_led_to_its_first_running_contest(transport, time):
    admin = Visitor.on_staff(Api(transport, create_community("New").id, None))

    admin.get("/staff").follow("/metrics").submit(name="Steps walked", key="steps", type="numerical")
    assert "Choose what to measure (done)" in admin.get("/staff").text
    board = admin.get("/staff").follow("/campaigns/new").submit(name="Walk", slug="walk", metric="steps")
    admin.get("/staff").follow("/members/new").submit(username="ann")
    admin.get("/staff").follow("/events/new").submit(metric="steps", value="8200", reason="From her watch")

    assert "ann 8,200" in admin.get(board.path).text
    assert "Run your first contest" not in admin.get("/staff").text
    assert "value: 8200 Why: From her watch" in admin.get("/staff/audit?member=ann").text


def test_metrics_roles_and_tags_are_added_and_deleted_while_unused(api, admin):
    refused = admin.get("/staff/metrics").submit(name="Experience", key="xp")
    assert refused.errors == ["The key cannot be xp: every community has XP, Coins, Referrals already."]
    page = refused.submit(key="experience", type="text")
    assert "Experience Text experience No campaign" in page.text
    assert "Experience is deleted" in page.submit("/delete").text

    page = admin.get("/staff/groups").submit(name="VIP", kind="tag")
    board = api.board(allowedTagsToRank=["VIP"], slug="vips")
    assert "The campaign vips names this tag" in page.submit("/delete").text
    api.delete(board.path)
    page.submit("/delete")
    assert api.get("/v1/tags").data == []


def test_a_member_s_form_saves_only_what_was_changed_in_it(api, admin):
    vip = api.post("/v1/roles", {"name": "VIP"}).data["_id"]
    api.user("ann", email="ann@example.com", level=7, badges=["Early", "Keen"])
    api.user("bob")
    form = admin.get(member_page(api, "ann", "/edit"))
    api.patch("/v1/users/ann", {"displayname": "Ann Lee"})

    refused = form.submit(username="BOB", email="", roles=vip)
    assert refused.errors == ["Another member has the username BOB."]
    refused.submit(username="ann")

    ann = api.get("/v1/users/ann").data
    assert (ann["displayname"], ann["email"], ann["roles"], ann["level"]) == ("Ann Lee", None, ["VIP"], 7)
    assert "1 member with the role VIP" in admin.get("/staff/groups").follow(f"group={vip}").text
    log = admin.get("/staff/audit?actor=the-admin").text
    assert "Email: ann@example.com → none Roles: none → VIP" in log
    erased = form.submit("/erase", reason="Asked to be forgotten")
    assert ("Deleted member" in erased.text, erased.actions) == (True, [])


def test_an_admin_manages_other_logins_and_cannot_lock_themselves_out(transport, admin):
    def sign_in(password):
        return Visitor(transport).get("/staff").submit(username="sam", password=password)

    assert admin.get("/staff/logins").submit(username="sam", password="short").status == 400
    page = admin.get("/staff/logins").submit(username="sam", password=PASSWORD, role="viewer")
    as_viewer = sign_in(PASSWORD)
    page.submit("/role/admin")
    assert as_viewer.follow("/logins").path == "/staff/sign-in"

    own = sign_in(PASSWORD).follow("/logins")
    assert not [action for action in own.actions if action.endswith(("/disable", "/viewer"))]
    refused = own._visitor.post(f"/staff/logins/{Staff.one().id}/disable", {"token": own.values["token"]})
    assert refused.status == 409

    page = page.submit("/disable")
    assert sign_in(PASSWORD).status == 400
    page.submit("/password", password="another password")
    assert sign_in("another password").path == "/staff"


def test_the_community_s_settings_are_saved_and_logged(api, admin):
    refused = admin.get("/staff/settings").submit(
        guests="on", origins="https://Shop.example/\r\nshop.example"
    )
    assert refused.errors[-1].startswith("“shop.example” must be one site")

    refused.submit(origins="https://Shop.example/")

    saved = api.get("/v1/community").data
    assert (saved["allowGuestPreview"], saved["allowedOrigins"]) == (True, ["https://shop.example"])
    assert "Allow guest preview: no → yes" in admin.get("/staff/audit").text


def test_the_audit_log_says_which_prize_changed_from_what_to_what(api, viewer):
    api.board(**paying(100, 50)).edit(**paying(100, 75))

    assert "Prize rows 2, coins: 50 → 75" in viewer.get("/staff/audit").text
