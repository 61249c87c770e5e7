"""On what terms members report their own scores."""

from datetime import timedelta
from enum import StrEnum

from msgspec import Struct

from app.errors import Field, InvalidError
from app.rules.numbers import Amount

MOST_BACKDATE_DAYS = 366
# For a slow upload, and for a day that a change of clocks has lengthened.
_LEEWAY = timedelta(hours=1)


class Review(StrEnum):
    """When staff look at a report: before it counts, or after."""

    BEFORE = "before"
    AFTER = "after"


class Evidence(StrEnum):
    OPTIONAL = "optional"
    REQUIRED = "required"


class ReportRules(Struct, frozen=True):
    review: Review = Review.BEFORE
    evidence: Evidence = Evidence.OPTIONAL
    max_value: Amount | None = None
    backdate_days: int = 7

    def check(self, value: Amount, age: timedelta, has_evidence: bool) -> None:
        if value < 0:
            raise InvalidError("{field} cannot be negative.", "VALUE_NEGATIVE", field=Field("value"))
        if self.max_value is not None and value > self.max_value:
            sentence = "{field} can be at most {most}."
            raise InvalidError(sentence, "VALUE_TOO_HIGH", field=Field("value"), most=self.max_value)
        if age > timedelta(days=self.backdate_days) + _LEEWAY:
            sentence = "{field} can lie at most {days} days back."
            raise InvalidError(
                sentence, "REPORT_TOO_OLD", field=Field("occurred_at"), days=self.backdate_days
            )
        if self.evidence is Evidence.REQUIRED and not has_evidence:
            raise InvalidError("This report needs evidence: a link, or a photo.", "EVIDENCE_REQUIRED")
