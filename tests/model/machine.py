"""All the actors together, from a campaign's first scores to its last payouts."""

from hypothesis import strategies as st
from hypothesis.stateful import initialize

from tests.model.actors.keys import Keys
from tests.model.actors.members import Members, placement, takes_entries
from tests.model.actors.operator import Operator
from tests.model.actors.organiser import Organiser
from tests.model.actors.staff import Staff
from tests.model.actors.time import Time
from tests.model.campaigns import MEMBERS, campaigns, values
from tests.support.contests import enter

# The last member begins with neither an entry nor a score.
PLAYERS = MEMBERS[:-1]


class Campaign(Members, Keys, Staff, Organiser, Time, Operator):
    @initialize(
        settings=campaigns,
        sides=st.tuples(*(st.integers(0, 1) for _ in PLAYERS)),
        scores=st.lists(values, min_size=len(PLAYERS) - 1, max_size=len(PLAYERS)),
        has_result=st.booleans(),
    )
    def begin(self, settings, sides, scores, has_result):
        self.add_codes(8)
        self.open(settings)
        self.run_jobs()
        for name, side in zip(PLAYERS, sides, strict=True) if takes_entries(self) else ():
            enter(self.board, name, **placement(settings, side))
        for name, value in zip(PLAYERS, scores, strict=False):
            self.send_score(name, value)
        self.did("begin")
        self.operator_backs_up()
        if has_result:
            self.period_closes()

    def teardown(self):
        """Whatever state a run ends in, it must be safe to pay out."""
        if self.is_sound:
            self.jobs_lag = False
            self.period_closes()
            self.add_codes(20)
            self.approve_everything()
            self.run_jobs()
            self.staff_deliver()
            self.did("finish")
