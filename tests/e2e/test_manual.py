"""The commands of the README, and of the pages that go on from it, as a newcomer runs them."""

import json
import re
import subprocess

from tests.support.api import definition
from tests.support.manual import ROOT, examples
from tests.support.server import PATIENCE_SECONDS, Server


def test_the_readme_leads_from_a_start_to_a_paid_prize(tmp_path):
    pages = ("scores", "members", "campaigns", "contests", "prizes")
    start, *steps = examples("sh", "../README", *pages)
    steps.append(examples("sh", "public-board")[0])
    program, command, *options = start.splitlines()[0].split()
    assert command == "serve"

    with Server(tmp_path, *options, command=[str(ROOT / program)]) as server:
        script = "".join([re.search(r"^  (curl .*)$", server.output, re.MULTILINE)[1] + "; echo\n", *steps])
        script = script.replace("http://127.0.0.1:8000", server.address)
        script = script.replace("paste-the-id", server.printed("Community id"))
        script = script.replace("paste-the-key", server.printed("API key"))
        shell = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=ROOT,
            env=server.environment | {"no_proxy": "127.0.0.1"},
            stdout=subprocess.PIPE,
            check=True,
            timeout=PATIENCE_SECONDS,
        )

    replies = [json.loads(line) for line in shell.stdout.splitlines() if line]
    assert [reply["meta"]["status"] for reply in replies] == ["success"] * 29, replies
    warnings = [warning for reply in replies for warning in reply["meta"].get("warnings", [])]
    assert warnings == ["With no end date and no reset, prizes are paid only if you call /end."]
    printed_request, *_, standings, _, wallet, explanation = (reply["data"] for reply in replies[:8])
    assert len(printed_request) == 3
    assert [row["user"]["username"] for row in standings] == ["tortoise", "hare"]
    assert [entry["coinsDelta"] for entry in wallet] == [100]
    assert "No prize is due" in explanation["summary"]
    corrected = {payout["user"]["username"]: payout["state"] for payout in replies[-2]["data"]}
    assert corrected == {"hare": "paid", "tortoise": "overpaid"}


def test_the_settings_in_the_manual_make_campaigns(api):
    for metric in ("profit", "lots", "deposit"):
        api.field(metric)
    api.field("device", "text")
    shown = [
        json.loads(each)
        for each in examples("json", "campaigns", "contests", "teams", "prizes", "awards", "hiding")
    ]
    assert shown

    for settings in shown:
        ranking = {"rankingField": ...} if "scoreFormula" in settings else {}
        reply = api.post("/v1/leaderboards", definition(**settings, **ranking))
        assert reply.status == 201, reply.text
        assert not [each for each in reply.meta.get("warnings", []) if "ignored" in each], settings


def test_the_webhooks_and_the_event_in_the_manual_are_taken_as_they_stand(api):
    api.field("sales"), api.user("ann")
    sent = [("/v1/webhooks", each) for each in examples("json", "webhooks")]
    sent += [("/v1/events", each) for each in examples("json", "reliability") * 2]

    replies = [api.post(path, json.loads(body)) for path, body in sent]

    assert [(each.status, each.meta.get("warnings")) for each in replies] == [(201, None)] * 2 + [
        (200, None)
    ] * 2
    assert [each.data["recorded"] for each in replies[2:]] == [1, 0]


def test_links_between_the_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)$", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page.name, path, anchor)
