"""When an open board asks again, and what it says of its age."""

import pytest
from playwright.sync_api import expect

from tests.support.api import DAILY
from tests.support.public_board import address_of, open_to_guests

COUNT_REQUESTS = """
    window.asked = [];
    const unwatched = fetch;
    window.fetch = (address, options) => {
        asked.push([Date.now(), options.headers["Laurel-Priority"]]);
        return unwatched(address, options);
    };
"""
HOLD_ANSWERS = """() => {
    window.held = [];
    const prompt = fetch;
    window.fetch = (...sent) => new Promise((go) => held.push(go)).then(() => prompt(...sent));
}"""


class OpenBoard:
    """Its clock moves only when told, and its replies pass through `changes`."""

    def __init__(self, page, address, **headers):
        self.page, self.changes, self.age = page, {"headers": headers}, page.locator(".age")
        page.add_init_script(COUNT_REQUESTS)
        page.route("**/c/**", self._pass_on)
        page.clock.install(time=0)
        page.clock.pause_at(1)
        page.goto(address)
        self.settle()

    def next_request(self):
        """After how many seconds it came, and with which priority."""
        *_, (last, _) = before = self.page.evaluate("asked")
        while len(asked := self.page.evaluate("asked")) == len(before):
            self.page.clock.run_for(500)
        self.settle()
        return (asked[-1][0] - last) / 1000, asked[-1][1]

    def settle(self, unanswered=0):
        while self.page.evaluate("newestRequest - newestAnswer") > unanswered:
            self.page.wait_for_timeout(5)

    def _pass_on(self, route):
        reply = route.fetch()
        route.fulfill(response=reply, **self.changes | {"headers": reply.headers | self.changes["headers"]})


@pytest.fixture
def board(api):
    board = open_to_guests(api, **DAILY)
    api.score(ann=1)
    return board


def test_a_page_waits_as_long_as_it_is_told_and_says_how_old_it_is(api, board, page):
    opened = OpenBoard(
        page, f"{address_of(board)}#token={api.as_member('ann').token}", **{"laurel-refresh": "50"}
    )
    expect(opened.age).to_have_text("Updated now")

    page.clock.run_for(42_000)
    expect(opened.age).to_have_text("Updated 40 seconds ago")
    waits, priorities = zip(*(opened.next_request() for _ in range(4)), strict=True)

    assert all(47.5 <= wait <= 50 for wait in waits)
    assert len(set(waits)) > 1
    assert set(priorities) == {"low"}
    expect(opened.age).to_have_text("Updated now")


def test_a_page_that_is_turned_away_stays_and_tries_again_when_it_is_told_to(board, page):
    opened = OpenBoard(page, address_of(board), **{"laurel-refresh": "50"})
    opened.changes |= {"status": 503, "body": "", "headers": {"laurel-refresh": "50", "retry-after": "7"}}
    page.route("**/c/**", lambda route: route.fulfill(**opened.changes))

    _, *retries = (opened.next_request() for _ in range(5))

    assert [(7 <= wait <= 8.5, priority) for wait, priority in retries] == [(True, "medium")] * 4
    expect(opened.age).to_have_text("Updated 1 minute ago")
    expect(page.locator("tbody")).to_contain_text("ann")
    expect(page.get_by_text("Cannot reach")).to_be_hidden()


def test_a_reset_brings_no_request_of_its_own(board, page, time):
    time.set("2026-10-01T23:59:55Z")
    opened = OpenBoard(page, address_of(board))

    page.clock.run_for(6_000)

    expect(page.get_by_role("timer")).to_have_text("0h 00m 00s")
    assert opened.next_request()[0] >= 14.25


def test_the_time_that_a_page_lay_in_a_cache_counts(board, page, time):
    time.set("2026-10-01T23:59:30Z")

    opened = OpenBoard(page, address_of(board) + "?lang=en", age="5", date="Thu, 01 Oct 2026 23:59:30 GMT")
    expect(opened.age).to_have_text("Updated 5 seconds ago")
    expect(page.get_by_role("timer")).to_have_text("0h 00m 25s")

    opened.changes["headers"] = {"date": "Thu, 01 Oct 2026 23:59:33 GMT"}
    opened.next_request()
    expect(page.get_by_role("timer")).to_have_text("0h 00m 27s")


def test_a_member_who_turns_back_to_the_board_sees_their_score_at_once(api, board, page):
    OpenBoard(page, f"{address_of(board)}#token={api.as_member('ann').token}", **{"laurel-refresh": "50"})
    api.score(ann=4)

    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    expect(page.get_by_role("group", name="Your standing")).to_have_text("1 ann You 5")
    assert page.evaluate("asked")[-1][1] == "high"


def test_a_cache_that_keeps_a_page_too_long_does_not_make_it_look_new(board, page):
    opened = OpenBoard(page, address_of(board), age="600")

    expect(opened.age).to_have_text("Updated 10 minutes ago", timeout=5_000)


def test_a_page_that_the_browser_kept_for_back_does_not_claim_to_be_new(board, page):
    page.goto(address_of(board))
    expect(page.get_by_role("timer")).not_to_be_empty()
    page.goto("about:blank")
    page.add_init_script("window.fetch = () => new Promise(() => {})")

    page.go_back()
    page.evaluate("tick()")

    expect(page.locator("tbody")).to_contain_text("ann")
    assert page.locator(".age").text_content() == ""


def test_a_slow_answer_is_as_old_as_its_request_and_brings_no_extra_one(api, board, page):
    opened = OpenBoard(page, f"{address_of(board)}#token={api.as_member('ann').token}")
    page.evaluate(HOLD_ANSWERS)
    page.clock.run_for(36_000)
    assert page.evaluate("held.length") == 2

    page.evaluate("held[0]()")
    opened.settle(unanswered=1)
    page.clock.run_for(1_000)

    assert (opened.age.text_content(), page.evaluate("held.length")) == ("Updated 20 seconds ago", 2)


def test_a_page_that_was_turned_away_waits_for_the_answer_to_its_next_try(board, page):
    opened = OpenBoard(page, address_of(board))
    page.route(
        "**/c/**",
        lambda route: route.fulfill(status=503, headers={"laurel-refresh": "50", "retry-after": "2"}),
    )
    opened.next_request()
    page.evaluate(HOLD_ANSWERS)

    page.clock.run_for(30_000)

    assert page.evaluate("held.length") == 1


def test_a_wall_with_one_page_keeps_to_the_pace(board, page):
    opened = OpenBoard(page, f"{address_of(board)}?view=screen", **{"laurel-refresh": "50"})

    wait, priority = opened.next_request()

    assert (wait >= 47.5, priority) == (True, "low")
