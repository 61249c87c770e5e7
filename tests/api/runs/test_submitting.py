"""POST /v1/runs. The clock starts in the week 2026-W40."""

from base64 import b64encode
from collections import Counter
from datetime import timedelta
from functools import partial

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from app.ledger.events import EventDocument
from app.rules.exact_json import to_json
from app.rules.instants import iso
from app.runs.run import Run
from tests.support.api import Api, run_jobs
from tests.support.racing import at_once
from tests.support.runs import Player, answered, refusal, signed_run, standings_unwritable, take_runs
from tests.support.time_travel import at

WEEK = "weekly-2026-W40"


def shifted(instant, milliseconds):
    return iso(at(instant) + timedelta(milliseconds=milliseconds))


def test_a_new_weekly_best_leaves_a_better_all_time_best_alone(api, players, time):
    api.put("/v1/run-settings", {"provisionalDepth": 0})
    kai, rival = players("kai", "rival")
    kai.run(1_350_200, 1_140_000)
    time.set("2026-10-28T20:00:00Z")
    kai.sign_in()
    rival.sign_in()
    rival.run(900_000, 600_000)
    assert kai.run(400_000, 600_000)["weekly"]["rank"] == 2
    time.set("2026-10-28T20:54:00Z")
    kai.sign_in()
    sent = kai.play(1_284_500, 1_140_000, runId="r-7f3a91", endedAt="2026-10-28T21:14:00Z")
    time.set("2026-10-28T21:14:01Z")

    assert answered(kai.send(sent)) == {
        "weekly": {"rank": 1, "best": 1_284_500, "improved": True, "status": "accepted"},
        "allTime": {"rank": 1, "best": 1_350_200, "improved": False, "status": "accepted"},
    }
    assert kai.rows("weekly-2026-W44") == [(1, "kai", 1_284_500), (2, "rival", 900_000)]
    assert kai.rows(WEEK) == [(1, "kai", 1_350_200)]


def test_the_token_alone_says_who_played(api, players):
    take_runs(api, provisionalDepth=0, maxPointsPerSecond=2**63 - 1)
    ann, bob = players("ann", "bob")

    ann.run(2**63 - 1, 1_000, playerId=bob.id, user="bob")

    assert ann.rows(WEEK) == [(1, "ann", 2**63 - 1)]


def test_bad_evidence_is_refused_and_changes_nothing(api, players, time, transport):
    api.put("/v1/run-settings", {"provisionalDepth": 0, "runsPerMinute": 1})
    ann, bob = players("ann", "bob")
    elsewhere = Api.of_new_community(transport)
    take_runs(elsewhere)
    foreign = Player(elsewhere, "ann").ticket()
    second_key = Ed25519PrivateKey.generate()
    ann.api.post(
        "/v1/installs", {"publicKey": b64encode(second_key.public_key().public_bytes_raw()).decode()}
    )
    ticket, bobs = ann.ticket(), bob.play(1, 1_000)
    run = partial(signed_run, ann.key, ticket, runId="r")
    good = run(2_000, 1_000)
    claims, seal = ticket["ticket"].split(".")
    time.advance(seconds=1)

    def saying(**changes):
        return run(
            2_000, 1_000, summary=to_json({"runId": "r", "durationMs": 1_000, "score": 2_000} | changes)
        )

    cases = {
        "TICKET_INVALID": [
            *(
                good | {"ticket": text}
                for text in ("forged", "é.é", claims, f"{claims}.", f"{claims}.{seal[:-1]}x")
            ),
            good | {"ticket": f"{ann.ticket()['ticket'].split('.')[0]}.{seal}"},
            good | {"ticket": foreign["ticket"]},
            good | {"ticket": bobs["ticket"]},
            bobs,
        ],
        "SIGNATURE_INVALID": [
            *(
                good | {"signature": text}
                for text in ("not base64", "é", "AAAA", b64encode(bytes(64)).decode())
            ),
            good | {"signature": bobs["signature"]},
            good | {"score": 1_999, "summary": good["summary"].replace("2000", "1999")},
            signed_run(bob.key, ticket, 2_000, 1_000),
            signed_run(second_key, ticket, 2_000, 1_000),
        ],
        "SUMMARY_INVALID": [
            good | {"score": 1_999},
            good | {"durationMs": 999},
            good | {"runId": "another"},
            saying(score="2000"),
            run(1, 1_000, summary='{"runId": "r", "durationMs": 1000, "score": true}'),
            *(
                run(2_000, 1_000, summary=text)
                for text in ("{}", "[]", "text", "[" * 60_000, "1e99999999999999999999")
            ),
        ],
        "TIME_OUT_OF_BOUNDS": [
            good | {"endedAt": shifted(good["endedAt"], -1)},
            good | {"endedAt": "2026-09-27T23:59:00Z"},
            good | {"endedAt": iso(time.now() + timedelta(minutes=4))},
            run(2_000, 3_600_000),
        ],
        "SCORE_IMPLAUSIBLE": [run(2_001, 1_000), run(3, 1)],
        "VALIDATION_FAILED": [
            *({name: value for name, value in good.items() if name != lacking} for lacking in good),
            *(good | {name: value} for name in good for value in (None, "", {"$gt": ""})),
            *(good | {"score": score} for score in (-1, 1.5, "2000", 2**63)),
            *(good | {"durationMs": duration} for duration in (0, -1_000, 10**18)),
            *(good | {"endedAt": text} for text in ("yesterday", "2026-10-01T12:00:05")),
            *(good | {"runId": text} for text in ("a/b", "..", "\x00", "r" * 129)),
            good | {"summary": "s" * 65_537},
        ],
    }
    for code, bodies in cases.items():
        assert [refusal(ann.send(body)) for body in bodies] == [(422, code)] * len(bodies)
    assert (Run.how_many(), EventDocument.how_many(), ann.rows("all-time")) == (0, 0, [])

    assert answered(ann.send(saying(moves="左左右")))["weekly"]["best"] == 2_000


