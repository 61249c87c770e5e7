import pytest

from app.boards.sign_ups import SignUp
from app.journal.mail import Mail
from app.maintenance.backup import back_up
from app.maintenance.migrate import stored_kinds
from app.maintenance.restore import restore
from tests.support.access import ask_to_sign_in, code_for, home, sign_up, signed_in, trade, turn_on
from tests.support.api import run_jobs
from tests.support.contests import enter
from tests.support.databases import empty_database
from tests.support.imports import sent
from tests.support.mail import SITE, MailServer
from tests.support.public_board import visit, words

OPEN, APPROVAL = {"mode": "join", "signUp": "open"}, {"mode": "join", "signUp": "approval"}


def members(api):
    return api.get("/v1/users").data


def test_nothing_is_on_until_an_admin_turns_it_on(api, mail_server):
    api.user("ann", email="ann@example.com")

    assert sign_up(api.board()).status == 404
    assert sign_up(api.board(entry=OPEN, isEnabled=False)).status == 404
    assert ask_to_sign_in(api, "ann@example.com").status == 404
    assert sign_up(api.board(entry=OPEN)).status == 202
    run_jobs()
    assert mail_server.received == []


def test_the_switches_need_a_mail_server(api):
    assert api.patch("/v1/community", {"sendMemberMail": True}).json["meta"]["code"] == "NO_MAIL_SERVER"


def test_without_mail_a_sign_up_makes_an_entrant_with_an_unconfirmed_address(api):
    board = api.board(entry=OPEN | {"terms": "Play fair."}, teams={})

    assert sign_up(board, team="Red").json["meta"]["code"] == "TERMS_NOT_ACCEPTED"
    assert members(api) == []
    reply = sign_up(board, "Ann <b>", team="Red", acceptTerms=True, roles=["VIP"])

    (ann,) = members(api)
    assert (ann["displayname"], ann["email"], ann["unconfirmedEmail"]) == ("Ann <b>", None, "ann@example.com")
    assert board.get("/entries").data[0]["team"]["name"] == "Red"
    assert "Signed in as Ann <b>" in words(home(api.using(reply.data["token"])).text)
    assert api.problems() == []


def test_typing_a_members_address_or_name_neither_reaches_nor_reveals_them(api):
    api.post("/v1/roles", {"name": "VIP"})
    ann = api.user("ann", email="ann@example.com", roles=["VIP"])
    secret, board = api.board(allowedRolesToRank=["VIP"], allowedRolesToView=["VIP"]), api.board(entry=OPEN)

    known, unknown = sign_up(board, "ann"), sign_up(board, "bob", "bob@example.com")

    assert (known.status, known.data.keys()) == (unknown.status, unknown.data.keys())
    assert visit(api.using(known.data["token"]), secret).status == 404
    assert api.get("/v1/users/ann@example.com").data == ann
    assert [api.get(f"/v1/users/{each}").status for each in ("bob", "bob@example.com")] == [404, 404]


def test_a_campaign_for_a_role_takes_no_stranger(api):
    api.post("/v1/roles", {"name": "VIP"})

    assert sign_up(api.board(entry=OPEN, allowedRolesToRank=["VIP"])).status == 403
    assert members(api) == []


@pytest.mark.parametrize(
    ("name", "email"),
    [
        ("Ann", "ann@evil.example"),
        ("Ann", "ann@example.com.evil.example"),
        ("Ann", "ann@evil.example,b@example.com"),
        ("Ann", '"a@evil.example"@example.com'),
        ("Ann", "a%evil.example@example.com"),
        ("Ann", "=?utf-8?q?a=40evil.example?=@example.com"),
        ("Ann", "ann@example.com\r\nBcc: b@example.com"),
        ("Ann@Example.com", "ann@example.com"),
        ("\N{ZERO WIDTH SPACE}", "ann@example.com"),
    ],
)
def test_only_one_plain_address_at_a_listed_domain_signs_up(api, name, email):
    board = api.board(entry=OPEN | {"emailDomains": ["Example.com"]})

    assert sign_up(board, name, email).status == 400
    assert sign_up(board, "Ann", "Ann@EXAMPLE.com").status == 201


