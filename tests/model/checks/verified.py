from tests.model.checks.check import Check


class Verified(Check):
    """`verify` finds nothing."""

    def after(self, step):
        """It recounts everything, so it waits for a step that ranks or pays."""
        if step.act in ("restore", "finish") or any(step.revisions()) or any(step.gifts()):
            problems = step.board.api.problems()
            self.require(not problems, problems)
