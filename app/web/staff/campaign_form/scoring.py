"""How events become a score, who qualifies, and how ties end."""

from msgspec import structs

from app.boards.campaign import Campaign, RankOrder
from app.http.fields import Choice, QueryWhole, Text
from app.rules.formulas import LONGEST_FORMULA
from app.rules.measures import LONGEST_NAME, MOST_MEASURES, Aggregate, Measure
from app.rules.metrics import BUILT_IN
from app.rules.numbers import PLACES
from app.rules.prizes import TiePolicy
from app.rules.score_format import LONGEST_UNIT, ScoreFormat, Style
from app.rules.scoring import Ranked
from app.web.staff.campaign_form.edits import Edit, Kinds, Values, settings_of, written
from app.web.staff.campaign_form.rows import RowList
from app.web.staff.forms import Figure, SignedFigure

MEASURES = RowList(
    "measure",
    {
        "name": Text(1, LONGEST_NAME),
        "aggregate": Choice(Aggregate),
        "metric": Text(1, 100),
        "min_value": SignedFigure(),
        "max_value": SignedFigure(),
        "first_events": QueryWhole(1),
        "daily_cap": Figure(),
    },
    required=("name", "metric"),
    most=MOST_MEASURES,
)
FORMULA = Text(1, LONGEST_FORMULA, multiline=True)
_OPTIONAL: Kinds = {
    "rank_order": Choice(RankOrder),
    "qualify_when": FORMULA,
    "tie_metric": Text(1, 100),
    "tie_policy": Choice(TiePolicy),
}
_FORMAT: Kinds = {"style": Choice(Style), "decimals": QueryWhole(0, PLACES), "unit": Text(1, LONGEST_UNIT)}


def values(campaign: Campaign) -> Values:
    in_effect = {
        "rank_order": campaign.rank_order or RankOrder.HIGHEST,
        "rank_zero": campaign.terms.rule.ranked in (Ranked.ANY, Ranked.NON_NEGATIVE),
        "tie_policy": campaign.terms.prizes.tie_policy,
    }
    yield from written(
        settings_of(campaign, "metric", "score_formula", "only_positive", *_OPTIONAL) | in_effect
    )
    yield from written(settings_of(campaign.display.score_format or ScoreFormat(), *_FORMAT), "format_")
    yield from MEASURES.values(map(_cells, campaign.measures or ()))


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = form.optional(_OPTIONAL) | form.switches("only_positive") | _score(form)
    # Left unset, it would follow the other two, and no longer be what its box shows.
    if form.changed("rank_zero", "only_positive", "metric"):
        changes["rank_zero"] = bool(form.text("rank_zero"))
    if (rows := MEASURES.read(form)) is not None:
        changes["measures"] = tuple(Measure(**row) for row in rows) or None
    if wishes := form.optional(_FORMAT, "format_"):
        score_format = structs.replace(old.display.score_format or ScoreFormat(), **wishes)
        changes["display"] = structs.replace(old.display, score_format=score_format)
    for name in ("metric", "tie_metric"):
        if changes.get(name) and changes[name] not in (*metrics(form), *measure_names(form)):
            form.errors[name] = "This is not something that can be ranked."
    return structs.replace(old, **changes)


def metrics(form: Edit) -> dict[str, str]:
    """What each is called, by key."""
    measured = {key: field.name for key, field in form.user_fields.items() if field.is_numerical}
    return {name: name for name in BUILT_IN} | measured | {k: f"{v} (new)" for k, v in form.suggested.items()}


def measure_names(form: Edit) -> list[str]:
    return [cells["name"] for cells in MEASURES.cells_in(form) if cells["name"]]


def _score(form: Edit) -> dict[str, str | None]:
    """No metric stands for a formula."""
    if form.text("metric"):
        return {"metric": form.text("metric"), "score_formula": None} if form.changed("metric") else {}
    if not form.changed("metric", "score_formula"):
        return {}
    formula = form.require("score_formula", FORMULA)
    return {"metric": "", "score_formula": formula} if formula else {}


def _cells(measure: Measure) -> dict[str, object]:
    """A sum is the choice that an empty row has."""
    aggregate = None if measure.aggregate is Aggregate.SUM else measure.aggregate
    return settings_of(measure, *MEASURES.kinds) | {"aggregate": aggregate}
