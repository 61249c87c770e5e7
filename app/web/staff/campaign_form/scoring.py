"""What is ranked, and what else can be."""

from collections.abc import Mapping

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.idle_measures import idle_measures
from app.http.campaign_settings.table import setting
from app.ledger.reading import recent_fields
from app.rules.measures import Measure
from app.rules.metrics import BUILT_IN
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Values, written
from app.web.staff.campaign_form.plain import LISTS

_STEPS = ("where", "round_field", "round_order", "each", "per", "per_aggregate", "cap", "best", "label")


def values(campaign: Campaign) -> Values:
    return written({"metric": campaign.metric, "score_formula": campaign.score_formula})


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = _score(form)
    # Left unset, it would follow these two, and no longer be what its box shows.
    if form.changed("only_positive", "metric"):
        changes["rank_zero"] = bool(form.text("rank_zero"))
    for name in ("metric", "tie_metric"):
        if form.changed(name) and form.text(name) not in ("", *metrics(form), *measure_names(form)):
            form.errors[name] = "This is not something that can be ranked."
    return structs.replace(old, **changes)


def refuse_idle_measures(form: Edit, old: Campaign, new: Campaign) -> None:
    """One that a program has stored, to read it in the rows, holds up no other edit."""
    new.check()
    known = idle_measures(old, old.terms) if form.text("shown") else []
    for measure in idle_measures(new, new.terms):
        if measure not in known and measure != Measure(measure.name, measure.metric):
            form.errors["metric"] = (
                f"Nothing uses the measure “{measure.name}”, so it would not apply. Choose it here under "
                "“A measure”, use it in a formula, a condition or a column, or remove it."
            )


def metrics(form: Edit) -> dict[str, str]:
    """What each is called, by key."""
    measured = {key: field.name for key, field in form.user_fields.items() if field.is_numerical}
    return {name: name for name in BUILT_IN} | measured | {k: f"{v} (new)" for k, v in form.suggested.items()}


def measure_names(form: Edit) -> list[str]:
    return [cells["name"] for cells in LISTS["measures"].cells_in(form) if cells["name"]]


def event_fields(form: Edit) -> list[str]:
    metrics = [*BUILT_IN, *(key for key, field in form.user_fields.items() if field.is_numerical)]
    return sorted({name for metric in metrics for name in recent_fields(form.community, metric)})


def has_steps(cells: Mapping[str, str]) -> bool:
    return any(map(cells.get, _STEPS))


def _score(form: Edit) -> dict[str, object]:
    """No metric stands for a formula."""
    if form.text("metric"):
        return {"metric": form.text("metric"), "score_formula": None} if form.changed("metric") else {}
    if not form.changed("metric", "score_formula"):
        return {}
    formula = form.require("score_formula", setting("score_formula"))
    return {"metric": "", "score_formula": formula} if formula else {}
