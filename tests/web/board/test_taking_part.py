"""From signing up to claiming, with scores that the member reports."""

from app.actions.communities.keys import create_key
from app.actions.communities.setup import create_community
from app.communities.credentials import Permission
from app.journal.audit import Actor
from fixtures.demo import add_demo
from tests.support.access import sign_up, signed_in, turn_on
from tests.support.api import Api, BoardApi, paying, run_jobs
from tests.support.prizes import IBAN, cash_prize
from tests.support.public_board import address_of, pinned, visit, words
from tests.support.self_reports import REPORTS, allow_reports, phone_photo, reject, report
from tests.support.staff import Visitor
from tests.web.board.test_reporting import send

QUEUE = "/staff/self-reports"


def test_ann_signs_up_reports_two_rides_and_is_told_of_the_rejection_and_the_prize(api, mail_server):
    turn_on(api, "sendMemberMail")
    api.field("miles")
    allow_reports(api, "miles")
    board = api.board(
        rankingField=...,
        measures=[
            {"name": "miles", "metric": "miles"},
            {"name": "days", "metric": "miles", "aggregate": "days", "minValue": 1},
        ],
        scoreFormula="10 * days + miles",
        entry={"mode": "join", "signUp": "open"},
        **paying(cash_prize(1, 500, customFields=IBAN)),
    )
    assert sign_up(board).status == 202
    run_jobs()
    ann, keeper = signed_in(api, mail_server.received.pop().code), Visitor.on_staff(api, "scorekeeper")

    send(ann, board, phone_photo(), metric="miles", value="12")
    send(ann, board, key="second", metric="miles", value="90")
    first, second = (each["_id"] for each in api.get(f"{REPORTS}?state=pending").data)
    keeper.get(QUEUE).submit("/accept", only=first)
    keeper.get(QUEUE).submit("/reject", only=second, reason="<b>That was a train</b>")
    run_jobs()

    page, rejection = visit(ann, board), mail_server.received.pop()
    assert "Ann You 22" in pinned(page)
    assert "Rejected Reason: <b>That was a train</b>" in words(page.text)
    assert "does not count: 90 miles." in rejection.text
    assert ("<b>That was a train</b>" in rejection.text, "<b>That" in rejection.html) == (True, False)

    board.finish()
    (won,) = mail_server.received
    assert f"{address_of(board)}#code=" in won.link
    assert 'data-field="IBAN"' in visit(signed_in(api, won.code), board).text


def test_a_rejection_is_mailed_once_and_only_where_mail_to_members_is_on(api, mail_server):
    allow_reports(api)
    api.user("ann", email="ann@example.com")
    untold, told = (report(api.as_member("ann"), value) for value in (1, 2))

    reject(api, untold, "The first")
    turn_on(api, "sendMemberMail")
    for _ in range(2):
        reject(api, told, "The second")
    run_jobs()

    (message,) = mail_server.received
    assert "Reason: The second" in message.text


def test_a_visitor_to_the_demo_joins_reports_wins_and_claims(transport, time):
    actor = Actor.operator(create_community("Demo").id)
    api = Api(transport, actor.community, create_key(actor, Permission).secret)
    address = add_demo(actor)["A contest to join"]
    board, staff = BoardApi(api, api.get("/v1/leaderboards/bike-month").data), Visitor.on_staff(api)
    assert "Sign up" in api.as_guest().get(address).text

    ann = api.using(sign_up(board, acceptTerms=True).data["token"])
    assert send(ann, board, metric="miles", value="40")[0] == 204
    waiting = [each["_id"] for each in api.get(f"{REPORTS}?state=pending").data]
    assert "3 reports accepted" in staff.get(QUEUE).submit("/accept", reports=waiting).text
    board.finish()

    (payout,) = ann.get("/v1/users/me/payouts").data
    assert "Claim prize" in visit(ann, board).text
    claimed = ann.post(f"/v1/payouts/{payout['_id']}/claim", {"fields": {"IBAN": "DE01"}})
    assert claimed.status == 200
    run_jobs()
    assert "100.00 USD" in staff.get("/staff/payouts").follow("/to-send").text
