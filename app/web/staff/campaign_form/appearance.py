"""The pictures, and how the board looks in the sites that embed it."""

from typing import Any

from msgspec import structs

from app.boards.appearance import THEMES, Banner
from app.boards.campaign import Campaign
from app.http.campaign_settings.table import setting
from app.http.fields import Choice, Text, WebAddress
from app.rules.exact_json import JsonText, from_json
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Kinds, Values, written

Settings = dict[str, Any]

_BANNER: Kinds = {"title": Text(1, 200), "description": Text(1, 2_000, multiline=True), "image": WebAddress()}
_LOOK: Kinds = {"theme": Choice(THEMES), "font": Text(1, 200)}
_BUTTON: Kinds = {"text": setting("widget", "button", "text"), "link": WebAddress()}
_SIZE: Kinds = dict.fromkeys(("width", "height"), Text(1, 20))


def values(campaign: Campaign) -> Values:
    widget = _in_use(_settings(campaign.display.widget))
    button, size = _in_use(widget.get("button") or widget.get("ctaButton")), _in_use(widget.get("size"))
    banner, sites = Banner.of(campaign.display), "\n".join(widget.get("whitelistedDomains", ()))
    yield from written({name: getattr(banner, name) for name in _BANNER}, "banner_")
    yield from written({"image": campaign.display.image, "sites": sites})
    for kinds, part, prefix in (
        (_LOOK, widget, ""),
        (_BUTTON, button, "button_"),
        (_SIZE, size.get("value"), ""),
    ):
        yield from written({name: (part or {}).get(name) for name in kinds}, prefix)


def edited(form: Edit, old: Campaign) -> Campaign:
    changes = {"image": form.read("image", WebAddress())} if form.changed("image") else {}
    if (banner := _part(form, _BANNER, "banner_")) is not None:
        changes["banner"] = form.loaded("banner_description", setting("banner"), banner, "The banner") or "{}"
    widget = {name: form.read(name, kind) for name, kind in _LOOK.items() if form.changed(name)}
    if form.changed("sites"):
        widget["whitelistedDomains"] = form.read_list("sites", setting("widget", "sites"))
    if (button := _part(form, _BUTTON, "button_")) is not None:
        widget |= {"button": button or None, "ctaButton": None}
    if (size := _part(form, _SIZE)) is not None:
        widget["size"] = {"type": "custom", "value": size} if size else None
    if widget:
        # What a widget that was off held has not been shown, so it must not come into force.
        merged = _in_use(_settings(old.display.widget)) | widget | {"enabled": True}
        given = {name: value for name, value in merged.items() if value is not None}
        changes["widget"] = form.loaded("sites", setting("widget"), given, "Together the embedding settings")
    return structs.replace(old, display=structs.replace(old.display, **changes))


def _part(form: Edit, kinds: Kinds, prefix: str = "") -> Settings | None:
    """A whole object, if any of its inputs has changed."""
    if not form.changed(*(prefix + name for name in kinds)):
        return None
    return {name: value for name, kind in kinds.items() if (value := form.read(prefix + name, kind))}


def _settings(stored: JsonText | None) -> object:
    return from_json(stored or "{}")


def _in_use(part: object) -> Settings:
    return part if isinstance(part, dict) and part.get("enabled") is not False else {}
