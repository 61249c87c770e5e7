"""Each client finds nothing wrong with Laurel, and finds each promise that is broken behind its back."""

import json
import random
import re
from datetime import timedelta
from functools import partial

import pytest

from app.rules.calendar import Span
from app.storage.connection import database
from app.storage.downtime import note_uptime
from tests.faults.clients.console import ConsoleRecords
from tests.faults.clients.contests import TeamContests
from tests.faults.clients.daily import DailyBoards
from tests.faults.clients.draws import Draws
from tests.faults.clients.games import GameEntries
from tests.faults.clients.http import Client
from tests.faults.clients.imports import Imports
from tests.faults.clients.leagues import League
from tests.faults.clients.mail import MailedWinners
from tests.faults.clients.prizes import TIME_TO_CLAIM, ClaimedPrizes
from tests.faults.clients.runs import Runs
from tests.faults.clients.self_reports import SelfReports
from tests.faults.clients.webhooks import Webhooks
from tests.faults.outages import Outages
from tests.support.api import run_jobs
from tests.support.console import Console
from tests.support.games import Game
from tests.support.receiver import receiving


def doubled(number):
    return str(2 * int(number[0]))


# The client, how many turns it takes, what is rewritten in requests and replies, and what it must then find.
BREAKS = {
    "places": (TeamContests, 1, '"maxEntrants": 5', '"maxEntrants": 6', "let 6 into 5 places"),
    "team size": (
        TeamContests,
        1,
        r'(?<="maxMembers": )3|(?<="maxEntrants": )5',
        doubled,
        "into a team of 3",
    ),
    "formula": (TeamContests, 1, "profit / trades", "floor(profit / trades / 10)", "but the events give"),
    "qualifying": (TeamContests, 1, "trades >= 2", "trades < 2", "The wallet of"),
    "revision": (TeamContests, 1, r'\d+(?=, "replace": true)', doubled, "but the events give"),
    "team score": (TeamContests, 1, '"teams": {', '"teams": {"best": 1, ', "has the teams"),
    "cash": (ClaimedPrizes, 1, r'(?<="amount": )\d+', doubled, "Staff were told to send"),
    "code twice": (ClaimedPrizes, 1, '"code":"CODE-1"', '"code":"CODE-0"', "CODE-0 was given too often"),
    "early deadline": (ClaimedPrizes, 1, "4320", "1440", "lapsed before its deadline"),
    "late deadline": (ClaimedPrizes, 1, "4320", "8640", "was taken after its deadline"),
    "seed": (Draws, 1, '(?<="seed":")', "00", "is not the one that was promised"),
    "winners": (Draws, 1, '"winners": 2', '"winners": 3', "but its seed gives"),
    "group size": (League, 1, '"size": 3', '"size": 4', "has groups of"),
    "promotion": (League, 3, '"promote": 1', '"promote": 2', "but had earned"),
    "row twice": (Imports, 2, r"(?<=,pages,)\d+", doubled, "but the files give"),
    "report twice": (SelfReports, 1, r'(?<="value": )\d+', doubled, "but the accepted reports give"),
    "increment twice": (ConsoleRecords, 1, r'(?<="score": )\d+', doubled, "counted 2 times"),
    "game entry": (GameEntries, 1, r'(?<="value": )\d+', doubled, "but the entries give"),
    "run prize twice": (Runs, 1, '"coins": 10', '"coins": 20', "but is due 10"),
    "mail": (MailedWinners, 1, '"sendMemberMail": true', '"sendMemberMail": false', "got 0 messages"),
    "webhook": (Webhooks, 1, '"payout.paid", ', "", "No webhook told of"),
}


class Meddled(Client):
    def __init__(self, api, pattern, replacement):
        super().__init__(["in process"], api.token)
        self._transport, self._rewrite = api.transport, partial(re.sub, pattern, replacement)

    def exchange(self, _address, method, path, body, headers):
        if body is not None:
            body = self._rewrite(body.decode() if isinstance(body, bytes) else json.dumps(body)).encode()
        answer = self._transport.send(method, path, body, headers)
        return answer.status, self._rewrite(answer.text)


@pytest.fixture
def findings(api, time, configure, mail_server, tmp_path):
    configure(webhooks_allow_private="on", rate_limit="off")

    def clients_of(kind, http, receiver):
        if kind is Webhooks:
            daily = DailyBoards(http, api.community, time)
            return daily, Webhooks(http, receiver, daily.record)
        if kind is MailedWinners:
            return (MailedWinners(http, api.community, time, mail_server),)
        if kind is ClaimedPrizes:
            return (ClaimedPrizes(http, api.community, time, outages=Outages(tmp_path, database())),)
        if kind is ConsoleRecords:
            return (ConsoleRecords(http, Console.of_new_staff(api).username),)
        if kind is GameEntries:
            return (GameEntries(http.using(Game.of_owner(api).api.token)),)
        return (Runs(http, time) if kind is Runs else kind(http, api.community, time),)

    def after(kind, turns, pattern="(?!)", replacement=""):
        def pass_days(days):
            time.advance(days=days)
            run_jobs()

        with receiving() as receiver:
            clients, chance = clients_of(kind, Meddled(api, pattern, replacement), receiver), random.Random(1)
            for _ in range(turns):
                act, _ = clients[0].loops[0]
                act(chance)
                pass_days(7 if kind is Runs else 1)
            while [client for client in clients if client.settle()]:
                pass_days(1)
            return list(clients[-1].findings())

    return after


@pytest.mark.parametrize("kind", dict.fromkeys(kind for kind, *_ in BREAKS.values()))
def test_a_client_finds_nothing_where_nothing_is_broken(findings, kind):
    assert findings(kind, 3 if kind is League else 2) == []


@pytest.mark.parametrize("promise", BREAKS)
def test_a_client_finds_a_broken_promise(findings, promise):
    *broken, expected = BREAKS[promise]

    assert expected in "\n".join(findings(*broken))


@pytest.mark.parametrize(
    ("seconds_late", "minutes_heeded", "is_claimed", "expected"),
    [
        (30, 1, True, None),
        (90, 1, False, None),
        (30, 0, False, "came in time"),
        (90, 2, True, "was taken after its deadline"),
    ],
)
def test_a_deadline_must_move_by_the_minute_that_an_outage_lasted(
    api, time, tmp_path, monkeypatch, seconds_late, minutes_heeded, is_claimed, expected
):
    outages = Outages(tmp_path, database())
    client = ClaimedPrizes(Meddled(api, "(?!)", ""), api.community, time, outages=outages)
    client.hold_one(random.Random(1))
    (contest,) = client.contests
    time.advance(minutes=1)
    client.settle()
    run_jobs()
    awarded_at = time.now()
    note_uptime()
    time.advance(minutes=1)
    note_uptime()
    as_heeded = [Span(awarded_at, awarded_at + timedelta(minutes=minutes_heeded))]
    monkeypatch.setattr("app.actions.payouts.deadlines.outages", lambda _now: as_heeded)
    client.settle()
    time.set(awarded_at + TIME_TO_CLAIM + timedelta(seconds=seconds_late))

    while client.settle():
        run_jobs()

    found = "\n".join(client.findings())
    assert (contest.latecomer in contest.claimed) == is_claimed
    assert expected in found if expected else found == ""
