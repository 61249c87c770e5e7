"""What `POST /v1/leaderboards` stores and answers."""

import re
from decimal import Decimal

from tests.support.api import MONTHLY, definition, paying, prize

ID = re.compile(r"[0-9a-f]{24}")
INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")


def create(api, **settings):
    return api.post("/v1/leaderboards", definition(**settings))


def order(api):
    return [
        (board["displayOrder"], board["order"], board["slug"]) for board in api.get("/v1/leaderboards").data
    ]


def test_a_new_leaderboard_comes_back_with_every_default_and_nothing_else(api):
    everyone = {"users": [], "roles": api.get("/v1/roles").data, "tags": []}

    answer = create(api, name="Autumn cup", slug="autumn-cup", displayedColumns=["tier", "level"])

    board = answer.data
    assert answer.status == 201
    assert answer.json.keys() == {"meta", "message", "data"}
    assert answer.meta == {"status": "success", "statusCode": 201}
    assert answer.json["message"] == "Create leaderboard success."
    assert ID.fullmatch(board.pop("_id"))
    assert INSTANT.fullmatch(board["createdAt"])
    assert board.pop("createdAt") == board.pop("updatedAt")
    assert [role["name"] for role in everyone["roles"]] == ["@all"]
    assert board == {
        "communityID": api.community,
        "kind": "custom",
        "name": "Autumn cup",
        "slug": "autumn-cup",
        "description": "",
        "rankBy": "points",
        "displayedFields": ["user", "tier", "level"],
        "displayFieldsOrder": ["user", "tier", "level"],
        "timeFilters": [],
        "performanceDisplay": {
            "showTop": {"enabled": False, "value": 0},
            "showPositive": {"enabled": False},
            "showDummy": {"enabled": False},
        },
        "duration": {
            "start": "2026-10-01T00:00:00.000Z",
            "end": None,
            "noEndDate": False,
            "timeZone": 0,
            "startTime": {"hours": 12, "minutes": 0, "ampm": "AM"},
            "endTime": {"hours": 11, "minutes": 59, "ampm": "PM"},
        },
        "rankedUserRoles": everyone,
        "viewPermissionUserRoles": everyone,
        "banner": {},
        "enableLeaderboardReset": False,
        "enablePrizePool": False,
        "prizes": [],
        "userInformationDisplay": [],
        "enabled": True,
        "previewEnabled": False,
        "selected": False,
        "displayOrder": 1,
        "order": 1,
    }


def test_settings_that_keep_their_name_come_back_as_they_were_sent(api):
    address = [{"name": "address", "type": "text", "isRequired": True, "hint": "With the postcode"}]
    sent = {
        "name": "é" * 100,
        "slug": "a-" * 49 + "b2",
        "description": "Two\nlines" + "." * 1991,
        "image": "https://cdn.example/cup.png?size=2",
        "widget": {
            "enabled": True,
            "whitelistedDomains": [f"site{number}.example" for number in range(50)],
            "size": {"type": "custom", "value": {"width": 400, "height": 600}},
            "button": {"enabled": True, "text": "Join", "link": "https://site0.example"},
        },
        "banner": {"$set": {"a.b": [Decimal("0.10"), None]}},
        "leaderboardPageConfig": {"layout": "wide"},
        "translations": {"name": [{"languageCode": "de", "translation": "Pokal"}], "description": []},
        "userInformationDisplay": [{"field": "username", "display": "partial"}],
        **MONTHLY,
        **paying(prize(1, Decimal("99.5"), 10, customFields=address), prize((2, 10), 5)),
        "timeZoneName": "Asia/Kolkata",
        "resetAnchor": "start",
        "resetInterval": 3,
        "graceMinutes": 10_080,
        "tieBreakField": "XP",
        "tiePolicy": "split",
        "requirePrizeApproval": False,
    }

    answer = create(api, **sent)

    assert {name: answer.data[name] for name in sent} == sent
    (warning,) = answer.meta["warnings"]
    assert warning.startswith("banner.$set has no effect")
    assert api.get(f"/v1/leaderboards/{answer.data['_id']}").data == answer.data


