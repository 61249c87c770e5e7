"""What the community measures or notes: the built-in metrics, and its user fields."""

from flask import Blueprint, Response, request

from app.actions.communities.setup import create_field, delete_field
from app.boards.catalog import catalog
from app.communities.fields import UserField
from app.http.fields import Choice, Text
from app.rules.metrics import COINS, METRIC, REFERRALS, XP
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("metrics", __name__, url_prefix="/metrics")

TYPES = {"numerical": "A number, which can rank", "text": "Text, which can be a column"}
BUILT_IN = {
    XP: "Kept in each member's wallet",
    COINS: "Kept in each member's wallet",
    REFERRALS: "One for each member whom they bring in",
}


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def create() -> Response:
    form = Form(request.form)
    name, key = form.require("name", Text(1, 100)), form.require("key", Text(1, 100, pattern=METRIC))
    kind = form.require("type", Choice(TYPES))
    with form.noting_refusal():
        form.insist()
        create_field(actor(), key or "", name or "", kind or "")
        return done(link("metrics.show"), f"{name} is added. Files and integrations call it {key}.")
    return _page(form, 400)


@routes.post("/<field_id>/delete")
def delete(field_id: str) -> Response:
    return done(link("metrics.show"), f"{delete_field(actor(), field_id).name} is deleted.")


def _page(form: Form, status: int = 200) -> Response:
    paging = Paging()
    return render(
        "metrics.html",
        status,
        form=form,
        types=TYPES,
        built_in=BUILT_IN if paging.page == 1 else {},
        fields=UserField.some(paging.offset, paging.limit, "-id", community=community()),
        boards=catalog(community()),
        paging=paging,
        total=UserField.how_many(community=community()),
    )
