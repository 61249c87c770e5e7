from tests.support.api import MONTHLY, paying, prize, run_jobs
from tests.support.public_board import ASKS
from tests.support.staff import board_page, explanation_page, member_page


def test_a_member_is_found_by_name_email_or_any_id(api, viewer):
    ann = api.user("ann", displayname="Ann Lee", email="lee@example.com", externalId="x-17")
    api.user("anna")

    for text in ("Ann L", "LEE@example.com", "x-17", ann["id"], ann["_id"]):
        assert viewer.get("/staff/members", query_string={"q": text}).path == member_page(api, "ann"), text
    assert "2 members found" in viewer.get("/staff/members?q=an").text
    assert "Nobody matches" in viewer.get("/staff/members?q=.*").text


def test_a_suspended_member_leaves_the_board_until_it_is_lifted(api, admin):
    board = api.board()
    api.score(ann=20, bob=10)

    page = admin.get(member_page(api, "ann"))
    assert "Give a reason" in page.submit("/suspend").text
    suspended = page.submit("/suspend", reason="Used a bot")
    assert board.table() == [(1, "bob", 10)]
    suspended.submit("/reinstate", reason="It was her brother")
    assert board.table() == [(1, "ann", 20), (2, "bob", 10)]
    log = admin.get("/staff/audit?member=an").text
    assert "2 entries about ann" in log
    assert "Status: active → suspended Why: Used a bot" in log


def test_a_voided_event_leaves_the_board_and_the_wallet(api, admin):
    board = api.board(rankingField="Coins")
    api.events({"user": "ann", "metric": "Coins", "value": 500})

    form = admin.get(explanation_page(board, "ann"))
    page = form.submit("/void", reason="Sent twice")

    assert "Voided by the-admin: Sent twice" in page.text
    assert (board.table(), api.coins("ann")) == ([], [0])
    assert "Voided event undone" in admin.get(member_page(api, "ann", "/wallet")).text
    assert "the-admin had voided this event already" in form.submit("/void", reason="Fraud").text
    assert (api.coins("ann"), "Why: Fraud" in admin.get("/staff/audit").text) == ([0], True)


def test_each_outcome_is_explained_in_its_own_sentence(api, viewer):
    for name in ("mod", "ann", "bob", "cy", "dee", "idle", "out"):
        api.user(name)
    trophy = prize(1, 100, prizeName="Trophy", customFields=ASKS)
    board = api.board(**paying(trophy, 50), excludedFromPrizes={"users": ["mod"]})
    api.score(mod=50, ann=40, bob=30, cy=30, dee=12, out=99)
    api.patch("/v1/users/out", {"status": "suspended"})
    assert "ann is on course for Trophy" in viewer.get(explanation_page(board, "ann")).text
    board.finish()

    for name, sentence in (
        ("mod", "They are on this board's list of those who cannot win"),
        ("ann", "It passes down to them"),
        ("ann", "waits for their claim. They have yet to give: Address."),
        ("bob", "their wallet was credited with 50 coins"),
        ("cy", "bob has the same score, and ranks above them"),
        ("dee", "The last prize went to 3rd, with a score of 30. They were 18 short of that."),
        ("idle", "none of their events counts in this period"),
        ("out", "because they were suspended"),
    ):
        assert sentence in viewer.get(explanation_page(board, name)).text, name
    assert "3rd of 5 30 Prize 2" in viewer.get(member_page(api, "bob", "/placings")).text
    assert "50 coins Paid" in viewer.get(member_page(api, "bob", "/payouts")).text


def test_events_that_did_not_count_can_be_listed_alone(api, viewer, time):
    board = api.board(**paying(100), **MONTHLY)
    api.events(*[{"user": "ann", "value": 1}] * 30)
    time.set("2026-11-02T00:00:00Z")
    run_jobs()
    api.score(at="2026-10-31T22:00:00Z", ann=77)
    page = viewer.get(explanation_page(board, "ann", "2026-10"))
    assert "+77" not in page.text

    omitted = page.follow("events=omitted#events").text

    assert "Arrived 2 Nov 2026, 00:00 UTC +77 30 No: late" in omitted
    assert "Yes" not in omitted


def test_an_erased_member_keeps_their_placing_but_not_their_name(api, admin):
    board = api.board(**paying(100))
    api.score(annabel=5)
    board.finish()
    addresses = [member_page(api, "annabel"), explanation_page(board, "annabel")]
    api.delete("/v1/users/annabel")

    for address in (*addresses, board_page(board), "/staff/audit"):
        page = admin.get(address)
        assert (page.status, "annabel" in page.html) == (200, False), address
    assert "1st of 1" in admin.get(addresses[0]).text
