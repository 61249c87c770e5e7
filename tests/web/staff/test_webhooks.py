"""Changing a webhook. Every address is that of the test's own receiver."""

from tests.support.api import run_jobs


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
