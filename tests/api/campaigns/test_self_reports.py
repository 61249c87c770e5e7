from concurrent.futures import ThreadPoolExecutor

import pytest

from app.ledger.self_reports import ReportPhoto, SelfReport
from app.maintenance.backup import back_up
from app.maintenance.restore import restore
from tests.support.api import DAILY, paying, run_jobs
from tests.support.databases import empty_database
from tests.support.self_reports import REPORTS, accept, allow_reports, reject, report, report_with_photo

DAY = "2026-10-01"


@pytest.fixture
def ann(api):
    allow_reports(api)
    api.user("ann")
    return api.as_member("ann")


def test_a_report_counts_once_it_is_accepted_however_often_that_is(api, ann):
    board, sent = api.board(), report(ann, 12, id="ride-1")
    assert (sent.status, sent.data["state"], board.table()) == (201, "pending", [])

    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(lambda _: accept(api, sent).data["state"], range(4)))
    again = report(ann, 12, id="ride-1")

    assert verdicts == ["accepted"] * 4
    assert (again.status, again.data["_id"], again.data["counted"]) == (200, sent.data["_id"], True)
    assert report(ann, 13, id="ride-1").status == 409
    assert board.table() == [(1, "ann", 12)]
    assert len(api.get("/v1/audit?action=self_reports").data) == 1


def test_a_report_that_is_reviewed_afterwards_counts_until_it_is_rejected(api, ann):
    allow_reports(api, review="after")
    board, kept, doubted = api.board(), report(ann, 12), report(ann, 90)
    assert board.table() == [(1, "ann", 102)]

    accept(api, kept)
    reject(api, doubted, "That was a car")

    assert board.table() == [(1, "ann", 12)]
    seen = [(each["value"], each["state"], each["reason"]) for each in ann.get(REPORTS).data]
    assert seen == [(90, "rejected", "That was a car"), (12, "accepted", None)]
    assert accept(api, doubted).status == 409
    assert api.problems() == []


@pytest.mark.parametrize("review", ["before", "after"])
def test_a_period_pays_nothing_until_the_reports_that_came_in_time_are_reviewed(api, ann, time, review):
    allow_reports(api, review=review)
    board = api.board(**paying(100), **DAILY)
    api.score(bob=10)
    in_time = report(ann, 12)
    time.advance(days=2)
    late = report(api.as_member("ann"), 50, occurredAt=f"{DAY}T20:00:00Z")
    run_jobs()
    assert (board.periods()[0], api.coins("ann", "bob")) == ((DAY, "closing"), [0, 0])

    accept(api, in_time)
    run_jobs()
    accept(api, late)
    run_jobs()

    assert board.table(DAY) == [(1, "ann", 12), (2, "bob", 10)]
    assert api.coins("ann", "bob") == [100, 0]
    assert api.problems() == []


def test_a_report_of_another_metric_or_period_holds_nothing_up(api, ann, time):
    api.field("steps")
    allow_reports(api, "steps")
    api.board(**paying(100), **DAILY)
    api.score(bob=10)
    report(ann, 5, metric="steps")
    report(ann, 5, occurredAt="2026-09-30T12:00:00Z")
    time.advance(days=1)
    report(ann, 5)
    run_jobs()

    assert api.coins("bob") == [100]


def test_rejecting_what_a_closed_period_counted_holds_its_prizes(api, ann):
    board, sent = api.board(**paying(100), requirePrizeApproval=True), report(ann, 12)
    accept(api, sent)
    board.finish()

    assert "closed period has counted" in reject(api, sent).text
    assert "stale-result" in board.payouts()["ann"]["holdReasons"]


def test_rejecting_a_report_voids_the_event_that_has_replaced_its_own(api, ann):
    board, sent = api.board(), report(ann, 120)
    accept(api, sent)
    api.events({"id": f"self-report:{sent.data['_id']}", "user": "ann", "value": 12, "replace": True})
    assert board.table() == [(1, "ann", 12)]

    reject(api, sent)

    assert board.table() == []


