"""Importing files, and the mappings that say how to read them."""

from typing import IO, Any

from flask import request
from msgspec import structs

from app.api.campaigns.access import actor, credential, requires, viewer
from app.api.campaigns.envelope import BINARY, PageQuery, Paging, Reply, Routes
from app.api.campaigns.events import VoidSchema, naming_outdated
from app.api.campaigns.schemas.imports import (
    ImportChangeSchema,
    ImportProblemSchema,
    ImportSchema,
    ImportTotalSchema,
    MappingSchema,
    SavedMappingSchema,
)
from app.communities.credentials import Permission
from app.communities.members import ERASED_NAME
from app.errors import Field, InvalidError
from app.http.fields import Choice, Schema, Text
from app.http.uploads import whole_body
from app.importing.mapping import FileMapping, Kind
from app.importing.problems import Problem
from app.importing.scores.voiding import request_void
from app.importing.stored.lists import erased, read_changes, read_problems, read_totals
from app.importing.stored.records import Import, SavedMapping, State, find_import, list_imports
from app.importing.stored.saved import delete_mapping, find_mapping, list_mappings, save_mapping
from app.importing.stored.uploads import LARGEST_FILE, start, upload
from app.importing.summary import report_as_json
from app.rules.metrics import WALLET

routes = Routes("Imports", __name__, url_prefix="/v1")

FILE = {
    "required": True,
    "description": "A CSV or .xlsx file: the body itself, or the part `file` of a form.",
    "content": {"application/octet-stream": {"schema": BINARY}},
}


class UploadQuery(Schema):
    saved = Text(data_key="mapping", doc="A saved mapping. Without one, the file has the usual columns.")
    name = Text(doc="What to call the file.")
    dry_run = Choice(("true", "false"), data_key="dryRun", doc="Only check it, until it is started.")
    occurred_at = Text(data_key="occurredAt", doc="When the rows that have no time occurred.")
    user = Text(doc="The member whose file it is.")


@routes.post("/imports")
@routes.doc(requestBody=FILE)
@requires(Permission.USER_FIELDS)
@routes.query(UploadQuery)
@routes.replies(ImportSchema, "Upload file success.", 202)
def upload_file(
    saved: str = "", name: str = "", dry_run: str = "false", **of_this_file: str
) -> dict[str, object]:
    """Send a file, which a job checks and then imports; nothing is written if a row is wrong"""
    mapping = find_mapping(viewer().community, saved).mapping if saved else FileMapping()
    mapping = _checked(structs.replace(mapping, **of_this_file))
    _require_for(mapping)
    state = State.CHECKING if dry_run == "true" else State.IMPORTING
    request.max_content_length = LARGEST_FILE
    own_name, file = _sent_file()
    with file:
        has_wallet = Permission.WALLET in credential().permissions
        return _presented(upload(actor(), name or own_name, file, mapping, state, saved or None, has_wallet))


@routes.get("/imports")
@requires(Permission.USER_FIELDS)
@routes.query(PageQuery)
@routes.replies(ImportSchema, "Read imports success.", many=True)
def get_imports(paging: Paging) -> Reply:
    """List imports, newest first"""
    records, total = list_imports(viewer().community, paging.offset, paging.limit)
    return paging.reply(list(map(_presented, records)), total)


@routes.get("/imports/<importId>")
@requires(Permission.USER_FIELDS)
@routes.replies(ImportSchema, "Read import success.")
def get_import(importId: str) -> dict[str, object]:
    """Read an import's state, progress and report"""
    return _presented(find_import(viewer().community, importId))


@routes.get("/imports/<importId>/totals")
@requires(Permission.USER_FIELDS)
@routes.query(PageQuery)
@routes.replies(ImportTotalSchema, "Read totals success.", many=True)
def get_totals(importId: str, paging: Paging) -> Reply:
    """List what an uploaded file holds for each member and, after a dry run, what they will have"""
    record = _with_its_permissions(importId)
    page, count = read_totals(record, paging.offset, paging.limit)
    if Permission.LEADERBOARD not in credential().permissions:
        page = [structs.replace(each, scores=None) for each in page]
    return paging.reply(page, count)


@routes.get("/imports/<importId>/changes")
@requires(Permission.USER_FIELDS)
@routes.query(PageQuery)
@routes.replies(ImportChangeSchema, "Read changes success.", many=True)
def get_changes(importId: str, paging: Paging) -> Reply:
    """List what a checked file of members or entries would change, until it is imported"""
    return paging.reply(*read_changes(_with_its_permissions(importId), paging.offset, paging.limit))


