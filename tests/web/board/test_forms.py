"""A member's forms, on a phone."""

from playwright.sync_api import expect

from tests.support.contests import enter
from tests.support.public_board import act, address_of, won_by_ann

PHONE = {"width": 360, "height": 740}


def test_a_typo_starts_no_team(api):
    board = api.board(teams={})
    enter(board, "bob", team="Blue")
    api.user("ann")
    ann = api.as_member("ann")

    assert "No team has that name." in act(ann, board, "join", team="Bleu").text
    assert "Choose a team, or start one." in act(ann, board, "join", team="Blue", new_team="Red").text
    assert len(board.get("/entries").data) == 1


def test_a_member_picks_among_the_teams_that_have_room(api, page):
    board = api.board(teams={"maxMembers": 2})
    enter(board, "bob", "cy", team="Blue")
    enter(board, "dee", team="Red")
    api.user("ann")
    page.set_viewport_size(PHONE)
    page.goto(f"{address_of(board)}#token={api.as_member('ann').token}")

    expect(page.locator("#team option:disabled")).to_have_text("Blue (full)")
    page.locator("#team").select_option("Red")
    page.get_by_role("button", name="Join", exact=True).click()

    expect(page.get_by_text("Your team is Red.")).to_be_visible()


def test_unsent_details_say_so_after_a_reload(api, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{address_of(won_by_ann(api))}#token={api.as_member('ann').token}")
    address, unsent = page.get_by_label("Address"), page.get_by_text("have not been sent yet")
    expect(address).to_be_visible()
    expect(unsent).to_be_hidden()
    address.fill("1 Example Street")

    page.reload()

    expect(address).to_have_value("1 Example Street")
    expect(unsent).to_be_visible()
