"""The community's own settings."""

from flask import Blueprint, Response, request

from app.actions.communities.setup import Settings, update_community
from app.communities.community import MOST_ORIGINS
from app.http.fields import Origin, Text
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
    ]
