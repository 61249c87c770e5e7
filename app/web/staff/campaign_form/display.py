"""What the public board shows, and where."""

from typing import Any

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.display import Display, TimeFilter
from app.http.fields import Choice, QueryWhole, Text
from app.rules.exact_json import JsonText, from_json, to_json
from app.web.staff.campaign_form.edits import Edit, Values, written

MOST_SITES = 50


def values(campaign: Campaign) -> Values:
    display, widget = campaign.display, _widget_settings(campaign.display)
    return written(
        {
            "time_filters": list(display.time_filters),
            "top_limit": display.top_limit if display.top_only else None,
            "allows_preview": display.allows_preview,
            "sites": "\n".join(widget.get("whitelistedDomains", ())) if widget.get("enabled", True) else None,
        }
    )


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = form.switches("allows_preview")
    if form.changed("time_filters"):
        changes["time_filters"] = tuple(form.read_all("time_filters", Choice(TimeFilter)))
    if form.changed("top_limit"):
        limit = form.read("top_limit", QueryWhole(1))
        changes |= {"top_only": limit is not None, "top_limit": limit or 0}
    if form.changed("sites"):
        changes["widget"] = _widget(form, old.display)
    return structs.replace(old, display=structs.replace(old.display, **changes))


def _widget(form: Edit, old: Display) -> JsonText | None:
    sites = [form.checked("sites", Text(1, 300), line, "Each line") for line in form.lines("sites")]
    if len(sites) > MOST_SITES:
        form.errors["sites"] = f"List at most {MOST_SITES} sites."
    if not sites and old.widget is None:
        return None
    return to_json(_widget_settings(old) | {"enabled": bool(sites), "whitelistedDomains": sites})


def _widget_settings(display: Display) -> dict[str, Any]:
    return from_json(display.widget or "{}") or {}
