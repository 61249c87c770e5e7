"""Importing a file: drop it, match its columns, read the report, and only then write."""

from functools import partial
from typing import Any

from flask import Blueprint, Response, request
from msgspec import structs

from app.boards.catalog import catalog
from app.errors import ConflictError, InvalidError, NotFoundError
from app.http.fields import Choice, QueryWhole, Text
from app.importing.mapping import COLUMNS, FileMapping, Kind
from app.importing.scores.voiding import request_void
from app.importing.stored.lists import read_changes, read_problems, read_totals
from app.importing.stored.records import RUNNING, UNWRITTEN, Import, State, find_import, list_imports
from app.importing.stored.saved import delete_mapping, find_mapping, list_mappings, save_mapping, settled_as
from app.importing.stored.uploads import LARGEST_FILE, preview, remap, start, upload
from app.importing.summary import remarks
from app.queries.oversight.outdated import outdated_warnings
from app.web.staff.forms import Form, posted_reason
from app.web.staff.importing import import_form
from app.web.staff.importing.import_form import (
    ANSWERS,
    answered,
    answers_to,
    carried_over,
    filled,
    option_name,
    read_layout,
    read_mapping,
)
from app.web.staff.lookups import metric_names
from app.web.staff.pages import done, link, render, see_other
from app.web.staff.parameters import Paging
from app.web.staff.sessions import actor, community

routes = Blueprint("imports", __name__, url_prefix="/imports")

_FORM_BESIDE_THE_FILE = 2**16


@routes.url_value_preprocessor
def _allow_a_file(endpoint: str | None, _: dict[str, Any] | None) -> None:
    """Before the form is read for its token, which is not until its sender is known to be staff."""
    if endpoint == "staff.imports.send":
        request.max_content_length = LARGEST_FILE + _FORM_BESIDE_THE_FILE


@routes.get("")
def overview() -> Response:
    return _overview(Form())


@routes.post("")
def send() -> Response:
    form, file = Form(request.form), request.files.get("file")
    saved, occurred_at = form.read("mapping", Text()), form.read("occurred_at", Text())
    if not file:
        form.errors["file"] = "Choose a file."
    try:
        form.insist()
        assert file is not None
        if form.text("like"):  # A corrected file, to be read as the refused one was.
            refused = find_import(community(), form.text("like"))
            mapping, saved, state = refused.mapping, refused.saved, State.CHECKING
        else:
            mapping = find_mapping(community(), saved).mapping if saved else FileMapping()
            state = State.DRAFT if not saved else State.IMPORTING if form.text("at_once") else State.CHECKING
        send_as = partial(upload, actor(), file.filename or "", file.stream, saved=saved)
        try:
            timed = structs.replace(mapping, occurred_at=occurred_at or mapping.occurred_at).checked()
        except InvalidError as error:  # The file is kept, so that only the time has to be mended.
            record = send_as(mapping, State.DRAFT)
            mistimed = structs.replace(mapping, occurred_at=occurred_at)
            return _columns(record, mistimed, problem=error.worded(option_name))
        return _to_report(send_as(timed, state))
    except (InvalidError, ConflictError, NotFoundError) as error:
        form.problem = error.worded(option_name)
    return _overview(form, 400)


@routes.get("/<import_id>")
def show(import_id: str) -> Response:
    record, paging = find_import(community(), import_id), Paging()
    if record.state is State.DRAFT:
        return see_other(link("imports.columns", import_id=record.id))
    has_problems = bool(record.report and record.report.rejected)
    has_changes = not has_problems and record.mapping.kind is not Kind.EVENTS
    read = read_problems if has_problems else read_changes if has_changes else read_totals
    is_listed = record.report and record.state not in RUNNING
    rows, total = read(record, paging.offset, paging.limit) if is_listed else ([], 0)
    response = render(
        "import.html",
        record=record,
        remarks=list(remarks(record.report)) if record.report else [],
        outdated=outdated_warnings(record.outdated),
        has_problems=has_problems,
        has_changes=has_changes,
        answers=answers_to([*(rows if has_problems else ()), *filter(None, [record.error])]),
        largest=LARGEST_FILE,
        is_unwritten=record.state in UNWRITTEN,
        is_running=record.state in RUNNING,
        option_name=option_name,
        rows=rows,
        paging=paging,
        total=total,
    )
    if record.state in RUNNING:
        response.headers["Refresh"] = "1"
    return response


