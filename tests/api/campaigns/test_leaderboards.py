"""Listing, reading, changing and deleting leaderboards."""

from decimal import Decimal
from functools import partial

from tests.support.api import DAILY, MONTHLY, paying, prize, run_jobs
from tests.support.racing import at_once


def slugs(api, query=""):
    return "".join(board["slug"] for board in api.get(f"/v1/leaderboards?{query}").data)


def test_the_list_is_searched_sorted_and_paged(api):
    api.board(slug="a", name="Summer")
    api.board(slug="b", name="Autumn", description="After the SUMMER (.*)")
    api.board(slug="c", name="Winter", displayOrder=1)

    answer = api.get("/v1/leaderboards?limit=2&page=2")

    assert answer.json["message"] == "Read leaderboards success."
    assert answer.meta == {"status": "success", "statusCode": 200, "page": 2, "limit": 2, "total": 3}
    assert api.get("/v1/leaderboards").meta["limit"] == 20
    for query, found in {
        "fields=&search=&sort=&page=": "cab",
        "limit=2&page=2": "b",
        "page=1000000000": "",
        "sort=createdAt:desc": "cba",
        "sort=name": "bac",
        "search=slug:a": "a",
        "search=slug:z": "",
        "search=keyword:summer": "ab",
        "search=keyword:.*": "b",
    }.items():
        assert slugs(api, query) == found, query
    for query in ("limit=0", "limit=101", "page=0", "page=x", "sort=size"):
        answer = api.get(f"/v1/leaderboards?{query}")
        assert answer.refusal == (400, "VALIDATION_FAILED")
        assert answer.detail.startswith(query.partition("=")[0])


def test_a_leaderboard_is_read_by_id_or_slug_and_narrowed_by_fields(api):
    board = api.board(slug="cup")

    answer = api.get("/v1/leaderboards/cup")

    assert (answer.json["message"], answer.data) == ("Read leaderboard success.", board.get().data)
    assert board.get("?fields=slug,order").data == {"_id": board.id, "slug": "cup", "order": 1}
    assert api.get("/v1/leaderboards?fields=slug").data == [{"_id": board.id, "slug": "cup"}]
    assert "colour" in board.get("?fields=colour").meta["warnings"][0]
    for unknown in ("nothing", "0" * 24, "%00"):
        assert api.get(f"/v1/leaderboards/{unknown}").refusal == (404, "LEADERBOARD_NOT_FOUND")


def test_sending_back_what_was_read_changes_nothing(api, time):
    api.user("ann", email="ann@mail.example")
    api.user("gone")
    api.post("/v1/tags", {"name": "staff"})
    for number in range(0, 50, 2):
        api.field(f"c{number}")
    rich = {
        **MONTHLY,
        **paying(
            prize(1, Decimal("0.5"), customFields=[{"name": "size", "isRequired": True}]), prize((2, 3), 1)
        ),
        "leaderImage": "uploads/cup.png",
        "displayedColumns": [{"column": f"c{n}", "order": n, "visible": n % 2 == 0} for n in range(50)],
        "endDate": "2026-12-31",
        "timeZone": -300,
        "startTime": {"hours": 7, "minutes": 15, "ampm": "PM"},
        "allowedUsersToRank": ["ann", "gone"],
        "allowedTimeFilters": ["weekly"],
        "excludedFromPrizes": {"tags": ["staff"]},
        "widget": {"enabled": True},
        "banner": {"title": "Go", "image": None},
        "leaderboardPageConfig": {"ratio": Decimal("1.50")},
        "translations": {"name": [{"languageCode": "de", "translation": "Pokal"}]},
        "tiePolicy": "split",
    }
    varieties = [{}, rich, {"timeZoneName": "Pacific/Kiritimati", "hasNoEndDate": True}, {"timeZone": 840}]
    # Here the midnight in UTC that a reply writes is the very minute at which the day before ends.
    varieties.insert(0, {"timeZone": -300, "endDate": "2026-12-31", "endTime": {"hours": 7, "ampm": "PM"}})
    boards = [api.board(**settings) for settings in varieties]
    boards[-1].post("/end")
    api.delete("/v1/users/gone")
    time.set("2026-11-15T00:00:00Z")

    for board in boards:
        read = board.get(headers={"Accept-Language": "de"}).data
        answer = board.edit(**read)
        assert answer.data == read == board.get().data
        assert "warnings" not in answer.meta
    assert api.get("/v1/audit?action=campaigns.update").data == []


def test_an_edit_changes_what_it_sends_and_nothing_else(api):
    board = api.board(**DAILY, image="https://cdn.example/a.png", endDate="2026-12-31", tiePolicy="split")
    before = board.created

    after = board.edit(description="New", duration={"timeZone": 60}, image=None, tiePolicy=None).data

    assert after["updatedAt"] > before["updatedAt"]
    del before["image"], before["tiePolicy"]
    assert after == before | {
        "description": "New",
        "duration": before["duration"] | {"timeZone": 60},
        "updatedAt": after["updatedAt"],
    }


