from collections import Counter, defaultdict

from tests.model.campaigns import FORMULAS, HIGHEST_ALLOWED, POINTS_BY_PLACE, is_series
from tests.model.checks.check import Check, Embargo
from tests.support.time_travel import at


class AllThatWasInTime(Check):
    """Rule 3: a period closes on all that was accepted in time, and is never paid unawares on stale data."""

    def __init__(self):
        self.uploaded, self.suspended, self.stale = {}, set(), Embargo()

    def after(self, step):
        details = step.details
        match step.act:
            case "upload":
                self.uploaded[details.key] = details.occurred_at
            case "set status" if details.status == "suspended":
                self.suspended.add(details.name)
            case "dry run":
                self.require(not details.written, f"A dry run wrote to {details.written}.")
            case "correct" | "let stand":
                self.stale.lift(details.period)
            case "amend":
                self._follow_amendment(step)
        breaches = self.stale.breaches(step)
        self.require(not breaches, breaches)
        for _, period in step.revisions():
            if period.revision == 1 and step.act == "jobs":
                self._check_result(step, period)
                self._check_reports(step, period)

    def _follow_amendment(self, step):
        self.uploaded.pop(step.details.key, None)
        for period in step.details.counted_in:
            self.stale.add(period, f"it counts {step.details.key}, which was voided or moved")
            reply = step.details.reply.text
            self.require(period.id in reply, f"The reply does not name {period}, which is now stale: {reply}")
            for name, payout in step.after.periods[period.id].payouts.items():
                self.require(not payout["toDeliver"], f"{name} is still in To send for the stale {period}.")

    def _check_reports(self, step, period):
        events = step.board.api.get("/v1/events?metric=points&limit=100").data
        counting = Counter(each["id"] for each in events if not each["voided"])
        for report in step.board.api.get("/v1/self-reports?limit=100").data:
            was_in_time = period.covers(at(report["occurredAt"])) and at(report["sentAt"]) < period.end
            self.require(not was_in_time or report["state"] != "pending", f"{period} closed before {report}.")
            times = counting[f"self-report:{report['_id']}"]
            self.require(times == report["counted"], f"{report} counts {times} times.")

    def _check_result(self, step, period):
        events = step.board.api.get("/v1/events?metric=points&limit=100").data
        events = [each for each in events if period.covers(at(each["occurredAt"]))]
        in_time = {each["id"] for each in events if not each["late"]}
        for key, accepted_at in self.uploaded.items():
            self.require(key in in_time or not period.covers(accepted_at), f"{period} closed without {key}.")
        if is_series(step.settings):
            self._check_places(step, period, [each for each in events if not each["voided"]])
            return
        sent, formula = defaultdict(list), FORMULAS[step.settings.get("scoreFormula")]
        for event in (each for each in events if not each["voided"]):
            sent[event["user"]["username"]].append(event["value"])
        # An edit can reopen a period, and then what was late for it counts.
        unsure = self.suspended | {each["user"]["username"] for each in events if each["late"]}
        entry, groups = step.settings["entry"], step.settings.get("groups", ())
        ranks_everyone = entry.get("mode") != "join" and "names" not in groups
        for name in (period.rows.keys() | (sent.keys() if ranks_everyone else set())) - unsure:
            score = period.rows[name]["score"] if name in period.rows else 0
            if entry.get("countFrom") != "join":
                due = formula(sent[name]) if sent[name] else 0
                if step.settings.get("disqualifyWhen") and due > HIGHEST_ALLOWED:
                    self.require(name not in period.rows, f"{name} is ranked in {period} with {due}.")
                    continue
                self.require(score == due, f"{name} has {score} in {period}, and sent {sent[name]}.")

    def _check_places(self, step, period, events):
        """Among those whom the period ranks. One result in doubt puts every place in doubt."""
        if step.settings["entry"].get("countFrom") == "join" or any(each["late"] for each in events):
            return
        if step.settings.get("disqualifyWhen"):
            return  # Whoever is out for their score keeps their places, and has no row to show their group.
        races = defaultdict(lambda: defaultdict(list))
        for event in events:
            name, race = event["user"]["username"], (event.get("fields") or {}).get("race")
            if name in period.rows and race is not None:
                races[str(period.rows[name]["group"]), race][name].append(event["value"])
        due = Counter()
        for results in races.values():
            for name, values in results.items():
                due[name] += POINTS_BY_PLACE[sum(max(other) > max(values) for other in results.values())]
        for name, row in period.rows.items():
            self.require(
                row["score"] == due[name], f"{name} has {row['score']} in {period}, not {due[name]}."
            )
