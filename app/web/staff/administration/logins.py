"""The logins of the community's staff."""

from flask import Blueprint, Response, request

from app.actions.communities.staff import (
    PASSWORD_LENGTHS,
    USERNAME_LENGTHS,
    create_staff,
    disable_staff,
    list_staff,
    set_password,
    set_role,
)
from app.communities.staff import Staff, StaffRole
from app.errors import ConflictError, NotFoundError
from app.http.fields import Choice, Text
from app.storage.documents import object_id
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, community, session

routes = Blueprint("logins", __name__, url_prefix="/logins")

ROLES = {
    StaffRole.VIEWER: "Viewer: reads everything",
    StaffRole.ADMIN: "Admin: also changes things",
    StaffRole.SCOREKEEPER: "Scorekeeper: only reviews reports and types scores",
}


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def create() -> Response:
    form = Form(request.form)
    username = form.require("username", Text(1, USERNAME_LENGTHS[-1]))
    role = form.require("role", Choice(StaffRole))
    with form.noting_refusal():
        form.insist()
        create_staff(actor(), username or "", request.form.get("password", ""), StaffRole(role or ""))
        return done(link("logins.show"), f"{username} can sign in now.")
    return _page(form, 400)


@routes.post("/<login_id>/password")
def change_password(login_id: str) -> Response:
    login = _login_of(login_id)
    set_password(actor(), login, request.form.get("password", ""))
    return done(link("logins.show"), f"{login.username} can sign in with the new password.")


@routes.post("/<login_id>/role/<any(admin, viewer, scorekeeper):role>")
def change_role(login_id: str, role: str) -> Response:
    login = _colleague(login_id)
    set_role(actor(), login, StaffRole(role))
    return done(link("logins.show"), f"{login.username} has the role {role} now, and has to sign in again.")


@routes.post("/<login_id>/disable")
def disable(login_id: str) -> Response:
    login = _colleague(login_id)
    disable_staff(actor(), login)
    return done(link("logins.show"), f"{login.username} is signed out, and cannot sign in.")


def _login_of(reference: str) -> Staff:
    identifier = object_id(reference)
    login = Staff.first(community=community(), id=identifier) if identifier else None
    if login is None:
        raise NotFoundError("This community has no such login.")
    return login


def _colleague(reference: str) -> Staff:
    login = _login_of(reference)
    if str(login.id) == session().credential.subject:
        raise ConflictError(
            "Ask another admin to do this to your own login, so that an admin is always left."
        )
    return login


def _page(form: Form, status: int = 200) -> Response:
    logins = list_staff(community())
    return render("logins.html", status, form=form, logins=logins, roles=ROLES, lengths=PASSWORD_LENGTHS)
