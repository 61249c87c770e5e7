"""Files of members and of entries."""

import json

import pytest

from tests.support.contests import groups, team_table

MEMBERS = 'Name,UserID,Roles,Country,points\nann,300000000000000101,"VIP, Trader",Peru,5\nbob,007,trader,,6\n'
AS_MEMBERS = ("--kind=members", "--column=username=Name", "--column=externalId=UserID", "--json")


def counts(result, *names):
    assert result.exit_code == 0, result.output
    return [json.loads(result.stdout)[name] for name in names]


def rejections(result):
    return [(each["line"], each["code"]) for each in json.loads(result.stdout)["rejected"]]


def test_members_come_with_their_roles_and_text_fields_once(importing, api):
    api.field("country", "text")
    foreseen = importing(MEMBERS, *AS_MEMBERS, "--dry-run")
    assert api.get("/v1/users").data == []
    result = importing(MEMBERS, *AS_MEMBERS)
    assert json.loads(result.stdout) == json.loads(foreseen.stdout) | {"dryRun": False}
    assert counts(result, "createdUsers", "createdRoles", "ignoredColumns") == [
        2,
        ["VIP", "Trader"],
        ["points"],
    ]
    assert [(each["id"] % 100, each["externalId"], each["roles"]) for each in api.get("/v1/users").data] == [
        (1, "300000000000000101", ["VIP", "Trader"]),
        (2, "007", ["Trader"]),
    ]
    again = importing(MEMBERS.replace("bob", "robert").replace("trader", ""), *AS_MEMBERS)
    assert counts(again, "createdUsers", "updatedUsers", "recorded", "duplicates") == [0, 2, 0, 1]
    assert counts(again, "changedUsers") == [1]
    assert [api.get("/v1/users/007").data[name] for name in ("username", "roles")] == ["robert", []]
    assert [each["value"] for each in api.get("/v1/events").data] == ["Peru"]


def test_a_file_of_members_with_a_fault_writes_nothing(importing, api):
    api.user("old", email="old@example.com")
    rows = ["ann,a@example.com,New", "bob,nonsense,", "cy,old@example.com,", "ANN,other@example.com,"]
    result = importing("\n".join(["username,email,roles", *rows]), "--kind=members")
    assert result.stderr.splitlines()[-3:] == [
        "Line 3: email must be an email address.",
        "Line 4: Another member has the email old@example.com.",
        "Line 5: Line 2 is about the same member, and says something else.",
    ]
    assert (api.get("/v1/users").meta["total"], api.get("/v1/roles").meta["total"]) == (1, 1)


def test_entries_are_checked_against_the_boards_rules_before_any_is_made(importing, api):
    board = api.board(slug="race", entry={"mode": "join", "maxEntrants": 2, "terms": "Play fair."})
    options = ("--kind=entries", "--leaderboard=race", "--json")
    refused = importing("user,acceptTerms\nann,yes\nbob,no\ncy,\ndan,x\neve,x", *options)
    assert rejections(refused) == [(3, "TERMS_NOT_ACCEPTED"), (4, "TERMS_NOT_ACCEPTED"), (6, "ENTRY_FULL")]
    assert (board.get("/entries").data, api.get("/v1/users").data) == ([], [])
    for expected in ([2, 1], [0, 3]):
        result = importing("user\nann\nbob\nAnn", *options, "--accept-terms")
        assert counts(result, "recorded", "duplicates") == expected
    assert [each["user"]["username"] for each in board.get("/entries").data] == ["ann", "bob"]


def test_teams_are_made_filled_to_their_size_and_changed_by_the_next_file(importing, api):
    board = api.board(slug="cup", teams={"maxMembers": 2})
    options = ("--kind=entries", "--leaderboard=cup", "--column=user=Name", "--json")
    refused = importing("Name,Team\nann,Red\nbob,red\ncy,RED", *options)
    assert rejections(refused) == [(4, "TEAM_FULL")]
    assert counts(importing("Name,Team\nann,Red\nbob,red\ncy,007", *options), "recorded") == [3]
    api.score(ann=1, bob=2, cy=4)
    assert team_table(board) == [(1, "007", 4, 1), (2, "Red", 3, 2)]

    moved = importing("Name,Team\nann,007\nbob,Red\ncy,", *options)
    assert counts(moved, "recorded", "replaced", "duplicates") == [0, 1, 2]
    assert team_table(board) == [(1, "007", 5, 2), (2, "Red", 2, 1)]


@pytest.mark.parametrize("title", ["group", "Division"])
def test_each_entry_names_one_of_the_boards_divisions(importing, api, title):
    board = api.board(slug="open", groups={"names": ["Pro", "Amateur"]})
    options = ("--kind=entries", "--leaderboard=open", "--json")
    refused = importing(f"user,{title},team\nann,Pro,\nbob,Junior,\ncy,,\ndan,Pro,Red", *options)
    assert [(each["line"], each["detail"]) for each in json.loads(refused.stdout)["rejected"]] == [
        (3, "division must be one of Pro, Amateur."),
        (4, "division must be one of Pro, Amateur."),
        (5, "team cannot be given, as this leaderboard has no teams."),
    ]
    assert counts(importing(f"user,{title}\nann,pro\nbob,Amateur\ncy,PRO", *options), "recorded") == [3]
    api.score(ann=1, bob=2, cy=3)
    assert groups(board) == {"Pro": ["cy", "ann"], "Amateur": ["bob"]}


def changes(result):
    return [
        (each["user"], each["what"], each["from"], each["to"])
        for each in json.loads(result.stdout)["changes"]
    ]


def test_a_file_of_members_says_who_changes_and_how(importing, api):
    api.field("country", "text")
    importing(MEMBERS, *AS_MEMBERS)
    api.user("lee", displayname="Ann Lee")
    content = "Name,UserID,Roles,Country\nanna,300000000000000101,,Chile\nbob,007,TRADER,\nAnn Lee,,,"
    assert changes(importing(content, *AS_MEMBERS, "--dry-run")) == [
        ("ann", "username", "ann", "anna"),
        ("ann", "roles", "Trader, VIP", ""),
        ("ann", "country", "Peru", "Chile"),
        ("Ann Lee", "member", "", "new, though this is another member's display name"),
    ]
    assert api.get("/v1/users/ann").data["roles"] == ["VIP", "Trader"]
    printed = " ".join(importing(content, *AS_MEMBERS[:-1]).stdout.split())
    assert "Changed members: 1." in printed
    assert "2 ann username ann anna 2 ann roles Trader, VIP -" in printed


def test_a_file_of_entries_says_who_moves_and_which_teams_are_new(importing, api):
    board = api.board(slug="cup", teams={})
    options = ("--kind=entries", "--leaderboard=cup", "--json")
    importing("user,team\nann,Red\nbob,Red\ncy,Blue", *options)
    api.user("dan", displayname="Dan D")
    content = "user,team\nann,blue\nbob,Rde\ncy,Blue\nDan D,Red\neve,Red"
    foreseen = importing(content, *options, "--dry-run", "--display-names")
    assert changes(foreseen) == [
        ("ann", "team", "Red", "Blue"),
        ("bob", "team", "Red", "Rde"),
        ("dan", "entry", "", "entered, Red"),
        ("eve", "entry", "", "new member, Red"),
    ]
    assert counts(foreseen, "changedUsers", "createdTeams") == [2, ["Rde"]]
    assert len(board.get("/entries").data) == 3
    written = importing(content, *options, "--display-names")
    assert json.loads(written.stdout) == json.loads(foreseen.stdout) | {"dryRun": False}
