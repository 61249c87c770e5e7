"""Winners announced in a chat. Every address is that of the test's own receiver."""

import re

import pytest

from tests.support.api import paying, prize, run_jobs
from tests.support.hiding import masking
from tests.support.public_board import open_to_guests

LOUD = "@everyone <@1> <!channel> **[a](https://a.example)** `b` :c: ||d|| & \\"


@pytest.fixture
def channel(api, receiver, configure):
    configure(webhooks_allow_private="on")

    def subscribe(format, path="/hook"):
        url, events = receiver.url.replace("/hook", path), ["period.closed", "period.corrected"]
        assert api.post("/v1/webhooks", {"url": url, "events": events, "format": format}).status == 201
        return receiver.received

    return subscribe


def test_discord_is_told_the_winners_and_no_name_mentions_or_formats(api, channel):
    received = channel("discord")
    api.user("ann", displayname=LOUD)
    board = open_to_guests(api, **paying(100, 50), name="Spring cup", requirePrizeApproval=True)
    api.score(ann=3, bob=2, cy=1)
    board.finish()

    (message,) = (each.json for each in received)
    title, first, *rest = message["content"].split("\n")
    assert (message["allowed_mentions"], title) == ({"parse": []}, r"**Results of Spring cup (all\-time)**")
    assert rest == [r"No. 2: bob wins Prize 2 \(50 coins\)", "3 took part. The prizes await approval."]
    name = first.removeprefix("No. 1: ").partition(" wins")[0]
    assert re.fullmatch(r"(\\\W|[\w ])*", name)
    assert re.sub(r"\\(.)", r"\1", name) == LOUD


def test_slack_is_told_in_plain_text_and_again_after_a_correction(api, channel):
    received = channel("slack")
    api.user("ann", displayname=LOUD)
    board = open_to_guests(api, **paying(100), name="<!here> cup")
    api.score(ann=3, bob=2)
    board.finish()
    board.correct(disqualify=["ann"], reason="A private matter")
    run_jobs()

    closed, corrected = (each.json["blocks"][0]["text"] for each in received)
    assert (closed["type"], closed["emoji"], received[0].json["mrkdwn"]) == ("plain_text", False, False)
    assert "No. 1: @everyone &lt;@1&gt; &lt;!channel&gt; **[a]" in closed["text"]
    assert not any(b"<" in each.body or b"private" in each.body for each in received)
    assert corrected["text"].startswith("Corrected results of &lt;!here&gt; cup (all-time)\nNo. 1: bob wins")


@pytest.mark.parametrize(("format", "limit"), [("discord", 2_000), ("slack", 3_000)])
def test_a_message_keeps_to_the_service_s_limit_and_counts_whom_it_leaves_out(api, channel, format, limit):
    received = channel(format)
    names = [f"{'&🏆' * 48}{number}" for number in range(30)]
    board = open_to_guests(api, **paying(prize((1, 25), 1, prizeName="&" * 200)), name="&" * 100)
    api.score(**dict.fromkeys(names, 1))
    board.finish()

    message = received[0].json
    text = message["content"] if format == "discord" else message["blocks"][0]["text"]["text"]
    assert len(text.encode("utf-16-le")) // 2 <= limit
    assert text.endswith(f"{25 - text.count('No. ')} more won a prize. 30 took part.")
    assert "No. 1: " in text


def test_a_channel_learns_no_more_than_a_guest_would(api, channel):
    received = channel("slack")
    masks = [{"field": "username", "display": "partial"}]
    shown = open_to_guests(api, userInformationDisplay=masks, topRankOnly=True, topRankLimit=1)
    hidden, empty = open_to_guests(api, isEnabled=False), open_to_guests(api, rankingField="XP")
    api.score(annabel=2, bob=1)

    for board in (shown, hidden, empty):
        board.finish()

    (message,) = received
    assert message.json["blocks"][0]["text"]["text"].endswith("\nNo. 1: an***\n2 took part.")


