"""Members report their own scores, and staff review them."""

from datetime import timedelta

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.model.actors.keys import Keys, hours_ago
from tests.model.campaigns import members, values
from tests.model.world import accepted, choices, pick
from tests.support.self_reports import REPORTS, allow_reports, report


class Reporters(Keys):
    @rule(name=members, value=values, hours=hours_ago, review=st.sampled_from(["before", "after"]))
    def member_reports(self, name, value, hours, review):
        allow_reports(self.api, review=review)
        if member := self.as_member(name):
            when = (self.time.now() - timedelta(hours=hours)).isoformat()
            accepted(reply := report(member, value, occurredAt=when))
            self.did("score", name=name, reply=reply)

    @rule()
    def staff_accept_what_waits(self):
        for waiting in self.api.get(f"{REPORTS}?state=pending&limit=100").data:
            accepted(reply := self.api.post(f"{REPORTS}/{waiting['_id']}/accept"))
            self.did("score", name=waiting["user"]["username"], reply=reply)

    @rule(choice=choices)
    def staff_reject_a_report(self, choice):
        if chosen := pick(self.api.get(f"{REPORTS}?limit=100").data, choice):
            key = f"self-report:{chosen['_id']}"
            event = next((each for each in self._events() if each["id"] == key), None)
            counted_in = self._results_that_count(event) if event else []
            reply = self.api.post(f"{REPORTS}/{chosen['_id']}/reject", {"reason": "No proof"})
            self._amended({"id": key}, counted_in, reply)
