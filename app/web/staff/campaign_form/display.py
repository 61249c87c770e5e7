"""What the public board shows, and what it hides."""

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.display import (
    MASKED_BY_DEFAULT,
    MEMBER_COLUMNS,
    MOST_COLUMNS,
    MOST_MASKS,
    USER_COLUMN,
    WALLET_COLUMNS,
    Column,
    TimeFilter,
    arranged,
)
from app.http.fields import Choice, QueryWhole, Text
from app.rules.exact_json import JsonText, to_json
from app.rules.scoring import SCORE
from app.web.staff.campaign_form.edits import Edit, Values, written
from app.web.staff.campaign_form.rows import RowList

COLUMNS = RowList("column", {"name": Text(1, 100), "hidden": Choice(["on"])}, ("name",), MOST_COLUMNS)
_BUILT_IN = {name: "XP" if name == "xp" else name.capitalize() for name in (*MEMBER_COLUMNS, *WALLET_COLUMNS)}
_NAMES = {"username": "Username", "displayname": "Display name", "externalid": "External id", SCORE: "Score"}


def values(campaign: Campaign) -> Values:
    display = campaign.display
    yield from written(
        {
            "time_filters": list(display.time_filters),
            "top_limit": display.top_limit if display.top_only else None,
            "allows_preview": display.allows_preview,
            "masks": sorted(display.masked_details - {"name", USER_COLUMN}),
            "shows_score": display.mask_wishes.get(SCORE) is False,
        }
    )
    columns = (each for each in display.columns if each.name != USER_COLUMN)
    yield from COLUMNS.values({"name": each.name, "hidden": not each.is_visible} for each in columns)


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = form.switches("allows_preview")
    if form.changed("time_filters"):
        changes["time_filters"] = tuple(form.read_all("time_filters", Choice(TimeFilter)))
    if form.changed("top_limit"):
        limit = form.read("top_limit", QueryWhole(1))
        changes |= {"top_only": limit is not None, "top_limit": limit or 0}
    if (rows := COLUMNS.read(form)) is not None:
        changes["columns"] = arranged(Column(row["name"], "hidden" not in row) for row in rows)
    if form.changed("masks", "shows_score"):
        changes["masks"] = _masks(form)
    return structs.replace(old, display=structs.replace(old.display, **changes))


def columns(form: Edit) -> dict[str, str]:
    """What each is called, by name."""
    return _BUILT_IN | {key: field.name for key, field in form.user_fields.items()}


def details(form: Edit) -> dict[str, str]:
    """What can be masked, apart from measures."""
    return _NAMES | {name.lower(): label for name, label in columns(form).items()}


def _masks(form: Edit) -> JsonText:
    wishes = dict.fromkeys((name.lower() for name in form.read_all("masks", Text(1, 100))), "partial")
    if len(wishes) > MOST_MASKS:
        form.errors["masks"] = f"At most {MOST_MASKS} can be masked."
    for name in MASKED_BY_DEFAULT:
        if not wishes.pop(name, None):
            wishes[name] = "full"
    if form.text("shows_score") and wishes.setdefault(SCORE, "full") != "full":
        form.errors["masks"] = "The score cannot be both masked and shown."
    return to_json([{"field": name, "display": wish} for name, wish in wishes.items()])
