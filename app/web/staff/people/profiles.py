"""Adding, editing, suspending and erasing a member."""

from typing import Any, cast

from flask import Blueprint, Response, request
from marshmallow import fields

from app.actions.communities.keys import revoke_tokens
from app.actions.members.changes import create_member, erase_member, update_member
from app.actions.members.roster import Profile
from app.communities.member_groups import MemberGroup, MemberGroupKind, everyone
from app.communities.members import Member, Status
from app.errors import ConflictError
from app.http.profiles import MOST_BADGES, ProfileSchema
from app.web.base.wording import counted
from app.web.staff.forms import Form, posted_reason, showing
from app.web.staff.lookups import member_of
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, community, require_admin

routes = Blueprint("profiles", __name__, url_prefix="/members")

_KINDS = ProfileSchema().fields
_TEXTS = ("username", "display_name", "email", "external_id", "tier", "level")


@routes.get("/new")
@routes.get("/<member_id>/edit")
def edit(member_id: str | None = None) -> Response:
    require_admin()
    member = _present(member_id) if member_id else None
    return _page(Form(showing(_stored(member))) if member else Form(), member)


@routes.post("/new")
@routes.post("/<member_id>/edit")
def save(member_id: str | None = None) -> Response:
    member, form = _present(member_id) if member_id else None, Form(request.form)
    form.compare_with(_stored(member) if member else ())
    with form.noting_refusal():
        profile = _profile(form)
        if member is None:
            return _show(create_member(actor(), profile), "The member is added.")
        if not profile:
            return _show(member, "Nothing was changed.")
        return _show(update_member(actor(), f"_id:{member.id}", profile), "The member is saved.")
    return _page(form, member, 400)


@routes.post("/<member_id>/<any(suspend, reinstate):change>")
def set_status(member_id: str, change: str) -> Response:
    member, status = _present(member_id), Status.SUSPENDED if change == "suspend" else Status.ACTIVE
    update_member(actor(), f"_id:{member.id}", {"status": status}, posted_reason())
    return _show(member, f"This member is now {status}.")


@routes.post("/<member_id>/revoke-tokens")
def sign_out(member_id: str) -> Response:
    member = _present(member_id)
    return _show(member, f"{counted(revoke_tokens(actor(), member), 'token')} ended.")


@routes.post("/<member_id>/erase")
def erase(member_id: str) -> Response:
    member = _present(member_id)
    return _show(erase_member(actor(), f"_id:{member.id}", posted_reason()), "The member is erased.")


def _present(reference: str) -> Member:
    member = member_of(reference)
    if member.status is Status.DELETED:
        raise ConflictError("This member has been erased.")
    return member


def _stored(member: Member) -> list[tuple[str, str]]:
    texts = [(name, str(value)) for name in _TEXTS if (value := getattr(member, name)) is not None]
    groups = [
        (name, each) for name, known in _choices().items() for each in getattr(member, name) if each in known
    ]
    return [*texts, *groups, ("badges", "\n".join(member.badges))]


def _profile(form: Form) -> Profile:
    """Only what differs from what the form first showed, so that a change made elsewhere meanwhile stays."""
    profile: dict[str, Any] = {name: form.read(name, _KINDS[name]) for name in _TEXTS}
    profile["username"] = form.require("username", _KINDS["username"])
    profile["badges"] = form.read_lines("badges", cast(fields.List[str], _KINDS["badges"]).inner, MOST_BADGES)
    for name, choices in _choices().items():
        profile[name] = [group for group in form.ticked(name) if group in choices]
        if len(profile[name]) < len(form.ticked(name)):
            form.errors[name] = "One that was ticked has just been deleted. Save again to go on without it."
    form.insist()
    return cast(Profile, {name: value for name, value in profile.items() if form.changed(name)})


def _choices() -> dict[str, dict[str, str]]:
    """The names of the roles, and of the tags, by id."""
    groups = list(MemberGroup.each("name", community=community(), id__ne=everyone(community())))
    return {
        f"{kind}s": {str(each.id): each.name for each in groups if each.kind is kind}
        for kind in MemberGroupKind
    }


def _page(form: Form, member: Member | None, status: int = 200) -> Response:
    return render("profile.html", status, form=form, member=member, choices=_choices())


def _show(member: Member, text: str) -> Response:
    return done(link("members.show", member_id=member.id), text)
