"""Awards as their owner wrote them."""

from collections.abc import Collection, Sequence

from app.boards.prize_rows import RewardRow
from app.errors import Field, InvalidError
from app.rules.awards import TOP_SCORE
from app.rules.divisions import RANK
from app.rules.draws import MOST_DRAWN
from app.rules.formulas import check_formula
from app.rules.prizes import AwardKind, AwardRule
from app.rules.scoring import SCORE

STAKES = {AwardKind.THRESHOLD: "times", AwardKind.SHARE: "weight", AwardKind.DRAW: "tickets"}
LIMITS = {AwardKind.THRESHOLD: "max_winners", AwardKind.DRAW: "winners"}


class AwardRow(RewardRow, frozen=True, kw_only=True):
    kind: AwardKind
    when: str | None = None
    times: str | None = None
    max_winners: int | None = None
    weight: str | None = None
    tickets: str | None = None
    winners: int | None = None

    @property
    def rule(self) -> AwardRule:
        stake, winners = self.times or self.weight or self.tickets, self.max_winners or self.winners
        return AwardRule(self.kind, self.name, self.reward, self.when, stake, winners, self.claim_fields)

    def check(self, at: Field, measures: Collection[str] = ()) -> None:
        super().check(at)
        for kind, name in (*STAKES.items(), *LIMITS.items()):
            if kind is not self.kind and getattr(self, name) is not None:
                sentence = "{field} is for a {kind}, and this is a {own}."
                raise InvalidError(sentence, field=Field(*at, name), kind=kind, own=self.kind)
        for name in ("when", STAKES[self.kind]):
            if text := getattr(self, name):
                check_formula(text, [*measures, SCORE, RANK, TOP_SCORE], Field(*at, name))
        if (self.winners or 0) > MOST_DRAWN:
            raise InvalidError(f"{{field}} can be at most {MOST_DRAWN}.", field=Field(*at, "winners"))
        if self.kind is AwardKind.SHARE and (self.reward.things or not self.reward):
            raise InvalidError(
                "{field} is a share, so it needs coins, XP or cash, and takes no item or voucher.", field=at
            )


def check_awards(rows: Sequence[AwardRow], measures: Collection[str]) -> None:
    for index, row in enumerate(rows):
        row.check(Field("award_rows", index), measures)