def test_a_chat_webhook_takes_no_event_about_one_member(api, receiver):
    body = {"url": receiver.url, "events": ["payout.paid"]}
    webhook = api.post("/v1/webhooks", body).data
    assert webhook["format"] == "json"

    for answer in (
        api.post("/v1/webhooks", body | {"format": "discord"}),
        api.patch(f"/v1/webhooks/{webhook['_id']}", {"format": "slack"}),
    ):
        assert (answer.status, answer.detail.startswith("events cannot hold payout.paid")) == (400, True)


def announce(api):
    board = open_to_guests(api, **paying(100))
    api.score(ann=1)
    board.finish()


def webhook_and_delivery(api):
    (webhook,) = api.get("/v1/webhooks").data
    return webhook, api.get(f"/v1/webhooks/{webhook['_id']}/deliveries").data[-1]


@pytest.mark.parametrize(
    ("given", "called"),
    [
        ("/api/webhooks/1/a-b", "/api/v10/webhooks/1/a-b?wait=true"),
        ("/api/v6/webhooks/1/a?wait=false&thread_id=7", "/api/v10/webhooks/1/a?thread_id=7&wait=true"),
        ("/relay", "/relay?wait=true"),
    ],
)
def test_discord_is_called_at_its_versioned_address_and_asked_to_confirm(api, channel, given, called):
    received = channel("discord", given)

    announce(api)

    assert [each.path for each in received] == [called]


@pytest.mark.parametrize(
    ("format", "status", "body", "reason"),
    [
        ("discord", 404, b'{"message": "Unknown Webhook", "code": 10015}', "Unknown Webhook"),
        ("discord", 401, b'{"message": "Invalid Webhook Token", "code": 50027}', "Invalid Webhook Token"),
        ("discord", 404, b"[" * 4_000, None),
        ("discord", 404, b'{"message": "\xff"}', None),
        ("slack", 404, b"no_service", "no_service"),
        ("slack", 403, b"action_prohibited", "action_prohibited"),
        ("slack", 410, b"channel_is_archived", "channel_is_archived"),
        ("slack", 404, b"<h1>Another program's page</h1>", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_channel_that_is_gone_is_called_once_and_its_messages_wait_for_a_new_address(
    api, time, channel, receiver, format, status, body, reason
):
    received = channel(format)
    receiver.status, receiver.body = status, body

    announce(api)
    time.set("2026-10-01T18:00:00Z")
    run_jobs()

    webhook, delivery = webhook_and_delivery(api)
    assert (len(received), webhook["isEnabled"]) == (1, False)
    assert [(each["statusCode"], each["reason"]) for each in delivery["attempts"]] == [(status, reason)]

    receiver.status = 200
    api.patch(f"/v1/webhooks/{webhook['_id']}", {"url": f"{receiver.url}/new", "isEnabled": True})
    run_jobs()
    assert webhook_and_delivery(api)[1]["state"] == "delivered"


@pytest.mark.parametrize(
    ("format", "status", "state"),
    [
        ("slack", 400, "failed"),
        ("discord", 400, "failed"),
        ("slack", 500, "pending"),
        ("json", 404, "pending"),
    ],
)
def test_a_message_is_tried_again_unless_the_service_calls_it_malformed(
    api, channel, receiver, format, status, state
):
    channel(format)
    receiver.status, receiver.body = status, b"some_error"

    announce(api)

    webhook, delivery = webhook_and_delivery(api)
    assert (webhook["isEnabled"], delivery["state"]) == (True, state)
    assert delivery["attempts"][0]["reason"] == ("some_error" if format == "slack" else None)


def test_slack_finds_no_address_in_a_name(api, channel):
    received = channel("slack")
    name = "https://a.example/b www.c.example d@e.example tel:555 http://10.0.0.1"
    api.user("ann", displayname=name)
    board = open_to_guests(api, **paying(1.5), **masking(email="full"), name="cup.example")
    api.score(ann=1)
    board.finish()

    message = received[0].json
    text = message["blocks"][0]["text"]["text"]
    assert not re.search(r"://|tel:5|\.[a-z]", text + message["text"])
    assert f"{name} wins" in text.replace("\N{ZERO WIDTH SPACE}", "")
    assert "1.5 coins" in text
    assert (message["unfurl_links"], message["unfurl_media"]) == (False, False)
