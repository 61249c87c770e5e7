"""What the page calls a board's metrics, measures, columns and groups."""

from collections.abc import Collection
from dataclasses import dataclass

from app.communities.fields import user_fields
from app.queries.divisions import NamedDivision
from app.rules.divisions import Division
from app.rules.metrics import COINS, REFERRALS, XP
from app.rules.scoring import SCORE
from app.rules.timeline import Terms
from app.web.board.languages import gettext as _
from app.web.board.visits import Visit


@dataclass(frozen=True)
class Names:
    terms: Terms
    fields: dict[str, str]
    """The name of each user field, by its key."""

    @classmethod
    def of(cls, visit: Visit, terms: Terms) -> "Names":
        fields = user_fields(visit.board.community, visit.state.version)
        return cls(terms, {key: field.name for key, field in fields.items()})

    @property
    def scored_measure(self) -> str | None:
        """The measure that is the score as it stands, if one is."""
        source = (self.terms.score_formula or self.terms.metric).strip()
        return source if source in self.terms.scoring.named else None

    @property
    def score(self) -> str:
        source = self.scored_measure or self.terms.metric
        return self.number(source) if source else _("Score")

    def metric(self, key: str) -> str:
        return {XP: _("XP"), COINS: _("Coins"), REFERRALS: _("Referrals")}.get(key) or self.fields.get(
            key, key
        )

    def number(self, name: str) -> str:
        """Whatever a rule can name: a measure, the score, a metric, or a part of a formula."""
        if measure := self.terms.scoring.named.get(name):
            return measure.label or (name[0].upper() + name[1:]).replace("_", " ").strip()
        return _("Score") if name == SCORE and name not in self.fields else self.metric(name)

    def group(self, division: NamedDivision) -> str:
        is_numbered = self.terms.is_league and division.tier is None
        return (
            _("Group %(number)s") % {"number": Division.of(division.code).number}
            if is_numbered
            else division.name
        )

    def measures(self, names: Collection[str]) -> list[str]:
        """In the order in which the rules list them."""
        return [self.number(name) for name in self.terms.scoring.named if name in names]

    def column(self, name: str) -> str | None:
        """None for one that is neither built in nor a user field."""
        if name in self.fields and name in (self.terms.metric, *(each.by for each in self.terms.tie_breaks)):
            return _("%(name)s (total)") % {"name": self.fields[name]}
        built_in = {
            "tier": _("Tier"),
            "level": _("Level"),
            "badges": _("Badges"),
            "email": _("Email"),
            "xp": _("Total XP"),
            "coins": _("Balance"),
        }
        return built_in.get(name) or self.fields.get(name)
