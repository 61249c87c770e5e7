"""What the organiser's own systems send with an API key."""

from datetime import timedelta

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tests.model.actors.members import placement, takes_entries
from tests.model.campaigns import members, values
from tests.model.world import World, accepted, choices, pick
from tests.support.time_travel import at

hours_ago = st.sampled_from([0, 0, 1, 12, 30])


class Keys(World):
    def send_score(self, name, value, hours=0):
        number = next(self.numbers)
        event = {"id": f"event-{number}", "user": name, "value": value, "fields": {"race": number % 2}}
        return self.api.events(event | {"occurredAt": (self.time.now() - timedelta(hours=hours)).isoformat()})

    @rule(name=members, value=values, hours=hours_ago)
    def key_scores(self, name, value, hours):
        self.did("score", name=name, reply=self.send_score(name, value, hours))

    @rule(name=members, value=values)
    def key_uploads(self, name, value):
        """It leaves the file waiting for the jobs."""
        key, now = f"row-{next(self.numbers)}", self.time.now()
        file = f"user,metric,value,occurredAt,id\n{name},points,{value},{now.isoformat()},{key}\n"
        upload = self.api.post(f"/v1/imports?name={key}", file.encode()).data
        self.did("upload", upload=upload["_id"], key=key, occurred_at=now)

    @rule(choice=choices)
    def key_voids_an_event(self, choice):
        if event := pick(self._events(), choice):
            counted_in = self._results_that_count(event)
            reply = self.api.post(f"/v1/events/{event['_id']}/void", {"reason": "Refunded"})
            self._amended(event, counted_in, reply)

    @rule(choice=choices)
    def key_voids_an_upload(self, choice):
        uploads = {each["name"]: each["_id"] for each in self.api.get("/v1/imports?limit=100").data}
        if event := pick((each for each in self._events() if each["id"] in uploads), choice):
            counted_in = [] if "replaces" in event else self._results_that_count(event)
            reply = self.api.post(f"/v1/imports/{uploads[event['id']]}/void", {"reason": "Wrong file"})
            self._amended(event, counted_in, reply)
            self.let_jobs_follow()

    @rule(choice=choices)
    def key_moves_an_event_to_now(self, choice):
        if event := pick(self._events(), choice):
            counted_in = self._results_that_count(event)
            moved = {name: event[name] for name in ("id", "metric", "value")}
            moved |= {"user": event["user"]["_id"], "occurredAt": self.time.now().isoformat()}
            reply = self.api.post("/v1/events", {"events": [moved | {"replace": True}]})
            self._amended(event, counted_in if reply.data["replaced"] else [], reply)

    @precondition(takes_entries)
    @rule(name=members, choice=choices)
    def key_enters(self, name, choice):
        entry = {"user": name, **placement(self.settings, choice)}
        accepted(reply := self.board.post("/entries", {"entries": [entry]}))
        self.did("enter", name=name, is_own=False, entry=entry, reply=reply)

    @precondition(takes_entries)
    @rule(name=members)
    def key_withdraws(self, name):
        if accepted(self.api.delete(f"{self.board.path}/entries/{name}")):
            self.did("withdraw", name=name, is_own=False)

    @rule()
    def key_adds_a_member(self):
        member = self.api.user(f"newcomer-{next(self.numbers)}")
        self.did("add member", name=member["username"], number=member["id"])

    def _amended(self, event, counted_in, reply):
        if accepted(reply):
            self.did("amend", key=event["id"], counted_in=counted_in, reply=reply)

    def _events(self):
        events = self.api.get("/v1/events?metric=points&limit=100").data
        return [each for each in reversed(events) if not each["voided"]]

    def _results_that_count(self, event):
        name = event["user"]["username"]
        return [
            period
            for period in self.view.archived
            if period.covers(at(event["occurredAt"])) and name in period.rows
            for line in self.board.get(f"{period.path}/explain/{name}").data["counted"]
            if line["_id"] == event["_id"]
        ]
