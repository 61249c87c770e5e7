"""How `POST /v1/leaderboards` refuses. Its contract gives some failures a code, and others none."""

from decimal import Decimal
from functools import partial

from pymongo.errors import ServerSelectionTimeoutError

from app.api.campaigns import access
from tests.support.api import Api, definition, paying, prize
from tests.support.racing import at_once

NOON = {"hours": 12, "minutes": 0, "ampm": "PM"}
SWITCHES = {"showPositive": {"enabled": False}, "showDummy": {"enabled": False}}


def create(api, **settings):
    return api.post("/v1/leaderboards", definition(**settings))


def test_what_is_missing_or_unknown_is_a_400_without_a_code(api):
    api.field("country", "text")
    unresolved = "could not be resolved for this community."
    exact = [
        *(({name: ...}, f"{name} is required.") for name in ("name", "slug", "rankingField", "isEnabled")),
        ({"displayedColumns": ...}, "displayedColumns is required."),
        ({"startDate": ...}, "startDate is required."),
        ({"startDate": None}, "startDate is required."),
        ({"allowedRolesToRank": ["nobody"]}, f"rankedUserRoles.roles[0] {unresolved}"),
        ({"allowedUsersToRank": ["nobody"]}, f"rankedUserRoles.users[0] {unresolved}"),
        ({"allowedTagsToRank": ["@all"]}, f"rankedUserRoles.tags[0] {unresolved}"),
        ({"allowedRolesToView": ["@all", "x"]}, f"viewPermissionUserRoles.roles[1] {unresolved}"),
        ({"excludedFromPrizes": {"users": ["x"]}}, f"excludedFromPrizes.users[0] {unresolved}"),
    ]
    beginning = [
        ({"rankingField": "currencies"}, "Invalid rankBy value: currencies"),
        ({"rankingField": "country"}, "Invalid rankBy value: country"),
        ({"rankingField": "xp"}, "Invalid rankBy value: xp"),
        ({"tieBreakField": "nothing"}, "Invalid tieBreakField value: nothing"),
        ({"allowedRolesToRank": []}, "rankedUserRoles is required"),
        ({"allowedRolesToView": ...}, "viewPermissionUserRoles is required"),
        ({"displayedColumns": ..., "displayedFields": ["xp"]}, "displayedColumns is required."),
        ({"enableLeaderboardReset": True}, "leaderboardResetFrequency is required"),
        ({"duration": {"start": "2026-10-01", "timeZone": 0}}, "duration.noEndDate is required."),
        (paying(prize(1, 5) | {"position": None}), "prizes[0].position is required."),
        *(
            ({"startDate": text}, "startDate is invalid.")
            for text in ("soon", "", "31-02-2026", "2026-13-01", "10/01/2026", "1969-12-31", "2200-01-01", 5)
        ),
        ({"endDate": "never"}, "endDate is invalid."),
        ({"endDate": "2026-09-30"}, "endDate and endTime must come after"),
        (
            {"endDate": "2026-10-01", "startTime": NOON, "endTime": NOON},
            "endDate and endTime must come after",
        ),
    ]

    for cases, fits in ((exact, str.__eq__), (beginning, str.startswith)):
        for settings, detail in cases:
            answer = create(api, **settings)
            assert answer.meta == {"status": "error", "statusCode": 400}, settings
            assert fits(answer.detail, detail), answer.detail
    assert api.get("/v1/leaderboards").data == []