def test_a_retry_answers_as_before_and_any_other_reuse_is_a_conflict(api, players):
    take_runs(api, provisionalDepth=0)
    ann, bob = players("ann", "bob")
    ticket = ann.ticket()
    sent = signed_run(ann.key, ticket, 10, runId="r")
    bob.run(5, runId="r")
    first = answered(ann.send(sent))
    bob.run(50)

    assert answered(ann.send(sent)) == first
    assert answered(ann.send(sent | {"endedAt": sent["endedAt"].replace("Z", "+00:00")})) == first
    for other in (
        sent | {"score": 11},
        sent | {"endedAt": shifted(sent["endedAt"], 1)},
        sent | {"ticket": ann.ticket()["ticket"]},
        signed_run(ann.key, ticket, 99, runId="r"),
    ):
        assert refusal(ann.send(other)) == (409, "RUN_ID_CONFLICT")
    assert refusal(ann.send(signed_run(ann.key, ticket, 99))) == (409, "TICKET_USED")
    assert ann.rows(WEEK) == [(1, "bob", 50), (2, "ann", 10)]
    assert (Run.how_many(), EventDocument.how_many()) == (3, 6)


def test_one_run_sent_by_sixteen_clients_at_once_counts_once(api, players):
    take_runs(api, provisionalDepth=0, runsPerMinute=1)
    (ann,) = players("ann")

    answers = at_once(*[partial(ann.send, ann.play(10))] * 16)

    placed = {"rank": 1, "best": 10, "improved": True, "status": "accepted"}
    assert [answered(each) for each in answers] == [{"weekly": placed, "allTime": placed}] * 16
    assert (Run.how_many(), EventDocument.how_many(), api.problems()) == (1, 2, [])


def test_racing_runs_share_neither_a_ticket_nor_more_than_the_limit(api, players):
    take_runs(api, provisionalDepth=0, runsPerMinute=3)
    ann, bob = players("ann", "bob")
    ticket = ann.ticket()
    on_one_ticket = [partial(ann.send, signed_run(ann.key, ticket, score)) for score in range(8)]
    too_many = [partial(bob.send, bob.play(score)) for score in range(8)]

    statuses = [answer.status for answer in at_once(*on_one_ticket, *too_many)]

    assert (Counter(statuses[:8]), Counter(statuses[8:])) == ({200: 1, 409: 7}, {200: 3, 429: 5})
    assert api.problems() == []


