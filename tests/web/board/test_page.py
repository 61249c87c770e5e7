import re

from tests.support.api import DAILY, MONTHLY, paying, prize, run_jobs
from tests.support.public_board import open_to_guests, part, pinned, rows, visit, words


def clock_of(answer):
    return part(answer, '<div class="clock">', "</div>")


def test_a_row_holds_the_configured_columns_its_prize_and_an_exact_aligned_score(api):
    named_by_reward = prize(1, 1500, 20, useRewardAsPrizeName=True)
    board = api.board(displayedColumns=["tier", "nothing", "level"], **paying(named_by_reward))
    api.score(ann=9_007_199_254_740_993, bob=-2.25, cat=5)
    api.patch("/v1/users/ann", {"tier": "Gold", "level": 1200})

    answer = visit(api.as_member("cat"), board)

    assert part(answer, "<thead>", "</thead>") == "Rank Member Tier Level Prize points Details"
    assert rows(answer) == [
        "1 ann Gold 1,200 1,500 coins + 20 XP 9,007,199,254,740,993.00",
        "2 cat You 5.00",
        "3 bob \N{MINUS SIGN}2.25",
    ]


def test_the_own_row_is_pinned_on_every_page_and_leads_to_its_own(api):
    board = api.board()
    api.score(**{f"m{rank}": 100 - rank for rank in range(1, 31)})
    member = api.as_member("m28")

    first, second, beyond = (visit(member, board, f"?page={page}") for page in (1, 2, 3))

    assert (len(rows(first)), pinned(first)) == (25, "28 m28 You 72 Go to your page")
    assert (rows(second)[2], pinned(second)) == ("28 m28 You 72", "28 m28 You 72")
    assert ['rel="next"' in each.text for each in (first, second)] == [True, False]
    assert "The table ends before this page" in beyond.text


def test_a_member_without_a_row_is_told_whether_scoring_would_give_one(api):
    api.user("ann")
    api.user("bob")
    board = api.board(excludedFromRank={"users": ["bob"]})

    ann, bob = (visit(api.as_member(name), board) for name in ("ann", "bob"))

    assert "No scores yet" in ann.text
    assert "once you score" in pinned(ann)
    assert "does not rank you" in pinned(bob)


def test_tabs_and_arrows_lead_to_time_filters_and_past_periods(api, time):
    board = api.board(allowedTimeFilters=["daily", "monthly", "all-time"], **MONTHLY, **paying(10))
    api.score(ann=10, bob=7)
    time.set("2026-11-01T12:00:00Z")
    run_jobs()
    api.score(bob=5)
    time.advance(days=1)
    api.score(ann=1)
    ann = api.as_member("ann")

    now = visit(ann, board)
    links = dict(re.findall(r'<a id="(tab-\d|earlier|later)"[^>]* href="([^"]*)"', now.text))

    assert part(now, '<nav class="tabs"[^>]*>', "</nav>") == "Today This month All time"
    assert part(now, 'aria-current="page">', "</a>") == "This month"
    assert {name: rows(visit(ann, board, link)) for name, link in links.items()} == {
        "tab-1": ["1 ann You 1"],
        "tab-2": ["1 bob Prize 1 5", "2 ann You 1"],
        "tab-3": ["1 ▲ up 1 bob 12", "2 ▼ down 1 ann You 11"],
        "earlier": ["1 ann You Prize 1 10", "2 bob 7"],
    }
    assert part(now, "Past winners", "</section>") == "1 \N{EN DASH} 31 Oct 2026 1 ann 10"


def test_past_winners_follow_a_correction(api, time):
    board = api.board(**DAILY, **paying(10))
    api.score(ann=10, bob=7)
    time.advance(days=1)
    run_jobs()
    ann = api.as_member("ann")
    assert part(visit(ann, board), "Past winners", "</section>") == "1 Oct 2026 1 ann 10"

    board.correct("2026-10-01", disqualify=["ann"])

    answer = visit(ann, board, "?period=2026-10-01")
    assert part(answer, "Past winners", "</section>") == "1 Oct 2026 1 bob 7"
    assert "corrected these results" in answer.text
    assert pinned(answer) == "You can follow this leaderboard, but it does not rank you."


def test_the_countdown_runs_to_the_start_each_reset_and_the_end_in_the_boards_zone(api, time):
    board = open_to_guests(
        api, startDate="2026-10-02", endDate="2026-10-03", timeZoneName="Asia/Tokyo", **DAILY
    )
    seen = []
    for _ in range(4):
        answer = visit(api.as_guest(), board)
        seen.append((clock_of(answer), "Not started yet" in answer.text))
        time.advance(days=1)

    assert seen == [
        ("Starts in 2 Oct 2026, 00:00 JST", True),
        ("Resets in 3 Oct 2026, 00:00 JST", False),
        ("Ends in 4 Oct 2026, 00:00 JST", False),
        ("Ended", False),
    ]
    assert "become final once the last scores are in" in answer.text


def test_the_name_follows_the_readers_language_unless_the_address_names_one(api):
    names = [{"languageCode": "es", "translation": "Copa"}, {"languageCode": "fr", "translation": "Coupe"}]
    board = open_to_guests(api, name="Cup", translations={"name": names}, allowedTimeFilters=["daily"])

    def name(query, accepted):
        return part(visit(api.as_guest(), board, query, Accept_Language=accepted), "<h1>", "</h1>")

    assert [name("", "de, es-MX;q=0.8"), name("", "de"), name("?lang=fr", "es")] == ["Copa", "Cup", "Coupe"]
    themed = visit(api.as_guest(), board, "?lang=fr&theme=dark").text
    assert 'data-theme="dark"' in themed
    assert 'href="?timeFilter=daily&amp;lang=fr&amp;theme=dark"' in themed


