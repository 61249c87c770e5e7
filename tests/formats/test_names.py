"""Names that were stored under the rule of format 1."""

from unicodedata import normalize

import pytest
from bson import ObjectId

from app.actions.communities.staff import create_staff, find_staff
from app.communities.members import MemberDocument
from app.communities.staff import StaffRole
from app.importing.mapping import FileMapping
from app.importing.running import checked, write_now
from app.journal.audit import Actor, AuditEntry
from app.maintenance.migrate import upgrade
from app.maintenance.migrations.names import migrate_names

PLAIN, NO_BREAK, DOUBLE = "Zoë Müller", "Zoë\xa0Müller", "Zoë  Müller"


@pytest.fixture
def format_1(monkeypatch):
    """Its rule holds until the test calls the result, which upgrades."""
    with monkeypatch.context() as patch:
        for name in (
            "communities.members.name_key",
            "communities.members.caseless",
            "actions.communities.staff.caseless",
        ):
            patch.setattr(f"app.{name}", lambda text: normalize("NFC", text.casefold()))

        def upgrade():
            patch.undo()
            migrate_names()

        yield upgrade


def found(api, name):
    return api.get(f"/v1/users/{name}").data["_id"]


def operator(api):
    return Actor.operator(ObjectId(api.community))


def test_every_stored_member_keeps_their_name_and_none_is_merged(api, format_1):
    names = [
        NO_BREAK,
        PLAIN,
        DOUBLE,
        "Gross\xa0A",
        "Groß A",
        "Weiß\xa0B",
        "Weiß  B",
        "ann ",
        "ann",
        "Li\u3000Na",
    ]
    names += ["Süß\xa0C", "Süß C"]
    ids = {name: api.user(name)["_id"] for name in names}
    ids["maß@mail.example"] = api.user("mo", email="maß@mail.example")["_id"]
    api.delete(f"/v1/users/{api.user('Voß')['_id']}")

    format_1()
    once = list(MemberDocument.collection().find())
    migrate_names()

    assert list(MemberDocument.collection().find()) == once
    assert {name: found(api, name) for name in ids} == ids
    for spelling, name in {
        "ZOË\xa0MÜLLER": NO_BREAK,
        "Zoë\u202fMüller": PLAIN,
        "Gross A": "Gross\xa0A",
        "Weiß B": "Weiß\xa0B",
        "li na": "Li\u3000Na",
    }.items():
        assert found(api, spelling) == ids[name]
    for free in ("Weiss B", "mass@mail.example", "Voß", "Deleted member"):
        assert api.get(f"/v1/users/{free}").status == 404


def test_members_whose_names_now_collide_go_on_apart_until_one_is_renamed(api, format_1):
    board = api.board()
    plain, spaced = (api.user(name)["_id"] for name in (PLAIN, NO_BREAK))
    format_1()

    api.put("/v1/users", {"users": [{"username": NO_BREAK, "tier": "Gold"}]})
    api.events({"user": PLAIN, "value": 2}, {"user": NO_BREAK, "value": 1})

    assert [user["tier"] for user in api.get("/v1/users").data] == [None, "Gold"]
    assert [row["user"]["_id"] for row in board.get("/standings").data] == [plain, spaced]
    assert api.patch(f"/v1/users/{spaced}", {"username": DOUBLE}).refusal == (409, "USER_EXISTS")
    api.delete(f"/v1/users/{plain}")
    assert api.post("/v1/users", {"username": NO_BREAK}).refusal == (409, "USER_EXISTS")
    api.patch(f"/v1/users/{spaced}", {"username": "Zoë\xa0M"})
    assert found(api, "Zoë M") == spaced


def test_a_file_that_was_imported_before_the_upgrade_does_not_count_again(api, format_1, tmp_path):
    rows = "".join(f"{name},points,1,2026-09-01T00:00:00Z\n" for name in (PLAIN, NO_BREAK, "Groß"))
    (path := tmp_path / "scores.csv").write_text(f"user,metric,value,occurredAt\n{rows}", "utf-8")

    def run():
        with checked(operator(api), path, FileMapping(create_users=True), lambda *_: None) as importer:
            report = write_now(importer, path.name).report
        return report.new_members, report.recorded, report.duplicates

    assert run() == (3, 3, 0)
    format_1()
    assert run() == (0, 0, 3)


def test_a_staff_login_with_a_sharp_s_stays_and_frees_its_other_spelling(api, format_1):
    old = create_staff(operator(api), "Groß", "long enough", StaffRole.ADMIN)
    format_1()

    new = create_staff(operator(api), "Gross", "long enough", StaffRole.VIEWER)

    assert (find_staff("groß").id, find_staff("gross").id) == (old.id, new.id)


def test_stored_members_are_found_without_their_accents_and_in_the_audit_log(api):
    made = [api.user("Cätlin"), api.user("p1", displayname="Zoë"), api.user("p2")]
    members = MemberDocument.collection()
    members.update_one({"username": "Cätlin"}, {"$unset": {"words": True}})
    members.update_one({"username": "p1"}, {"$set": {"words": ["zoë"]}})
    AuditEntry.collection().update_many({}, {"$unset": {"mentions": True}})
    assert api.get("/v1/users?search=zoe").data == api.get("/v1/audit?user=p2").data == []

    upgrade(1)

    for typed, member in zip(("catlin", "zoe", "p2"), made, strict=True):
        assert [each["_id"] for each in api.get(f"/v1/users?search={typed}").data] == [member["_id"]]
        assert [each["action"] for each in api.get(f"/v1/audit?user={member['_id']}").data] == [
            "users.create"
        ]
