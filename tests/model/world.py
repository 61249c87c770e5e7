"""One campaign in one community. Each actor reports what it did with `did`, which runs the checks."""

from itertools import count
from types import SimpleNamespace

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition

from tests.model import database
from tests.model.campaigns import BEGINNING, MEMBERS, OWN_CURRENCY, POOL
from tests.model.steps import Step
from tests.model.views import Viewer
from tests.support.access import turn_on
from tests.support.api import Api, run_jobs
from tests.support.databases import empty_database
from tests.support.transport import Answer

# What there is to choose from depends on the run, so an actor draws a number and passes it to `pick`.
choices = st.integers(0, 11)


def pick(options, choice):
    """The newest for 0, and None if there is nothing to pick."""
    options = list(options)
    return options[-1 - choice % len(options)] if options else None


class World(RuleBasedStateMachine):
    def __init__(self, transport, time, folder, checks, mail_server):
        super().__init__()
        self.time, self.folder, self.checks = time, folder, [each() for each in checks]
        self.numbers, self.acts_so_far, self.jobs_lag, self.is_sound = count(1), 0, False, False
        self.codes = self.codes_given = frozenset()
        empty_database()
        time.set(BEGINNING)
        database.come_up()
        self.api = Api.of_new_community(transport)
        self.api.patch("/v1/community", {"currencies": [{"code": OWN_CURRENCY, "decimals": 3}]})
        self.mail_server = mail_server
        mail_server.received.clear()
        turn_on(self.api, "sendMemberMail")
        for name in MEMBERS:
            self.api.user(name)

    def open(self, settings):
        self.settings, self.board = settings, self.api.board(**settings)
        self.viewer = Viewer(self.board, settings)
        self.view = self.viewer.view(self.time.now())
        self.did("create")

    def did(self, act, **details):
        self.is_sound, self.acts_so_far = False, self.acts_so_far + 1
        before, self.view = self.view, self.viewer.view(self.time.now())
        self.codes_given = self.codes_given.union(*(each.codes for _, _, each in self.view.payouts))
        note(f"# {self.view.now:%m-%d %H:%M} {act} {_in_brief(details)}")
        step = Step(act, SimpleNamespace(**details), before, self.view, self.settings, self.board)
        for check in self.checks:
            check.after(step)
        self.is_sound = True

    def run_jobs(self):
        run_jobs()
        self.did("jobs")

    def let_jobs_follow(self):
        if not self.jobs_lag:
            self.run_jobs()

    def as_member(self, name):
        """None while they are suspended."""
        reply = self.api.post(f"/v1/users/{name}/tokens")
        return self.api.using(reply.data["token"]) if reply.status == 201 else None

    def payouts_in(self, *states):
        return [each for each in self.view.payouts if each[-1]["state"] in states]

    def add_codes(self, how_many):
        codes = [f"CODE-{next(self.numbers)}" for _ in range(how_many)]
        assert self.api.post("/v1/voucher-pools", {"name": POOL, "codes": codes}).status == 201
        self.codes = self.codes.union(codes)


def given_a_payout(*states):
    """For a rule that would otherwise spend most of its turns on nothing."""
    return precondition(lambda world: world.payouts_in(*states))


given_a_result = precondition(lambda world: world.view.archived)


def accepted(reply):
    """Anything may be refused, but nothing may fail."""
    assert reply.status < 500, reply.text
    return reply.status < 300


def _in_brief(details):
    return ", ".join(f"{name}={_shown(each)!s:.200}" for name, each in details.items())


def _shown(detail):
    if isinstance(detail, Answer):
        return detail.data if detail.status < 300 else detail.refusal
    return list(map(str, detail)) if isinstance(detail, list) else detail
