import hmac
from collections import defaultdict
from hashlib import sha256

from tests.model import amounts
from tests.model.campaigns import DRAWS
from tests.model.checks.check import Check


class FixedOnceKnown(Check):
    """Rule 5: a draw is fixed once its seed is known."""

    def __init__(self):
        self.winners = defaultdict(set)
        """By period and draw, all who have won it."""
        self.unapproved = {}
        """By period and member, a draw's reward that a correction moved to them."""
        self.postponed = set()
        """The commitments of a campaign whose start was put off. It lists no period until then."""

    def after(self, step):
        self._check_start(step)
        if step.act == "try other tickets":
            self.require(not step.details.is_accepted, f"{step.details.period} took other tickets.")
        if step.act == "approve":
            self.unapproved = {
                key: each for key, each in self.unapproved.items() if key[0] != step.details.period.id
            }
        for earlier, period in step.revisions():
            for draw in period.draws:
                self._check_commitment(earlier, period, draw)
                self._check_winners(step, period, draw)
                self._follow_winners(step, period, draw)
        for period, name, gift in step.gifts():
            drawn = self.unapproved.get((period.id, name))
            self.require(not (drawn and drawn & gift), f"A correction drew {name}, who got {gift} unheld.")

    def _check_start(self, step):
        if step.act == "edit" and "startDate" in step.details.changes:
            if step.after.periods:
                lost = _commitments(step.before) - _commitments(step.after)
                self.require(not lost, f"{step.details.changes} changed the commitments {lost}.")
            else:
                self.postponed |= _commitments(step.before)
        # A restore may renew them, and another edit may remove a draw.
        if step.act == "restore" or (step.act == "edit" and "awards" in step.details.changes):
            self.postponed = set()
        if self.postponed and step.after.periods:
            shown = {draw["commitment"] for period in step.after.periods.values() for draw in period.draws}
            self.require(self.postponed <= shown, f"A later start changed the commitments {self.postponed}.")
            self.postponed = set()

    def _check_commitment(self, earlier, period, draw):
        promised = {each["number"]: each["commitment"] for each in earlier.draws} if earlier else {}
        commitments = {draw["commitment"], promised.get(draw["number"], draw["commitment"])}
        actual = sha256(bytes.fromhex(draw["seed"])).hexdigest()
        self.require(commitments == {actual}, f"The seed of {period} is not the one committed to.")

    def _check_winners(self, step, period, draw):
        """As the manual tells a member to."""
        seed, groups = bytes.fromhex(draw["seed"]), defaultdict(list)
        for holder in step.board.get(f"{period.path}/draws/{draw['number']}/tickets?limit=100").data:
            texts = [f"{holder['userId']}:{k + 1}".encode() for k in range(holder["tickets"])]
            if tickets := [hmac.digest(seed, text, "sha256") for text in texts]:
                groups[str(holder["group"])].append((min(tickets), holder["memberId"]))
        places = DRAWS[draw["prizeName"]].get("winners", 1)
        lucky = {user for holders in groups.values() for _, user in sorted(holders)[:places]}
        shown = {each["_id"] for each in draw["winners"]}
        self.require(lucky == shown, f"The tickets of {period} draw {lucky}, and not {shown}.")

    def _follow_winners(self, step, period, draw):
        known = self.winners[period.id, draw["number"]]
        new = {each["username"] for each in draw["winners"]} - known
        known |= new
        if step.corrects(period) and not step.details.correction.keys() & {"disqualify", "reinstate"}:
            for name in new:
                self.unapproved[period.id, name] = amounts.of_row(DRAWS[draw["prizeName"]])


def _commitments(view):
    return {draw["commitment"] for period in view.periods.values() if period.rows for draw in period.draws}
