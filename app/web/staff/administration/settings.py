"""The community's own settings."""

from flask import Blueprint, Response, request
from werkzeug.datastructures import MultiDict

from app.actions.communities.setup import update_community
from app.communities.community import MOST_ORIGINS
from app.http.fields import Origin, Text
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, session

routes = Blueprint("settings", __name__, url_prefix="/settings")


@routes.get("")
def show() -> Response:
    stored = session().community
    values = {
        "name": stored.name,
        "guests": "on" if stored.allow_guest_preview else "",
        "origins": "\n".join(stored.allowed_origins),
    }
    return render("settings.html", form=Form(MultiDict(values)))


@routes.post("")
def save() -> Response:
    form = Form(request.form)
    name, origins = form.require("name", Text(1, 100)), form.read_lines("origins", Origin(), MOST_ORIGINS)
    with form.noting_refusal():
        form.insist()
        guests = bool(form.text("guests"))
        update_community(actor(), name=name or "", allow_guest_preview=guests, allowed_origins=origins)
        return done(link("settings.show"), "The settings are saved.")
    return render("settings.html", 400, form=form)