def test_either_name_of_each_setting_makes_the_same_leaderboard(api):
    ann, tag = api.user("ann"), api.post("/v1/tags", {"name": "gold"}).data
    nine, five = {"hours": 9, "minutes": 30, "ampm": "AM"}, {"hours": 5, "minutes": 0, "ampm": "PM"}
    lists = {"users": [str(ann["id"])], "roles": ["@all"], "tags": [tag["_id"]]}
    older = {
        "leaderImage": "https://cdn.example/a.png",
        "rankBy": "XP",
        "displayedFields": ["xp"],
        "displayFieldsOrder": ["coins", "xp"],
        "timeFilters": ["daily", "all-time"],
        "duration": {
            "start": "05-10-2026",
            "end": "2026-11-05",
            "noEndDate": False,
            "timeZone": -300,
            "startTime": nine,
            "endTime": five,
        },
        "rankedUserRoles": lists,
        "viewPermissionUserRoles": lists,
        "performanceDisplay": {
            "showTop": {"enabled": True, "value": 3},
            "showPositive": {"enabled": True},
            "showDummy": {"enabled": True},
        },
        "enabled": False,
        "previewEnabled": True,
        "order": 1,
    }
    newer = {
        "image": "https://cdn.example/a.png",
        "rankingField": "XP",
        "displayedColumns": [
            {"column": "xp", "order": 7, "visible": True},
            {"column": "coins", "order": 0, "visible": False},
        ],
        "allowedTimeFilters": ["daily", "all-time"],
        "startDate": "2026-10-05",
        "endDate": "05-11-2026",
        "timeZone": -300,
        "startTime": nine,
        "endTime": five,
        **{f"allowed{kind.title()}To{verb}": lists[kind] for kind in lists for verb in ("Rank", "View")},
        "topRankOnly": True,
        "topRankLimit": 3,
        "onlyPositiveRanks": True,
        "includeDummyUsers": True,
        "isEnabled": False,
        "isPreviewEnabled": True,
        "displayOrder": 1,
    }

    first, second = (
        api.post("/v1/leaderboards", {"name": name, "slug": name} | body).data
        for name, body in (("older", older), ("newer", newer))
    )

    assert {name for name in first if first[name] != second[name]} <= {
        "_id",
        "name",
        "slug",
        "createdAt",
        "updatedAt",
    }
    assert second["performanceDisplay"] == older["performanceDisplay"]
    assert second["duration"] == older["duration"] | {
        "start": "2026-10-05T00:00:00.000Z",
        "end": "2026-11-05T00:00:00.000Z",
    }
    assert (second["displayedFields"], second["displayFieldsOrder"]) == (
        ["user", "xp"],
        ["user", "coins", "xp"],
    )
    assert (second["image"], second["enabled"], second["previewEnabled"]) == (newer["image"], False, True)


def test_the_newer_name_wins_except_over_order(api):
    api.board()
    api.board()

    board = create(
        api,
        rankBy="XP",
        enabled=False,
        displayedFields=["xp"],
        displayFieldsOrder=["xp"],
        duration={"start": "2027-01-01", "noEndDate": True, "timeZone": 60},
        rankedUserRoles={"roles": ["no such role"]},
        displayOrder=1,
        order=2,
    ).data

    assert (board["rankBy"], board["enabled"], board["displayedFields"]) == ("points", True, ["user"])
    assert (board["duration"]["start"][:10], board["duration"]["timeZone"]) == ("2026-10-01", 60)
    assert board["displayOrder"] == 2


def test_user_is_always_the_first_column(api):
    hidden_user = {"column": "user", "order": 3, "visible": False}
    fifty = [f"c{number}" for number in range(50)]

    for columns, shown in (([], []), (["xp", "user", "xp"], ["xp"]), ([hidden_user], []), (fifty, fifty)):
        assert create(api, displayedColumns=columns).data["displayedFields"] == ["user", *shown]


