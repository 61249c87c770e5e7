"""Importing a file of entries to a board, with their teams and divisions."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from bson import ObjectId

from app.actions.entries.changes import Application, Entered, enter
from app.actions.entries.preview import Foreseen, foresee_entries
from app.actions.scores.events import MOST_SUBMISSIONS
from app.boards.catalog import catalog
from app.boards.entries import Entry
from app.boards.teams import load_teams
from app.communities.directory import split_reference
from app.communities.members import member_id
from app.errors import InvalidError, LaurelError
from app.importing.importer import Importer, LeftOutError
from app.importing.problems import Option, extended
from app.importing.report import Change
from app.importing.rosters.people import People, create_newcomers, read_user
from app.importing.tables.cells import identifier, read_cell
from app.importing.tables.layout import Wanted
from app.storage.batches import batches

T = TypeVar("T")

# A board's limits are checked against the whole file at once.
MOST_ENTRIES = 100_000
LONGEST_NAME = 100
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x", "on", "checked", "accepted", "i agree"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "0", "off", "unchecked"), False)


class EntryImporter(Importer):
    def _required(self) -> Wanted:
        return [["user"]]

    def _check(self) -> None:
        community, sheet = self.actor.community, self.sheet
        self._board = catalog(community).campaign(self.mapping.leaderboard or "").id
        self._user, self._team, self._terms = map(sheet.place, ("user", "team", "acceptTerms"))
        self._division = sheet.place("group")
        if self._division is None and "group" not in self.mapping.columns:
            self._division = sheet.place("division")
        kept: list[tuple[int, Application]] = []
        for batch in self._read(self._application):
            people = People(self, {each.user for _, each in batch})
            kept += [(line, named) for line, each in batch if (named := self._keep(line, each, people))]
            if len(kept) > MOST_ENTRIES:
                raise InvalidError(f"A file holds at most {MOST_ENTRIES:,} entries. Split it.")
        self._kept = kept
        foreseen = foresee_entries(community, self._board, [each for _, each in kept])
        self._foreseen = foreseen.entered
        self._reject(kept, foreseen.entered)
        self.report.new_teams = [each.name for each in foreseen.new_teams]
        self.report.changed_members = foreseen.entered.changed
        self.spool.add_changes(self._changes(foreseen))

    def _changes(self, foreseen: Foreseen) -> Iterator[Change]:
        community = self.actor.community
        named = (entry.team for pair in foreseen.changes.values() for entry in pair if entry)
        teams = {each.id: each.name for each in (*load_teams(community, named).values(), *foreseen.new_teams)}

        def described(entry: Entry | None) -> dict[str, str]:
            if entry is None or not entry.is_active:
                return {}
            return {"team": teams[entry.team] if entry.team else "", "division": entry.division or ""}

        for line, application in self._kept:
            kind, name = split_reference(application.user)
            number = int(name) if kind == "id" else None
            if number is None:
                where = ", ".join(filter(None, (application.team, application.division)))
                yield Change(line, None, name, "entry", "", f"new member{where and ', '}{where}")
            elif pair := foreseen.changes.get(str(member_id(community, number))):
                who = line, number, self.spool.username_of(application.user)
                old, new = map(described, pair)
                if not old:
                    yield Change(*who, "entry", "", ", ".join(["entered", *filter(None, new.values())]))
                yield from (Change(*who, key, old[key], new[key]) for key in old if old[key] != new[key])
                if old and pair[0] and pair[0].terms != pair[1].terms:
                    yield Change(*who, "terms", "", "accepted")

    def _application(self, _line: int, cells: list[str]) -> Application:
        def optional(at: int | None, read: Callable[[str], T]) -> T | None:
            return (
                read_cell(titles[at], cells[at], read, LONGEST_NAME) if at is not None and cells[at] else None
            )

        titles = self.sheet.header.names
        assert self._user is not None
        user = read_user(cells[self._user], self.mapping, titles[self._user])
        answer = optional(self._terms, _yes_or_no)
        team, division = (optional(at, identifier) for at in (self._team, self._division))
        return Application(user, self.mapping.accept_terms if answer is None else answer, team, division)

    def _keep(self, line: int, application: Application, people: People) -> Application | None:
        """A member who exists goes by their id from here on, since the file may give their display name."""
        try:
            person = people.handle(application.user)
            if self.spool.add_record(line, application[1:], [person]):
                return application._replace(user=person) if person.startswith("id:") else application
            self.report.duplicates += 1
        except LeftOutError as left_out:
            self.report.leave_out(line, left_out.reason)
        except LaurelError as error:
            self.spool.reject(line, error)
        return None

    def _foresee(self) -> None:
        self.report.new_members += self.spool.count_newcomers()
        self._count(self._foreseen)

    def _write(self, identifier: ObjectId) -> None:
        create_newcomers(self)
        done = 0
        for batch in batches(self._kept, MOST_SUBMISSIONS):
            entered = enter(self.actor, self._board, [each for _, each in batch])
            self._reject(batch, entered)
            self._count(entered)
            self.progress("Writing rows", done := done + len(batch), len(self._kept))

    def _count(self, entered: Entered) -> None:
        self.report.recorded += entered.entered
        self.report.replaced += entered.changed
        self.report.duplicates += entered.duplicates

    def _reject(self, rows: list[tuple[int, Application]], entered: Entered) -> None:
        for index, error in entered.rejected.items():
            if error.code == "TERMS_NOT_ACCEPTED":
                error = extended(
                    error, "{} If all have accepted them, say {option}.", option=Option("accept_terms")
                )
            self.spool.reject(rows[index][0], error)


def _yes_or_no(text: str) -> bool:
    if text.casefold() not in _ANSWERS:
        raise InvalidError("is neither yes nor no.")
    return _ANSWERS[text.casefold()]
