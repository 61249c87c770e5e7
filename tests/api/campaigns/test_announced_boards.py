"""Which boards a chat channel hears of. Every address is that of the test's own receiver."""

import pytest

from tests.support.api import run_jobs
from tests.support.public_board import open_to_guests
from tests.support.runs import Player, take_runs
from tests.support.staff import Visitor


@pytest.fixture
def hook(receiver, configure):
    configure(webhooks_allow_private="on")
    return {"url": receiver.url, "events": ["period.closed"], "format": "slack"}


def titles(receiver):
    return [each.json["text"].split()[2] for each in receiver.received]


def test_a_channel_hears_of_what_guests_can_see_and_of_what_was_picked_for_it(api, hook, receiver):
    boards = [
        open_to_guests(api, name="Public"),
        api.board(name="Private"),
        api.board(name="Picked", slug="picked"),
        api.board(name="Disabled", slug="disabled", isEnabled=False),
    ]
    created = api.post("/v1/webhooks", hook | {"leaderboards": ["picked", "disabled"]}).data
    api.score(ann=1)

    for board in boards:
        board.finish()

    assert (created["leaderboards"], titles(receiver)) == ([boards[2].id, boards[3].id], ["Public", "Picked"])


@pytest.mark.parametrize("picked", [[], ["weekly"]])
def test_the_weekly_run_board_is_announced_only_if_it_is_picked(api, hook, receiver, time, picked):
    take_runs(api, provisionalDepth=0)
    assert api.post("/v1/webhooks", hook | {"leaderboards": picked}).status == 201
    Player(api, "ann", time).run(5)

    time.advance(days=7)
    run_jobs()

    assert len(receiver.received) == len(picked)


def test_only_a_chat_webhook_picks_and_only_from_its_own_community(api, hook):
    board = api.board()

    unknown = api.post("/v1/webhooks", hook | {"leaderboards": [board.id, "other"]})
    as_json = api.post("/v1/webhooks", hook | {"leaderboards": [board.id], "format": "json"})

    assert (unknown.status, unknown.detail.startswith("leaderboards[1] names other")) == (400, True)
    assert (as_json.status, "only for a chat message" in as_json.detail) == (400, True)


def test_an_admin_picks_in_the_console(api, hook):
    board, admin = api.board(), Visitor.on_staff(api)
    form = {"url": hook["url"], "format": "slack", "topics": "period.closed"}

    admin.get("/staff/webhooks").submit(**form, leaderboards=[board.id])

    (webhook,) = api.get("/v1/webhooks").data
    assert webhook["leaderboards"] == [board.id]
    assert f'value="{board.id}" checked' in admin.get(f"/staff/webhooks/{webhook['_id']}").html
