"""All the actors together, from a campaign's first scores to its last payouts."""

from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from tests.model.actors.members import Members, ibans, placement, takes_entries
from tests.model.actors.operator import Operator
from tests.model.actors.organiser import Organiser
from tests.model.actors.reporters import Reporters
from tests.model.actors.staff import Staff
from tests.model.actors.strangers import Strangers
from tests.model.actors.time import Time
from tests.model.campaigns import MEMBERS, campaigns, values
from tests.model.world import given_a_payout
from tests.support.contests import enter

# The last member begins with neither an entry nor a score.
PLAYERS = MEMBERS[:-1]
# None stands for silence.
claims = st.lists(st.none() | ibans, max_size=4)


class Campaign(Members, Strangers, Reporters, Staff, Organiser, Time, Operator):
    @initialize(
        settings=campaigns,
        sides=st.tuples(*(st.integers(0, 1) for _ in PLAYERS)),
        scores=st.lists(values, min_size=len(PLAYERS) - 1, max_size=len(PLAYERS)),
        has_result=st.booleans(),
        claims=claims,
    )
    def begin(self, settings, sides, scores, has_result, claims):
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
            self.winners_claim_or_not(claims)

    @given_a_payout("awaiting-claim")
    @rule(claims=claims)
    def winners_claim_or_not(self, claims):
        """Prizes pass down over several deadlines, which single steps would seldom reach."""
        for iban in claims:
            if iban:
                self.member_claims(choice=0, iban=iban, through_staff=False)
            else:
                self.a_claim_falls_due()

    def teardown(self):
        """Whatever state a run ends in, it must be safe to pay out."""
        if self.is_sound:
            self.jobs_lag = False
            self.staff_accept_what_waits()
            self.period_closes()
            self.run_jobs()
            self.add_codes(20)
            self.approve_everything()
            self.run_jobs()
            self.staff_deliver()
            self.did("finish")