def test_a_date_names_a_day_in_any_of_its_forms(api):
    forms = [
        ("02-11-2026", 0, "2026-11-02", "2026-11-02T00:00"),
        ("2026-11-02", -300, "2026-11-02", "2026-11-02T05:00"),
        ("2026-11-02T00:00:00.000Z", -300, "2026-11-02", "2026-11-02T05:00"),
        ("2026-11-02T19:30:00.000Z", 480, "2026-11-02", "2026-11-01T16:00"),
        ("2026-11-01T16:00:00.000Z", 480, "2026-11-02", "2026-11-01T16:00"),
        ("2026-11-02T00:00:00+05:30", 330, "2026-11-02", "2026-11-01T18:30"),
        ("2026-11-02T23:00:00", 0, "2026-11-02", "2026-11-02T00:00"),
    ]

    for text, zone, day, start in forms:
        board = api.board(startDate=text, timeZone=zone)
        assert board.created["duration"]["start"] == f"{day}T00:00:00.000Z", text
        assert board.get("/schedule").data[0]["start"] == f"{start}:00.000Z", text


def test_no_end_date_wins_over_an_end_date_and_says_so(api):
    answer = create(api, endDate="2026-12-31", hasNoEndDate=True)

    assert (answer.data["duration"]["end"], answer.data["duration"]["noEndDate"]) == (None, True)
    assert answer.meta["warnings"] == ["endDate was ignored, because hasNoEndDate is true."]


def test_a_named_zone_wins_over_an_offset_and_says_so(api):
    board = api.board(timeZoneName="Europe/Berlin")

    def is_told(**settings):
        warnings = board.edit(accept_losses=True, **settings).meta.get("warnings", ())
        return any("timeZone has no effect" in each for each in warnings)

    assert is_told(timeZone=540)
    assert is_told(timeZone=540)
    assert not is_told(timeZone=540, timeZoneName="Europe/Berlin")
    assert is_told(timeZone=480, timeZoneName="Europe/Berlin")
    assert not is_told(timeZone=540, timeZoneName=None)


def test_members_roles_and_tags_are_expanded_however_they_are_named(api):
    ann, bob, cy = (api.user(name, email=f"{name}@mail.example") for name in ("ann", "bob", "cy"))
    role, tag = api.post("/v1/roles", {"name": "VIP"}).data, api.post("/v1/tags", {"name": "gold"}).data

    board = create(
        api,
        allowedUsersToRank=[ann["id"], "BOB", "Cy@Mail.example", ann["_id"]],
        allowedRolesToRank=[],
        allowedTagsToRank=[],
        allowedRolesToView=[role["_id"], "VIP"],
        allowedTagsToView=["gold"],
    ).data

    users = [{name: user[name] for name in ("id", "_id", "username", "email")} for user in (ann, bob, cy)]
    assert board["rankedUserRoles"] == {"users": users, "roles": [], "tags": []}
    assert board["viewPermissionUserRoles"] == {"users": [], "roles": [role], "tags": [tag]}


def test_display_order_inserts_and_anything_else_adds_last(api):
    for slug, position in (("a", ...), ("b", 0), ("c", 99), ("d", 1), ("e", 3)):
        create(api, slug=slug, displayOrder=position)

    assert order(api) == [(place, place, slug) for place, slug in enumerate("daebc", 1)]


def test_what_is_accepted_but_looks_wrong_is_warned_of(api):
    doubts = [
        (
            {"enablePrizepool": True},
            "enablePrizepool is not a known field, and was ignored. Did you mean enablePrizePool?",
        ),
        ({"timeZone": 7}, "7 looks like hours"),
        ({"prizes": [prize(1, 5)]}, "enablePrizePool is not true"),
        (paying(5), "only if you call /end"),
        ({"leaderboardResetFrequency": "daily"}, "enableLeaderboardReset is not true"),
        ({"userInformationDisplay": [{"field": "email"}]}, "userInformationDisplay[0] has no effect"),
    ]

    for settings, words in doubts:
        (warning,) = create(api, **settings).meta["warnings"]
        assert words in warning