def test_a_run_past_the_limit_can_be_sent_again_when_it_is_told_to(api, players, time):
    take_runs(api, runsPerMinute=2)
    ann, bob = players("ann", "bob")
    first, second, third = (ann.play(score) for score in (1, 2, 3))
    assert ann.send(first).status == 200
    time.advance(seconds=10)
    assert ann.send(second).status == 200

    refused = ann.send(third)

    assert refusal(refused) == (429, "RATE_LIMITED")
    assert 0 < int(refused.headers["Retry-After"]) <= 50
    assert ann.send(first).status == bob.send(bob.play(1)).status == 200
    time.advance(seconds=int(refused.headers["Retry-After"]))
    assert answered(ann.send(third))["weekly"]["best"] == 3


def test_a_tie_goes_by_ticket_time_plus_duration_whatever_the_device_claims(api, players, time):
    take_runs(api, provisionalDepth=0)
    ann, bob, cy = players("ann", "bob", "cy")
    cys, bobs, anns = cy.ticket(), bob.ticket(), ann.ticket()
    time.advance(minutes=30)

    answered(cy.send(signed_run(cy.key, cys, 7, 1_200_000)))
    answered(ann.send(signed_run(ann.key, anns, 7, 600_000)))
    assert (
        answered(bob.send(signed_run(bob.key, bobs, 7, 600_000, endedAt=iso(time.now()))))["weekly"]["rank"]
        == 1
    )
    assert bob.run(7)["weekly"] == {"rank": 1, "best": 7, "improved": False, "status": "accepted"}

    assert ann.rows(WEEK) == ann.rows("all-time") == [(1, "bob", 7), (2, "ann", 7), (3, "cy", 7)]


def test_a_run_is_kept_when_the_board_step_fails_and_a_job_finishes_it(api, players):
    take_runs(api, provisionalDepth=0, externalValidator=True)
    ann, bob = players("ann", "bob")
    anns, bobs = ann.play(10), bob.play(20)
    unranked = {"rank": None, "best": None, "improved": None, "status": "pending"}

    with standings_unwritable():
        for player, body in ((ann, anns), (ann, anns), (bob, bobs)):
            assert answered(player.send(body)) == {
                "weekly": unranked,
                "allTime": unranked,
                "ranksPending": True,
            }
        assert refusal(ann.send(ann.play(10) | {"score": 11})) == (422, "SUMMARY_INVALID")
    assert (Run.how_many(), ann.rows(WEEK), api.problems()) == (2, [], [])

    assert answered(bob.send(bobs))["weekly"] == {
        "rank": 1,
        "best": 20,
        "improved": True,
        "status": "accepted",
    }
    run_jobs()

    assert ann.rows(WEEK) == ann.rows("all-time") == [(1, "bob", 20), (2, "ann", 10)]
    assert answered(ann.send(anns))["weekly"]["rank"] == 2
    assert (EventDocument.how_many(), api.problems()) == (4, [])


def test_an_install_is_one_members_key(api, players):
    take_runs(api)
    ann, bob = players("ann", "bob")

    assert answered(ann.api.post("/v1/installs", {"publicKey": ann.public_key}), 201) == {
        "installId": ann.install
    }
    for key in (None, 7, "", "not base64", b64encode(bytes(31)).decode(), b64encode(bytes(33)).decode()):
        assert refusal(ann.api.post("/v1/installs", {"publicKey": key})) == (422, "VALIDATION_FAILED")
    for install in (bob.install, "unknown"):
        assert refusal(ann.api.post("/v1/run-tickets", {"installId": install})) == (422, "INSTALL_NOT_FOUND")


def test_a_ticket_expires_after_a_week_but_a_run_that_came_in_time_stands(api, players, time):
    take_runs(api)
    (ann,) = players("ann")
    ticket = ann.ticket()
    in_time, kept_back = ann.play(10), ann.play(20)
    time.advance(days=7, minutes=-1)
    ann.sign_in()
    first = answered(ann.send(in_time))
    time.advance(minutes=2)

    assert refusal(ann.send(kept_back)) == (422, "TICKET_EXPIRED")
    assert refusal(ann.send(signed_run(ann.key, ticket, 30, 7 * 86_400_000))) == (422, "TICKET_EXPIRED")
    assert answered(ann.send(in_time)) == first
    run_jobs()
    assert ann.rows("all-time") == [(1, "ann", 10)]
    assert at(ticket["expiresAt"]) - at(ticket["issuedAt"]) == timedelta(days=7)
