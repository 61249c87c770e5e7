from tests.model.checks.check import Check

RELEASED = ("awaiting-claim", "pending", "awaiting-delivery")


class OnlyApprovedWhileSuspended(Check):
    """A suspended member is given only what was on its way when they were suspended, or is approved."""

    def __init__(self):
        self.allowed = {}
        """By suspended member and period, the most that they may have been given."""

    def after(self, step):
        details = step.details
        if step.act == "set status" and details.status == "active":
            self.allowed.pop(details.name, None)
        elif step.act == "set status" and details.name not in self.allowed:
            self.allowed[details.name] = {
                period.id: payout.given | payout.owed if payout["state"] in RELEASED else payout.given
                for period, name, payout in step.after.payouts
                if name == details.name
            }
        elif step.act == "approve":
            for name in details.shown.keys() & self.allowed:
                payout = step.after.payout(details.period, name)
                if payout.count("approved") > step.before.payout(details.period, name).count("approved"):
                    self.allowed[name][details.period.id] = payout.given | payout.owed
        for period, name, gift in step.gifts():
            if name in self.allowed:
                most, given = self.allowed[name].get(period.id), period.payouts[name].given
                is_allowed = most is not None and not (given - most) & gift
                self.require(is_allowed, f"{name} is suspended, and got {dict(gift)} in {period} unapproved.")