def test_a_refresh_has_no_body_until_there_is_news(api, time):
    board = api.board(**MONTHLY)
    api.score(ann=1)
    ann = api.as_member("ann")
    etag = visit(ann, board).headers["ETag"]
    time.advance(minutes=30)

    unchanged = visit(ann, board, If_None_Match=etag)
    api.score(ann=1)

    assert (unchanged.status, unchanged.text) == (304, "")
    assert rows(visit(ann, board, If_None_Match=etag)) == ["1 ann You 2"]


def test_whatever_people_wrote_stays_text(api):
    hostile = "<script>x</script>\"'><img src=x>"
    board = api.board(
        name=hostile,
        description=hostile,
        leaderImage="javascript:alert(1)",
        displayedColumns=["tier", "badges"],
        banner={"title": hostile, "description": 5, "image": "javascript:alert(1)"},
        widget={"button": {"text": hostile, "link": 'https://example.com/"><b>'}},
        **paying(prize(1, 5, prizeName=hostile, customFields=[{"name": hostile, "isRequired": True}])),
    )
    api.score(ann=1)
    api.patch("/v1/users/ann", {"displayname": hostile, "tier": hostile, "badges": [hostile]})
    board.finish()
    ann = api.as_member("ann")

    page, problem = visit(ann, board), visit(ann, board, "?period=<script>x")

    assert rows(page) == [f"1 {hostile} You {hostile} {hostile} {hostile} 1"]
    for answer in (page, problem):
        assert not re.search("<script>|<img src=x|<b>|javascript:", answer.text)


def test_pictures_may_come_from_elsewhere_only_where_the_board_has_some(api):
    plain = open_to_guests(
        api, banner={"enabled": False, "title": "Hidden", "image": "https://example.com/b"}
    )
    pictured = open_to_guests(api, image="https://example.com/a.png", banner={"title": "Double points"})

    without, with_image = (visit(api.as_guest(), board) for board in (plain, pictured))

    assert "img-src 'self';" in without.headers["Content-Security-Policy"]
    assert not re.search("Hidden|https?:", without.text)
    assert "img-src 'self' https: http:;" in with_image.headers["Content-Security-Policy"]
    assert 'src="https://example.com/a.png"' in with_image.text
    assert "Double points" in with_image.text


def test_a_view_that_does_not_exist_names_the_cause_and_leads_back(api):
    board = open_to_guests(api)

    for query, status, cause in [
        ("?page=0", 400, "page must"),
        ("?page=" + "9" * 5000, 400, "page must"),
        ("?timeFilter=hourly", 400, "timeFilter must"),
        ("?timeFilter=daily", 400, "not among this leaderboard's"),
        ("?period=%00", 400, "period cannot"),
        ("?period=1999", 404, "no period 1999"),
    ]:
        answer = visit(api.as_guest(), board, query)
        assert answer.status == status, query
        assert cause in words(answer.text)
        assert "Back to the standings" in answer.text


def test_an_ended_board_shows_the_prizes_that_it_offered_in_every_view(api, time):
    board = open_to_guests(api, endDate="2026-10-02", allowedTimeFilters=["daily"], **paying(10))
    api.score(ann=1)
    time.advance(days=3)
    run_jobs()

    board.edit(**paying(prize(1, 999, prizeName="Yacht")))

    for query in ("", "?timeFilter=daily", "?period=all-time"):
        assert part(visit(api.as_guest(), board, query), "<h2>Prizes", "</ul>") == "1st Prize 1 10 coins"


def test_past_winners_leave_out_a_cancelled_prize_and_mark_those_in_review(api, time):
    board = open_to_guests(api, requirePrizeApproval=True, **DAILY, **paying(10, 5))
    api.score(ann=10, bob=7)
    time.advance(days=1)
    run_jobs()

    board.post("/periods/2026-10-01/cancel", {"reason": "Broke the rules", "users": ["ann"]})

    assert part(visit(api.as_guest(), board), "Past winners", "</section>") == "1 Oct 2026 In review 2 bob 7"


def test_the_widget_and_the_banner_shape_the_page_and_the_address_picks_the_theme(api):
    widget = {"theme": "dark", "ctaButton": {"text": "Join", "link": "https://example.com/join"}}
    board = open_to_guests(api, widget=widget, banner={"imageUrl": "https://example.com/b.png"})

    answer = visit(api.as_guest(), board)

    assert 'data-theme="dark"' in answer.text
    assert part(answer, 'href="https://example.com/join"[^>]*>', "</a>") == "Join"
    assert '<img class="cover" src="https://example.com/b.png"' in answer.text
    assert "img-src 'self' https:" in answer.headers["Content-Security-Policy"]
    assert 'data-theme="light"' in visit(api.as_guest(), board, "?theme=light").text


def test_the_banners_image_and_the_widgets_button_are_on_the_page(api):
    api.user("ann")
    button = {"text": "Play now", "link": "https://a.example/play"}
    board = api.board(widget={"ctaButton": button}, banner={"imageUrl": "https://a.example/banner.png"})

    html = visit(api.as_member("ann"), board).text

    assert 'src="https://a.example/banner.png"' in html
    assert 'href="https://a.example/play"' in html
    assert "Play now" in html
