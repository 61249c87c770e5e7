import re

import pytest
from playwright.sync_api import expect

from tests.support.api import DAILY, paying, run_jobs
from tests.support.self_reports import REPORTS, allow_reports, report, report_with_photo
from tests.support.staff import Visitor, board_page

QUEUE = "/staff/self-reports"


@pytest.fixture
def keeper(api):
    return Visitor.on_staff(api, "scorekeeper")


@pytest.fixture
def waiting(api):
    """The ids of ann's reports of 1, 2, 4, 8 and 16."""
    allow_reports(api)
    api.user("ann")
    return [report_with_photo(api, "ann", 2**power) for power in range(5)]


def cell(api, user):
    return f"{api.get(f'/v1/users/{user}').data['_id']}:points"


def test_an_admin_allows_reports_and_is_told_which_campaigns_they_feed(api, admin):
    api.board(name="Spring miles")
    form = admin.get("/staff/metrics").follow("/edit")
    assert "Those are: Spring miles." in form.text

    assert form.submit(allowed="on", max_value="0").status == 400
    assert "Members can report points" in form.submit(allowed="on", max_value="50", review="after").text

    (field,) = api.get(f"/v1/communities/{api.community}/user-fields").data
    assert field["selfReport"] == {
        "review": "after",
        "evidence": "optional",
        "maxValue": 50,
        "backdateDays": 7,
    }


def test_a_scorekeeper_reviews_in_bulk_and_undoes_no_colleagues_verdict(api, admin, keeper, waiting):
    board = api.board(**paying(100))
    board.finish()
    assert "pays nothing, until its reports are reviewed" in admin.get(board_page(board)).text
    assert "5 Unreviewed reports" in admin.get("/staff").text
    stale = keeper.get("/staff")

    admin.get(QUEUE).submit("/reject", reports=waiting[3:], reason="Too far")
    page = stale.submit("/accept", reports=waiting)
    run_jobs()

    assert "3 reports accepted. Left as they were, because they had been decided already: 2." in page.text
    assert (board.table("all-time"), api.coins("ann")) == ([(1, "ann", 7)], [100])
    assert keeper.get(f"{QUEUE}?state=rejected").text.count("Rejected by the-admin") == 2


def test_the_queue_is_worked_through_by_keyboard(api, tab, waiting):
    board = api.board()
    tab.goto(QUEUE)

    def decide(*keys, then):
        expect(tab.locator(".queue > li:focus")).to_have_count(1)
        with tab.expect_navigation():
            for key in keys:
                tab.keyboard.press(key)
        expect(tab.get_by_role("status")).to_contain_text(then)

    decide("j", "a", then="1 report accepted")
    decide("r", *"Car", "Enter", then="1 report rejected")
    decide("x", "j", "x", "Shift+A", then="2 reports accepted")

    assert board.table() == [(1, "ann", 2 + 8 + 16)]
    assert [(each["value"], each["reason"]) for each in api.get(f"{REPORTS}?state=rejected").data] == [
        (4, "Car")
    ]


def test_a_cell_is_typed_corrected_and_emptied_and_keeps_a_colleagues(api, admin, keeper, time):
    board = api.board(**DAILY, graceMinutes=24 * 60)
    api.score(ann=1, bob=1)
    ann, bob = cell(api, "ann"), cell(api, "bob")
    time.advance(days=1)
    grid = f"/staff/scores/{board.id}?day=2026-10-01"
    stale = admin.get(grid)

    typed = keeper.get(grid).submit(**{ann: "90"})
    stale.submit(**{bob: "5"})
    assert board.table("2026-10-01") == [(1, "ann", 91), (2, "bob", 6)]
    assert typed.submit(**{ann: "9,5"}).status == 400
    keeper.get(grid).submit(**{ann: "9", bob: ""})

    assert (board.table("2026-10-01"), board.table()) == ([(1, "ann", 10), (2, "bob", 1)], [])
    assert api.problems() == []


def test_the_grid_takes_nothing_that_would_not_count(api, keeper, time):
    board = api.board(**DAILY, entry={"mode": "join"})
    api.score(ann=1, bob=1)
    board.post("/entries", {"entries": [{"user": "ann"}]})
    grid, ann, bob = keeper.get(f"/staff/scores/{board.id}"), cell(api, "ann"), cell(api, "bob")
    assert (ann in grid.html, bob in grid.html) == (True, False)

    assert "no longer in the campaign" in grid.submit(entrants=bob[:24], **{bob: "5"}).text
    assert "has not run on this day" in grid.submit(day="2026-10-02", **{ann: "5"}).text
    time.advance(days=2)
    assert "new scores would not count" in grid.submit(**{ann: "5"}).text
    assert len(api.get("/v1/events").data) == 2


def test_a_scorekeeper_sees_no_email_and_cannot_search_for_one(api, keeper):
    allow_reports(api)
    api.user("ann@club.example")
    api.user("bob", email="stone@club.example")
    report(api.as_member("ann@club.example"), 5)
    grid = f"/staff/scores/{api.board().id}"

    assert not re.search("club.example", keeper.get(QUEUE).html + keeper.get(grid).html)
    found = [
        cell(api, "bob") in keeper.get(f"{grid}?q={each}").html for each in ("bob", "stone@club.example")
    ]
    assert found == [True, False]
    statuses = [
        api.using(keeper.secret).get(f"/console/v1/{each}").status for each in ("me", "audit", "leaderboards")
    ]
    assert statuses == [200, 403, 403]
