from datetime import timedelta
from itertools import pairwise

from tests.model import amounts
from tests.model.checks.check import Check, Embargo


class NoEditUnseen(Check):
    """Rule 4: an edit never pays, drops or doubles a prize unseen."""

    def __init__(self):
        self.cut_short, self.awaits_upload = Embargo(), False

    def after(self, step):
        for earlier, later in pairwise(sorted(step.after.periods.values(), key=lambda each: each.start)):
            self.require(earlier.end <= later.start, f"{earlier} and {later} overlap.")
        if step.act == "edit" and (running := step.before.running):
            self._follow_edit(step, running)
        if step.act == "refused edit":
            self.require(step.before.periods == step.after.periods, "A refused edit changed a period.")
        if step.act == "undo" and (running := step.details.earlier.running):
            self._check_undone(step, running)
        breaches = self.cut_short.breaches(step)
        self.require(not breaches, breaches)
        if step.act == "jobs" and not (self.awaits_upload or step.before.is_building):
            self._check_previews(step)
        self.awaits_upload = step.act != "jobs" and (self.awaits_upload or step.act in ("upload", "amend"))

    def _follow_edit(self, step, running):
        changes, now = step.details.changes, step.after.now
        heirs = [each for each in step.after.periods.values() if each.overlaps(running) and each.start <= now]
        for period in heirs:
            if period.end <= now:
                self.cut_short.add(period, f"the edit {changes} ended it")
            else:
                self.cut_short.lift(period)
        if step.details.accepts_losses:
            return
        if any(row["prize"] for row in running.rows.values()):
            self.require(heirs, f"{changes} dropped {running}, which had winners.")
            if "entry" in changes and not step.after.is_building:
                self.require(any(each.rows for each in heirs), f"{changes} unranked everyone in {running}.")
        if "timeZoneName" in changes and heirs:
            gained = heirs[0].end - running.end
            self.require(gained < timedelta(days=1), f"{changes} made {running} longer by {gained}.")

    def _check_undone(self, step, running):
        was, now = _outline(running), step.after.running and _outline(step.after.running)
        self.require(was == now, f"Before the mistake the open period was {was}, and now it is {now}.")

    def _check_previews(self, step):
        """A league's groups are known only once the period before has closed."""
        for earlier, period in step.revisions():
            if earlier and not earlier.revision and "size" not in step.settings.get("groups", ()):
                shown, kept = _places(earlier), _places(period)
                self.require(shown == kept, f"{period} previewed {shown}, and closed with {kept}.")


def _outline(period):
    return period.start, period.end, {name: row["score"] for name, row in period.rows.items()}


def _places(period):
    """The rank, score and prize of each member and team. A draw's winners cannot be previewed."""
    return {
        name: (row["rank"], row["score"], None if period.draws or period.teams else _won(row))
        for name, row in period.rows.items()
    } | {name: (row["rank"], row["score"], _won(row)) for name, row in period.teams.items()}


def _won(row):
    return dict(amounts.of_prize(row["prize"]))
