"""The community's own settings."""

from flask import Blueprint, Response, request
from marshmallow import ValidationError

from app.actions.communities.setup import Settings, update_community
from app.communities.community import MOST_ORIGINS
from app.http.currencies import CurrencySchema
from app.http.fields import Origin, Text
from app.rules.cash import MOST_OWN_CURRENCIES, OwnCurrency
from app.rules.numbers import PLACES
from app.web.staff.forms import Form, showing
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, session

routes = Blueprint("settings", __name__, url_prefix="/settings")


@routes.get("")
def show() -> Response:
    return render("settings.html", form=Form(showing(_stored())))


@routes.post("")
def save() -> Response:
    form, changes = Form(request.form), Settings()
    form.compare_with(_stored())
    if form.changed("name"):
        changes["name"] = form.require("name", Text(1, 100)) or ""
    if form.changed("guests"):
        changes["allow_guest_preview"] = bool(form.text("guests"))
    if form.changed("origins"):
        changes["allowed_origins"] = form.read_lines("origins", Origin(), MOST_ORIGINS)
    if form.changed("currencies"):
        changes["currencies"] = _currencies(form)
    with form.noting_refusal():
        form.insist()
        update_community(actor(), **changes)
        return done(link("settings.show"), "The settings are saved.")
    return render("settings.html", 400, form=form)


def _stored() -> list[tuple[str, str]]:
    stored = session().community
    return [
        ("name", stored.name),
        ("guests", "on" if stored.allow_guest_preview else ""),
        ("origins", "\n".join(stored.allowed_origins)),
        ("currencies", "\n".join(f"{each.code} {each.decimals}" for each in stored.currencies)),
    ]


def _currencies(form: Form) -> list[OwnCurrency]:
    found = []
    for line in form.read_lines("currencies", Text(1, 100), MOST_OWN_CURRENCIES):
        code, _, decimals = line.partition(" ")
        try:
            found.append(CurrencySchema().load({"code": code, "decimals": int(decimals)}))
        except (ValueError, ValidationError):
            advice = f"Write a code of 2 to 10 letters and digits, and 0 to {PLACES} decimals, such as ETH 6."
            form.errors["currencies"] = f"The currencies have the line {line}. {advice}"
    return found