def test_with_mail_nothing_is_made_until_the_link_is_opened_once(api, mail_server):
    board = api.board(entry=OPEN, name="Cup")

    reply = sign_up(board, "Buy pills", headers={"Host": "evil.example", "Accept-Language": "de"})
    run_jobs()

    (mail,) = mail_server.to("ann@example.com")
    assert (reply.status, reply.data, members(api)) == (202, {"state": "awaiting-confirmation"}, [])
    assert mail.subject == "Bestätige deine Anmeldung für Cup"
    assert mail.link.startswith(f"{SITE}/c/")
    assert "pills" not in mail.text + mail.html
    assert [trade(api, mail.code).status for _ in range(2)] == [201, 401]
    assert [each["email"] for each in members(api)] == ["ann@example.com"]
    assert len(board.get("/entries").data) == 1


def test_the_last_place_goes_to_the_first_who_confirms(api, mail_server):
    board = api.board(entry=OPEN | {"maxEntrants": 1})
    for name in ("ann", "bob"):
        sign_up(board, name, f"{name}@example.com")
    run_jobs()

    assert [trade(api, each.code).status for each in mail_server.received] == [201, 409]
    assert len(members(api)) == 1


def test_a_form_that_someone_else_filled_in_moves_no_entrant(api, mail_server):
    turn_on(api, "allowEmailSignIn")
    api.user("ann", email="ann@example.com")
    board = api.board(entry=OPEN, teams={})
    enter(board, "ann", team="Red")
    sign_up(board, "Mallory", team="Blue")
    run_jobs()

    assert "Signed in as ann" in words(home(signed_in(api, mail_server.received[0].code)).text)
    assert [each["team"]["name"] for each in board.get("/entries").data] == ["Red"]


def test_joining_a_team_that_has_scored_waits_as_for_any_member(api):
    board = api.board(entry=OPEN, teams={})
    enter(board, "bob", team="Red")
    api.score(bob=5)

    assert sign_up(board, team="Red").status == 201
    assert len(api.get("/v1/entry-requests").data) == 1


def test_approval_makes_the_member_even_after_the_deadline(api, time):
    board = api.board(entry=APPROVAL | {"closesAt": "2026-10-02T00:00:00Z"})
    ann, bob = (sign_up(board, name, f"{name}@example.com").data["code"] for name in ("ann", "bob"))
    first, second = (each["_id"] for each in board.get("/sign-ups").data)
    assert (trade(api, ann).json["meta"]["code"], members(api)) == ("SIGN_UP_WAITING", [])
    time.advance(days=1)

    assert api.post(f"/v1/sign-ups/{first}/accept").status == 200
    assert api.post(f"/v1/sign-ups/{second}/reject").status == 200

    assert [trade(api, code).status for code in (ann, ann, bob)] == [201, 401, 401]
    assert api.post(f"/v1/sign-ups/{first}/accept").status == 404
    assert len(board.get("/entries").data) == len(members(api)) == 1


def test_with_mail_staff_see_only_confirmed_sign_ups_and_approval_is_mailed(api, mail_server):
    board = api.board(entry=APPROVAL)
    sign_up(board)
    run_jobs()
    assert board.get("/sign-ups").data == []
    assert trade(api, mail_server.received[0].code).status == 409

    api.post(f"/v1/sign-ups/{board.get('/sign-ups').data[0]['_id']}/accept")
    run_jobs()

    assert visit(signed_in(api, mail_server.received[1].code), board).status == 200


def test_a_sign_in_link_works_once_for_15_minutes_and_strangers_get_the_same_answer(api, time, mail_server):
    turn_on(api, "allowEmailSignIn")
    api.user("ann", email="Ann@example.com")

    replies = [ask_to_sign_in(api, f"{name}@example.com") for name in ("ann", "ann", "ann", "nobody")]
    run_jobs()

    assert {(each.status, each.json["message"]) for each in replies} == {(202, replies[0].json["message"])}
    used, moved, late = (each.code for each in mail_server.to("Ann@example.com"))
    assert (len(mail_server.received), Mail.how_many()) == (3, 3)
    assert [trade(api, used).status for _ in range(2)] == [201, 401]
    api.patch("/v1/users/ann", {"email": "new@example.com"})
    assert trade(api, moved).status == 401
    api.patch("/v1/users/ann", {"email": "ann@example.com"})
    time.advance(minutes=15)
    assert trade(api, late).status == 401


