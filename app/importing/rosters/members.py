"""Importing a file of members, with their roles, tags and fields."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

from bson import ObjectId
from marshmallow import ValidationError
from msgspec import Struct, structs

from app.actions.communities.setup import create_group
from app.actions.members.changes import upsert_members
from app.actions.members.roster import Profile, foresee_upsert, member_with, references_of
from app.actions.scores.events import MOST_SUBMISSIONS, record
from app.actions.scores.submissions import Submission, check_metric, check_time
from app.communities.directory import Directory, split_reference
from app.communities.erased import erased_among
from app.communities.member_groups import EVERYONE, MOST_GROUPS, MemberGroup, MemberGroupKind, MemberGroups
from app.communities.members import Member, Status, handle
from app.errors import Field, InvalidError, LaurelError
from app.http.parsing import MalformedError
from app.http.profiles import ProfileSchema
from app.importing.importer import Importer
from app.importing.mapping import COLUMNS, Kind
from app.importing.problems import Option
from app.importing.report import Change, Omission
from app.importing.rosters.people import required, with_display_name
from app.importing.scores.metrics import Metrics
from app.importing.tables.cells import identifier, read_cell
from app.importing.tables.layout import Wanted
from app.importing.tables.total_rows import is_plain_total
from app.importing.values.numbers import is_blank
from app.ledger.events import Event
from app.ledger.reading import events_by_entrant
from app.rules.calendar import Span
from app.rules.instants import EPOCH, FOREVER, MILLISECOND
from app.rules.measures import Action
from app.rules.names import search_key
from app.rules.numbers import ZERO, Amount
from app.storage.batches import batches
from app.storage.clock import clock

LONGEST_CELL = 2_000
LONGEST_GROUP_NAME = 100


class MemberRow(Struct, frozen=True):
    profile: dict[str, Any]
    numbers: dict[str, Amount]
    texts: dict[str, str]

    @property
    def references(self) -> list[str]:
        return references_of(cast(Profile, self.profile))

    @property
    def reference(self) -> str:
        external_id = self.profile.get("external_id")
        return f"externalId:{external_id}" if external_id else f"username:{self.profile['username']}"


def _label(text: str) -> str | int:
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,8}|0", text) else identifier(text)


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(identifier(name.strip()) for name in re.split(r"[,;\n]", text) if name.strip()))


def _answer(text: str) -> str:
    if re.search(r"[\x00\ud800-\udfff]", text):
        raise InvalidError("holds a control character.")
    return str(text)


_READERS: dict[str, Callable[[str], object]] = {
    "status": str.lower,
    **dict.fromkeys(("tier", "level"), _label),
    **dict.fromkeys(("roles", "tags", "badges"), _names),
}
_PROFILE = ProfileSchema()


class MemberImporter(Importer):
    def _required(self) -> Wanted:
        return [["username", "externalId"]]

    def _check(self) -> None:
        self._find_columns()
        check_time(self.mapping.default_time, clock.now())
        self._groups = {
            (each.kind, search_key(each.name)): each.name
            for each in MemberGroup.each(community=self.actor.community)
        }
        self._known_groups = MemberGroups(self.actor.community)
        for batch in self._read(self._row):
            references = {each for _, row in batch for each in row.references}
            directory = Directory(self.actor.community, references)
            erased = erased_among(self.actor.community, references)
            kept = []
            for line, row in batch:
                is_new = not any(map(directory.get, row.references))
                if is_new and erased.intersection(row.references):
                    self.report.leave_out(line, Omission.ERASED)
                elif is_new and len(row.references) == 1 and is_plain_total(row.profile.get("username", "")):
                    self.report.leave_out(line, Omission.TOTAL)
                elif self._keep(line, row, directory):
                    kept.append((line, row))
            refused = self._upsert(kept, is_dry_run=True)
            self._list_changes([each for each in kept if each[0] not in refused], directory)

    def _list_changes(self, batch: list[tuple[int, MemberRow]], directory: Directory) -> None:
        fields = defaultdict(list)
        for line, new, held in self._fields_beside_ledger(batch):
            if not _holds(held, new):
                fields[line].append((new.metric, _shown(held) if held else "", _shown(new)))
        for line, row in batch:
            if member := member_with(cast(Profile, row.profile), directory):
                changes = [*self._differences(member, row.profile), *fields[line]]
                self.report.changed_members += bool(changes)
                self.spool.add_changes(
                    Change(line, member.number, member.username, *each) for each in changes
                )
            else:
                name = row.profile["username"]
                namesakes = with_display_name(self, name)
                new_member = "new" + ", though this is another member's display name" * bool(namesakes)
                self.spool.add_changes([Change(line, None, name, "member", "", new_member)])

    def _differences(self, member: Member, profile: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
        groups, kinds = self._known_groups, {f"{kind}s": kind for kind in MemberGroupKind}
        for name, new in profile.items():
            old = getattr(member, name)
            if kind := kinds.get(name):
                old = sorted(each.name for each in groups.expand(old))
                new = sorted({group.name if (group := groups.find(kind, each)) else each for each in new})
                new = [each for each in new if (kind, each) != (MemberGroupKind.ROLE, EVERYONE)]
            before, after = (
                ", ".join(each) if isinstance(each, list | tuple) else "" if each is None else str(each)
                for each in (old, new)
            )
            if before != after:
                yield str(Field(name)), before, after

    def _find_columns(self) -> None:
        sheet = self.sheet
        self._metrics = metrics = Metrics(self.actor, self.mapping, "text")
        self.report.new_fields = metrics.new
        self._columns = {each: at for each in COLUMNS[Kind.MEMBERS] if (at := sheet.place(each)) is not None}
        self._fields = {}
        for name, titles in self.mapping.values:
            key, (place, *others) = metrics.key(name), sheet.terms(titles)
            check_metric(Submission("", key, action=Action.OVERWRITE, payload={}), metrics.fields)
            if others or key not in metrics.fields:
                raise InvalidError(
                    "For members, {option} takes a user field and one column.", option=Option("values")
                )
            self._fields[key] = place
        # A score is never overwritten just because a column has its name.
        for at, title in enumerate(sheet.header.titles):
            field = metrics.fields.get(metrics.key(title)) if title.isprintable() else None
            if field and not field.is_numerical and at not in sheet.used and field.key not in self._fields:
                self._fields[field.key] = at
                sheet.used.add(at)
        self.conventions.numbers += [
            at for key, at in self._fields.items() if metrics.fields[key].is_numerical
        ]

    def _row(self, _line: int, cells: list[str]) -> MemberRow:
        """An empty cell changes nothing, but an empty list is a list."""
        given: dict[str, object] = {}
        for column, at in self._columns.items():
            if text := cells[at]:
                given[column] = read_cell(
                    self.sheet.header.names[at], text, _READERS.get(column, identifier), LONGEST_CELL
                )
            elif _READERS.get(column) is _names:
                given[column] = []
        if "displayName" in given:
            given["displayname"] = given.pop("displayName")
        try:
            row = MemberRow(_PROFILE.load(given), {}, {})
        except ValidationError as error:
            raise MalformedError(error) from None
        if not row.profile.get("external_id"):
            required("username", row.profile.get("username", ""), self.mapping)
        for key, at in self._fields.items():
            if not self._metrics.fields[key].is_numerical and cells[at]:
                row.texts[key] = read_cell(key, cells[at], _answer, LONGEST_CELL)
            elif not is_blank(cells[at]):
                row.numbers[key] = read_cell(key, cells[at], partial(self.conventions.number, metric=key))
        return row

    def _keep(self, line: int, row: MemberRow, directory: Directory) -> bool:
        handles = [handle(*cast(tuple[str, str], split_reference(each))) for each in row.references]
        handles += [f"id:{member.number}" for member in map(directory.get, row.references) if member]
        try:
            for kind in MemberGroupKind:
                if names := row.profile.get(f"{kind}s"):
                    row.profile[f"{kind}s"] = [self._group(kind, name) for name in names]
            if self.spool.add_record(line, row, handles):
                return True
            self.report.duplicates += 1
        except LaurelError as error:
            self.spool.reject(line, error)
        return False

    def _group(self, kind: MemberGroupKind, name: str) -> str:
        """Its stored name, whatever the letter case. One that does not exist is made."""
        if self._known_groups.find(kind, name):
            return name
        if (kind, search_key(name)) not in self._groups:
            if len(name) > LONGEST_GROUP_NAME:
                raise InvalidError(f"The name of a {kind} has at most {LONGEST_GROUP_NAME} characters.")
            if len(self._groups) >= MOST_GROUPS:
                raise InvalidError(
                    f"A community holds at most {MOST_GROUPS} roles and tags.", "LIMIT_REACHED"
                )
            self._groups[kind, search_key(name)] = name
            self._new_groups(kind).append(name)
        return self._groups[kind, search_key(name)]

    def _new_groups(self, kind: MemberGroupKind) -> list[str]:
        return self.report.new_roles if kind is MemberGroupKind.ROLE else self.report.new_tags

    def _foresee(self) -> None:
        for batch in self._batches("Comparing rows"):
            self.report.recorded += len(self._changed_fields(batch))

    def _write(self, identifier: ObjectId) -> None:
        self._metrics.create()
        for kind in MemberGroupKind:
            for name in self._new_groups(kind):
                create_group(self.actor, kind, name)
        self.report.new_members = self.report.updated_members = 0
        for batch in self._batches("Writing rows"):
            refused = self._upsert(batch, is_dry_run=False)
            changed = self._changed_fields([each for each in batch if each[0] not in refused])
            own = [structs.replace(submission, import_id=identifier) for _, submission in changed]
            outcomes = record(self.actor.community, own)
            for (line, _), outcome in zip(changed, outcomes, strict=True):
                if outcome.error:
                    self.spool.reject(line, outcome.error)
                self.report.recorded += not outcome.error

    def _batches(self, stage: str) -> Iterator[list[tuple[int, MemberRow]]]:
        done = 0
        for batch in batches(self.spool.records(MemberRow), MOST_SUBMISSIONS):
            yield batch
            self.progress(stage, done := done + len(batch), self.report.rows)

    def _upsert(self, batch: list[tuple[int, MemberRow]], is_dry_run: bool) -> set[int]:
        """Returns the lines that were refused."""
        profiles = [_profile(row, with_groups=not is_dry_run) for _, row in batch]
        created, updated, rejected = (
            foresee_upsert(self.actor, profiles) if is_dry_run else upsert_members(self.actor, profiles)
        )
        self.report.new_members += created
        self.report.updated_members += updated
        for index, error in rejected.items():
            self.spool.reject(batch[index][0], error)
        return {batch[index][0] for index in rejected}

    def _changed_fields(self, batch: list[tuple[int, MemberRow]]) -> list[tuple[int, Submission]]:
        """A field that holds the value already is not written again."""
        changed = []
        for line, new, held in self._fields_beside_ledger(batch):
            if _holds(held, new):
                self.report.duplicates += 1
            else:
                changed.append((line, new))
        return changed

    def _fields_beside_ledger(
        self, batch: list[tuple[int, MemberRow]]
    ) -> Iterator[tuple[int, Submission, Event | None]]:
        if not self._fields:
            return
        community, occurred_at = self.actor.community, self.mapping.default_time
        directory = Directory(community, [row.reference for _, row in batch])
        entrants = {line: member.entrant for line, row in batch if (member := directory.get(row.reference))}
        span = Span(EPOCH, occurred_at + MILLISECOND if occurred_at else FOREVER)
        latest = {
            (each.entrant, each.metric): each
            for each in events_by_entrant(community, list(self._fields), span, entrants.values())
            if not each.void
        }
        for line, row in batch:
            contents = {key: (value, None) for key, value in row.numbers.items()}
            texts = {key: (ZERO, {"text": text}) for key, text in row.texts.items()}
            for key, (value, payload) in (contents | texts).items():
                new = Submission(row.reference, key, value, Action.OVERWRITE, occurred_at, payload=payload)
                yield line, new, latest.get((entrants.get(line, ""), key))


def _holds(held: Event | None, new: Submission) -> bool:
    return held is not None and (held.action, held.value, held.payload) == (
        new.action,
        new.value,
        new.payload,
    )


def _shown(content: Event | Submission) -> str:
    """What an event that was added has made of a field is not in that event."""
    if content.action is not Action.OVERWRITE:
        return "its total"
    return str(content.payload.get("text", "") if content.payload else content.value)


def _profile(row: MemberRow, with_groups: bool) -> Profile:
    """Roles and tags are left out while some may have yet to be made."""
    profile = {
        name: value for name, value in row.profile.items() if with_groups or name not in ("roles", "tags")
    }
    if "status" in profile:
        profile["status"] = Status(profile["status"])
    return cast(Profile, profile)
