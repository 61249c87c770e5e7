"""What members do with their own tokens."""

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tests.model.campaigns import DIVISIONS, TEAMS, members
from tests.model.world import World, accepted, choices, given_a_payout, pick

ibans = st.sampled_from(["DE01", "DE02", "DE03"])


def placement(settings, choice):
    """The team or the division that an entry names."""
    if "teams" in settings:
        return {"team": pick([None, *TEAMS], choice)}
    return {"group": pick(DIVISIONS, choice)} if "names" in settings.get("groups", ()) else {}


def takes_entries(world):
    return world.settings["entry"].get("mode") == "join" or placement(world.settings, 0)


class Members(World):
    @precondition(takes_entries)
    @rule(name=members, choice=choices)
    def member_enters(self, name, choice):
        if member := self.as_member(name):
            entry = {"user": "me", **placement(self.settings, choice)}
            accepted(reply := self.board.seen_by(member).post("/entries", {"entries": [entry]}))
            self.did("enter", name=name, is_own=True, entry=entry, reply=reply)

    @precondition(takes_entries)
    @rule(name=members)
    def member_withdraws(self, name):
        if member := self.as_member(name):
            accepted(reply := member.delete(f"{self.board.path}/entries/me"))
            self.did("withdraw", name=name, is_own=True, reply=reply)

    @given_a_payout("awaiting-claim")
    @rule(choice=choices, iban=ibans, through_staff=st.booleans())
    def member_claims(self, choice, iban, through_staff):
        if chosen := pick(self.payouts_in("awaiting-claim"), choice):
            period, name, payout = chosen
            if caller := self.api if through_staff else self.as_member(name):
                reply = caller.post(f"/v1/payouts/{payout['_id']}/claim", {"fields": {"IBAN": iban}})
                self.did("claim", period=period, name=name, is_accepted=accepted(reply))
                self.let_jobs_follow()
