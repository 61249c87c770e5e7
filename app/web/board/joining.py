"""The visitor's entry: whether they may join, what they would accept, and what they have to choose."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from bson import ObjectId
from markupsafe import Markup

from app.boards.entries import Entry, EntryRequest, EntryRules, count_entries, terms_id
from app.boards.teams import Team
from app.errors import LaurelError
from app.queries.admission import check_may_enter, check_room, takes_sign_ups
from app.queries.caching.shared_pages import shared_part
from app.queries.oversight.entry_requests import period_start
from app.queries.team_choices import team_choices
from app.rules.timeline import Terms
from app.web.board.languages import language
from app.web.board.rendering import render_alone
from app.web.board.visits import Visit


@dataclass(frozen=True)
class Joining:
    visit: Visit
    entry: Entry | None
    """One that is in force."""
    next_start: datetime | None
    """When their request takes effect without staff, if ever."""
    places_left: int | None = None
    refusal: LaurelError | None = None
    """What entering would meet now. For one who has entered, that is after withdrawing."""

    @property
    def rules(self) -> EntryRules:
        return self.visit.campaign.entry_rules

    @property
    def terms(self) -> ObjectId | None:
        """The wording that the page shows."""
        return terms_id(self.visit.board.id, self.rules.terms) if self.rules.terms else None

    @property
    def request(self) -> EntryRequest | None:
        return self.entry.request if self.entry else None

    @property
    def is_incomplete(self) -> bool:
        return not self.entry or self.has_new_terms or self.needs_team or self.needs_division

    @property
    def has_new_terms(self) -> bool:
        return bool(self.entry and self.terms and self.entry.terms != self.terms)

    @property
    def needs_team(self) -> bool:
        return bool(self.visit.campaign.teams and not (self.entry and (self.entry.team or self.request)))

    @property
    def needs_division(self) -> bool:
        rules = self.visit.campaign.divisions
        return bool(rules and rules.names and not (self.division or self.request))

    @property
    def division(self) -> str | None:
        rules, name = self.visit.campaign.divisions, self.entry.division if self.entry else None
        return name if rules and name and rules.named(name) else None

    @property
    def team(self) -> Team | None:
        return self._team(self.entry.team if self.entry and self.visit.campaign.teams else None)

    @property
    def team_asked_for(self) -> Team | None:
        return self._team(self.request.team if self.request else None)

    def _team(self, id: ObjectId | None) -> Team | None:
        return self.visit.visitors.teams(self.visit.board.id, [str(id)]).get(str(id)) if id else None

    def team_options(self) -> Markup:
        """None on a board that blurs, which hides its lower teams."""
        board = self.visit.board

        def draw() -> Markup:
            return Markup(render_alone("team_options.html", teams=team_choices(board)))

        if self.visit.campaign.display.top_only:
            return Markup()
        return shared_part(board, self.visit.state, ("team options", language().tag), draw)


def own_entry(visit: Visit, shown: Terms) -> Entry | None:
    """A withdrawn one too, which ended periods go by."""
    board, member = visit.board, visit.viewer.member
    if member is None or not (shown.reads_entries or board.terms.reads_entries):
        return None
    return visit.visitors.entry(board.id, member.entrant)


def joining_of(visit: Visit, entry: Entry | None, now: datetime) -> Joining | None:
    """None where there is nothing to join."""
    board, rules = visit.board, visit.campaign.entry_rules
    is_signing_up = visit.viewer.member is None and takes_sign_ups(board)
    if not (board.terms.reads_entries or is_signing_up) or board.timeline.has_ended(now):
        return None
    entry = entry and entry.in_period(period_start(board, now))
    entry = entry if entry and entry.is_active else None
    count = partial(count_entries, board.community, board=board.id)
    taken = shared_part(board, visit.state, "entries", count) if rules.max_entrants and not entry else 0
    places_left = max(0, rules.max_entrants - taken) if rules.max_entrants and not entry else None
    starts = (slot.span.start for slot in board.timeline.onward(now) if slot.span.start > now)
    next_start = next(starts, None) if entry and entry.request else None
    try:
        check_may_enter(board, visit.viewer.member, now)
        check_room(rules, taken)
    except LaurelError as refusal:
        return Joining(visit, entry, next_start, refusal=refusal)
    return Joining(visit, entry, next_start, places_left)
