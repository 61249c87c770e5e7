"""One thing that was done, with what the API showed before and after it."""

from dataclasses import dataclass
from types import SimpleNamespace

from tests.model.views import View
from tests.support.api import BoardApi


@dataclass(frozen=True)
class Step:
    act: str
    details: SimpleNamespace
    before: View
    after: View
    settings: dict
    """The campaign's, after it."""
    board: BoardApi
    """To read what a view leaves out."""

    def gifts(self):
        """(period, username, amounts) for all that it credited, issued or put in To send."""
        for period, name, payout in self.after.payouts:
            earlier = self.before.payout(period, name)
            if self.act == "deliver late" and (period.id, name) == (
                self.details.period.id,
                self.details.name,
            ):
                continue  # It was a gift when it was in To send.
            if more := payout.given - earlier.given if earlier else payout.given:
                yield period, name, more

    def revisions(self):
        """(earlier, period) for each period that it archived or corrected. `earlier` may be None."""
        for period in self.after.archived:
            earlier = self.before.periods.get(period.id)
            if not earlier or earlier.revision != period.revision:
                yield earlier, period

    def approves(self, period):
        return self.act == "approve" and self.details.period.id == period.id

    def corrects(self, period):
        return self.act == "correct" and self.details.period.id == period.id
