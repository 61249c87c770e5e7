"""What the public board shows, and what it hides."""

from msgspec import Struct, structs

from app.boards.campaign import Campaign
from app.boards.display import (
    MASKED_BY_DEFAULT,
    MEMBER_COLUMNS,
    MOST_COLUMNS,
    USER_COLUMN,
    WALLET_COLUMNS,
    Column,
    arranged,
)
from app.http.campaign_settings.table import setting
from app.http.fields import Flag, Text, Whole
from app.rules.exact_json import JsonText
from app.rules.scoring import SCORE
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Inputs, Values, written
from app.web.staff.campaign_form.rows import RowList


class ColumnRow(Struct):
    name: str
    hidden: bool = False


COLUMNS = RowList("column", MOST_COLUMNS, Inputs(ColumnRow, {"name": Text(1, 100), "hidden": Flag()}))
_BUILT_IN = {name: "XP" if name == "xp" else name.capitalize() for name in (*MEMBER_COLUMNS, *WALLET_COLUMNS)}
_NAMES = {"username": "Username", "displayname": "Display name", "externalid": "External id", SCORE: "Score"}


def values(campaign: Campaign) -> Values:
    display = campaign.display
    yield from written(
        {
            "top_limit": display.top_limit if display.top_only else None,
            "masks": sorted(display.masked_details - {"name", USER_COLUMN}),
            "shows_score": display.mask_wishes.get(SCORE) is False,
        }
    )
    columns = (each for each in display.columns if each.name != USER_COLUMN)
    yield from COLUMNS.values([ColumnRow(each.name, not each.is_visible) for each in columns])


def edited(form: Edit, old: Campaign) -> Campaign:
    changes: dict[str, object] = {}
    if form.changed("top_limit"):
        limit = form.read("top_limit", Whole(1))
        changes |= {"top_only": limit is not None, "top_limit": limit or 0}
    if form.has_changed_rows(COLUMNS):
        changes["columns"] = arranged(Column(row.name, not row.hidden) for row in COLUMNS.read(form, ()))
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
    for name in MASKED_BY_DEFAULT:
        if not wishes.pop(name, None):
            wishes[name] = "full"
    if form.text("shows_score") and wishes.setdefault(SCORE, "full") != "full":
        form.errors["masks"] = "The score cannot be both masked and shown."
    rows = [{"field": name, "display": wish} for name, wish in wishes.items()]
    return form.loaded("masks", setting("masks"), rows) or "[]"
