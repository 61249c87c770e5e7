"""People who let themselves in, and hear by mail what they have won."""

from collections import Counter

from hypothesis.stateful import invariant, precondition, rule

from tests.model.actors.keys import Keys
from tests.model.actors.members import placement
from tests.model.campaigns import values
from tests.model.world import accepted, choices
from tests.support.access import sign_up, trade

MOST_STRANGERS = 3
ANNOUNCED = ("awaiting-claim", "awaiting-delivery", "paid")


class Strangers(Keys):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.strangers, self.ever_announced = [], set()

    @precondition(lambda world: len(world.strangers) < MOST_STRANGERS)
    @rule(choice=choices, value=values)
    def stranger_signs_up_and_scores(self, choice, value):
        name, entry = f"stranger{next(self.numbers)}", placement(self.settings, choice)
        if not accepted(sign_up(self.board, name, f"{name}@example.com", **entry)):
            return
        self.run_jobs()
        (mail,) = self.mail_server.to(f"{name}@example.com")
        if accepted(reply := trade(self.api, mail.code)):
            # The checks know members by username.
            assert self.api.patch(f"/v1/users/{name}@example.com", {"username": name}).status == 200
            self.strangers.append(name)
            self.did("enter", name=name, is_own=True, entry=entry, reply=reply)
            self.did("score", name=name, reply=self.send_score(name, value))

    def did(self, act, **details):
        super().did(act, **details)
        self.jobs_are_done = act == "jobs"
        self.ever_announced |= {name for _, name, each in self.view.payouts if _was_announced(each)}

    @invariant()
    def winners_and_only_they_hear_of_a_prize(self):
        heard = Counter(
            each.recipients[0].partition("@")[0]
            for each in self.mail_server.received
            if each.subject.startswith("You won")
        )
        assert heard.keys() <= self.ever_announced
        if self.strangers and self.jobs_are_done:
            winners = Counter(name for _, name, _ in self.payouts_in(*ANNOUNCED) if name in self.strangers)
            assert not winners - heard


def _was_announced(payout):
    return any(line["state"] in ANNOUNCED for line in payout["history"])
