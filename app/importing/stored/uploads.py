"""Files that staff or an integration send. The request only stores one; a job checks and writes it."""

import re
from threading import BoundedSemaphore
from typing import IO

from bson import ObjectId

from app.communities.members import ERASED_NAME
from app.errors import ConflictError, InvalidError
from app.importing.mapping import FileMapping
from app.importing.running import new_import
from app.importing.stored.attachments import KEPT_FOR, Attachment, discard, store_file, stored_file
from app.importing.stored.lists import erased
from app.importing.stored.records import RUNNING, UNWRITTEN, Import, State
from app.importing.tables.isolation import Limits, parsed
from app.importing.tables.preview import Preview, first_rows
from app.journal.audit import Actor, audit
from app.storage.clock import clock

LARGEST_FILE = 100 * 2**20
MOST_FILES = 20
PREVIEW_LIMITS = Limits(seconds=30, size=2**28)

_previews = BoundedSemaphore(2)


def upload(
    actor: Actor,
    name: str,
    file: IO[bytes],
    mapping: FileMapping,
    state: State,
    saved: str | None,
    may_move_wallets: bool = True,
) -> Import:
    """`state` says how far it is to go by itself: nowhere as a draft, to a report, or to the end."""
    record = new_import(actor, name, mapping.checked(), state, saved)
    if Import.how_many(community=actor.community, state__in=RUNNING) >= MOST_FILES:
        raise ConflictError(
            f"{MOST_FILES} imports are waiting already. Send this one later.", "LIMIT_REACHED"
        )
    record.id, record.may_move_wallets = ObjectId(), may_move_wallets
    try:
        record.chunks = store_file(record, file)
    except Exception:
        discard(record, Attachment.FILE)
        raise
    if not record.chunks:
        raise InvalidError("The file is empty.")
    record.insert()
    audit(actor, "imports.upload", record.id, name=record.name)
    kept = {"community": actor.community, "state__in": UNWRITTEN, "created_at__gte": clock.now() - KEPT_FOR}
    for older in Import.some(MOST_FILES, MOST_FILES, "-id", **kept):
        discard(older, Attachment.FILE)
    return record


def preview(record: Import, mapping: FileMapping) -> Preview:
    shown = Preview()
    if not _previews.acquire(timeout=PREVIEW_LIMITS.seconds / 10):
        return Preview(error=InvalidError("Other files are being read. Load this page again in a moment."))
    try:
        with stored_file(record) as path, parsed(first_rows, path, mapping, limits=PREVIEW_LIMITS) as steps:
            for step in steps:
                shown = step
    except InvalidError as error:
        shown = shown._replace(error=error)
    finally:
        _previews.release()
    # Which column names the members has yet to be said, so any cell might, apart from a small number.
    texts = (cell for _, cells in shown.rows for cell in cells if not re.fullmatch(r"\d{0,3}", cell))
    gone = erased(record.community, texts)
    rows = [(line, [ERASED_NAME] if gone.intersection(cells) else cells) for line, cells in shown.rows]
    return shown._replace(rows=rows)


def remap(record: Import, mapping: FileMapping) -> None:
    """Have it checked afresh, by this mapping."""
    blank = {"report": None, "error": None, "failures": 0, "revision": record.revision + 1}
    is_open = record.state in (*UNWRITTEN, State.CHECKING)
    if not is_open or not record.advance(mapping=mapping.checked(), state=State.CHECKING, **blank):
        raise _has_moved_on()


def start(actor: Actor, record: Import, revision: int | None = None) -> None:
    """Import what has been checked. `revision` is that of the mapping whose report the caller saw."""
    if record.state is not State.CHECKED:
        raise ConflictError(
            f"Only a checked import can be started, and this one is {record.state}.", "IMPORT_STATE"
        )
    changes = {"state": State.IMPORTING, "actor_name": actor.name, "role": actor.role}
    if revision not in (None, record.revision) or not record.advance(**changes):
        raise _has_moved_on()


def _has_moved_on() -> ConflictError:
    return ConflictError("This import has changed in the meantime. Look at it again.", "IMPORT_STATE")
