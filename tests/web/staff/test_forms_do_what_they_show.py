"""What is typed in the console takes effect as it reads, and a typo makes nothing new."""

import pytest
from playwright.sync_api import expect

from tests.support.api import definition, paying, prize, run_jobs
from tests.support.contests import enter
from tests.support.staff import board_page, member_page

POOLS = "/staff/payouts/vouchers"
PHONE = {"width": 360, "height": 740}


def test_a_cap_that_nothing_uses_is_not_saved(api, admin):
    api.board()
    cap = {"measure_name": "Points", "measure_metric": "points", "measure_daily_cap": "10"}

    refused = admin.get("/staff/campaigns/new").submit(name="Cup", slug="cup", metric="points", **cap)

    assert "Nothing uses the measure “Points”" in refused.errors[1]
    assert api.get("/v1/leaderboards/cup").status == 404
    assert refused.submit(metric="Points").errors == []
    api.score(ann=25)
    assert [row["score"] for row in api.get("/v1/leaderboards/cup/standings").data] == [10]


@pytest.mark.parametrize(
    "use",
    [
        {"disqualifyWhen": "capped > 2000"},
        {"prizePool": {"amount": "total(capped)", "currency": "USD"}} | paying(prize(1, 0, poolPercent=100)),
    ],
)
def test_a_measure_that_only_disqualifies_or_fills_the_pool_is_a_rule(api, admin, use):
    board = api.board(measures=[{"name": "capped", "metric": "points", "dailyCap": 777}], **use)

    assert "at most 777 a day" in admin.get(board_page(board)).text
    assert "nothing uses it" not in board.edit(name="Cup").text
    assert admin.get(f"/staff/campaigns/new?copy={board.id}").submit(slug="again").errors == []


def test_a_cap_that_nothing_uses_is_not_stated_as_a_rule(api, admin):
    board = api.board(measures=[{"name": "capped", "metric": "points", "dailyCap": 777}])
    assert "measure capped affect no rank or prize" in board.edit(name="Cap").text
    assert "777" not in admin.get(board_page(board)).text
    assert admin.get(board_page(board, "/edit")).submit(name="Cup").errors == []

    board.edit(rankingField="capped")

    assert "777" in admin.get(board_page(board)).text


def test_a_typed_score_can_be_negative_and_dated_in_a_campaigns_zone(api, admin, time):
    board = api.board(timeZoneName="Europe/Berlin")
    api.user("ann")
    time.set("2026-10-21T09:00:00Z")
    form = admin.get(member_page(api, "ann", "/events/new"))
    score = {"metric": "points", "value": "-2.5", "reason": "Penalty"}

    assert "still to come" in form.submit(**score, when="2026-10-21T11:30").text
    assert form.submit(**score, when="2026-10-20T00:30").errors == []

    (event,) = api.get("/v1/events?user=ann&metric=points").data
    assert (event["value"], event["occurredAt"][:16]) == (-2.5, "2026-10-19T22:30")
    board.finish()
    assert "a period that has closed" in form.submit(**score, when="2026-10-20T00:45").text


def test_a_shared_link_outlives_its_slug_until_another_campaign_takes_it(api):
    board = api.board(slug="cup", name="First cup")
    api.user("ann")
    ann = api.as_member("ann")
    shared = f"/c/{api.community}/cup"

    def opened():
        return (
            api.transport.app.test_client().get(shared, headers={"Authorization": f"Bearer {ann.token}"}).text
        )

    board.edit(slug="cup-1")
    board.edit(slug="cup-2")
    assert "First cup" in opened()
    assert api.get("/v1/leaderboards/cup").status == 404

    api.board(slug="cup", name="Second cup")
    assert "Second cup" in opened()


def test_whoever_takes_another_campaign_s_former_slug_is_told_of_its_links(api):
    first, second = api.board(slug="cup", name="First cup"), api.board()

    def is_told(answer):
        return any("First cup once had the slug cup" in each for each in answer.meta.get("warnings", ()))

    assert not any(is_told(first.edit(slug=slug)) for slug in ("cup-1", "cup", "cup-2"))
    assert is_told(second.edit(slug="cup"))
    assert not is_told(second.edit(name="Second cup"))
    assert second.api.delete(second.path).status < 300
    assert is_told(api.post("/v1/leaderboards", definition(slug="cup")))


