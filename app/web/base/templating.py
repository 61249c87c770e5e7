"""Templates escape every value, and a name that they were not given is an error."""

from collections.abc import MutableMapping
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from app.boards.board import BoardState
from app.boards.entries import EntryMode, SignUpMode
from app.communities.members import Status
from app.results.periods import PeriodState
from app.rules.audience import Eligibility
from app.rules.divisions import Movement
from app.rules.holds import Hold
from app.rules.instants import iso
from app.rules.measures import Action, Aggregate, Limit
from app.rules.payouts import PayoutState
from app.rules.prizes import AwardKind, TiePolicy
from app.rules.teams import TeamAggregate, TeamPayout
from app.standings.tables import Omission
from app.web.base.assets import asset
from app.web.base.sentences import said
from app.web.base.wording import FILTERS

# Templates name their members, because a misspelt member is an error and a misspelt string is only unequal.
ENUMS = (
    *(Action, Aggregate, AwardKind, BoardState, Eligibility, EntryMode, Hold, Limit, Movement),
    *(Omission, PayoutState, PeriodState, SignUpMode, Status, TeamAggregate, TeamPayout, TiePolicy),
)


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Jinja's own gives a chain of mappings, which every render and import is slow to walk."""
        return {**self.globals, **(d or {})}


def templates_of(package: str) -> Environment:
    """A package's `templates` folder, beside the shared one. Add globals before a template is loaded."""
    environment = _Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("app.web.base")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {each.__name__: each for each in (*FILTERS, iso, said)}
    environment.globals |= {each.__name__: each for each in ENUMS}
    environment.globals["asset"] = asset
    return environment