def test_a_restore_does_not_make_a_sign_in_link_work_again(api, mail_server, tmp_path):
    api.user("ann", email="ann@example.com")
    turn_on(api, "allowEmailSignIn")
    ask_to_sign_in(api, "ann@example.com")
    run_jobs()
    once, personal = mail_server.received[0].code, code_for(api, "ann")
    back_up(tmp_path / "copy", lambda _: None)
    assert trade(api, once).status == 201
    empty_database()

    restore(tmp_path / "copy", lambda _: None)

    assert [trade(api, code).status for code in (once, personal)] == [401, 201]


def test_confirming_an_address_puts_out_whoever_typed_it(api, configure):
    typist = api.using(sign_up(api.board(entry=OPEN)).data["token"])
    with MailServer() as server:
        configure(**server.settings)
        turn_on(api, "allowEmailSignIn")
        ask_to_sign_in(api, "ann@example.com")
        run_jobs()

    owner = signed_in(api, server.received[0].code)

    assert (home(typist).status, home(owner).status) == (401, 200)
    assert [(each["email"], each["unconfirmedEmail"]) for each in members(api)] == [("ann@example.com", None)]


@pytest.mark.parametrize("way_in", ["allowEmailSignIn", "sendMemberMail", "a sign-up"])
def test_a_key_that_opens_no_prize_cannot_have_a_members_links_mailed_to_it(api, mail_server, way_in):
    if way_in == "a sign-up":
        sign_up(api.board(entry=OPEN))
        run_jobs()
        trade(api, mail_server.received[0].code)
    else:
        api.user("ann", email="ann@example.com")
        turn_on(api, way_in)
    name = members(api)[0]["username"]
    weak, path = api.with_key("createUser", "userFields", "leaderboard"), f"/v1/users/{name}"
    moved = {"username": name, "email": "eve@example.com"}

    assert weak.patch(path, moved).status == 403
    assert weak.put("/v1/users", {"users": [moved]}).data["rejected"][0]["code"] == "AUTH_PERMISSION_REQUIRED"
    api.put("/v1/import-mappings/roster", {"kind": "members"})
    for query in ("mapping=roster&dryRun=true", "mapping=roster"):
        refused = sent(weak, f"username,email\n{name},eve@example.com", query)
        assert "permission payouts" in api.get(f"/v1/imports/{refused['_id']}/problems").text
    assert api.get(path).data["email"] == "ann@example.com"
    assert weak.patch(path, {"displayname": "Ann Lee", "email": "Ann@example.com"}).status == 200
    assert api.with_key("createUser", "payouts").patch(path, moved).data["email"] == "eve@example.com"


def test_where_no_link_is_mailed_any_key_for_members_changes_an_address(api, mail_server):
    api.user("ann", email="ann@example.com")

    assert api.with_key("createUser").patch("/v1/users/ann", {"email": "lee@example.com"}).status == 200


def test_nobody_can_flood_an_inbox(api, time, mail_server):
    turn_on(api, "allowEmailSignIn")
    board = api.board(entry=OPEN)

    statuses = [sign_up(board, email=f"a.nn+{number}@example.com").status for number in range(6)]

    assert statuses == [202] * 5 + [429]
    assert ask_to_sign_in(api, "ann@example.com").status == 429
    time.advance(hours=1)
    assert ask_to_sign_in(api, "ann@example.com").status == 202
    statuses = [ask_to_sign_in(api, f"m{number}@example.com").status for number in range(150)]
    assert statuses == [202] * 149 + [429]


def test_erasing_a_member_leaves_no_address(api, mail_server):
    board = api.board(entry=APPROVAL)
    sign_up(board, "Ann Lee")
    run_jobs()
    trade(api, mail_server.received[0].code)
    member = api.post(f"/v1/sign-ups/{SignUp.one().id}/accept").data["userId"]
    run_jobs()

    assert api.delete(f"/v1/users/{member}").status == 200

    stored = str([kind.collection().find().to_list() for kind in stored_kinds()])
    assert "ann@example.com" not in stored
    assert "Ann Lee" not in stored


def test_a_guest_who_may_not_look_gets_the_form_and_no_standings(api):
    board = api.board(entry=APPROVAL, teams={})
    enter(board, "bobby", team="Redwings")
    api.score(bobby=5)

    page = visit(api.as_guest(), board)

    assert (page.status, 'data-door="sign-up"' in page.text) == (200, True)
    assert "bobby" not in page.text
    assert "Redwings" not in page.text
    assert visit(api.as_guest(), board, "?view=screen").status == 401
    assert board.seen_by(api.as_guest()).get("/standings").status == 401
