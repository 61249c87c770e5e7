"""A draw is fixed once its seed is known."""

import hmac
from hashlib import sha256

import pytest

from app.boards.draws import DrawKey
from app.rules.calendar import Span
from app.rules.instants import EPOCH, FOREVER
from app.rules.prizes import AwardKind, AwardRule
from app.rules.rewards import Reward
from tests.support.api import DAILY, MONTHLY, run_jobs
from tests.support.contests import league
from tests.support.prizes import IBAN, awarding
from tests.support.public_board import open_to_guests, visit, words

DRAW = {"coins": 100, "tickets": "score"}
NAMES = ("ann", "bob", "cy", "dee", "ed")


def awards(**changes):
    return awarding(("draw", DRAW | changes))["awards"]


def draw_of(board, period="all-time", query=""):
    return board.get(f"/periods/{period}/draws{query}").data[0]


def open_commitment(board):
    return draw_of(board, board.periods()[-1][0])["commitment"]


def names(people):
    return [each["username"] for each in people]


def changes(board, period="all-time"):
    listed = draw_of(board, period)["changes"]
    return [(each["causes"], names(each["removed"]), names(each["added"])) for each in listed]


def held(board, period="all-time"):
    run_jobs()
    payouts = board.payouts(period).items()
    return {name: each["holdReason"] for name, each in payouts if each["state"] == "held"}


def foreseen(board):
    """Everyone, in the order in which their first tickets come up. It reads the secret, as no user can."""
    period = board.get("/periods").data[0]["_id"]
    key, draw = DrawKey.one(id=board.id), AwardRule(AwardKind.DRAW, "Draw", Reward(), draw=1)
    seed, id_of = (
        key.seed(period, Span(EPOCH, FOREVER), draw),
        key.holder_ids(period, Span(EPOCH, FOREVER), draw),
    )
    ids = {user["username"]: id_of(user["_id"]) for user in board.api.get("/v1/users").data}
    return sorted(ids, key=lambda name: hmac.digest(seed, f"{ids[name]}:1".encode(), "sha256"))


def made(api, absent=0, draw=DRAW, **settings):
    """A draw among members with one ticket each. The `absent` luckiest of them scored too late."""
    board = open_to_guests(api, **awarding(("draw", draw)), **settings)
    for name in NAMES:
        api.user(name)
    order = foreseen(board)
    api.score(**dict.fromkeys(order[absent:], 1))
    board.finish()
    if absent:
        api.score(at="2026-10-01T00:00:01Z", **dict.fromkeys(order[:absent], 1))
    return board, order


def test_a_correction_cannot_change_a_draws_formulas_even_as_a_dry_run(api):
    board, _ = made(api)

    for changed, field in ({"tickets": "score * 2"}, "tickets"), ({"when": "score > 0"}, "when"):
        for dry_run in (True, False):
            refused = board.correct(awards=awards(**changed), dryRun=dry_run)
            assert (refused.status, "DRAW_FIXED" in refused.text) == (400, True)
            assert f"awards[0].{field} cannot change" in refused.text
    renamed = board.correct(awards=awards(prizeName="Another", tickets="2"))
    assert (renamed.status, len(board.get("/periods/all-time/revisions").data)) == (400, 1)


def test_a_correction_cannot_remove_a_draw_or_make_it_another_kind_of_award(api):
    board, _ = made(api)

    for rows in ([], [{"kind": "threshold", "prizeName": "Draw", "coins": 100}]):
        refused = board.correct(awards=rows)
        assert (refused.status, "lacks the draw Draw" in refused.text) == (400, True)


def test_a_new_reward_goes_to_the_same_winner_and_is_no_change_of_winners(api):
    board, (first, *_) = made(api)

    assert board.correct(awards=awards(coins=150)).status == 201

    assert (held(board), api.coins(first), changes(board)) == ({}, [150], [])


