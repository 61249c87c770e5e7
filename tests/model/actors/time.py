"""Time passing, with the jobs keeping up or not."""

from datetime import timedelta

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.model import database
from tests.model.views import NEVER
from tests.model.world import World, given_a_payout
from tests.support.time_travel import at

MINUTE = timedelta(minutes=1)


class Time(World):
    @rule(lag=st.sampled_from([False, False, True]))
    def jobs_catch_up(self, lag):
        """With `lag`, they then fall behind until their next run."""
        self.run_jobs()
        self.jobs_lag = lag

    @rule(minutes=st.sampled_from([10, 150, 700]))
    def time_passes(self, minutes):
        self._wait_until(self.time.now() + minutes * MINUTE)

    @rule()
    def period_ends(self):
        if (period := self.view.running) and period.end != NEVER:
            self._wait_until(period.end + MINUTE)

    @rule()
    def period_closes(self):
        ends = [each.end for each in self.view.periods.values() if not each.revision]
        if ends and ends[0] != NEVER:
            self._wait_until(ends[0] + (self.settings["graceMinutes"] + 1) * MINUTE)
        elif ends and self.board.post("/end").status == 200:
            self.did("end")
            self.let_jobs_follow()

    @given_a_payout("awaiting-claim")
    @rule()
    def a_claim_falls_due(self):
        if deadlines := [at(each["claimBy"]) for _, _, each in self.view.payouts if each["claimBy"]]:
            self._wait_until(min(deadlines) + MINUTE)

    @rule()
    def laurel_is_down_for_hours(self):
        self.run_jobs()
        self.time.advance(hours=3)
        database.come_up()
        self.did("outage")
        self.run_jobs()

    def _wait_until(self, instant):
        if instant > self.time.now():
            self.time.set(instant)
            database.stay_up_until(instant)
            self.did("wait")
        self.let_jobs_follow()
