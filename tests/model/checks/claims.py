from tests.model import amounts
from tests.model.campaigns import AWARDS
from tests.model.checks.check import Check
from tests.support.time_travel import at

NEED_NO_CLAIM = {each["prizeName"] for each in AWARDS if "customFields" not in each}


class OnlyBySilence(Check):
    """Rule 7: a winner loses a prize only by their own silence."""

    def __init__(self):
        self.is_deleted, self.was_down, self.cancelled = False, False, set()

    def after(self, step):
        self.is_deleted |= step.act == "delete"
        if step.act == "claim":
            self._check_claim(step)
        for period, name, payout in step.after.payouts:
            if earlier := step.before.payout(period, name):
                if payout.count("lapsed") > earlier.count("lapsed"):
                    self._check_lapse(step, name, earlier, payout)
                self._check_kept(step, period, name, earlier, payout)
            if step.act == "jobs" and payout["state"] == "awaiting-claim":
                due = _needing_no_claim(period, name) - payout.credited
                self.require(not (due["coins"] or due["xp"]), f"{name} must claim to get {dict(due)}.")
        if step.act == "cancel":
            self.cancelled.add(step.details.period.id)
        if step.act == "finish":
            self._check_all_given(step)
        self.was_down = step.act == "outage"

    def _check_all_given(self, step):
        """Staff have approved and sent everything, so only a claim or a cancellation excuses a shortfall."""
        for period in (each for each in step.after.archived if each.id not in self.cancelled):
            for name, row in period.rows.items():
                payout, won = period.payouts.get(name), amounts.of_prize(row["prize"])
                if not (payout and (payout["state"] == "awaiting-claim" or payout.count("lapsed"))):
                    short = won - payout.credited if payout else won
                    self.require(not short, f"{name} never got {dict(short)} in {period}.")

    def _check_claim(self, step):
        deadline = step.before.payout(step.details.period, step.details.name)["claimBy"]
        is_in_time = not deadline or step.after.now < at(deadline)
        self.require(step.details.is_accepted or not is_in_time, "A claim was refused before its deadline.")

    def _check_lapse(self, step, name, earlier, payout):
        about = f"{name}'s prize lapsed"
        self.require(not self.was_down, f"{about} while Laurel was down.")
        self.require(not self.is_deleted, f"{about} while the campaign was deleted.")
        is_overdue = earlier["claimBy"] and at(earlier["claimBy"]) <= step.after.now
        self.require(is_overdue, f"{about} before its deadline, {earlier['claimBy']}.")

    def _check_kept(self, step, period, name, earlier, payout):
        """What the jobs do of their own accord takes nothing that was given, or that needed no claim."""
        before = step.before.periods[period.id]
        if step.act == "jobs" and earlier["revision"] == before.revision != period.revision:
            kept = (earlier.credited & earlier.owed) | _needing_no_claim(before, name)
            has_moved_up = payout["state"] != "cancelled" and not payout.count("lapsed")
            # One deadline can take their award and bring them a better place.
            has_moved_up |= 0 < _place(period, name) < _place(before, name)
            lost = kept - payout.owed
            self.require(has_moved_up or not lost, f"{name} lost {dict(lost)} with a prize that lapsed.")


def _place(period, name):
    """That of their prize, or 0."""
    prize = period.rows.get(name, {}).get("prize")
    parts = prize.get("parts", [prize]) if prize else ()
    return next((each["place"] for each in parts if not each.get("kind")), 0)


def _needing_no_claim(period, name):
    prize = period.rows.get(name, {}).get("prize") or {}
    parts = prize.get("parts", [prize])
    return amounts.total(amounts.of_prize(each) for each in parts if each.get("prizeName") in NEED_NO_CLAIM)