def test_a_pool_is_picked_and_is_deleted_once_nothing_needs_it(api, admin):
    page = admin.get(POOLS).submit(name="Shop", codes="A")
    assert "There is a pool called Shop" in page.submit(name="shop", codes="B").text
    assert "Added 1 code to Shop." in page.submit(existing="Shop", codes="B").text
    board = api.board(**paying(prize(1, 0, voucherPool="Shop")))
    api.score(ann=1)
    board.finish()
    run_jobs()

    def delete():
        return admin.post(f"{POOLS}/delete", {"token": admin.token, "name": "Shop"}).text

    assert "names this pool" in delete()
    api.delete(f"/v1/leaderboards/{board.id}")
    assert "Empty it first" in delete()
    page = admin.get(POOLS).submit("/empty").submit("/delete")

    assert "No voucher pools" in page.text
    assert api.delete("/v1/voucher-pools/Shop/codes").status == 404
    assert "Skipped 1 code" in page.submit(name="Shop", codes="A\nC").text


def test_a_metric_is_renamed_and_keeps_its_key(api, admin):
    api.board()
    assert "is now called Sales." in admin.get("/staff/metrics").submit("/rename", name="Sales").text
    fields = api.get(f"/v1/communities/{api.community}/user-fields").data
    assert [each["field"] for each in fields if each["name"] == "Sales"] == ["points"]


def test_adding_a_metric_leaves_the_campaign_form_as_it_is(tab):
    tab.set_viewport_size(PHONE)
    tab.goto("/staff/campaigns/new")
    tab.get_by_label("Name", exact=True).fill("Sales cup")
    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name="add a metric").click()
    opened.value.wait_for_load_state()
    opened.value.get_by_label("Name", exact=True).fill("Sales")
    opened.value.get_by_role("button", name="Add metric").click()
    expect(opened.value.get_by_role("status")).to_contain_text("Sales is added")
    opened.value.close()
    tab.evaluate("dispatchEvent(new Event('focus'))")  # A headless tab never loses it.

    tab.get_by_label("Rank by").select_option("sales")
    tab.get_by_role("button", name="Create campaign").click()

    expect(tab.get_by_role("heading", level=1)).to_contain_text("Sales cup")


def test_a_renamed_team_keeps_its_members_and_answers_to_both_names(api, admin):
    board = api.board(teams={})
    enter(board, "ann", team="Bleu")
    enter(board, "bob", team="Red")
    api.score(ann=2, bob=1)
    page = admin.get(board_page(board, "/entries?team=Bleu"))

    assert "belongs to the team Red" in page.submit("/rename-team", name="red").text
    assert "now called Blue" in page.submit("/rename-team", name="Blue").text

    enter(board, "cy", team="blue")
    enter(board, "dee", team="Bleu")
    assert "3 entries in Blue" in admin.get(board_page(board, "/entries?team=Blue")).text
    assert [each["team"]["name"] for each in board.get("/teams").data] == ["Blue", "Red"]


def test_a_typo_makes_no_team_and_no_member(api, admin):
    board = api.board(teams={})
    enter(board, "ann", team="Blue")
    page = admin.get(board_page(board, "/entries"))

    assert page.submit(members="ann", team="Bleu").errors == ["No team is called Bleu."]
    assert "No team is called Bleu." in page.submit("/move", team="Bleu").text
    assert "not both" in page.submit(members="ann", team="Blue", new_team="Red").text
    assert "looks like several names" in page.submit(members="ann, bob", creates_members="on").text
    assert "1 entry in Blue" in admin.get(board_page(board, "/entries?team=Blue")).text
    assert [each["username"] for each in api.get("/v1/users").data] == ["ann"]


def test_a_measure_that_only_a_prize_uses_is_saved(api, admin):
    measures = [{"name": "capped", "metric": "points", "dailyCap": 10}]
    board = api.board(**paying(prize(1, 5, when="capped > 3")), measures=measures)
    assert admin.get(board_page(board, "/edit")).submit(measure_daily_cap="20").errors == []


def test_the_forms_fit_a_phone(api, tab):
    board = api.board(teams={})
    enter(board, "ann", team="Bleu")
    api.post("/v1/voucher-pools", {"name": "Shop", "codes": ["A"]})
    tab.set_viewport_size(PHONE)
    score = member_page(api, "ann", "/events/new")
    for address in (POOLS, "/staff/metrics", score, board_page(board, "/entries?team=Bleu")):
        tab.goto(address)
        assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address

    tab.get_by_role("button", name="Rename the team").click()
    tab.get_by_label("Call it").fill("Blue")
    tab.get_by_role("button", name="Rename it").click()

    expect(tab.get_by_role("status")).to_have_text("The team is now called Blue.")


def test_the_audit_log_words_the_times_of_an_accepted_loss(api, admin):
    board = api.board(enableLeaderboardReset=True, leaderboardResetFrequency="monthly")
    board.edit(accept_losses=True, enableLeaderboardReset=False)

    assert "00:00 UTC, but run on without end" in admin.get("/staff/audit").text
