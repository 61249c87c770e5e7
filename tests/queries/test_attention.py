from bson import ObjectId

from app.journal.outbox import Attempt, WebhookDelivery
from app.queries.oversight.attention import Backlog, needing_attention, periods_with_payouts
from app.rules.payouts import PayoutState
from tests.support.api import DAILY, Api, paying, run_jobs


def test_periods_are_overdue_until_the_jobs_run_and_then_their_payouts_wait(api, transport, time):
    board = api.board(**DAILY, **paying(100, 50), requirePrizeApproval=True)
    api.score(ann=2, bob=1)
    other = Api.of_new_community(transport).actor.community
    time.set("2026-10-04T00:06:00Z")

    behind = needing_attention(time.now(), api.actor.community)
    assert (behind.overdue, behind.jobs_are_running) == ({ObjectId(board.id): 2}, False)
    assert needing_attention(time.now()).overdue_periods == 2
    assert needing_attention(time.now(), other).overdue_periods == 0

    run_jobs()
    caught_up = needing_attention(time.now())
    assert (caught_up.overdue, caught_up.jobs_are_running) == ({}, True)
    assert caught_up.payouts[PayoutState.HELD] == 2
    assert needing_attention(time.now(), other).payouts[PayoutState.HELD] == 0
    waiting = periods_with_payouts(api.actor.community, PayoutState.HELD)
    assert [(period.label, count) for period, count in waiting] == [("2026-10-01", 2)]


def test_a_webhook_is_failing_once_a_delivery_has_been_tried_in_vain(api, time, monkeypatch):
    monkeypatch.setattr("app.actions.webhooks.delivery.post_signed", lambda *_: Attempt(time.now(), 500))
    hook = api.post("/v1/webhooks", {"url": "https://hooks.example/in", "events": ["period.closed"]}).data
    api.board().finish()

    retrying = needing_attention(time.now())
    assert retrying.backlogs == {ObjectId(hook["_id"]): Backlog(pending=1, retrying=1, failed=0)}
    assert retrying.failing_webhooks == 1

    time.advance(days=2)
    run_jobs()
    assert list(needing_attention(time.now()).backlogs.values()) == [Backlog(0, 0, failed=1)]

    api.post(f"/v1/webhooks/{hook['_id']}/deliveries/{WebhookDelivery.one().id}/resend")
    monkeypatch.setattr("app.actions.webhooks.delivery.post_signed", lambda *_: Attempt(time.now(), 204))
    run_jobs()
    assert needing_attention(time.now()).failing_webhooks == 0
