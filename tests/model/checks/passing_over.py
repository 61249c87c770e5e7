from tests.model.campaigns import CONDITIONS
from tests.model.checks.check import Check


class OnlyToThoseWhoMayWin(Check):
    """A prize's condition, one prize each, and winning only once in so many periods."""

    def __init__(self):
        self.barred = {}
        """By period, who had won in those before it when it closed."""

    def after(self, step):
        if step.act == "restore":
            self.barred = {}
        for _, period in step.revisions():
            if period.revision == 1 and step.act == "jobs":
                earlier = sorted((e for e in step.after.archived if e.end < period.end), key=lambda e: e.end)
                count = step.settings.get("winOnceIn") or 0
                # The same run of the jobs may have passed an earlier period's prizes down afterwards.
                settled = (e for e in earlier[::-1][:count] if self._is_settled(step, e))
                self.barred[period.id] = {name for each in settled for name in each.rows if _wins(each, name)}
            for name in period.rows:
                self._check(step, period, name)

    def _is_settled(self, step, period):
        before = step.before.periods.get(period.id)
        return period.revision == 1 or (before and before.revision == period.revision)

    def _check(self, step, period, name):
        if not (wins := _wins(period, name)):
            return
        self.require(name not in self.barred.get(period.id, ()), f"{name} has won again in {period}.")
        # A tie can give one member parts of several rows.
        sources = {each["prizeName"] if each.get("kind") else "place" for each in wins}
        self.require(len(sources) == 1 or not step.settings["onePrizeEach"], f"{name} wins {sources}.")
        explained = step.board.get(f"{period.path}/explain/{name}").data
        if when := (explained["prizeRow"] or {}).get("when"):
            self.require(period.rows[name]["score"] >= CONDITIONS[when], f"{name} wins without {when}.")


def _wins(period, name):
    """For their own place, or in a draw. The names of a team's prizes begin with Team."""
    prize = period.rows[name]["prize"]
    parts = prize.get("parts", [prize]) if prize else ()
    return [
        each
        for each in parts
        if each.get("kind") in (None, "draw") and not each["prizeName"].startswith("Team")
    ]
