"""Staff find what they look for, and read it in their own words."""

from app.actions.communities.setup import rename_field
from tests.support.api import paying
from tests.support.contests import enter
from tests.support.staff import board_page, explanation_page


def test_a_live_board_and_its_teams_are_downloaded_from_their_pages(api, admin):
    board = api.board(teams={})
    enter(board, "ann", "bob", team="Red")
    api.score(ann=5, bob=2)
    page = admin.get(board_page(board))

    assert ",ann," in page.follow("standings.csv").html
    for each in (page, page.follow("/teams")):
        assert each.follow("teams.csv").html.splitlines()[1].endswith(",Red,7,2,")
        assert each.follow("teams.xlsx").html.startswith("PK")


def test_a_display_name_names_its_member_unless_others_share_it(api, admin):
    board = api.board(**paying(10))
    for username, name in (("u1", "Zoë Lee"), ("u2", "Sam"), ("u3", "sam"), ("u4", "Zoë Lee Jr")):
        api.user(username, displayname=name)
    api.score(u1=9, u2=5, u3=1)
    board.finish()
    form = admin.get(board_page(board, "/periods/all-time")).follow("/correct")

    refused = form.submit(reason="Cheated", disqualify="Sam", step="preview")
    form.submit(reason="Cheated", disqualify="zoë  lee", step="preview").submit(step="confirm")

    assert "2 members are called Sam. Give a username: u2, u3." in refused.errors
    assert "disqualified" in admin.get(explanation_page(board, "u1")).text


def test_the_audit_filter_finds_what_happened_by_a_word(api, admin):
    board = api.board()
    api.score(ann=5, bob=3, cat=1)
    api.post(f"/v1/events/{api.get('/v1/events?user=cat').data[0]['_id']}/void", {"reason": "Typo"})
    api.patch("/v1/users/ann", {"status": "suspended"})
    api.patch("/v1/users/bob", {"tier": "Gold"})
    board.finish()
    board.correct(includeLate=True, reason="Late")

    def found(word):
        return admin.get(f"/staff/audit?action={word}").text

    assert "1 entry" in found("Suspend")
    assert "suspended" in found("Suspend")
    assert "events.void" in found("void")
    assert "events.void" in found("voided")
    assert "Why: Late" in found("correction")
    assert "0 entries" in found("disqualify")
    assert "0 entries" in found("disqualified")
    assert "0 entries" in found("reinstate")
    api.patch("/v1/users/ann", {"status": "active"})
    assert "1 entry" in found("reinstate")
    assert "1 entry" in found("reinstated")
    board.correct(disqualify=["bob"])
    assert "1 entry" in found("disqualified")


def test_the_audit_filter_finds_whatever_was_renamed(api, admin):
    board, metric = api.board(), api.field("steps")
    api.user("ann", displayname="Ann")
    board.edit(timeZoneName="Asia/Tokyo", accept_losses=True)
    board.edit(timeZoneName="Asia/Seoul", accept_losses=True)
    assert "0 entries" in admin.get("/staff/audit?action=rename").text

    rename_field(api.actor, metric["_id"], "Paces")
    board.edit(name="Cup")
    api.patch("/v1/users/ann", {"displayname": "Anne"})

    for word in ("rename", "Renamed"):
        assert "3 entries" in admin.get(f"/staff/audit?action={word}").text
    assert "Paces" in admin.get("/staff/audit?action=metric").text


def test_explain_on_an_earlier_revision_explains_that_revision(api, admin):
    board = api.board(**paying(10))
    api.score(ann=5, bob=3)
    board.finish()
    board.correct(disqualify=["ann"], reason="Cheated")
    ranks = admin.get(board_page(board, "/periods/all-time?revision=1"))

    old = admin.get(next(link for link in ranks.links if "/members/" in link and "/periods/" in link))

    assert "This explains revision 1" in old.text
    assert "ann won" in old.text
    assert "revision 2" not in old.text
    assert "No prize was due to ann" in admin.get(explanation_page(board, "ann")).text


def test_a_message_gives_staff_the_campaign_s_own_time(api, admin, time):
    board = api.board(timeZoneName="Europe/Berlin", endDate="2026-10-31")
    api.score(ann=5)
    time.advance(days=5)

    page = admin.get(board_page(board, "/edit")).submit(last_day="2026-10-03")

    assert "without the scores since 4 Oct 2026, 00:00 CEST" in page.text


def test_on_a_phone_the_downloads_and_the_audit_log_fit(api, tab):
    board = api.board(teams={})
    enter(board, "ann", team="Red")
    api.score(ann=5)
    tab.set_viewport_size({"width": 360, "height": 640})

    for address in (
        "/staff/audit?action=enter",
        board_page(board, "/periods/all-time/teams"),
        board_page(board),
    ):
        tab.goto(address)
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, address
    with tab.expect_download() as saved:
        tab.get_by_role("link", name="Download CSV").first.click()
    assert saved.value.suggested_filename.endswith("teams.csv")
