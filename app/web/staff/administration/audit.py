"""The audit log."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from bson import ObjectId
from flask import Blueprint, Response

from app.actions.communities.keys import list_keys
from app.boards.board import Board
from app.communities.directory import Directory
from app.communities.listing import search_members
from app.communities.member_groups import MemberGroup
from app.communities.members import Member, load_members
from app.http.fields import Text
from app.journal.audit import AuditEntry, audit_trail
from app.web.base.wording import moment
from app.web.staff.pages import link, render
from app.web.staff.parameters import Paging, asked
from app.web.staff.sessions import community

routes = Blueprint("audit", __name__)

MOST_LISTED = 10
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
# The page shows these in their own places, or `changes` says the same more fully.
_SAID_ELSEWHERE = ("changes", "reason")
_SAID_BY_CHANGES = (
    "changed",
    "fields",
    "status",
    "guests",
    "name",
    "slug",
    "host",
    "events",
    "format",
    "enabled",
)
# The console's words for what the log calls otherwise.
_AS_LOGGED = {
    "reinstate": ['"from":"suspended"'],
    "erase": ["users.delete"],
    "rename": [f'"{each}":{{"from":"' for each in ("name", "username", "display_name")],
    "metric": ["fields."],
    "member": ["users."],
}


@routes.get("/audit")
def show() -> Response:
    paging, who, action = Paging(), asked("actor", Text(1, 200)), asked("action", Text(1, 100))
    sought = asked("member", Text(1, 300))
    fitting = _members_called(sought) if sought else []
    about = fitting[0] if len(fitting) == 1 else None
    entries: list[AuditEntry] = []
    total = 0
    if about or not sought:
        holding = _as_logged(action) if action else []
        entries, total = audit_trail(
            community(), paging.offset, paging.limit, who, about=about.id if about else None, holding=holding
        )
    return render(
        "audit.html",
        entries=[(entry, entry.details, _facts(entry)) for entry in entries],
        names=_names([each for entry in entries for each in entry.mentions]),
        sought=sought,
        fitting=fitting,
        about=about,
        instant_in=_instant_in,
        path_in_words=_path_in_words,
        most_listed=MOST_LISTED,
        paging=paging,
        total=total,
    )


def _as_logged(word: str) -> list[str]:
    """The word without its ending, so that "voided" finds `events.void`, and what else the log calls it."""
    stem = re.sub(r"(?<=\w{4})(i?ed|ions?|s)$", "", word.lower())
    return [stem, *_AS_LOGGED.get(stem, ()), *_AS_LOGGED.get(f"{stem}e", ())]


def _members_called(text: str) -> Sequence[Member]:
    exact = Directory(community(), [text], with_erased=True).fitting(text)
    return exact or search_members(community(), text, MOST_LISTED)


def _facts(entry: AuditEntry) -> dict[str, object]:
    details = entry.details
    left_out = _SAID_ELSEWHERE + (_SAID_BY_CHANGES if details.get("changes") else ())
    facts = {
        name: each for name, each in details.items() if name not in left_out and each not in (None, "", [])
    }
    if "losses" in facts:
        facts["losses"] = list(map(_with_readable_times, facts["losses"]))
    return facts


def _with_readable_times(sentence: str) -> str:
    return _INSTANT.sub(lambda found: moment(datetime.fromisoformat(found[0])), sentence)


def _names(ids: list[ObjectId]) -> dict[str, tuple[str, str | None]]:
    """The log holds ids. This gives what to call each, and the address of its page if it has one."""
    names: dict[str, tuple[str, str | None]] = {}
    for entrant, member in load_members(community(), map(str, ids)).items():
        names[entrant] = names[f"member:{entrant}"] = member.name, link("members.show", member_id=entrant)
    for board in Board.each(community=community(), id__in=ids):
        names[str(board.id)] = board.name, link("boards.show", board_id=board.id)
    for group in MemberGroup.each(community=community(), id__in=ids):
        names[str(group.id)] = group.name, None
    for key in list_keys(community()):
        names[str(key.id)] = names[key.actor.name] = f"{key.name or 'Unnamed'} …{key.hint}", None
    return names


def _instant_in(value: object) -> datetime | None:
    """The log holds its times as text."""
    with suppress(ValueError):
        if isinstance(value, str) and _INSTANT.fullmatch(value):
            return datetime.fromisoformat(value)
    return None


def _path_in_words(path: str) -> str:
    """`prize_rows.0.coins` is `Prize rows 1, coins`, and `includeLate` is `Include late`."""
    path = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path)
    steps = (f" {int(step) + 1}" if step.isdecimal() else f", {step}" for step in path.split("."))
    return "".join(steps).removeprefix(", ").replace("_", " ").capitalize()
