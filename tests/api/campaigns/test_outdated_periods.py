from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from app.actions.periods import close
from app.actions.scores import voids
from app.boards.board import Board
from app.storage import lanes
from tests.support.api import DAILY, paying, run_jobs
from tests.support.imports import sent
from tests.support.prizes import cash_prize
from tests.support.staff import Visitor, member_page

FIRST, SECOND, THIRD = (f"2026-10-0{day}" for day in (1, 2, 3))
HEADER = "user,metric,value,occurredAt,id\n"


@pytest.fixture
def board(api):
    """Its cash waits to be sent, and so is unpaid."""
    board = api.board(**DAILY, **paying(cash_prize(1, 50)))
    api.events({"user": "ann", "value": 9, "id": "a"}, {"user": "bob", "value": 5, "id": "b"})
    return board


def next_day(time):
    time.advance(days=1)
    run_jobs()


def event_id(api, key):
    return api.get(f"/v1/events?id={key}").data[0]["_id"]


def void(api, key):
    return api.post(f"/v1/events/{event_id(api, key)}/void", {"reason": "Not real"})


def labels(data):
    return [each["label"] for each in data.get("outdated", ())]


def waiting(api):
    return [each["label"] for each in api.get("/v1/outdated-periods").data]


def test_a_void_names_and_holds_the_period_until_it_is_corrected(api, board, time):
    next_day(time)
    answer = void(api, "a")
    assert labels(answer.data) == waiting(api) == [FIRST]
    assert f"{FIRST} of {board.created['slug']}" in answer.meta["warnings"][0]
    assert api.post(f"/v1/payouts/{board.payouts(FIRST)['ann']['_id']}/deliver", {}).status == 409
    assert board.states(FIRST) == {"ann": "held"}

    board.correct(FIRST)

    assert (waiting(api), board.states(FIRST)["bob"], api.problems()) == ([], "awaiting-delivery", [])


@pytest.mark.parametrize(
    "change", [{"value": 1}, {"value": 9, "occurredAt": f"{SECOND}T09:00:00Z"}, {"value": 9, "user": "bob"}]
)
def test_a_replacement_outdates_the_period_that_counted_the_event(api, board, time, change):
    next_day(time)
    assert labels(api.events({"user": "ann", "id": "a", "replace": True} | change)) == [FIRST]
    run_jobs()
    assert (waiting(api), board.states(FIRST)) == ([FIRST], {"ann": "held"})


def test_a_large_batch_names_its_periods_and_so_does_a_revived_event(api, board, time):
    void(api, "b")
    next_day(time)
    others = [{"user": "cy", "value": 1}] * 150
    assert labels(api.events(*others, {"user": "bob", "value": 50, "id": "b", "replace": True})) == [FIRST]


def test_what_a_period_never_counted_does_not_outdate_it(api, board, time):
    api.events(
        {"user": "cheat", "value": 99, "id": "c"}, {"user": "ann", "metric": "XP", "value": 1, "id": "x"}
    )
    next_day(time)
    board.correct(FIRST, disqualify=["cheat"])
    api.events({"user": "bob", "value": 9, "id": "late", "occurredAt": f"{FIRST}T09:00:00Z"})
    api.events({"user": "bob", "value": 9, "id": "open"})
    assert [labels(void(api, key).data) for key in ("c", "x", "late", "open")] == [[]] * 4
    assert (waiting(api), board.states(FIRST)["ann"]) == ([], "awaiting-delivery")


def test_a_late_event_that_is_voided_after_a_preview_counted_it_outdates_that_correction(api, board, time):
    next_day(time)
    api.events({"user": "bob", "value": 9, "id": "late", "occurredAt": f"{FIRST}T09:00:00Z"})
    preview = board.correct(FIRST, includeLate=True, dryRun=True).data
    void(api, "late")
    board.correct(FIRST, includeLate=True, asOf=preview["asOf"])
    assert (waiting(api), board.states(FIRST)["bob"]) == ([FIRST], "held")


def test_a_change_is_outdated_by_the_void_of_the_event_that_it_starts_from(api, time):
    gain = {"name": "gain", "metric": "points", "aggregate": "change"}
    api.board(**DAILY, measures=[gain], rankingField="gain")
    for key, value in (("first", 10), (None, 0), ("second", 15), ("third", 30)):
        if key:
            api.events({"user": "ann", "value": value, "id": key, "action": "overwrite"})
        next_day(time)
    assert labels(void(api, "first").data) == [FIRST, THIRD]


def test_a_deleted_campaign_holds_what_it_has_yet_to_pay(api, board, time):
    next_day(time)
    api.delete(board.path)
    assert labels(void(api, "a").data) == [FIRST]
    run_jobs()
    assert board.states(FIRST) == {"ann": "held"}


def test_a_score_for_a_closed_period_of_a_deleted_campaign_is_late(api, board, time):
    next_day(time)
    api.delete(board.path)

    assert len(api.score(at=f"{FIRST}T13:00:00Z", bob=20)["late"]) == 1
    sent(api, f"{HEADER}bob,points,30,{FIRST}T14:00:00Z,c\n")

    assert api.problems() == []
    board.correct(FIRST)
    assert board.table(FIRST) == [(1, "ann", 9), (2, "bob", 5)]
    board.correct(FIRST, includeLate=True)
    assert board.table(FIRST) == [(1, "bob", 55), (2, "ann", 9)]


