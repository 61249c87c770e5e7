from tests.support.api import prize
from tests.support.contests import enter, pick, team_table, withdraw_oneself


def test_staff_decide_every_campaigns_requests_in_one_queue(api, admin, viewer):
    teams, divisions = api.board(name="Relay", teams={}), api.board(groups={"names": ["Pro", "Amateur"]})
    enter(teams, "ann", "bob", team="Red")
    api.score(ann=3, bob=2, cy=1)
    pick(teams, "ann", team="<Blue>")
    withdraw_oneself(teams, "bob")
    pick(divisions, "cy", group="Pro")
    ann, bob, cy = (each["request"]["_id"] for each in api.get("/v1/entry-requests").data)

    page = admin.get(f"/staff/boards/{teams.id}/entries").follow("/entry-requests")

    for words in ("Relay Red <Blue>", "Relay Red Withdrawal", "No division Pro"):
        assert words in page.text
    assert "3 Entry requests" in viewer.get("/staff").text
    assert viewer.get("/staff").follow("/entry-requests").actions == []
    page = page.submit(f"{ann}/accept").submit(f"{bob}/reject").submit(f"{cy}/accept")
    assert "No request is waiting" in page.text
    assert team_table(teams) == [(1, "<Blue>", 3, 1), (2, "Red", 2, 1)]
    assert divisions.table() == [(1, "cy", 1)]


def test_the_console_does_not_call_a_cancelled_team_prize_won(api, admin):
    board = api.board(enablePrizePool=True, requirePrizeApproval=True, teams={"prizes": [prize(1, 9)]})
    enter(board, "ann", team="Red")
    api.score(ann=1)
    board.finish()
    board.post("/periods/all-time/cancel", {"users": ["ann"], "reason": "Cheated"})
    period = f"/boards/{board.id}/periods/{board.get('/periods/all-time').data['_id']}"

    story = admin.get(f"/staff/members/{api.get('/v1/users/ann').data['_id']}{period}").text

    assert "Red 1 member 1 Cancelled" in admin.get(f"/staff{period}/teams").text
    assert ("Its prize was cancelled." in story, "won a prize" in story) == (True, False)