@routes.get("/<import_id>/columns")
def columns(import_id: str) -> Response:
    record = find_import(community(), import_id)
    return _columns(record, record.mapping) if record.state in UNWRITTEN else _to_report(record)


@routes.post("/<import_id>/columns")
def match(import_id: str) -> Response:
    record, form = find_import(community(), import_id), Form(request.form)
    layout = read_layout(form)
    try:
        layout.check_layout()
        if form.text("step") == "show":
            form.insist()
            return _columns(record, layout, form)
        mapping = read_mapping(form)
        form.insist()
        remap(record, mapping)
        return _to_report(record)
    except InvalidError as error:
        shown = (
            structs.replace(layout, encoding=None) if error.params.get("field") == ("encoding",) else layout
        )
        return _columns(record, shown, form, error.worded(option_name))


@routes.post("/<import_id>/answer")
def answer(import_id: str) -> Response:
    """Check the same file again, with the option that a problem proposed or as it was."""
    record, form = find_import(community(), import_id), Form(request.form)
    chosen = form.read("answer", Choice(tuple(ANSWERS)))
    form.insist()
    mapping = answered(record.mapping, chosen) if chosen else record.mapping
    try:
        remap(record, mapping)
    except InvalidError as error:
        return _columns(record, mapping, problem=error.worded(option_name))
    return _to_report(record)


@routes.post("/<import_id>/start")
def begin(import_id: str) -> Response:
    record = find_import(community(), import_id)
    start(actor(), record, Form(request.form).read("revision", QueryWhole()) or 0)
    return _to_report(record)


@routes.post("/<import_id>/void")
def void(import_id: str) -> Response:
    request_void(actor(), record := find_import(community(), import_id), posted_reason())
    return _to_report(record)


@routes.post("/<import_id>/save")
def save(import_id: str) -> Response:
    record, name = find_import(community(), import_id), Form(request.form).text("name")
    save_mapping(
        actor(), name, settled_as(record.mapping, record.report.settled) if record.report else record.mapping
    )
    return done(link("imports.show", import_id=record.id), f"Saved. Choose “{name}” with the next file.")


@routes.post("/mappings/<mapping_name>/delete")
def forget(mapping_name: str) -> Response:
    delete_mapping(actor(), mapping_name)
    return done(link("imports.overview"), "The mapping is deleted.")


def _to_report(record: Import) -> Response:
    return see_other(link("imports.show", import_id=record.id))


def _overview(form: Form, status: int = 200) -> Response:
    paging = Paging()
    records, total = list_imports(community(), paging.offset, paging.limit)
    mappings = list_mappings(community())
    choices = [(each.name, each.name) for each in mappings]
    context = {"records": records, "mappings": mappings, "choices": choices, "largest": LARGEST_FILE}
    return render("imports.html", status, form=form, paging=paging, total=total, **context)


def _columns(
    record: Import, mapping: FileMapping, posted: Form | None = None, problem: str | None = None
) -> Response:
    shown = preview(record, mapping)
    form = filled(mapping, shown)
    if posted:
        form = posted if problem else carried_over(posted, form, shown.header)
    form.problem = problem
    return render(
        "import_columns.html",
        400 if problem else 200,
        record=record,
        kind=mapping.kind,
        columns=COLUMNS[mapping.kind],
        preview=shown,
        titles=[(name, name) for name in shown.header.names if name],
        sheets=[(name, name) for name in shown.sheets],
        form=form,
        metrics=metric_names(),
        campaigns=[(board.slug, board.name) for board in catalog(community()).boards() if board.campaign],
        import_form=import_form,
    )
