"""Draws, and what is published of them."""

import hmac
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest
from bson import ObjectId

from app.actions.periods.close import close_next_period
from app.boards.draws import DrawKey
from app.storage.connection import database
from tests.support.api import DAILY
from tests.support.contests import league
from tests.support.prizes import awarding
from tests.support.public_board import visit, words

DRAWS = "/periods/all-time/draws"
DEPOSIT_DRAW = ("draw", {"tickets": "score / 100", "item": "Phone"})
CROWD = {f"m{number}": 100 * number for number in range(1, 13)}


def tickets(board):
    return {each["userId"]: each["tickets"] for each in holdings(board)}


def holdings(board, draw=1):
    return board.get(f"{DRAWS}/{draw}/tickets?limit=100").data


def winners(board, query=""):
    return {each["_id"] for each in board.get(DRAWS + query).data[0]["winners"]}


def commitments(board, period="all-time"):
    return {each["prizeName"]: each["commitment"] for each in board.get(f"/periods/{period}/draws").data}


def test_a_deposit_draw_gives_a_ticket_for_each_100_up_to_1000(api):
    board = api.board(**awarding(DEPOSIT_DRAW))
    api.score(ann=250, bob=99, cy=1_000, dee=10**6)

    assert sorted(tickets(board).values()) == [0, 2, 10, 1_000]
    assert (
        board.seen_by(api.as_member("ann")).get("/periods/all-time/explain/me").data["awards"][0]["tickets"]
        == 2
    )


def test_the_lowest_tickets_win_by_the_seed_that_was_committed_to_and_a_correction_moves_nobody_else(api):
    board = api.board(**awarding(("draw", DEPOSIT_DRAW[1] | {"winners": 3}), places=[10]))
    api.score(**CROWD)
    (before,) = board.get(DRAWS).data
    board.finish()

    seed = bytes.fromhex(board.get(DRAWS).data[0]["seed"])
    lowest = {
        user: min(hmac.digest(seed, f"{user}:{k + 1}".encode(), "sha256") for k in range(held))
        for user, held in tickets(board).items()
    }
    members = {each["userId"]: each["memberId"] for each in holdings(board)}
    order = [members[each] for each in sorted(lowest, key=lowest.get)]
    assert (len(seed), sha256(seed).hexdigest()) == (32, before["commitment"])
    assert winners(board) == set(order[:3])
    assert {each["user"]["_id"] for each in board.payouts().values() if each["items"]} == set(order[:3])

    board.correct(disqualify=[order[0]])

    assert (winners(board), winners(board, "?revision=1")) == (set(order[1:4]), set(order[:3]))
    assert api.problems() == []


def test_nothing_tells_the_seed_or_the_winner_before_the_archive(api, caplog):
    board = api.board(**awarding(("draw", {"item": "Phone"})))
    api.score(ann=100)
    board.post("/end", {"graceMinutes": 0})
    paths = ("", DRAWS, "/standings", "/prize-preview", "/periods/all-time/explain/ann")
    told = [board.get(path) for path in paths]

    assert [(each["seed"], each["winners"]) for each in told[1].data] == [(None, [])]
    assert (told[2].data[0]["prize"], told[3].data["winners"], told[4].data["prize"]) == (None, [], None)

    close_next_period(ObjectId(api.community), ObjectId(board.id))
    seed, key = board.get(DRAWS).data[0]["seed"], DrawKey.one(id=board.id).secret
    others = set(database().list_collection_names()) - {"draw_keys"}
    written = repr(
        [[each.text for each in told], caplog.text, [list(database()[each].find()) for each in others]]
    )
    assert not any(
        each in written for each in (seed, repr(bytes.fromhex(seed))[2:-1], key.hex(), repr(key)[2:-1])
    )


def test_a_commitment_outlasts_edits_and_belongs_to_one_draw_of_one_period(api, time):
    phone, mug, pin, cap = (("draw", {"prizeName": name}) for name in ("Phone", "Mug", "Pin", "Cap"))
    board = api.board(**awarding(phone, mug), **DAILY)
    time.advance(days=1)
    today, yesterday = (label for label, _ in board.periods()[:-3:-1])
    first = commitments(board, today)

    board.edit(**awarding(pin, mug, phone))
    board.edit(**awarding(cap, mug))
    now = commitments(board, today)

    assert now["Mug"] == first["Mug"]
    assert len({*first.values(), *commitments(board, yesterday).values(), now["Cap"]}) == 5


