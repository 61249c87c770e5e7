"""Prizes that go by a threshold, a share or a draw. All kinds share the cells for a stake and a limit."""

from msgspec import structs

from app.boards.award_rows import LIMITS, STAKES, AwardRow
from app.boards.prize_rows import RewardRow
from app.http.campaign_settings.prizes import AwardRowSchema
from app.http.campaign_settings.table import setting
from app.rules.prizes import AwardKind, AwardRule, Prize
from app.web.staff.campaign_form.inputs import Values, written
from app.web.staff.campaign_form.prizes import row_of
from app.web.staff.campaign_form.rewards import RewardInputs
from app.web.staff.campaign_form.rows import RowList
from app.web.staff.forms import Form

_OF_ONE_KIND = [*STAKES.values(), *LIMITS.values()]


class AwardInputs(RewardInputs[AwardRow]):
    def __init__(self) -> None:
        blank = AwardRow(kind=AwardKind.THRESHOLD, name="")
        super().__init__(AwardRowSchema(), blank, cells=["stake", "winners"], without=_OF_ONE_KIND)

    def values(self, row: AwardRow) -> Values:
        yield from super().values(row)
        yield from written({"stake": row.rule.stake, "winners": row.rule.winners})

    def edited(self, form: Form, old: AwardRow) -> AwardRow:
        row, changes = super().edited(form, old), dict.fromkeys(_OF_ONE_KIND)
        changes[STAKES[row.kind]] = form.read("stake", setting("award_rows", STAKES[row.kind]))
        if row.kind in LIMITS:
            # A draw has a lower limit, which the award's own check names.
            changes[LIMITS[row.kind]] = form.read("winners", setting("award_rows", "max_winners"))
        elif form.text("winners"):
            form.errors["winners"] = "A share has no number of winners. Use a condition, such as rank <= 10."
        return structs.replace(row, **changes)


AWARDS = RowList.of("award_rows", inputs=AwardInputs())


def award_row_of(rule: AwardRule) -> AwardRow:
    """An archive keeps rules, and not the rows that they were written as."""
    prize = row_of(Prize(1, 1, rule.name, rule.reward, claim_fields=rule.claim_fields))
    settings = {name: getattr(prize, name) for name in RewardRow.__struct_fields__}
    settings[STAKES[rule.kind]] = rule.stake
    if rule.kind in LIMITS:
        settings[LIMITS[rule.kind]] = rule.winners
    return AwardRow(kind=rule.kind, when=rule.when, **settings)