@routes.get("/imports/<importId>/problems")
@requires(Permission.USER_FIELDS)
@routes.query(PageQuery)
@routes.replies(ImportProblemSchema, "Read problems success.", many=True)
def get_problems(importId: str, paging: Paging) -> Reply:
    """List the rows of an uploaded file that cannot be imported; kept for a week"""
    record = _with_its_permissions(importId)
    problems, total = read_problems(record, paging.offset, paging.limit)
    return paging.reply(list(map(_problem, problems)), total)


@routes.post("/imports/<importId>/start")
@requires(Permission.USER_FIELDS)
@routes.replies(ImportSchema, "Start import success.", 202)
def start_import(importId: str) -> dict[str, object]:
    """Import a file that a dry run has checked"""
    start(actor(), record := _with_its_permissions(importId))
    return _presented(record)


@routes.post("/imports/<importId>/void")
@requires(Permission.USER_FIELDS)
@routes.body(VoidSchema)
@routes.replies(ImportSchema, "Void import success.", 202)
def void_import(body: dict[str, Any], importId: str) -> dict[str, object]:
    """Void every event of an import, and bring back those that it replaced"""
    request_void(actor(), record := _with_its_permissions(importId), body["reason"])
    return _presented(record)


@routes.get("/import-mappings")
@requires(Permission.USER_FIELDS)
@routes.query(PageQuery)
@routes.replies(SavedMappingSchema, "Read mappings success.", many=True)
def get_mappings(paging: Paging) -> Reply:
    """List the saved mappings"""
    return paging.of(list(map(_saved, list_mappings(viewer().community))))


@routes.put("/import-mappings/<name>")
@requires(Permission.USER_FIELDS)
@routes.body(MappingSchema)
@routes.replies(SavedMappingSchema, "Save mapping success.")
def put_mapping(mapping: FileMapping, name: str) -> dict[str, object]:
    """Save how to read a kind of file, in place of any mapping with this name"""
    _require_for(mapping)
    return _saved(save_mapping(actor(), name, _checked(mapping)))


@routes.get("/import-mappings/<name>")
@requires(Permission.USER_FIELDS)
@routes.replies(SavedMappingSchema, "Read mapping success.")
def get_mapping(name: str) -> dict[str, object]:
    """Read a saved mapping"""
    return _saved(find_mapping(viewer().community, name))


@routes.delete("/import-mappings/<name>")
@requires(Permission.USER_FIELDS)
@routes.replies(SavedMappingSchema, "Delete mapping success.")
def remove_mapping(name: str) -> dict[str, object]:
    """Delete a saved mapping"""
    return _saved(delete_mapping(actor(), name))


def _sent_file() -> tuple[str, IO[bytes]]:
    if request.mimetype != "multipart/form-data":
        return "upload", whole_body()
    if "file" not in request.files:
        raise InvalidError("The form has no part called file.")
    return request.files["file"].filename or "upload", request.files["file"].stream


def _with_its_permissions(reference: str) -> Import:
    record = find_import(viewer().community, reference)
    _require_for(record.mapping)
    if record.report and set(record.report.metrics).intersection(WALLET):
        credential().require(Permission.WALLET)
    return record


def _require_for(mapping: FileMapping) -> None:
    if mapping.create_users or mapping.kind is Kind.MEMBERS:
        credential().require(Permission.CREATE_USER)
    if mapping.kind is Kind.ENTRIES:
        credential().require(Permission.LEADERBOARD)


def _checked(mapping: FileMapping) -> FileMapping:
    try:
        return mapping.checked()
    except InvalidError as error:
        raise InvalidError(error.worded(_option_name), error.code) from None


def _option_name(option: Field) -> str:
    """`dateOrder dmy`, or `columns.id ""`."""
    size = 2 if option[0] == "columns" else 1
    return " ".join([str(Field(*option[:size])), *(str(each) or '""' for each in option[size:])])


def _problem(problem: Problem) -> dict[str, object]:
    return {"line": problem.line, "code": problem.code, "detail": problem.worded(_option_name)}


def _saved(saved: SavedMapping) -> dict[str, object]:
    return structs.asdict(saved.mapping) | {"name": saved.name, "updated_at": saved.updated_at}


def _presented(record: Import) -> dict[str, object]:
    mapping = record.mapping
    if mapping.user and erased(record.community, [mapping.user]):
        mapping = structs.replace(mapping, user=ERASED_NAME)
    return {
        "id": record.id,
        "name": record.name,
        "state": record.state,
        "by": record.actor_name,
        "createdAt": record.created_at,
        "mapping": mapping,
        "progress": record.stage,
        "report": record.report and report_as_json(record.report),
        "error": record.error and _problem(record.error),
        "voided": record.voiding,
        **naming_outdated(record.outdated),
    }
