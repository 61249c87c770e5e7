"""Changing a webhook. Every address is that of the test's own receiver."""

from tests.support.api import paying, run_jobs


def test_a_webhook_that_is_gone_is_moved_enabled_and_given_a_new_secret(api, admin, viewer, receiver):
    first = admin.get("/staff/webhooks").submit(url=receiver.url, topics="period.closed").secret
    receiver.status = 410
    api.board().finish()
    address = f"/staff/webhooks/{api.get('/v1/webhooks').data[0]['_id']}"
    assert "Disabled" in viewer.get("/staff/webhooks").text
    receiver.status = 204

    refused = admin.get(address).submit(url="hooks")
    assert (refused.status, "http or https" in " ".join(refused.errors)) == (400, True)
    page = refused.submit(url=f"{receiver.url}/new").submit("/rotate-secret")
    assert page.secret.startswith("whsec_")
    assert page.secret != first
    assert page.secret not in page.submit("/enable").html
    run_jobs()

    _, (path, headers, _) = receiver.received
    assert (path, len(headers["webhook-signature"].split())) == ("/hook/new", 2)
    assert "This webhook is disabled" in admin.get(address).submit("/disable").text


def test_deliveries_of_one_kind_are_told_apart(api, admin, receiver):
    admin.get("/staff/webhooks").submit(url=receiver.url, topics="payout.paid")
    board = api.board(**paying(100, 50), name="Cup")
    api.score(ann=2, bob=1)
    receiver.status = None
    board.finish()

    page = admin.get(f"/staff/webhooks/{api.get('/v1/webhooks').data[0]['_id']}").text

    for received, about in zip(
        receiver.received, ("ann · Cup all-time · Prize 1", "bob · Cup all-time · Prize 2"), strict=True
    ):
        assert f"{about} {received.headers['webhook-id']}" in page
    assert "The receiver hung up" in page
