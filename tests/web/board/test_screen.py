import re

from playwright.sync_api import expect

from app.web.base.qr import qr_code
from tests.support.contests import enter
from tests.support.hiding import blurring
from tests.support.public_board import address_of, open_to_guests, part, visit
from tests.web.board.test_accessibility import faults_of

SCREEN = "?view=screen"


def test_a_wall_shows_a_guests_view_whoever_opens_it_and_has_no_controls(api):
    private, board = api.board(), open_to_guests(api, **blurring(1))
    api.score(ann=20, bob=10)
    bob = api.as_member("bob")

    page = visit(bob, board, SCREEN)

    assert page.text == visit(api.as_guest(), board, SCREEN).text
    assert part(page, "<ol>", "</ol>") == "1 ann 20"
    assert not re.search("<(a|button|form|input) ", page.text)
    assert visit(bob, private, SCREEN).status == 401


def test_a_wall_has_the_code_while_people_can_sign_up(api):
    board = open_to_guests(api, entry={"mode": "join", "signUp": "open", "maxEntrants": 1})
    code = qr_code(f"http://localhost{address_of(board)}", "Scan to join")
    assert code in visit(api.as_guest(), board, SCREEN).text

    enter(board, "ann")

    assert "Scan to join" not in visit(api.as_guest(), board, SCREEN).text


def test_a_wall_goes_round_the_divisions(api):
    board = open_to_guests(api, groups={"names": ["North", "South"]})
    enter(board, "ann", group="North")
    enter(board, "bob", group="South")
    api.score(ann=20, bob=10)
    query, shown = SCREEN, []

    for _ in range(3):
        page = visit(api.as_guest(), board, query)
        shown.append(part(page, '<h2 id="members-title">', "</ol>"))
        query = part(page, 'data-onward="', '"')

    assert shown == ["North points 1 ann 20", "South points 1 bob 10", "North points 1 ann 20"]


def test_a_wall_whose_group_is_gone_finds_its_way_back(api, page):
    board = open_to_guests(api, groups={"names": ["North", "South"]})
    page.clock.install()
    page.goto(f"{address_of(board)}{SCREEN}&group=West")

    page.clock.run_for(16_000)

    expect(page.locator("#members")).to_contain_text("North")


def test_the_pages_turn_through_every_row_and_begin_again(api, page):
    board = open_to_guests(api, teams={}, entry={"signUp": "open"}, endDate="2026-10-31")
    names = [f"m{number}" for number in range(30)]
    enter(board, "m0", team="Red")
    api.score(**{name: 100 - place for place, name in enumerate(names)})
    page.set_viewport_size({"width": 1_920, "height": 1_080})
    page.clock.install()
    page.goto(address_of(board) + SCREEN)
    expect(page.get_by_role("timer")).to_contain_text("30d")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 1)
    rows, seen = page.locator("#members li:visible .name"), []

    while len(seen) < len(names):
        expect(rows.first).to_have_text(names[len(seen)])
        expect(rows.last).to_be_in_viewport(ratio=1)
        seen += rows.all_inner_texts()
        page.clock.run_for(10_000)

    assert seen == names
    expect(rows.first).to_have_text("m0")
    expect(page.locator("#teams")).to_contain_text("Red")
    page.clock.resume()
    assert faults_of(page) == []
