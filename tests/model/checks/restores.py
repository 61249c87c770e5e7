from collections import Counter

from tests.model.checks.check import Check


class AnythingMayHaveHappened(Check):
    """Rule 6: a restore assumes that anything may have happened since."""

    outlives_restores = True

    def __init__(self):
        self.holders, self.numbers, self.revealed = {}, {}, set()
        self.paid = {}
        """Each period that has given something, as it was last seen."""
        self.forgotten = []
        """Those that gave more than the database now knows."""
        self.approved = set()

    def after(self, step):
        if step.act == "add member":
            owner = self.numbers.setdefault(step.details.number, step.details.name)
            self.require(owner == step.details.name, f"{step.details.name} has the id that {owner} had.")
        if step.act == "restore":
            self._follow_restore(step)
        if step.act == "approve":
            self.approved.add(step.details.period.id)
        self._check_gifts(step)
        self._check_draws(step)
        for _, name, payout in step.after.payouts:
            for code in payout.codes:
                holder = self.holders.setdefault(code, name)
                self.require(holder == name, f"{code} went to {holder}, and now to {name}.")
        self.paid |= {each.id: each for each in step.after.archived if each.given}

    def _follow_restore(self, step):
        known = {each.id: each.given for each in step.after.archived}
        self.forgotten += [each for each in self.paid.values() if each.given - known.get(each.id, Counter())]
        self.approved.clear()

    def _check_gifts(self, step):
        for period, name, gift in step.gifts():
            is_repeat = period.id not in self.approved and any(map(period.overlaps, self.forgotten))
            self.require(not is_repeat, f"{period} paid before the restore, and now gives {name} {gift}.")

    def _check_draws(self, step):
        self.revealed |= {draw["commitment"] for each in step.after.archived for draw in each.draws}
        for draw in step.after.running.draws if step.after.running else ():
            self.require(draw["commitment"] not in self.revealed, "A draw is open with a published seed.")
