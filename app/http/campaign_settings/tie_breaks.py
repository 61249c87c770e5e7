"""What breaks a tie."""

from app.http.campaign_settings.objects import RulesSchema, ValueSchema
from app.http.campaign_settings.scoring import FormulaText
from app.http.fields import Choice, Text
from app.rules.measures import LONGEST_NAME
from app.rules.tie_breaks import RankOrder, TieBreak


class TieBreakSchema(ValueSchema, RulesSchema):
    """Either `by` or `countback`."""

    struct = TieBreak

    by = FormulaText("A formula of the measures, or a metric.", label="the formula")
    order = Choice(RankOrder, allow_none=True, doc="Which wins. As `rankOrder` if left out.")
    countback = Text(
        1,
        LONGEST_NAME,
        allow_none=True,
        label="the countback",
        doc="A measure. The better best event wins, then the better second best, and so on.",
    )