def test_a_column_mask_or_claim_type_that_names_nothing_is_warned_of(api):
    def masking(field, display="partial"):
        return {"userInformationDisplay": [{"field": field, "display": display}]}

    def asking(*types):
        return MONTHLY | paying(
            prize(1, 5, customFields=[{"name": str(each), "type": each} for each in types])
        )

    for settings, words, hint in (
        ({"displayedColumns": ["xps"]}, "displayedColumns names xps", "Did you mean xp?"),
        ({"displayedColumns": ["XP"]}, "displayedColumns names XP", "Did you mean xp?"),
        ({"displayedColumns": ["Coins"]}, "displayedColumns names Coins", "Did you mean coins?"),
        ({"displayedColumns": ["Points"]}, "displayedColumns names Points", "Did you mean points?"),
        (masking("usrname"), "userInformationDisplay names usrname", "Did you mean username?"),
        (masking("e-mail", "full"), "userInformationDisplay names e-mail", "Did you mean email?"),
        (asking("email", "colour"), "prizes[0].customFields[1] takes any text", "colour"),
    ):
        (warning,) = create(api, **settings).meta["warnings"]
        assert (warning.startswith(words), hint in warning) == (True, True), warning
    for settings in (masking("Points"), masking("xps"), asking("number", "URL", "date", "phone", "", None)):
        assert "warnings" not in create(api, displayedColumns=["points", "xp"], **settings).meta


def test_a_widget_or_banner_setting_without_effect_is_kept_and_warned_of(api):
    link = "https://a.example/join"
    usable = {"theme": "dark", "font": "Georgia, serif", "ctaButton": {"text": "Join", "link": link}}
    board = api.board()
    assert "warnings" not in board.edit(widget=usable, banner={"imageUrl": link}).meta

    unusable = {"widget": {"theme": "pink", "font": 7, "ctaButton": "Join"}, "banner": {"imageUrl": "a.png"}}
    for answer in (create(api, **unusable), board.edit(**unusable)):
        named = {warning.partition(" has no effect")[0] for warning in answer.meta["warnings"]}
        assert named == {"widget.theme", "widget.font", "widget.ctaButton", "banner.imageUrl"}
        assert {key: answer.data[key] for key in unusable} == unusable


def test_a_widget_size_sent_as_a_word_is_its_type(api):
    known, unknown = (create(api, widget={"size": size}) for size in ("dynamic", "large"))

    assert (known.data["widget"], "warnings" in known.meta) == ({"size": {"type": "dynamic"}}, False)
    assert unknown.meta["warnings"] == ["widget.size.type has no effect: it must be custom or dynamic."]


def test_a_mask_hides_its_detail_under_another_spelling(api):
    masks = [{"field": field, "display": "partial"} for field in ("xps", "Coins", "display_name")]
    board = api.board(displayedColumns=["xp", "coins"], userInformationDisplay=masks)
    api.user("annabel")
    api.score(annabel=5, bob=1)

    row = board.seen_by(api.as_member("bob")).rows()[0]

    assert (row["columns"], row["user"]["displayName"]) == ({"xp": "***", "coins": "***"}, "an***")


def test_a_zone_is_echoed_as_it_was_sent(api):
    assert create(api, timeZone=Decimal("5.3")).data["duration"]["timeZone"] == Decimal("5.3")


def test_a_top_limit_may_be_sent_while_it_is_switched_off(api):
    board = create(api, topRankOnly=False, topRankLimit=10).data

    assert board["performanceDisplay"]["showTop"] == {"enabled": False, "value": 10}
