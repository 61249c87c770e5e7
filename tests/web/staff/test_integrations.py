"""Keys, webhooks and runs. Every webhook's address is that of the test's own receiver."""

from tests.support.api import run_jobs
from tests.support.runs import Player, take_runs


def test_a_key_is_shown_once_has_the_ticked_permissions_and_can_be_revoked(api, admin):
    page = admin.get("/staff/keys").submit(name="Reports", permissions="leaderboard", expires_on="2027-01-01")
    key = api.using(page.secret)

    assert [key.get(path).status for path in ("/v1/leaderboards", "/v1/webhooks")] == [200, 403]
    assert "1 Jan 2027" in page.text
    assert page.secret not in admin.get("/staff/keys").html
    page.submit("/revoke")
    assert key.get("/v1/leaderboards").status == 401


def test_a_key_or_a_webhook_that_cannot_be_made_says_why(admin, receiver):
    keys, webhooks = admin.get("/staff/keys"), admin.get("/staff/webhooks")
    with_password = receiver.url.replace("//", "//user:secret@")

    for page, message in (
        (keys.submit(name="Reports"), "at least one permission"),
        (keys.submit(name="Reports", permissions="wallet", expires_on="2020-01-01"), "in the future"),
        (keys.submit(name="Racer", permissions="LEADERBOARD_WRITE"), "needs an owner"),
        (webhooks.submit(url="hooks", topics="payout.paid"), "http or https"),
        (webhooks.submit(url=receiver.url), "Tick at least one event."),
        (webhooks.submit(url=with_password, topics="payout.paid"), "The address cannot hold a user name"),
    ):
        assert (page.status, message in " ".join(page.errors)) == (400, True), page.errors


def test_a_failing_webhook_is_noticed_sent_again_and_deleted(api, admin, viewer, receiver):
    created = admin.get("/staff/webhooks").submit(url=receiver.url, topics="period.closed")
    assert created.secret.startswith("whsec_")
    receiver.status = 500
    api.board().finish()
    (webhook,) = api.get("/v1/webhooks").data
    address = f"/staff/webhooks/{webhook['_id']}"

    assert "1 Failing webhook " in viewer.get("/staff").text
    assert all(part in viewer.get(address).text for part in ("Retrying", "HTTP 500 · 1 attempt"))
    assert "/hook" not in viewer.get(address).html + viewer.get("/staff/webhooks").html
    receiver.status = 204
    page = admin.get(address).submit("/resend")
    run_jobs()
    assert len(receiver.received) == 2
    assert "0 Failing webhooks" in viewer.get("/staff").text
    page.submit("/delete")
    assert api.get("/v1/webhooks").data == []


def test_an_accepted_run_is_seen_by_all_and_a_rejected_one_by_nobody(api, admin, time):
    take_runs(api, externalValidator=True)
    ann, bob = Player(api, "ann", time), Player(api, "bob", time)
    ann.run(500)
    admin.get("/staff/runs").submit("/accept", reason="The replay is sound")
    bob.run(900)

    page = admin.get("/staff/runs").submit("/reject", reason="Through a wall")

    assert "Every run is decided" in page.text
    assert bob.rows("all-time") == [(1, "ann", 500)]


def test_an_undecided_run_shows_its_evidence_beside_the_player_s_other_runs(api, viewer, time):
    take_runs(api, externalValidator=True, maxPointsPerSecond=2_000)
    ann = Player(api, "ann", time)
    ann.run(300, 3_000, runId="usual")
    ann.verdict("usual", True)
    sent = ann.play(3_800, 2_000)
    ann.send(sent)

    page = viewer.get(next(link for link in viewer.get("/staff/runs").links if "/runs/" in link)).text

    assert "Points a second 1,900 The limit was 2,000" in page
    assert all(part in page for part in (sent["summary"], sent["signature"], ann.public_key))
    assert "300 100 Accepted" in page


def test_the_audit_log_calls_a_key_as_the_list_of_keys_does(api, viewer):
    key = api.with_key("leaderboard", name="Game server")
    key.board(name="Autumn cup")

    log = viewer.get("/staff/audit").text

    assert f"Game server …{key.token[-4:]} key Autumn cup" in log
    assert f"Unnamed …{api.token[-4:]} key" in log
