"""Webhooks. Every address here is that of the test's own receiver."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from app.actions.periods import close
from app.journal.outbox import Topic, WebhookDelivery
from jobs.runner import run_until_idle
from tests.support.api import paying, prize, run_jobs
from tests.support.time_travel import at


@pytest.fixture
def subscribe(api, receiver, configure):
    configure(webhooks_allow_private="on")

    def subscribe(*events, url=receiver.url):
        return api.post("/v1/webhooks", {"url": url, "events": events}).data

    return subscribe


def deliveries(api, webhook, query=""):
    return api.get(f"/v1/webhooks/{webhook['_id']}/deliveries?{query}").data


def test_a_receiver_can_check_the_signature_with_the_secret_that_was_shown_once(
    api, time, receiver, subscribe
):
    time.set(datetime.now(UTC))
    webhook = subscribe("period.closed", url=f"{receiver.url}?from=laurel")
    board = api.board(**paying(100), startDate="2020-01-01")
    api.score(ann=1)

    board.finish()

    ((path, headers, body),) = receiver.received
    message = Webhook(webhook["secret"]).verify(body, headers)
    period = board.get("/periods/all-time").data
    assert (path, message["type"]) == ("/hook?from=laurel", "period.closed")
    assert message["data"] == {
        "leaderboardId": board.id,
        "periodId": period["_id"],
        **{name: period[name] for name in ("label", "start", "end", "revision", "entrants")},
        "winners": 1,
        "coins": 100,
        "xp": 0,
        "cash": [],
        "payoutsHeld": False,
    }
    with pytest.raises(WebhookVerificationError):
        Webhook(webhook["secret"]).verify(body.replace(b"100", b"900"), headers)
    assert webhook["secret"] not in api.get("/v1/webhooks").text + api.get("/v1/audit").text


def test_a_receiver_that_applies_each_entry_once_has_the_same_wallets(api, receiver, subscribe):
    subscribe(*Topic)
    api.user("ann", externalId="77")
    board = api.board(**paying(prize(1, 100, 5, customFields=[{"name": "size", "isRequired": True}])))
    api.score(ann=1)
    board.finish()
    payout = board.payouts()["ann"]["_id"]
    api.post(f"/v1/payouts/{payout}/claim", {"fields": {"size": "M"}})
    run_jobs()
    board.correct(prizes=[prize(1, 60, 5)], dryRun=True)
    board.correct(prizes=[prize(1, 60, 5)])
    api.post(f"/v1/payouts/{payout}/reclaim")
    run_jobs()

    messages = [each.json for each in receiver.received]

    assert [message["type"] for message in messages] == [
        "period.closed",
        "payout.awaiting_claim",
        "payout.paid",
        "period.corrected",
        "payout.reclaimed",
    ]
    entries = api.get("/v1/wallet-entries").data
    for message, entry in zip(messages[2::2], entries, strict=True):
        shared = {name: entry[name] for name in ("payoutId", "user", "coinsDelta", "xpDelta")}
        assert message["data"].items() >= (shared | {"entryId": entry["_id"]}).items()
    assert [(each["coinsDelta"], each["xpDelta"], each["user"]["externalId"]) for each in entries] == [
        (100, 5, "77"),
        (-40, 0, "77"),
    ]


def test_nothing_is_announced_of_a_change_that_did_not_commit(api, receiver, subscribe, monkeypatch):
    webhook, announce = subscribe("period.closed"), close.announce

    def die_before_the_commit(*arguments):
        announce(*arguments)
        raise RuntimeError("The worker died.")

    monkeypatch.setattr(close, "announce", die_before_the_commit)
    api.board().post("/end")

    assert run_until_idle()
    assert deliveries(api, webhook) == receiver.received == []


def test_a_delivery_is_retried_ever_more_slowly_for_a_day_and_can_be_resent(api, time, receiver, subscribe):
    webhook = subscribe("period.closed")
    receiver.status = 500
    api.board().finish()

    while due := deliveries(api, webhook)[0]["nextAttemptAt"]:
        time.set(at(due) + timedelta(seconds=1))
        run_jobs()

    (failed,) = deliveries(api, webhook, "state=failed")
    times = [at(attempt["at"]) for attempt in failed["attempts"]]
    waits = [later - earlier for earlier, later in pairwise(times)]
    assert {attempt["statusCode"] for attempt in failed["attempts"]} == {500}
    assert waits[0] < timedelta(minutes=1) < waits[5] < timedelta(hours=2) < waits[-1]
    assert timedelta(hours=23) < times[-1] - times[0] < timedelta(hours=27)

    receiver.status = 200
    api.post(f"/v1/webhooks/{webhook['_id']}/deliveries/{failed['_id']}/resend")
    run_jobs()
    assert deliveries(api, webhook)[0]["state"] == "delivered"
    assert [each.headers["webhook-id"] for each in receiver.received] == [failed["_id"]] * (len(times) + 1)


def test_a_redirect_is_not_followed(api, receiver, subscribe):
    webhook = subscribe("period.closed")
    receiver.status = 307

    api.board().finish()

    assert {each.path for each in receiver.received} == {"/hook"}
    assert deliveries(api, webhook)[0]["state"] == "pending"


def test_a_receiver_that_hangs_up_holds_back_no_prize_and_gets_everything_later(
    api, time, receiver, subscribe
):
    webhook = subscribe("period.closed", "payout.paid")
    receiver.status = None
    board = api.board(**paying(100))
    api.score(ann=1)

    board.finish()

    assert api.coins("ann") == [100]
    assert [bool(each["attempts"][0]["error"]) for each in deliveries(api, webhook)] == [True, True]
    receiver.status = 200
    time.advance(hours=1)
    run_jobs()
    assert len(deliveries(api, webhook, "state=delivered")) == 2


def test_a_loopback_target_is_refused_as_it_connects_unless_a_setting_allows_it(
    api, time, receiver, subscribe, configure
):
    webhooks = [
        subscribe("period.closed", url=receiver.url.replace("127.0.0.1", host))
        for host in ("127.0.0.1", "127.1", "2130706433")
    ]
    configure(webhooks_allow_private="off")

    api.board().finish()

    assert receiver.received == []
    for webhook in webhooks:
        assert "LAUREL_WEBHOOKS_ALLOW_PRIVATE" in deliveries(api, webhook)[0]["attempts"][0]["error"]
    configure(webhooks_allow_private="on")
    time.advance(hours=1)
    run_jobs()
    assert len(receiver.received) == 3


def test_a_deleted_webhook_is_sent_nothing_more(api, time, receiver, subscribe):
    webhook = subscribe("period.closed")
    receiver.status = 503
    api.board().finish()
    receiver.received.clear()

    assert api.delete(f"/v1/webhooks/{webhook['_id']}").status == 200
    time.advance(hours=1)
    api.board().finish()

    assert receiver.received == api.get("/v1/webhooks").data == []


def test_a_webhook_needs_a_web_address_and_known_events(api, receiver):
    good = {"url": receiver.url, "events": ["payout.paid"]}

    for wrong in (
        {"url": receiver.url.replace("http", "ftp")},
        {"url": receiver.url.replace("//", "//name:password@")},
        {"url": "/hook"},
        {"events": []},
        {"events": ["payout.lost"]},
    ):
        answer = api.post("/v1/webhooks", good | wrong)
        assert answer.refusal == (400, "VALIDATION_FAILED")
        assert answer.detail.startswith(next(iter(wrong)))


def close_and_pay(api):
    """It makes one `period.closed`, and then two of `payout.paid`."""
    board = api.board(**paying(100, 50), startDate="2020-01-01")
    api.score(ann=2, bob=1)
    board.finish()


def states(api, webhook):
    return [each["state"] for each in reversed(deliveries(api, webhook))]


def test_a_delivery_that_is_hung_up_on_holds_back_no_other(api, receiver, subscribe):
    webhook = subscribe("period.closed", "payout.paid")
    receiver.status = lambda received: None if received.json["type"] == "period.closed" else 204

    close_and_pay(api)

    assert states(api, webhook) == ["pending", "delivered", "delivered"]


def test_410_disables_a_webhook_and_what_it_missed_is_sent_once_it_is_enabled(api, time, receiver, subscribe):
    webhook = subscribe("period.closed", "payout.paid")
    path = f"/v1/webhooks/{webhook['_id']}"
    receiver.status = 410
    close_and_pay(api)
    time.advance(days=2)
    api.board().finish()

    assert len(receiver.received) == 1
    assert api.get(path).data["isEnabled"] is False
    assert "disabled" in api.post(f"{path}/deliveries/{deliveries(api, webhook)[0]['_id']}/resend").text
    assert WebhookDelivery.how_many(expires_at__gt=time.now()) == 4

    receiver.status = 500
    assert api.patch(path, {"isEnabled": True}).data["isEnabled"] is True
    run_jobs()
    assert (states(api, webhook), WebhookDelivery.how_many(expires_at__exists=True)) == (["pending"] * 4, 0)
    receiver.status = 204
    time.advance(minutes=1)
    run_jobs()
    assert states(api, webhook) == ["delivered"] * 4


@pytest.mark.parametrize(
    ("status", "retry_after", "seconds"),
    [
        (503, "600", 600),
        (429, format_datetime(at("2026-10-01T15:00:00Z"), usegmt=True), 3 * 3_600),
        (503, "9" * 5_000, 86_400),
    ],
    ids=["seconds", "date", "too long"],
)
def test_retry_after_pauses_the_whole_webhook(api, time, receiver, subscribe, status, retry_after, seconds):
    webhook = subscribe("period.closed", "payout.paid")
    receiver.status, receiver.headers = status, {"Retry-After": retry_after}
    close_and_pay(api)
    receiver.status = 204
    time.set(at("2026-10-01T12:00:00Z") + timedelta(seconds=seconds - 60))

    api.board().finish()

    assert len(receiver.received) == 1
    until = api.get(f"/v1/webhooks/{webhook['_id']}").data["pausedUntil"]
    assert until == deliveries(api, webhook)[-1]["nextAttemptAt"]
    time.advance(minutes=2)
    run_jobs()
    assert states(api, webhook) == ["delivered"] * 4


@pytest.mark.parametrize(("status", "is_paused"), [(429, True), (500, False)])
def test_without_a_readable_retry_after_only_overload_pauses(api, receiver, subscribe, status, is_paused):
    webhook = subscribe("period.closed")
    receiver.status, receiver.headers = status, {"Retry-After": "soon"}

    api.board().finish()

    assert bool(api.get(f"/v1/webhooks/{webhook['_id']}").data["pausedUntil"]) == is_paused


def test_what_waits_goes_to_a_new_address_at_once_and_new_events_follow(api, receiver, subscribe):
    webhook = subscribe("period.closed")
    path = f"/v1/webhooks/{webhook['_id']}"
    receiver.status, receiver.headers = 503, {"Retry-After": "3600"}
    api.board().finish()
    receiver.status = 204

    changed = api.patch(path, {"url": f"{receiver.url}/new", "events": ["payout.paid"]})
    close_and_pay(api)

    assert [(each.path, each.json["type"]) for each in receiver.received] == [
        ("/hook", "period.closed"),
        ("/hook/new", "period.closed"),
        *[("/hook/new", "payout.paid")] * 2,
    ]
    assert webhook["secret"] not in changed.text
    assert "/new" not in api.get("/v1/audit").text
    for wrong in ({"url": receiver.url.replace("//", "//name:password@")}, {"url": None}, {"events": []}):
        assert api.patch(path, wrong).refusal == (400, "VALIDATION_FAILED")
    assert api.get(path).data == changed.data


def test_earlier_secrets_sign_beside_the_new_one_until_their_overlap_ends(api, time, receiver, subscribe):
    webhook = subscribe("period.closed")
    secrets = [webhook["secret"]]

    def rotate(body=None):
        answer = api.post(f"/v1/webhooks/{webhook['_id']}/rotate-secret", body)
        secrets.append(answer.data["secret"])

    def signers():
        api.board().finish()
        _, headers, body = receiver.received[-1]
        sent = datetime.fromtimestamp(int(headers["webhook-timestamp"]), UTC)
        expected = [Webhook(secret).sign(headers["webhook-id"], sent, body.decode()) for secret in secrets]
        return sorted(map(expected.index, headers["webhook-signature"].split(" ")))

    rotate()
    time.advance(hours=23)
    rotate()
    assert signers() == [0, 1, 2]
    time.advance(hours=2)
    assert signers() == [1, 2]
    rotate({"overlapMinutes": 0})
    assert signers() == [3]
    for _ in range(5):
        rotate()
    assert api.post(f"/v1/webhooks/{webhook['_id']}/rotate-secret").refusal == (400, "LIMIT_REACHED")
    assert "whsec_" not in api.get("/v1/webhooks").text + api.get("/v1/audit").text


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "60"}])
def test_a_clock_that_steps_back_delays_no_delivery_and_hurries_none_twice(
    api, time, receiver, subscribe, headers
):
    subscribe("period.closed")
    receiver.status, receiver.headers = 503, headers
    api.board().finish()

    time.advance(hours=-1)
    run_jobs()

    assert len(receiver.received) == 2
