"""Winners announced in a chat. Every address is that of the test's own receiver."""

import re

import pytest

from tests.support.api import paying, prize, run_jobs

LOUD = "@everyone <@1> <!channel> **[a](https://a.example)** `b` :c: ||d|| & \\"


@pytest.fixture
def channel(api, receiver, configure):
    configure(webhooks_allow_private="on")

    def subscribe(format):
        events = ["period.closed", "period.corrected"]
        assert (
            api.post("/v1/webhooks", {"url": receiver.url, "events": events, "format": format}).status == 201
        )
        return receiver.received

    return subscribe


def test_discord_is_told_the_winners_and_no_name_mentions_or_formats(api, channel):
    received = channel("discord")
    api.user("ann", displayname=LOUD)
    board = api.board(**paying(100, 50), name="Spring cup", requirePrizeApproval=True)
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
    board = api.board(**paying(100), name="<!here> cup")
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
    board = api.board(**paying(prize((1, 25), 1, prizeName="&" * 200)), name="&" * 100)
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
    shown = api.board(userInformationDisplay=masks, topRankOnly=True, topRankLimit=1)
    hidden, empty = api.board(isEnabled=False), api.board(rankingField="XP")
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
