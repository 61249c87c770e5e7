from tests.model.checks.check import Check


class LikeAnyones(Check):
    """Rule 7: a team's prize acts like anyone's."""

    def after(self, step):
        rules, period = step.settings.get("teams"), step.after.running
        if not (rules and period) or step.after.is_building:
            return
        excluded = (step.settings["excludedFromPrizes"] or {}).get("users", ())
        finishers = {}
        for team, row in period.teams.items():
            members = [name for name in step.after.entries if step.after.team_of(name) == team]
            rows = [period.rows[name] for name in members if name in period.rows]
            finishers[team] = [each["score"] for each in rows if each["qualified"]]
            if row["prize"]:
                self.require(set(members) - set(excluded), f"Nobody in {team} can win its prize.")
                self.require(finishers[team] or not rows, f"{team} wins with no qualified score.")
            if rules["aggregate"] == "sum" and not rules["best"] and not set(members) & set(excluded):
                # Failing to qualify must not be a way to shed a loss.
                losses = [each["score"] for each in rows if not each["qualified"] and each["score"] < 0]
                scores = finishers[team] + (losses if step.settings["rankOrder"] == "highest" else [])
                self.require(row["score"] == sum(scores), f"{team} has {row['score']} from {scores}.")
        if step.settings["rankOrder"] == "lowest" and rules["aggregate"] == "sum":
            self._check_finishers(rules, period, finishers)

    def _check_finishers(self, rules, period, finishers):
        def is_whole(team):
            return len(finishers[team]) >= (rules["best"] or max(map(len, finishers.values())))

        whole = [row["rank"] for team, row in period.teams.items() if is_whole(team)]
        short = [row["rank"] for team, row in period.teams.items() if not is_whole(team)]
        if whole and short:
            self.require(max(whole) < min(short), f"A team that lacks a finisher is ahead: {finishers}.")
