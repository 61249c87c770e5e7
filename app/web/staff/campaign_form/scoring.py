"""What is ranked."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.communities.fields import UserField
from app.http.fields import Choice, Text
from app.rules.metrics import BUILT_IN
from app.rules.prizes import TiePolicy
from app.web.staff.campaign_form.edits import Edit, Kinds, Values, settings_of, written

_OPTIONAL: Kinds = {"tie_metric": Text(1, 100), "tie_policy": Choice(TiePolicy)}


def values(campaign: Campaign) -> Values:
    settings = settings_of(campaign, "metric", "only_positive", *_OPTIONAL)
    return written(settings | {"tie_policy": campaign.terms.prizes.tie_policy})


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = (
        form.required({"metric": Text(1, 100)}) | form.optional(_OPTIONAL) | form.switches("only_positive")
    )
    for name in ("metric", "tie_metric"):
        if changes.get(name) not in (None, *metrics(form)):
            form.errors[name] = "This is not something that can be ranked."
    return structs.replace(old, **changes)


def metrics(form: Edit) -> dict[str, str]:
    measured = (field for field in UserField.each("name", community=form.community) if field.is_numerical)
    return {name: name for name in BUILT_IN} | {field.key: field.name for field in measured}
