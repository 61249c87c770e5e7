from collections import Counter

from tests.model.campaigns import is_series
from tests.model.checks.check import Check
from tests.support.time_travel import at


class OnlyByScoring(Check):
    """Rule 2: members change a result only by scoring."""

    def __init__(self):
        self.teams, self.teams_made = set(), Counter()
        self.left_with = {}
        """By period and member, their score when they were withdrawn."""

    def after(self, step):
        teams = {step.after.team_of(name) for name in step.after.entries} - {None}
        new_teams, self.teams = teams - self.teams, teams | self.teams
        if step.act in ("score", "amend", "upload", "edit", "jobs", "set status"):
            self._forget_scores(step)
        if step.act not in ("enter", "withdraw"):
            return
        name, before, after = step.details.name, step.before.running, step.after.running
        if step.details.is_own:
            self.teams_made[name] += len(new_teams)
            self.require(self.teams_made[name] <= 1, f"{name} has made {self.teams_made[name]} teams.")
        if not (before and after) or step.before.is_building:
            return
        if step.details.is_own:
            self._check_teams(step, name, before, after)
            self._check_own_row(step, name, before, after)
        if name in after.rows:
            self.left_with.pop((after.id, name), None)
        elif name in before.rows and not is_series(step.settings):  # There, others move their score.
            self.left_with[after.id, name] = before.rows[name]["score"]

    def _forget_scores(self, step):
        name = getattr(step.details, "name", None)
        self.left_with = {key: score for key, score in self.left_with.items() if name not in (None, key[1])}

    def _check_teams(self, step, name, before, after):
        closes_at = step.settings["entry"]["closesAt"]
        if closes_at and step.after.now < at(closes_at) and not step.before.team_of(name):
            return
        scorers = {view.team_of(each) for view in (step.before, step.after) for each in before.rows}
        for team in before.teams.keys() | after.teams.keys():
            old, new = _standing(before, team), _standing(after, team)
            is_free = team not in scorers and old[0] == new[0]
            self.require(is_free or old == new, f"{name} took {team} from {old} to {new} (score, members).")

    def _check_own_row(self, step, name, before, after):
        old, new = before.rows.get(name), after.rows.get(name)
        if old and new:
            self.require(old["group"] == new["group"], f"{name} moved to {new['group']} after scoring.")
        has_returned = name in step.after.entries and name not in step.before.entries
        if has_returned and (score := self.left_with.get((after.id, name))):
            now = new and new["score"]
            self.require(now == score, f"{name} left with a score of {score}, and is back with {now}.")


def _standing(period, team):
    row = period.teams.get(team, {})
    return row.get("score", 0), row.get("memberCount", 0)
