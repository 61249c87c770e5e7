"""What members see of thresholds, shares and draws."""

import re
from urllib.parse import urljoin

from tests.support.prizes import awarding
from tests.support.public_board import address_of, advice, open_to_guests, part, reasons, rows, visit, words

AWARDS = awarding(
    ("threshold", {"when": "score >= 40", "coins": 5, "maxWinners": 9}),
    ("share", {"coins": 1000}),
    ("draw", {"tickets": "score / 10", "item": "Phone"}),
)


def test_a_member_sees_every_award_their_present_share_and_their_tickets(api):
    board = api.board(**AWARDS)
    api.score(ann=50, bob=30, cy=10)

    answer = visit(api.as_member("bob"), board)

    assert part(answer, "<h2>Prizes</h2>", "</section>") == (
        "Threshold 5 coins For each member, down the ranks. Most winners: 9. It takes score >= 40. "
        "Share 1,000 coins Shared in proportion to points. "
        "Draw Phone A draw. Winners: 1. Tickets for each member: score / 10. Check this draw"
    )
    assert rows(answer) == ["1 ann 5 coins + 556 coins 50", "2 bob You 333 coins 30", "3 cy 111 coins 10"]
    assert advice(answer) == (
        "Threshold. Score: you have 30, and need at least 40. "
        "Share. Your part is 30 of 90. As things stand, you win 333 coins. Draw. Your tickets: 3."
    )


def test_a_draws_page_shows_the_commitment_and_tickets_and_at_the_end_the_seed_and_winner(api):
    board = open_to_guests(api, **AWARDS)
    api.score(ann=50, bob=9)
    ann, guest = api.as_member("ann"), api.as_guest()

    before = visit(guest, board, "?view=draws")
    board.finish()
    after = visit(guest, board, "?view=draws")

    (draw,) = board.get("/periods/all-time/draws").data
    assert (draw["commitment"] in before.text, draw["seed"] in before.text) == (True, False)
    assert f"Seed {draw['seed']} Winners ann" in words(after.text)
    assert sorted(row.split()[1] for row in rows(before)) == ["0", "5"]
    link = urljoin(address_of(board), re.search('href="([^"]*tickets.csv)"', after.text)[1])
    assert guest.get(link).text.splitlines()[1:] == [f"{draw['winnerIds'][0]},,5"]
    assert "Your tickets: 5. You were drawn." in reasons(ann, board)


def test_a_member_of_a_private_board_downloads_the_tickets_and_finds_their_own(api, page):
    board = api.board(**AWARDS)
    api.score(ann=50, bob=20)
    board.finish()
    ann = api.as_member("ann")
    own = board.seen_by(ann).get("/periods/all-time/draws").data[0]["own"]["userId"]
    page.goto(f"{address_of(board)}?view=draws#token={ann.token}")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the tickets").click()

    assert f"Your ID in this draw {own} Your tickets: 5." in " ".join(page.inner_text("main").split())
    assert f"{own},,5" in download.value.path().read_text().splitlines()
