"""What the organiser does to the campaign itself."""

from datetime import timedelta

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tests.model.campaigns import calendar_edits, ending, rule_edits
from tests.model.world import World, accepted


class Organiser(World):
    @rule(changes=calendar_edits, insists=st.booleans())
    def organiser_edits_the_calendar(self, changes, insists):
        self._edit(changes, insists)

    @rule(changes=rule_edits, insists=st.booleans())
    def organiser_edits_the_rules(self, changes, insists):
        self._edit(changes, insists)

    @precondition(lambda self: self.view.running)
    @rule(days_ago=st.integers(1, 2))
    def organiser_mistypes_the_end_and_puts_it_back(self, days_ago):
        self.run_jobs()
        earlier, right = self.view, {name: self.settings[name] for name in ("endDate", "hasNoEndDate")}
        if self._edit(ending(f"{earlier.now - timedelta(days=days_ago):%Y-%m-%d}")):
            is_accepted = self._edit(right)
            self.run_jobs()
            self.did("undo", earlier=earlier, is_accepted=is_accepted)

    @rule(grace=st.sampled_from([{}, {"graceMinutes": 30}]))
    def organiser_ends_it(self, grace):
        if self._is_late_in_the_run() and accepted(self.board.post("/end", grace)):
            self.did("end")
            self.let_jobs_follow()

    @rule()
    def organiser_deletes_it(self):
        if self._is_late_in_the_run() and self.view.payouts and accepted(self.api.delete(self.board.path)):
            self.did("delete")

    def _is_late_in_the_run(self):
        """Little can happen after a campaign's end, so it must not come first in most runs."""
        return self.acts_so_far > 15

    def _edit(self, changes, insists=False):
        reply = self.api.patch(self.board.path, changes)
        if accepts_losses := insists and reply.status == 409 and reply.meta["code"] == "LOSS_NOT_ACCEPTED":
            reply = self.api.patch(f"{self.board.path}?acceptLosses=true", changes)
        if not accepted(reply):
            self.did("refused edit", changes=changes, reply=reply)
            return False
        entry = self.settings["entry"] | changes.get("entry", {})
        self.settings = self.settings | changes | {"entry": entry}
        self.did("edit", changes=changes, accepts_losses=accepts_losses)
        self.let_jobs_follow()
        return True
