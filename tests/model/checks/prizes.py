from collections import Counter, defaultdict

from tests.model import amounts
from tests.model.campaigns import POOL
from tests.model.checks.ceilings import ceiling, is_in_small_group, unbounded_units
from tests.model.checks.check import Check


class NoMoreThanThePrizes(Check):
    """Rule 1: a period gives out no more than its prizes, unless a person has agreed to that very amount."""

    def __init__(self):
        self.edits = []
        self.terms = {}
        """By period, each version of the settings that it may have been ranked under."""
        self.approved, self.agreed_beyond = defaultdict(Counter), defaultdict(Counter)
        self.codes, self.most_owed = defaultdict(set), defaultdict(Counter)

    def after(self, step):
        self._follow_terms(step)
        if step.act == "approve":
            self._follow_approval(step)
        if step.act == "correct":
            self._follow_correction(step)
        if step.act == "deliver late":
            self._follow_late_delivery(step)
        for period, name, gift in step.gifts():
            self._check_gift(step, period, name, gift)
        for period, name, payout in step.after.payouts:
            self._check_codes(period, name, payout)
        if step.act == "jobs":
            self._check_wallets(step)

    def _follow_terms(self, step):
        if step.act in ("create", "edit"):
            self.edits.append((step.after.now, step.settings))
        for _, period in step.revisions():
            if period.revision == 1 or period.id not in self.terms:
                at_end = [settings for made, settings in self.edits if made < period.end][-1:]
                self.terms[period.id] = at_end + [each for made, each in self.edits if made >= period.end]

    def _follow_approval(self, step):
        period, shown = step.details.period, step.details.shown
        for name, payout in shown.items():
            self.approved[period.id, name] |= amounts.of_prize(payout)
        for name, payout in step.after.periods[period.id].payouts.items():
            earlier = step.before.payout(period, name)
            if payout.count("approved") > (earlier.count("approved") if earlier else 0):
                seen = amounts.of_prize(shown.get(name))
                self.require(payout.owed == seen, f"{name}: {seen} was shown, and {payout.owed} approved.")

    def _follow_late_delivery(self, step):
        period, name = step.details.period, step.details.name
        sent = step.after.payout(period, name).credited - step.before.payout(period, name).credited
        self.require(sent <= self.most_owed[period.id, name], f"{name} never won the {dict(sent)} recorded.")

    def _follow_correction(self, step):
        period, sent = step.after.periods[step.details.period.id], step.details.correction
        prizes = {name: sent[name] for name in ("prizes", "awards") if name in sent}
        if "teamPrizes" in sent:
            prizes["teams"] = step.settings["teams"] | {"prizes": sent["teamPrizes"]}
        self.terms[period.id] = [each | prizes for each in self.terms[period.id]]
        self.agreed_beyond[period.id] = amounts.of_prize(step.details.reply.data.get("beyondPrizes"))

    def _check_gift(self, step, period, name, gift):
        payout, terms = period.payouts[name], self.terms[period.id]
        about = f"{name} got {dict(gift)} in {period}"
        owed = payout.owed
        if (payout["holdReasons"] or payout.count("released")) and self._has_lapses(period):
            owed |= self.most_owed[period.id, name]  # What they had before a held prize passed down.
        self.require(all(payout.given[unit] <= owed[unit] for unit in gift), f"{about}, unowed.")
        if not (units := gift.keys() & self._unapproved(period, name).keys()):
            return
        self.require(not all(each["requirePrizeApproval"] for each in terms), f"{about} with no approval.")
        self.require(not is_in_small_group(step.settings, period, name), f"{about}, in a small group.")
        if not self._has_lapses(period):
            sent = (payout.credited - payout.owed).keys() - {"coins", "xp"}
            self.require(not sent, f"{about}, and keeps the {sent} that it replaces.")
        for unit in units:
            self._check_limits(step, period, name, unit, about)

    def _check_limits(self, step, period, name, unit, about):
        terms = self.terms[period.id]
        given = sum(self._unapproved(period, each)[unit] for each in period.payouts)
        most = max(ceiling(each, period)[unit] for each in terms) + self.agreed_beyond[period.id][unit]
        self.require(given <= most, f"{about}, which has given {given} {unit} for prizes of {most}.")
        budget = max(amounts.of_budget(each["budget"]).get(unit, given) for each in terms)
        self.require(given <= budget, f"{about}, which has given {given} {unit} on a budget of {budget}.")
        if row := period.rows.get(name):
            is_unbounded = all(unit in unbounded_units(each, row) for each in terms)
            self.require(not is_unbounded, f"{about}, of a prize with no bound and no budget.")

    def _has_lapses(self, period):
        return any(each.count("lapsed") for each in period.payouts.values())

    def _unapproved(self, period, name):
        return period.payouts[name].given - self.approved[period.id, name]

    def _check_codes(self, period, name, payout):
        key = period.id, name
        self.codes[key] |= payout.codes
        self.most_owed[key] |= payout.owed
        most = self.most_owed[key][POOL]
        self.require(len(self.codes[key]) <= most, f"{name} has had {self.codes[key]} for {most} won.")

    def _check_wallets(self, step):
        moved = defaultdict(Counter)
        for entry in step.board.api.get("/v1/wallet-entries?limit=1000").data:
            moved[entry["payoutId"]].update(coins=entry["coinsDelta"], xp=entry["xpDelta"])
        for _, name, payout in step.after.payouts:
            entries = moved.pop(payout["_id"], Counter())
            recorded = Counter({unit: payout.credited[unit] for unit in ("coins", "xp")})
            self.require(entries == recorded, f"{name}'s wallet got {entries} for a payout of {recorded}.")
        self.require(not any(+each for each in moved.values()), f"No payout accounts for {dict(moved)}.")
