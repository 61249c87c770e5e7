"""The visitor's entry: whether they may join, and what they would accept."""

from dataclasses import dataclass
from datetime import datetime

from bson import ObjectId

from app.boards.entries import Entry, EntryMode, EntryRules, count_entries, load_entries
from app.errors import LaurelError
from app.queries.admission import check_may_enter, check_room, terms_id
from app.rules.timeline import Terms
from app.web.board.visits import Visit


@dataclass(frozen=True)
class Joining:
    rules: EntryRules
    terms: ObjectId | None
    """The wording that the page shows."""
    entry: Entry | None
    """One that is in force."""
    places_left: int | None = None
    refusal: LaurelError | None = None
    """What entering would meet now. For one who has entered, that is after withdrawing."""

    @property
    def has_new_terms(self) -> bool:
        return bool(self.entry and self.terms and self.entry.terms != self.terms)


def own_entry(visit: Visit, shown: Terms) -> Entry | None:
    """A withdrawn one too, which ended periods go by."""
    board, member = visit.board, visit.viewer.member
    if member is None or not (shown.reads_entries or board.terms.reads_entries):
        return None
    return load_entries(board.community, [(board.id, member.entrant)]).get((board.id, member.entrant))


def joining_of(visit: Visit, entry: Entry | None, now: datetime) -> Joining | None:
    """None where there is nothing to join."""
    board, rules = visit.board, visit.campaign.entry_rules
    if rules.mode is not EntryMode.JOIN or board.timeline.has_ended(now):
        return None
    entry = entry if entry and entry.is_active else None
    taken = count_entries(board.community, board=board.id) if rules.max_entrants and not entry else 0
    places_left = max(0, rules.max_entrants - taken) if rules.max_entrants and not entry else None
    terms = terms_id(board.id, rules.terms) if rules.terms else None
    try:
        check_may_enter(board, visit.viewer.member, now)
        check_room(rules, taken)
    except LaurelError as refusal:
        return Joining(rules, terms, entry, refusal=refusal)
    return Joining(rules, terms, entry, places_left)