def test_a_broken_format_is_validation_failed_and_names_its_field(api):
    broken = {
        "name": ["", " ", "n" * 101, 5, None, "a\x00b", {"$ne": ""}],
        "slug": ["Capital", "two words", "a--b", "-a", "a-", "a_b", "a\n", "s" * 101, ""],
        "description": ["d" * 2001, 5],
        "image": ["ftp://cdn.example/a.png", "cup.png", "javascript:alert(1)", "https://"],
        "leaderImage": ["i" * 2001],
        "rankingField": ["messages sent", "", "r" * 101, "a.b"],
        "rankBy": ["messages sent"],
        "displayedColumns": ["user", ["c"] * 51, [""], [5], [{"column": "xp", "order": -1, "visible": True}]],
        "displayedFields": [["c"] * 51],
        "displayFieldsOrder": [["c"] * 51],
        "hasNoEndDate": ["true", 1],
        "timeZone": ["480", 841, True, Decimal("1e400")],
        "startTime": [{"hours": 0}, {"hours": 13}, {"minutes": 60}, {"ampm": "am"}, {"hours": 1.5}, "9:00"],
        "endTime": [{"hours": 24}],
        "allowedTimeFilters": [["hourly"], "daily"],
        "allowedRolesToRank": ["@all", [None], [[]], [{}], ["r"] * 1001],
        "isEnabled": ["yes", 1, None],
        "displayOrder": [-1, 1.5, "1"],
        "order": [-1],
        "leaderboardResetFrequency": ["hourly"],
        "topRankOnly": [True],
        "topRankLimit": [1.5, -1],
        "performanceDisplay": [5],
        "widget": [[], {"whitelistedDomains": ["a.example"] * 51}],
        "banner": ["red", {"text": "b" * 20_000}],
        "translations": [{"name": "Pokal"}],
        "userInformationDisplay": [{}, [{"field": "email", "display": "none"}]],
        "timeZoneName": ["Mars/Olympus"],
        "resetAnchor": ["end"],
        "resetInterval": [0],
        "graceMinutes": [-1, 10_081],
        "tieBreakField": ["points"],
        "tiePolicy": ["random"],
        "prizes": [
            [prize(0, 5)],
            [prize(1.5, 5)],
            [prize((5, 2), 5)],
            [prize(1, -5)],
            [prize(1, 5, -1)],
            [prize(1, "5")],
            [prize(1, 5, customFields=[{"name": "a"}, {"name": "a"}])],
        ],
    }

    for name, values in broken.items():
        for value in values:
            answer = create(api, **{name: value})
            assert answer.refusal == (400, "VALIDATION_FAILED"), (name, value)
            assert name in answer.detail, answer.detail
    for top in (
        {"topRankOnly": True, "topRankLimit": 0},
        {"performanceDisplay": {"showTop": {"enabled": True}} | SWITCHES},
    ):
        answer = create(api, **top)
        assert (answer.refusal, "topRankLimit" in answer.detail) == ((400, "VALIDATION_FAILED"), True)
    for body in (b"{", b"[]", b'{"name": "\\ud800"}', b"\xff"):
        assert api.post("/v1/leaderboards", body).refusal == (400, "VALIDATION_FAILED")
    assert api.get("/v1/leaderboards").data == []


def test_prize_rows_may_overlap_only_while_they_are_not_paid(api):
    rows = [prize((1, 3), 5), prize(3, 1)]

    stored = create(api, prizes=rows)

    assert "prizes[0] and prizes[1] overlap" in stored.meta["warnings"][1]
    paid_later = api.patch(f"/v1/leaderboards/{stored.data['_id']}", {"enablePrizePool": True})
    for answer in (create(api, **paying(*rows)), paid_later):
        assert answer.refusal == (400, "VALIDATION_FAILED")
        assert "prizes[0] and prizes[1] overlap" in answer.detail


def test_a_taken_name_or_slug_is_a_409_in_its_own_community_only(api, transport):
    api.board(name="Cup", slug="cup")

    by_name, by_slug = create(api, name="Cup", displayOrder=1), create(api, slug="cup")

    assert by_name.json == {
        "meta": {"status": "error", "statusCode": 409},
        "status": "error",
        "message": "Conflict",
        "detail": "Custom leaderboard name is already exists!",
    }
    assert (by_slug.refusal, by_slug.detail) == ((409, None), "Leaderboard slug already exists: cup")
    assert [board["displayOrder"] for board in api.get("/v1/leaderboards").data] == [1]
    assert create(Api.of_new_community(transport), name="Cup", slug="cup").status == 201


def test_of_requests_that_race_for_a_name_or_slug_one_wins(api):
    for wanted in ({"name": "Cup"}, {"slug": "cup"}):
        answers = at_once(*[partial(create, api, **wanted)] * 4)
        assert sorted(answer.status for answer in answers) == [201, 409, 409, 409]
    at_once(*[partial(create, api, displayOrder=1)] * 4)

    assert [board["displayOrder"] for board in api.get("/v1/leaderboards").data] == [1, 2, 3, 4, 5, 6]


def test_the_key_is_checked_before_the_body(api):
    def refusal(caller, header=None):
        return caller.post("/v1/leaderboards", {}, headers=header and {"Authorization": header}).refusal

    api.user("ann")

    assert refusal(api.as_guest()) == refusal(api, "Bearer ") == (401, "AUTH_API_KEY_REQUIRED")
    for header in ("Bearer nonsense", f"Bearer {api.token}0", f"Basic {api.token}", api.token):
        assert refusal(api, header) == (401, "AUTH_API_KEY_INVALID")
    assert refusal(api.with_key("userFields")) == (403, "AUTH_PERMISSION_REQUIRED")
    assert refusal(api.as_member("ann")) == (403, "AUTH_PERMISSION_REQUIRED")
    assert create(api.with_key("leaderboard")).status == 201


def test_a_key_that_cannot_be_checked_says_to_retry(api, monkeypatch):
    def away(_token):
        raise ServerSelectionTimeoutError("No server answered.")

    monkeypatch.setattr(access, "admit_caller", away)

    assert create(api).refusal == (401, "AUTH_API_KEY_VALIDATION_FAILED")


def test_errors_say_ranking_field_wherever_the_contract_fixes_no_sentence(api):
    for settings in ({"tieBreakField": "points"}, {"scoreFormula": "1"}):
        assert "rankingField" in create(api, **settings).text
