"""Deliveries to the test's own receiver, under certificates that the test issues."""

import socket
import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from standardwebhooks.webhooks import Webhook

from tests.support.api import paying, run_jobs
from tests.support.time_travel import at

HOST = "hooks.test"


@pytest.fixture
def authority(monkeypatch):
    """The only one that Laurel trusts."""
    authority = trustme.CA()
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield authority


@pytest.fixture
def webhook(api, receiver, monkeypatch):
    """It goes by a name, which leads to the receiver."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest, **options: resolve("127.0.0.1" if host == HOST else host, *rest, **options),
    )
    url = f"https://{HOST}:{receiver.server_port}/hook"
    return api.post("/v1/webhooks", {"url": url, "events": ["period.closed"]}).data


def presenting(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    return context


def test_a_delivery_over_https_names_its_host_and_is_signed(api, time, receiver, authority, webhook):
    time.set(datetime.now(UTC))
    receiver.tls, asked_for = presenting(authority.issue_cert(HOST)), []
    receiver.tls.sni_callback = lambda _, name, __: asked_for.append(name)

    api.board(startDate="2020-01-01").finish()

    ((_, headers, body),) = receiver.received
    assert Webhook(webhook["secret"]).verify(body, headers)["type"] == "period.closed"
    assert (asked_for, headers["host"]) == ([HOST], f"{HOST}:{receiver.server_port}")


@pytest.mark.parametrize(
    ("issue", "cause"),
    [
        (lambda _: trustme.CA().issue_cert(HOST), "certificate is not trusted: unable to get local issuer"),
        (lambda trusted: trusted.issue_cert("other.test"), "certificate is for another host name"),
        (lambda trusted: trusted.issue_cert("127.0.0.1"), "certificate is for another host name"),
    ],
    ids=["unknown issuer", "another name", "its address alone"],
)
def test_nothing_is_sent_under_a_wrong_certificate_and_staff_are_told_why(
    api, viewer, receiver, authority, webhook, issue, cause
):
    receiver.tls = presenting(issue(authority))

    api.board().finish()

    assert receiver.received == []
    assert cause in viewer.get(f"/staff/webhooks/{webhook['_id']}").text


def test_a_delivery_that_fails_for_a_day_holds_back_no_prize_and_is_resent_once_mended(
    api, admin, time, receiver, authority, webhook
):
    receiver.tls = presenting(authority.issue_cert(HOST, not_after=datetime(2020, 1, 1, tzinfo=UTC)))
    board, start = api.board(**paying(100)), time.now()
    api.score(ann=1)
    board.finish()
    assert api.coins("ann") == [100]

    while due := api.get(f"/v1/webhooks/{webhook['_id']}/deliveries").data[0]["nextAttemptAt"]:
        time.set(at(due) + timedelta(seconds=1))
        run_jobs()

    assert timedelta(hours=23) < time.now() - start < timedelta(hours=27)
    assert "1 Failing webhook " in admin.get("/staff").text
    page = admin.get(f"/staff/webhooks/{webhook['_id']}?state=failed")
    assert "certificate has expired" in page.text

    receiver.tls = presenting(authority.issue_cert(HOST))
    page.submit("/resend")
    run_jobs()

    assert [each.json["data"]["leaderboardId"] for each in receiver.received] == [board.id]
    assert "0 Failing webhooks" in admin.get("/staff").text
