"""Importing a file of entries to a board, with their teams and divisions."""

from bson import ObjectId

from app.actions.entries.changes import Application, Entered, enter
from app.actions.entries.preview import foresee_entries
from app.actions.scores.events import MOST_SUBMISSIONS
from app.boards.catalog import catalog
from app.errors import InvalidError, LaurelError
from app.importing.cells import cell_at, identifier, read_cell
from app.importing.importer import Importer, LeftOutError
from app.importing.layout import Wanted
from app.importing.people import People, create_newcomers, read_user
from app.importing.problems import Option, extended
from app.storage.batches import batches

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
            people = People(
                community, {each.user for _, each in batch}, self.spool, self.mapping.create_users
            )
            kept += [(line, each) for line, each in batch if self._keep(line, each, people)]
            if len(kept) > MOST_ENTRIES:
                raise InvalidError(f"A file holds at most {MOST_ENTRIES:,} entries. Split it.")
        self._kept = kept
        self._foreseen = foresee_entries(community, self._board, [each for _, each in kept])
        self._reject(kept, self._foreseen)

    def _application(self, _line: int, cells: list[str]) -> Application:
        names = {"team": cell_at(cells, self._team), "group": cell_at(cells, self._division)}
        answer = cell_at(cells, self._terms)
        user = read_user(cell_at(cells, self._user), self.mapping)
        accepts_terms = read_cell("acceptTerms", answer, _yes_or_no) if answer else self.mapping.accept_terms
        team, division = (
            read_cell(column, text, identifier, LONGEST_NAME) if text else None
            for column, text in names.items()
        )
        return Application(user, accepts_terms, team, division)

    def _keep(self, line: int, application: Application, people: People) -> bool:
        try:
            if self.spool.add_record(line, application[1:], [people.handle(application.user)]):
                return True
            self.report.duplicates += 1
        except LeftOutError as left_out:
            self.report.leave_out(line, left_out.reason)
        except LaurelError as error:
            self.spool.reject(line, error)
        return False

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
