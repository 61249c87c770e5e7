"""The members whom a file names: those who exist, those who were erased, and those whom it makes."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial

from bson import ObjectId

from app.actions.members.newcomers import Name, Newcomers, add_members
from app.actions.scores.events import MOST_SUBMISSIONS
from app.communities.directory import unknown_member
from app.communities.erased import erased_among
from app.communities.members import MemberDocument, handle
from app.errors import InvalidError
from app.importing.importer import Importer, LeftOutError
from app.importing.mapping import FileMapping
from app.importing.problems import Option, extended
from app.importing.report import Omission
from app.importing.tables.cells import identifier, read_cell
from app.importing.tables.total_rows import is_plain_total
from app.importing.values.numbers import is_blank
from app.rules.names import name_key
from app.storage.pipelining import OrderedSection, overlapped

_FORMATTED_NUMBER = re.compile(r"\d{4,}[.,]00?|[1-9]\d{0,2}([,.\u00a0\u202f])\d{3}(\1\d{3})*([.,]00?)?")


class People:
    """Those of one batch of rows."""

    def __init__(self, importer: Importer, references: Collection[str]) -> None:
        community, self._spool, self._mapping = importer.actor.community, importer.spool, importer.mapping
        self._directory = Newcomers(community, references, references)
        self._unknown = {each for each in references if not self._directory.fitting(each)}
        self._erased = erased_among(community, self._unknown, self._mapping.display_names)
        self._with_display_name = partial(with_display_name, importer)
        self._handles: dict[str, str] = {}

    def is_new(self, reference: str) -> bool:
        """Whether no member has had this name."""
        return reference in self._unknown and reference not in self._erased

    def handle(self, reference: str) -> str:
        """The one under which the spool now knows them."""
        if reference not in self._handles:
            self._handles[reference] = self._add(reference)
        return self._handles[reference]

    def _add(self, reference: str) -> str:
        if reference not in self._unknown:
            member = self._directory[reference]
            return self._known(member.number, member.username)
        namesakes = self._with_display_name(reference)
        if reference in self._erased and not (namesakes and self._mapping.display_names):
            raise LeftOutError(Omission.ERASED)
        if is_plain_total(reference):
            raise LeftOutError(Omission.TOTAL)
        if namesakes:
            return self._known(*self._only(reference, namesakes))
        if is_blank(reference) and not reference.isalpha():
            required(f"The member is {reference}, so their cell", "", self._mapping)
        if _FORMATTED_NUMBER.fullmatch(reference):
            raise InvalidError(
                f"{reference} looks like a number that a spreadsheet has formatted. Export that column "
                "as text or, if it is someone's name, make them a member first."
            )
        if not self._mapping.create_users:
            raise extended(
                unknown_member(reference), "{} {option} would make one.", option=Option("create_users")
            )
        name = self._directory.names_for(reference)
        self._spool.add_person(newcomer := handle("username", name.username), name, None)
        return newcomer

    def _known(self, number: int, username: str) -> str:
        self._spool.add_person(known := f"id:{number}", Name(username), number)
        return known

    def _only(self, reference: str, namesakes: list[tuple[int, str]]) -> tuple[int, str]:
        if len(namesakes) > 1:
            raise InvalidError(
                f"{reference} is the display name of several members. Write a username.", "AMBIGUOUS_USER"
            )
        if not self._mapping.display_names:
            raise InvalidError(
                "{name} is nobody's username, but is a member's display name. If the row is theirs, "
                "say {option}. If it is someone else's, make them a member first.",
                "DISPLAY_NAME",
                name=reference,
                option=Option("display_names"),
            )
        return namesakes[0]


def with_display_name(importer: Importer, name: str) -> list[tuple[int, str]]:
    """The numbers and usernames of up to two members."""
    return importer.spool.with_display_name(name_key(name), partial(_display_names, importer.actor.community))


def _display_names(community: ObjectId) -> Iterator[tuple[str, int, str]]:
    query = {"community": community, "words": {"$exists": True}, "display_name": {"$type": "string"}}
    with MemberDocument.collection().find(query, ["display_name", "number", "username"]) as found:
        yield from ((name_key(each["display_name"]), each["number"], each["username"]) for each in found)


def read_user(text: str, mapping: FileMapping, column: str) -> str:
    return read_cell(column, required(column, text, mapping), identifier)


def required(column: str, text: str, mapping: FileMapping) -> str:
    if text:
        return text
    if mapping.skip_empty:
        raise LeftOutError(Omission.EMPTY)
    raise InvalidError(
        "{column} is empty. {option} leaves such rows out.", column=column, option=Option("skip_empty")
    )


def create_newcomers(importer: Importer) -> None:
    """Before their events, whose ids derive from their numbers. Those follow the file, and break ties."""
    spool, report = importer.spool, importer.report
    total = spool.count_newcomers()

    def add(names: dict[int, Name], in_order: OrderedSection) -> dict[int, tuple[int, bool]]:
        return dict(zip(names, add_members(importer.actor, list(names.values()), in_order), strict=True))

    def steps() -> Iterator[Callable[[], dict[int, tuple[int, bool]]]]:
        in_order = None
        for names in spool.newcomers(MOST_SUBMISSIONS):
            yield partial(add, names, in_order := OrderedSection(in_order))

    with closing(overlapped(enumerate(steps()))) as results:
        for added in results:
            spool.number_newcomers((number, place) for place, (number, _) in added.items())
            report.new_members += sum(is_new for _, is_new in added.values())
            importer.progress("Creating members", report.new_members, total)
