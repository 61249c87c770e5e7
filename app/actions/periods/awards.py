"""What a correction may do to a period's thresholds, shares and draws."""

from collections.abc import Container, Mapping, Sequence

from app.boards.award_rows import AwardRow, check_awards
from app.errors import Field, InvalidError
from app.results.archive import Revision, winning_rows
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
    _check_draws(rules, {each.draw: each for each in committed})
    for draw in old.prizes.draws:
        if all(draw.draw != rule.draw for rule in rules):
            sentence = "{field} lacks the draw {name}, which has been made. Keep it, and cancel its payouts."
            raise InvalidError(sentence, "DRAW_FIXED", field=Field("award_rows"), name=draw.name)
    order = [rule.draw for rule in rules if rule.draw]
    if old.prizes.one_each and order != [each.draw for each in committed if each.draw in order]:
        sentence = "{field} must keep the draws in their order, which decides who wins them."
        raise InvalidError(sentence, "DRAW_FIXED", field=Field("award_rows"))
    return rules


def held_prizes(old: Revision, lapsing: Container[str]) -> dict[str, int]:
    """The `only_prize` of a revision in which prizes pass down. The others with a place can only move up."""
    return {
        row.entrant: 0 if win.is_for_place else old.prizes.awards[win.prize_index].draw or 0
        for row in (winning_rows(old) if old.prizes.one_each and old.prizes.draws else ())
        for win in (row.award.wins if row.award else ())
        if win.is_exclusive and (win.kind or row.entrant in lapsing)
    }


def _check_draws(rules: Sequence[AwardRule], committed: Mapping[int | None, AwardRule]) -> None:
    """With the seed known, whoever may try other formulas can choose the winners."""
    for index, rule in ((index, rule) for index, rule in enumerate(rules) if rule.draw):
        if (made := committed.get(rule.draw)) is None:
            sentence = (
                "{field} is a new draw. A correction cannot add one, as no seed was committed to for it."
            )
            raise InvalidError(sentence, field=Field("award_rows", index))
        for name, sent, fixed in (("tickets", rule.formula, made.formula), ("when", rule.when, made.when)):
            if (sent or "").split() != (fixed or "").split():
                sentence = "{field} cannot change, as the draw's seed is known. It was {fixed}."
                at = Field("award_rows", index, name)
                raise InvalidError(sentence, "DRAW_FIXED", field=at, fixed=fixed or "not set")