def test_removing_a_cheat_is_shown_and_the_next_is_not_held(api):
    board, (first, second, *_) = made(api)

    board.correct(disqualify=[first])

    assert changes(board) == [(["disqualification"], [first], [second])]
    assert "draw-changed" not in held(board).values()
    assert draw_of(board, query="?revision=1")["changes"] == []


def test_removing_a_bystander_to_unseat_the_winner_is_held(api):
    board = api.board(**awarding(("draw", {"coins": 100, "when": "rank <= 2"})))
    for name in NAMES:
        api.user(name)
    friend, first, bystander, *_ = foreseen(board)
    api.score(**{first: 3, bystander: 2, friend: 1})
    board.finish()

    board.correct(disqualify=[bystander])

    assert changes(board) == [(["disqualification", "other"], [first], [friend])]
    assert held(board) == {friend: "draw-changed"}


def test_a_lapsed_claim_passes_down_in_public_and_is_not_held(api, time):
    terms = {"claimWithinMinutes": 60, "unclaimedPrizes": "pass-down"}
    board, (first, second, *_) = made(api, draw=DRAW | {"customFields": IBAN}, **terms)

    time.advance(minutes=61)
    run_jobs()

    assert changes(board) == [(["unclaimed"], [first], [second])]
    assert board.states()[second] == "awaiting-claim"


def test_a_winner_by_late_events_is_shown_and_held_until_approved(api):
    board, (late, first, *_) = made(api, absent=1)

    board.correct(includeLate=True)

    assert changes(board) == [(["late-events"], [first], [late])]
    assert (held(board), api.coins(late)) == ({late: "draw-changed"}, [0])
    board.post("/periods/all-time/approve")
    assert (held(board), api.coins(late), api.problems()) == ({}, [100], [])


def test_a_winner_by_a_void_is_shown_and_held_even_beside_a_disqualification(api):
    board, (first, second, *_, last) = made(api)
    (event,) = api.get(f"/v1/events?user={first}").data
    assert api.post(f"/v1/events/{event['_id']}/void", {"reason": "A mistake"}).status == 200

    board.correct(disqualify=[last])

    assert changes(board) == [(["disqualification", "other"], [first], [second])]
    assert held(board) == {second: "draw-changed"}


def test_a_reinstated_winner_is_shown_and_held(api):
    board = open_to_guests(api, **awarding(("draw", DRAW)))
    api.score(**dict.fromkeys(NAMES, 1))
    first, second, *_ = foreseen(board)
    assert api.patch(f"/v1/users/{first}", {"status": "suspended"}).status == 200
    board.finish()

    board.correct(reinstate=[first])

    assert changes(board) == [(["reinstatement"], [second], [first])]
    assert held(board) == {first: "draw-changed"}


def test_more_winners_are_held_and_fewer_are_shown_too(api):
    board, (first, second, *_) = made(api)

    board.correct(awards=awards(winners=2))
    assert held(board) == {second: "draw-changed"}
    board.correct(awards=awards(winners=1))

    assert changes(board) == [(["winner-count"], [], [second]), (["winner-count"], [second], [])]
    assert board.states()[first] == "paid"


def test_a_member_who_is_lined_up_by_one_correction_is_held_when_the_next_removes_the_winner(api):
    board = api.board(**awarding(("draw", DRAW)))
    for name in NAMES:
        api.user(name)
    first, friend, *others = foreseen(board)
    api.score(**dict.fromkeys((first, *others), 1))
    board.finish()
    api.score(at="2026-10-01T00:00:01Z", **{friend: 1})

    board.correct(includeLate=True)
    board.correct(disqualify=[first])

    assert held(board) == {friend: "draw-changed"}