@pytest.mark.parametrize("change", ["void", "replace", "void the import"])
def test_a_prize_leaves_to_send_with_the_request_that_outdates_it(api, board, time, change):
    upload = sent(api, f"{HEADER}ann,points,1,{FIRST}T11:00:00Z,c\n")
    next_day(time)
    assert board.states(FIRST) == {"ann": "awaiting-delivery"}

    if change == "void":
        void(api, "a")
    elif change == "replace":
        api.events({"user": "ann", "value": 1, "id": "a", "replace": True})
    else:
        api.post(f"/v1/imports/{upload['_id']}/void", {"reason": "Wrong file"})

    assert api.get("/v1/payouts?state=awaiting-delivery").data == []


def test_accepting_covers_the_changes_that_were_seen_and_releases_their_hold_alone(api, board, time):
    strict = api.board(**DAILY, **paying(100), requirePrizeApproval=True)
    next_day(time)
    void(api, "a")
    seen = api.get("/v1/outdated-periods").data[0]["asOf"]
    api.events({"user": "bob", "value": 6, "id": "b", "replace": True})
    accept, why = f"/periods/{FIRST}/accept", {"reason": "Promised already"}
    assert board.post(accept, why | {"asOf": seen}).refusal == (409, "REVISION_CONFLICT")

    assert [each.post(accept, why).data["accepted"] for each in (board, strict, board)] == [True, True, False]

    assert (board.states(FIRST), strict.states(FIRST)) == ({"ann": "awaiting-delivery"}, {"ann": "held"})
    assert (waiting(api), api.problems()) == ([], [])
    api.events({"user": "bob", "value": 7, "id": "b", "replace": True})
    assert waiting(api) == [FIRST, FIRST]


def test_an_approval_of_the_whole_period_accepts_it_only_if_the_hold_was_shown(api, board, time):
    next_day(time)
    before = board.get(f"/periods/{FIRST}/payouts").meta["asOf"]
    void(api, "a")
    for unaware in ({}, {"users": ["ann"]}, {"asOf": before}):
        assert board.post(f"/periods/{FIRST}/approve", unaware).data == {"approved": 0, "unseen": 1}
    assert len(waiting(api)) == 1
    board.post(f"/periods/{FIRST}/approve", {"asOf": board.get(f"/periods/{FIRST}/payouts").meta["asOf"]})
    assert (waiting(api), board.states(FIRST)) == ([], {"ann": "awaiting-delivery"})


def test_the_console_lists_a_paid_period_until_it_is_accepted(api, time):
    board = api.board(**DAILY, **paying(100))
    api.score(ann=1)
    next_day(time)
    staff = Visitor.on_staff(api)
    voided = staff.get(member_page(api, "ann", "/events")).submit("/void", reason="Not real")
    assert f"{FIRST} of {board.created['slug']}" in voided.text
    run_jobs()
    overview = staff.get("/staff")
    assert "1 outdated period" in overview.text
    period = overview.follow("/outdated").follow(f"{board.get(f'/periods/{FIRST}').data['_id']}/payouts")
    assert "Scores have changed" in period.text
    assert "Scores have changed" not in period.submit("/accept", reason="Paid already").text
    assert "outdated period" not in staff.get("/staff").text
    assert api.coins("ann") == [100]


def test_voiding_an_import_names_and_holds_its_periods_before_the_job_has_run(api, board, time):
    next_day(time)
    record = sent(api, f"{HEADER}bob,points,7,{SECOND}T09:00:00Z,i")
    next_day(time)
    path = f"/v1/imports/{record['_id']}"
    assert labels(api.post(f"{path}/void", {"reason": "Wrong"}).data) == waiting(api) == [SECOND]
    run_jobs()
    assert (labels(api.get(path).data), board.states(SECOND)) == ([SECOND], {"bob": "held"})
    assert f"{SECOND} of" in Visitor.on_staff(api).get(f"/staff/imports/{record['_id']}").text


def test_voiding_an_import_that_moved_an_event_brings_it_back_to_its_day(api, board, time):
    next_day(time)
    api.put("/v1/import-mappings/again", {"replace": True})
    moved = sent(api, f"{HEADER}ann,points,9,{SECOND}T09:00:00Z,a", "mapping=again")
    assert labels(moved) == [FIRST]
    board.correct(FIRST)
    next_day(time)

    assert labels(api.post(f"/v1/imports/{moved['_id']}/void", {"reason": "Wrong"}).data) == [FIRST, SECOND]

    run_jobs()
    board.correct(FIRST)
    assert (board.table(FIRST)[0], api.problems()) == ((1, "ann", 9), [])


def test_a_void_that_commits_as_the_period_freezes_is_not_missed(api, board, time, monkeypatch):
    """It takes the period to be open, and commits only after the first horizon has been read."""
    identifier, has_judged, may_commit = event_id(api, "a"), Event(), Event()
    request_refresh, change, lane_sequences = voids.request_refresh, close.change, lanes.lane_sequences
    time.advance(days=1)

    def pausing(*arguments):
        has_judged.set()
        assert may_commit.wait(10)
        return request_refresh(*arguments)

    def releasing(community):
        read = lane_sequences(community)
        may_commit.set()
        return read

    def freezing(community, work):
        if not has_judged.is_set():
            voiding.append(thread.submit(voids.void_event, api.actor, identifier, "Not real"))
            assert has_judged.wait(10)
            monkeypatch.setattr(lanes, "lane_sequences", releasing)
        return change(community, work)

    monkeypatch.setattr(voids, "request_refresh", pausing)
    monkeypatch.setattr(close, "change", freezing)
    with ThreadPoolExecutor(1) as thread:
        voiding = []
        close.close_next_period(api.actor.community, Board.one().id)
    assert (voiding[0].result().outdated, board.table(FIRST)) == ([], [(1, "bob", 5)])