def test_a_correction_may_change_a_draws_prize_and_cannot_add_a_draw(api):
    board = api.board(**awarding(DEPOSIT_DRAW))
    api.score(**CROWD)
    board.finish()
    renamed = ("draw", DEPOSIT_DRAW[1] | {"prizeName": "Tablet draw", "item": "Tablet"})

    refused = board.correct(awards=awarding(DEPOSIT_DRAW, renamed)["awards"])
    assert (refused.status, "awards[1] is a new draw" in refused.text) == (400, True)
    assert board.correct(awards=awarding(renamed)["awards"]).status == 201
    assert winners(board) == winners(board, "?revision=1")


def test_blurred_rows_show_their_tickets_only_once_the_draw_is_made(api):
    board = api.board(**awarding(DEPOSIT_DRAW), topRankOnly=True, topRankLimit=1)
    api.score(ann=300, bob=200, cy=100)
    seen = board.seen_by(api.as_member("cy"))

    assert list(tickets(seen).values()) == [1]
    board.finish()
    assert sorted(tickets(seen).values()) == [1, 2, 3]


def test_tickets_carry_ids_of_their_own_and_each_member_finds_theirs(api):
    board = api.board(**awarding(DEPOSIT_DRAW, ("draw", {"prizeName": "Mug"})))
    api.score(**CROWD)
    seen, members = board.seen_by(api.as_member("m3")), [row["user"]["_id"] for row in board.rows()]
    noted = seen.get(DRAWS).data[0]["own"]
    board.finish()

    listed = holdings(seen)
    ids = [each["userId"] for each in listed]
    assert (ids, noted["tickets"]) == (sorted(ids), 3)
    assert [each for each in listed if each["memberId"]] == [noted]
    assert len({*ids, *members, *(each["userId"] for each in holdings(seen, 2))}) == 3 * len(CROWD)
    file = seen.get(f"{DRAWS}/1/tickets.csv").text
    assert (f"{noted['userId']},,3" in file, any(each in file for each in members)) == (True, False)


def test_a_blurred_winner_is_known_only_by_their_id_also_in_a_change(api):
    board = api.board(**awarding(("draw", {"winners": 4})), topRankOnly=True, topRankLimit=1)
    api.score(ann=4, bob=3, cy=2, dee=1)
    board.finish()
    board.correct(disqualify=["cy"])
    dee = api.as_member("dee")

    (draw,) = board.seen_by(dee).get(DRAWS).data
    assert ([each["username"] for each in draw["winners"]], len(draw["winnerIds"])) == (["ann", "dee"], 3)
    assert [(each["removed"], len(each["removedIds"])) for each in draw["changes"]] == [([], 1)]
    page = words(visit(dee, board, "?view=draws").text).split()
    assert ({"ann", "bob", "cy"} & {*page}, {*draw["winnerIds"]} <= {*page}) == ({"ann"}, True)


def test_verify_tells_of_a_lost_secret(api):
    DrawKey.one(id=api.board(**awarding(DEPOSIT_DRAW)).id).delete()

    assert ["seeds of its draws is missing" in each for each in api.problems()] == [True]


@pytest.mark.parametrize("settings", [{}, league(4)])
def test_the_ten_lines_in_the_docs_find_the_same_winners_without_laurel(api, tmp_path, settings):
    script = re.search(
        "```python\n(.*?)```", (Path(__file__).parents[3] / "docs/awards.md").read_text(), re.S
    )[1]
    board = api.board(**awarding(("draw", DEPOSIT_DRAW[1] | {"winners": 2})), **settings)
    api.score(**CROWD)
    draws = f"/periods/{board.periods()[0][0]}/draws"
    (before,) = board.get(draws).data
    board.finish()
    (after,) = board.get(draws).data
    (tmp_path / "tickets.csv").write_text(board.get(f"{draws}/1/tickets.csv").text)

    printed = subprocess.check_output([sys.executable, "-IS", "-c", script, after["seed"], "2"], cwd=tmp_path)

    _, commitment, *found = printed.decode().split()
    assert (len(script.splitlines()), commitment, len(found)) == (
        10,
        before["commitment"],
        6 if settings else 2,
    )
    assert set(found) == set(after["winnerIds"])
