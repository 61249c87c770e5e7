"""What the community measures or notes: the built-in metrics, and its user fields."""

from flask import Blueprint, Response, request
from msgspec.structs import asdict, replace

from app.actions.communities.setup import create_field, delete_field, rename_field, set_self_report
from app.boards.catalog import catalog
from app.communities.fields import UserField, find_field
from app.http.fields import Choice, Number, Text, Whole
from app.http.parsing import load_field
from app.rules.metrics import COINS, METRIC, REFERRALS, XP
from app.rules.self_reports import MOST_BACKDATE_DAYS, Evidence, ReportRules, Review
from app.web.staff.forms import Form, showing
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community, require_admin

routes = Blueprint("metrics", __name__, url_prefix="/metrics")

TYPES = {"numerical": "A number, which can rank", "text": "Text, which can be a column"}
BUILT_IN = {
    XP: "Kept in each member's wallet",
    COINS: "Kept in each member's wallet",
    REFERRALS: "One for each member whom they bring in",
}
REVIEWS = {Review.BEFORE: "Once staff accept it", Review.AFTER: "At once, and staff can reject it"}
EVIDENCE = {Evidence.OPTIONAL: "Optional", Evidence.REQUIRED: "Required"}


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


@routes.post("/<field_id>/rename")
def rename(field_id: str) -> Response:
    field = _field_of(field_id)
    name = load_field("The name", Text(1, 100), Form(request.form).text("name"))
    rename_field(actor(), field.key, name)
    return done(link("metrics.show"), f"{field.name} is now called {name}.")


@routes.post("/<field_id>/delete")
def delete(field_id: str) -> Response:
    return done(link("metrics.show"), f"{delete_field(actor(), field_id).name} is deleted.")


@routes.get("/<field_id>/edit")
def edit(field_id: str) -> Response:
    require_admin()
    field = _field_of(field_id)
    return _reports_page(field, Form(showing(_stored(field))))


@routes.post("/<field_id>/edit")
def save(field_id: str) -> Response:
    field, form = _field_of(field_id), Form(request.form)
    form.compare_with(_stored(field))
    typed = {
        "review": form.require("review", Choice(Review)),
        "evidence": form.require("evidence", Choice(Evidence)),
        "max_value": form.read("max_value", Number()),
        "backdate_days": form.require("backdate_days", Whole(0, MOST_BACKDATE_DAYS)),
    }
    changes = {name: value for name, value in typed.items() if form.changed(name)}
    rules = replace(field.self_report or ReportRules(), **changes)
    is_allowed = form.text("allowed") if form.changed("allowed") else field.self_report
    with form.noting_refusal():
        form.insist()
        field = set_self_report(actor(), field.key, rules if is_allowed else None)
        return done(
            link("metrics.show"), f"Members {'can' if field.self_report else 'cannot'} report {field.name}."
        )
    return _reports_page(field, form, 400)


def _stored(field: UserField) -> list[tuple[str, str]]:
    rules = asdict(field.self_report or ReportRules()) | {"allowed": field.self_report and "on"}
    return [(name, "" if value is None else str(value)) for name, value in rules.items()]


def _field_of(reference: str) -> UserField:
    return find_field({each.key: each for each in UserField.each(community=community())}, reference)


def _reports_page(field: UserField, form: Form, status: int = 200) -> Response:
    fed = [board for board in catalog(community()).fed_by(field.key) if not board.is_deleted]
    return render(
        "metric_reports.html", status, field=field, form=form, fed=fed, reviews=REVIEWS, evidence=EVIDENCE
    )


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