def test_an_edit_of_one_key_of_the_widget_keeps_its_other_keys(api):
    sites, button = ["a.example", "b.example"], {"text": "Join", "link": "https://a.example"}
    board = api.board(widget={"whitelistedDomains": sites, "button": button})

    after = board.edit(widget={"button": {"text": "Play"}}).data

    assert after["widget"] == {"whitelistedDomains": sites, "button": button | {"text": "Play"}}
    cleared = {"whitelistedDomains": [], "button": {}}
    assert board.edit(widget=cleared).data["widget"] == cleared


def test_other_objects_are_replaced_whole_with_a_warning_that_names_what_goes(api):
    german = [{"languageCode": "de", "translation": "Ja"}]
    board = api.board(banner={"title": "Go", "description": "Now"}, translations={"name": german})

    answer = board.edit(banner={"title": "Stop"}, translations={"description": german})

    assert (answer.data["banner"], answer.data["translations"]) == (
        {"title": "Stop"},
        {"description": german},
    )
    assert answer.meta["warnings"] == [
        "banner was replaced whole, and no longer has description.",
        "translations was replaced whole, and no longer has name.",
    ]


def test_edits_cannot_grow_the_widget_past_what_may_be_sent_back(api):
    board = api.board(widget={"a": "a" * 10_000})

    answer = board.edit(widget={"b": "b" * 10_000})

    assert list(answer.data["widget"]) == ["b"]
    assert "widget was replaced whole" in answer.meta["warnings"][0]


def test_an_end_date_sent_alone_ends_an_open_ended_leaderboard(api):
    board = api.board(hasNoEndDate=True)

    duration = board.edit(endDate="2026-10-31").data["duration"]

    assert (duration["end"], duration["noEndDate"]) == ("2026-10-31T00:00:00.000Z", False)


def test_a_refused_edit_has_a_code_and_changes_nothing(api):
    api.board(name="Taken", slug="taken")
    board = api.board()

    for settings, refusal in (
        ({"name": "Taken"}, (409, "NAME_TAKEN")),
        ({"slug": "taken"}, (409, "SLUG_TAKEN")),
        ({"slug": "Not a slug"}, (400, "VALIDATION_FAILED")),
        ({"allowedRolesToRank": []}, (400, "VALIDATION_FAILED")),
        ({"endDate": "2026-01-01"}, (400, "VALIDATION_FAILED")),
        ({"topRankOnly": True}, (400, "VALIDATION_FAILED")),
        ({"rankBy": "nothing"}, (400, "UNKNOWN_METRIC")),
        ({"allowedTagsToView": ["nothing"]}, (400, "UNRESOLVED_REFERENCE")),
    ):
        assert api.patch(board.path, settings | {"description": "New", "order": 1}).refusal == refusal
    assert board.get().data == board.created


def test_edits_at_the_same_moment_lose_nothing(api):
    board = api.board()
    edits = {"description": "New", "graceMinutes": 9, "tiePolicy": "split", "name": "Renamed"}

    at_once(*(partial(board.edit, **{name: value}) for name, value in edits.items()))

    assert board.get().data.items() >= edits.items()


def test_moving_and_deleting_keep_the_display_order_without_gaps(api):
    boards = {slug: api.board(slug=slug) for slug in "abcd"}

    for slug, position, expected in (("d", 1, "dabc"), ("d", 3, "abdc"), ("a", 0, "bdca"), ("b", 9, "dcab")):
        boards[slug].edit(displayOrder=position)
        assert slugs(api) == expected
    api.delete(boards["c"].path)

    assert [(each["order"], each["slug"]) for each in api.get("/v1/leaderboards").data] == list(
        enumerate("dab", 1)
    )


def test_deleting_frees_the_name_and_pays_only_periods_that_had_ended(api, time):
    board = api.board(name="Cup", slug="cup", **DAILY, **paying(100))
    api.score(ann=1)
    time.set("2026-10-02T00:01:00Z")
    api.score(bob=1)

    assert api.delete("/v1/leaderboards/cup").status == 200
    time.set("2026-10-05T00:00:00Z")
    run_jobs(recount=True)

    assert board.get().status == board.get("/standings").status == api.delete(board.path).status == 404
    assert board.periods() == [("2026-10-01", "archived")]
    assert board.table("2026-10-01") == [(1, "ann", 1)]
    assert board.states("2026-10-01") == {"ann": "paid"}
    assert api.coins("ann", "bob") == [100, 0]
    assert api.board(name="Cup", slug="cup").id != board.id
    assert api.problems() == []