def test_each_group_of_a_league_is_judged_by_its_own_draw(api):
    board = api.board(**awarding(("draw", DRAW)), **league(4))
    api.score(**{f"m{number}": 1 for number in range(8)})
    label = board.periods()[0][0]
    board.finish()
    cheat, _ = names(draw_of(board, label)["winners"])

    board.correct(label, disqualify=[cheat])
    assert "draw-changed" not in held(board, label).values()
    board.correct(label, awards=awards(winners=2))

    assert list(held(board, label).values()).count("draw-changed") == 2


def test_the_public_page_tells_how_the_winners_changed_and_not_the_staffs_reason(api):
    board, (late, first, *_) = made(api, absent=1)
    board.correct(includeLate=True, reason="Private note")

    page = words(visit(api.as_guest(), board, "?view=draws").text)

    assert f"after the seed was published. Late scores were counted. No longer winners {first} " in page
    assert (f"New winners {late} " in page, "Private note" in page) == (True, False)


@pytest.mark.parametrize("schedule", [{}, MONTHLY])
@pytest.mark.parametrize(
    "edits",
    [
        [{"startDate": "2026-10-02"}],
        [{"startDate": "2026-10-03"}, {"startDate": "2026-10-02", "timezone": "Asia/Tokyo"}],
        [{"startDate": "2026-09-20"}],
        [{"startDate": "2026-11-01"}, {"startDate": "2026-10-01"}],
        [{"startDate": "2026-11-01"}, {"startDate": "2026-10-04"}],
        [{"timezone": "America/Chicago"}],
        [DAILY],
    ],
)
def test_no_edit_of_the_schedule_changes_the_open_periods_commitment(api, time, schedule, edits):
    time.set("2026-10-05T12:00:00Z")
    board = api.board(**awarding(("draw", DRAW)), **schedule)
    published = open_commitment(board)

    for edit in edits:
        board.edit(**edit)
    assert open_commitment(board) == published

    api.score(ann=1)
    board.finish()
    seed = draw_of(board, board.periods()[-1][0])["seed"]
    assert (sha256(bytes.fromhex(seed)).hexdigest(), api.problems()) == (published, [])


def test_a_start_that_is_put_off_keeps_the_commitment_for_the_first_period(api, time):
    board = api.board(**awarding(("draw", DRAW)), **DAILY)
    api.score(ann=1)
    published = open_commitment(board)

    assert api.patch(f"{board.path}?acceptLosses=true", {"startDate": "2026-10-20"}).status == 200
    assert board.periods() == []
    time.set("2026-10-20T12:00:00Z")

    assert open_commitment(board) == published


def test_periods_that_an_edit_adds_in_the_past_do_not_reveal_the_open_periods_seed(api, time):
    time.set("2026-10-03T12:00:00Z")
    board = api.board(**awarding(("draw", DRAW)))
    published = open_commitment(board)

    board.edit(**DAILY, startDate="2026-09-30")
    run_jobs()

    commitments = [draw_of(board, label)["commitment"] for label, _ in board.periods()]
    assert (commitments[-1], len(set(commitments))) == (published, 4)


def test_a_period_in_its_grace_keeps_its_commitment_when_an_edit_adds_another(api, time):
    board = api.board(**awarding(("draw", DRAW)), **DAILY, endDate="2026-10-01")
    published = open_commitment(board)
    time.set("2026-10-02T00:00:01Z")

    board.edit(endDate="2026-10-09")

    assert draw_of(board, "2026-10-01")["commitment"] == published != open_commitment(board)


def test_a_later_end_leaves_a_draw_that_is_made_alone_and_does_not_reuse_its_seed(api, time):
    board = api.board(**awarding(("draw", DRAW)), endDate="2026-10-03")
    api.score(ann=1, bob=1)
    time.set("2026-10-05T12:00:00Z")
    run_jobs()
    ((label, _),) = board.periods()
    published = draw_of(board, label)

    board.edit(endDate="2026-10-30")

    assert (draw_of(board, label), bool(published["seed"])) == (published, True)
    assert open_commitment(board) != published["commitment"]