def test_voiding_its_event_rejects_a_report_and_keeps_the_reason_for_staff(api, ann):
    event = accept(api, report(ann, 12)).data["eventId"]

    api.post(f"/v1/events/{event}/void", {"reason": "Suspected of fraud"})

    (seen,) = ann.get(REPORTS).data
    assert (seen["state"], seen["counted"], seen["reason"]) == ("rejected", False, None)


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        *(({"metric": each}, "NOT_SELF_REPORTED") for each in ("XP", "Coins", "Referrals", "sales", "none")),
        ({"value": -1}, "VALUE_NEGATIVE"),
        ({"value": 101}, "VALUE_TOO_HIGH"),
        ({"occurredAt": "2026-09-29T09:00:00Z"}, "REPORT_TOO_OLD"),
        ({"occurredAt": "2026-10-01T13:00:00Z"}, "EVENT_IN_FUTURE"),
        ({"link": ..., "note": "Trust me"}, "EVIDENCE_REQUIRED"),
        ({"link": "javascript:alert(1)"}, "VALIDATION_FAILED"),
    ],
)
def test_a_report_outside_the_rules_is_refused(api, ann, sent, code):
    api.field("sales")
    allow_reports(api, maxValue=100, backdateDays=2, evidence="required")
    good = {"metric": "points", "value": 100, "link": "https://a.example", "occurredAt": "2026-09-29T13:00Z"}

    refused = ann.post(REPORTS, {name: each for name, each in (good | sent).items() if each is not ...})

    assert (refused.status, refused.json["meta"]["code"]) == (400, code)
    assert ann.post(REPORTS, good).status == 201


def test_only_a_numerical_field_takes_reports_and_only_by_known_rules(api, ann):
    fields = f"/v1/communities/{api.community}/user-fields"
    rules = {"review": "after", "evidence": "optional", "maxValue": 5, "backdateDays": 7}
    made = api.post(
        fields, {"field": "laps", "type": "number", "selfReport": {"review": "after", "maxValue": 5}}
    )

    assert made.data["selfReport"] == rules
    assert api.post(fields, {"field": "motto", "type": "text", "selfReport": {}}).status == 400
    assert "Did you mean maxValue?" in api.patch(f"{fields}/laps", {"selfReport": {"maxvalue": 1}}).text
    assert api.patch(f"{fields}/XP", {"selfReport": {}}).status == 404
    waiting = report(ann, 1)
    assert api.delete(f"{fields}/points").status == 409
    assert api.patch(f"{fields}/points", {"selfReport": None}).data["selfReport"] is None
    assert (report(ann, 1).status, accept(api, waiting).status) == (400, 200)


def test_a_member_cannot_bury_the_queue(api, ann, monkeypatch):
    monkeypatch.setattr("app.actions.self_reports.sending.MOST_WAITING", 2)
    first, _, third = (report(ann, 1) for _ in range(3))
    accept(api, first)

    assert (third.json["meta"]["code"], report(ann, 1).status) == ("TOO_MANY_REPORTS", 201)


def test_reports_and_photos_are_their_members_alone_and_are_erased_with_them(api, ann):
    api.user("bob")
    bob, board = api.as_member("bob"), api.board(**paying(100))
    api.score(bob=1)
    own = f"{REPORTS}/{report_with_photo(api, 'ann', key='same')}"

    assert report(bob, 5, id="same").status == 201
    assert [each["user"]["username"] for each in bob.get(REPORTS).data] == ["bob"]
    assert bob.get(f"{REPORTS}?user=ann").status == ann.post(f"{own}/accept").status == 403
    assert [each.get(f"{own}/photo").status for each in (ann, api, bob, api.as_guest())] == [
        200,
        200,
        404,
        401,
    ]

    reject(api, report(bob, 5, id="same"))
    api.delete("/v1/users/ann")
    board.finish()

    assert (SelfReport.how_many(), ReportPhoto.how_many(), api.coins("bob")) == (1, 0, [100])


def test_a_backup_holds_the_photos(api, ann, tmp_path):
    photo = f"{REPORTS}/{report_with_photo(api, 'ann')}/photo"
    before = ReportPhoto.one().jpeg
    back_up(tmp_path / "copy", lambda _: None)
    empty_database()

    restore(tmp_path / "copy", lambda _: None)

    assert (api.get(photo).status, ReportPhoto.one().jpeg) == (200, before)
