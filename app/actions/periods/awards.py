"""What a correction may do to a period's thresholds, shares and draws."""

from collections.abc import Sequence

from app.boards.award_rows import AwardRow, check_awards
from app.errors import Field, InvalidError
from app.results.archive import Revision
from app.results.periods import Period
from app.results.vouchers import check_pools
from app.rules.draws import numbered
from app.rules.prizes import AwardRule
from app.rules.timeline import Terms


def corrected_awards(
    period: Period, terms: Terms, old: Revision, rows: Sequence[AwardRow]
) -> tuple[AwardRule, ...]:
    check_awards(rows, terms.scoring.named)
    check_pools(period.community, (row.reward for row in rows), "award_rows")
    committed = old.prizes.draws
    committed += [each for each in terms.prizes.draws if all(each.draw != kept.draw for kept in committed)]
    rules = numbered([row.rule for row in rows], committed)
    for index, rule in enumerate(rules):
        if rule.draw and all(rule.draw != each.draw for each in committed):
            sentence = (
                "{field} is a new draw. A correction cannot add one, as no seed was committed to for it."
            )
            raise InvalidError(sentence, field=Field("award_rows", index))
    return rules
