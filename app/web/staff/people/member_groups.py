"""Roles and tags."""

from collections import defaultdict

from flask import Blueprint, Response, request

from app.actions.communities.setup import create_group, delete_group
from app.boards.catalog import catalog
from app.communities.member_groups import MemberGroup, MemberGroupKind, everyone
from app.http.fields import Choice, Text
from app.web.staff.forms import Form
from app.web.staff.lookups import group_of
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("groups", __name__, url_prefix="/groups")


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def create() -> Response:
    form = Form(request.form)
    name, kind = form.require("name", Text(1, 100)), form.require("kind", Choice(MemberGroupKind))
    with form.noting_refusal():
        form.insist()
        group = create_group(actor(), MemberGroupKind(kind or ""), name or "")
        return done(link("groups.show"), f"The {group.kind} {group.name} is added.")
    return _page(form, 400)


@routes.post("/<group_id>/delete")
def delete(group_id: str) -> Response:
    group = delete_group(actor(), group_of(group_id).kind, group_id)
    return done(link("groups.show"), f"The {group.kind} {group.name} is deleted.")


def _page(form: Form, status: int = 200) -> Response:
    paging, named_by = Paging(), defaultdict(list)
    for board in catalog(community()).boards():
        for group in board.campaign.groups if board.campaign else ():
            named_by[group].append(board)
    return render(
        "groups.html",
        status,
        form=form,
        groups=MemberGroup.some(paging.offset, paging.limit, "kind", "name", community=community()),
        everyone=everyone(community()),
        named_by=named_by,
        paging=paging,
        total=MemberGroup.how_many(community=community()),
    )
