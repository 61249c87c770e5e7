"""Entering and withdrawing. A board's entries all change in one lane, so its limits hold under any race."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from bson import ObjectId
from msgspec import structs

from app.actions.entries.open_period import OpenPeriod, already_scored, is_member
from app.actions.members.newcomers import Newcomers
from app.actions.scores.group_commit import Plan, Write, commit
from app.boards.board import Board, Kind
from app.boards.catalog import Catalog, catalog
from app.boards.entries import (
    Entry,
    count_entries,
    entry_id,
    keep_terms,
    load_entries,
    save_entries,
    terms_id,
)
from app.boards.entry_requests import places_asked_for
from app.boards.teams import Team, team_named
from app.communities.directory import unknown_member
from app.communities.member_numbers import provisional_numbers
from app.communities.members import Member
from app.errors import ConflictError, Field, InvalidError, LaurelError, NotFoundError
from app.journal.audit import Actor, audit
from app.queries.admission import check_may_enter, check_open, check_room
from app.rules.names import visible
from app.standings.refresh import PendingRefresh, refresh, request_refresh
from app.storage.lanes import Transaction, in_lane, lane_of, rehearsal


class Applied(NamedTuple):
    """For one who asked earlier than they are entered: when, and which terms they then accepted."""

    at: datetime
    terms: ObjectId | None


class Application(NamedTuple):
    user: str
    accepts_terms: bool = False
    team: str | None = None
    division: str | None = None
    leaves_team: bool = False
    applied: Applied | None = None


@dataclass
class Entered:
    entered: int = 0
    changed: int = 0
    """They had entered, and now have another team or group, or have accepted newer terms."""
    duplicates: int = 0
    waiting: int = 0
    """Those of the rejected that are kept as a request."""
    rejected: dict[int, LaurelError] = field(default_factory=dict)


def enter(
    actor: Actor,
    board: ObjectId,
    applications: Sequence[Application],
    creates_members: bool = False,
) -> Entered:
    """One that is rejected fails no other."""

    def plan(txn: Transaction, boards: Catalog) -> Plan[tuple[Entered, PendingRefresh | None]]:
        desk = _Registration(txn, boards, board, applications, creates_members, is_member(actor))
        result = desk.take_all()
        note = desk.save(actor)
        return Plan((), lambda _: (result, note))

    result, note = commit(actor.community, Write(plan, rows=2 * len(applications)), lane_of(str(board)))
    refresh(note)
    return result


def enter_within(
    txn: Transaction, actor: Actor, board: ObjectId, application: Application
) -> PendingRefresh | None:
    """As part of a larger change in the board's lane, which a refusal undoes."""
    desk = _Registration(txn, catalog(txn.community), board, [application], False, is_member(actor))
    _insist(desk.take_all())
    return desk.save(actor)


def foresee_entry(board: Board, application: Application) -> None:
    """Refuse as entering would, for one who is yet to be made."""
    txn, boards = rehearsal(board.community), catalog(board.community)
    with provisional_numbers():
        _insist(_Registration(txn, boards, board.id, [application], True, True).take_all())


def _insist(result: Entered) -> None:
    if result.rejected and not result.waiting:
        raise result.rejected[0]


def withdraw(actor: Actor, board: ObjectId, member: Member) -> Entry | None:
    """Returns the entry as it was, or None if the withdrawal waits as a request.

    Periods that have ended keep them. Their events stay, and count again if they come back.
    """

    def work(txn: Transaction) -> tuple[Entry | None, PendingRefresh]:
        period = OpenPeriod(catalog(txn.community).campaign(str(board)), txn.now)
        stored = load_entries(txn.community, [(board, member.entrant)]).get((board, member.entrant))
        old = stored and stored.in_period(period.start)
        if old is None or not old.is_active:
            raise NotFoundError("This member has not entered.", "ENTRY_NOT_FOUND")
        new = period.allowed(old, old.withdrawn()) if is_member(actor) else old.withdrawn()
        if new != stored:
            save_entries([new.after(stored, txn.now)])
        if not new.is_active:
            audit(actor, "entries.withdraw", board, user=member.entrant)
        return None if new.is_active else old, request_refresh(txn, [member.entrant], board=board)

    entry, note = in_lane(actor.community, work, lane_of(str(board)))
    refresh(note)
    return entry


class _Registration:
    def __init__(
        self,
        txn: Transaction,
        boards: Catalog,
        board: ObjectId,
        applications: Sequence[Application],
        creates_members: bool,
        is_own: bool,
    ) -> None:
        self._txn, self._applications, self._creates_members, self._is_own = (
            txn,
            applications,
            creates_members,
            is_own,
        )
        self._board = boards.campaign(str(board))
        self._campaign, self._rules = self._board.definition, self._board.definition.entry_rules
        named = {each.user for each in applications}
        self._directory = Newcomers(txn.community, named, named if creates_members else ())
        known = ((board, member.entrant) for each in named for member in self._directory.fitting(each))
        self._stored = {entrant: entry for (_, entrant), entry in load_entries(txn.community, known).items()}
        self._changed: dict[str, Entry] = {}
        self._teams: dict[str, Team] = {}
        self._new_teams: dict[ObjectId, Team] = {}
        self._sizes: dict[ObjectId, int] = {}
        self._taken = count_entries(txn.community, board=board) if self._rules.max_entrants else 0
        self._terms = terms_id(board, self._rules.terms) if self._rules.terms else None
        self._period = OpenPeriod(self._board, txn.now)

    def take_all(self) -> Entered:
        """It writes nothing."""
        result = Entered()
        for index, application in enumerate(self._applications):
            try:
                old, wish = self._wish(application)
                new = self._period.allowed(old, wish) if self._is_own else wish
            except LaurelError as error:
                result.rejected[index] = error
                continue
            is_new, waits = not (old and old.is_active), new != wish
            result.entered += is_new
            if waits:
                result.waiting += 1
                result.rejected[index] = already_scored()
            elif new == old:
                result.duplicates += 1
            elif not is_new:
                result.changed += 1
            if new != old:
                self._taken += is_new
                self._keep(old, new)
        return result

    def save(self, actor: Actor) -> PendingRefresh | None:
        if not self._changed:
            return None
        self._directory.save()
        if self._rules.terms:
            keep_terms(self._txn.community, self._board.id, self._rules.terms)
        for team in set().union(*map(_places_of, self._changed.values())) & self._new_teams.keys():
            self._new_teams[team].insert()
        save_entries(
            [new.after(self._stored.get(entrant), self._txn.now) for entrant, new in self._changed.items()]
        )
        if not self._is_own:
            audit(actor, "entries.enter", self._board.id, users=list(self._changed))
        return request_refresh(self._txn, self._changed, board=self._board.id)

    def _keep(self, old: Entry | None, new: Entry) -> None:
        before, after = _places_of(old), _places_of(new)
        if self._campaign.teams and self._campaign.teams.max_members:
            for team in before ^ after:
                self._sizes[team] = self._size(team) + (1 if team in after else -1)
        if self._is_own:
            for team in after & self._new_teams.keys():
                self._new_teams[team].founder = new.entrant
        self._changed[new.entrant] = new

    def _wish(self, application: Application) -> tuple[Entry | None, Entry]:
        """The entry as it is, and as the application would have it."""
        member = self._directory.get(application.user)
        if member is None and not self._creates_members:
            raise unknown_member(application.user)
        old = self._changed.get(member.entrant) or self._stored.get(member.entrant) if member else None
        old = old and old.in_period(self._period.start)
        if old and old.is_active:
            team, division = self._choices(old, application, member)
            # Past the deadline staff can still move a member, who cannot now pick the winning team.
            if (team, division) != (old.team, old.division):
                check_open(self._board, self._txn.now, heeds_deadline=self._is_own)
            terms = self._terms if application.accepts_terms else old.terms
            new = structs.replace(old, terms=terms, team=team, division=division)
            if self._ends_request(old, new, application):
                new = structs.replace(new, request=None)
            return old, new
        self._check_may_enter(member, application)
        team, division = self._choices(old, application, member)
        member = member or self._directory.make(application.user)
        return old, Entry(
            id=entry_id(self._board.id, member.entrant),
            community=member.community,
            board=self._board.id,
            entrant=member.entrant,
            # Or leaving and coming back would wipe out a member's losses.
            entered_at=old.entered_at if old else self._txn.now,
            terms=application.applied.terms if application.applied else self._terms,
            team=team,
            division=division,
            is_active=True,
        )

    def _ends_request(self, old: Entry, new: Entry, application: Application) -> bool:
        """A member's latest word stands, and a move by staff answers a request to move."""
        withdraws = bool(old.request and old.request.withdraws)
        if self._is_own:
            return bool(withdraws or application.team or application.leaves_team or application.division)
        return not withdraws and (new.team, new.division) != (old.team, old.division)

    def _choices(
        self, old: Entry | None, application: Application, member: Member | None
    ) -> tuple[ObjectId | None, str | None]:
        """The team and the division. What is not named stays as it was."""
        kept = old.team if old and not application.leaves_team else None
        team = self._team(application.team) if application.team else kept
        division = self._division(application.division, old)
        if member and self._is_own and team in self._new_teams and self._has_made_another(member, team):
            raise ConflictError("This member has made a team already, and may make only one.", "TEAM_LIMIT")
        most = self._campaign.teams and self._campaign.teams.max_members
        if team and most and team not in _places_of(old) and self._size(team) >= most:
            raise ConflictError(f"All {most} places in this team are taken or asked for.", "TEAM_FULL")
        return team, division

    def _has_made_another(self, member: Member, team: ObjectId | None) -> bool:
        return any(
            each.founder == member.entrant and each.id != team for each in self._new_teams.values()
        ) or Team.exists(community=member.community, board=self._board.id, founder=member.entrant)

    def _team(self, reference: str) -> ObjectId:
        if self._campaign.teams is None:
            raise InvalidError(
                "{field} cannot be given, as this leaderboard has no teams.", field=Field("team")
            )
        if not visible(reference).strip():
            raise InvalidError("{field} must hold a character that can be seen.", field=Field("team"))
        if reference not in self._teams:
            self._teams[reference], is_stored = team_named(self._txn.community, self._board.id, reference)
            if not is_stored:
                self._new_teams.setdefault(self._teams[reference].id, self._teams[reference])
        return self._teams[reference].id

    def _division(self, name: str | None, old: Entry | None) -> str | None:
        rules, before = self._campaign.divisions, old.division if old else None
        if not (rules and rules.names):
            if name:
                raise InvalidError(
                    "{field} cannot be given, as this leaderboard has no fixed groups.",
                    field=Field("division"),
                )
            return before
        if not (name or before) and old and old.request:  # Their first choice still waits.
            return None
        if (division := rules.named(name or before or "")) is None:
            sentence = "{field} must be one of {names}."
            raise InvalidError(
                sentence, "UNKNOWN_GROUP", field=Field("division"), names=", ".join(rules.names)
            )
        return rules.name_of(division)

    def _size(self, team: ObjectId) -> int:
        if team not in self._sizes:
            asked_for = places_asked_for(self._txn.community, self._board.id, team)
            self._sizes[team] = count_entries(self._txn.community, team=team) + asked_for
        return self._sizes[team]

    def _check_may_enter(self, member: Member | None, application: Application) -> None:
        rules = self._rules
        if application.applied:
            check_open(self._board, self._txn.now, heeds_deadline=False)
        check_may_enter(self._board, member, application.applied.at if application.applied else self._txn.now)
        if rules.terms and not application.accepts_terms:
            raise InvalidError(
                "{field} must be true, as this leaderboard has terms.",
                "TERMS_NOT_ACCEPTED",
                field=Field("accept_terms"),
            )
        check_room(rules, self._taken)


def _places_of(entry: Entry | None) -> set[ObjectId]:
    """A request holds a place in its team, so that granting it never passes the limit."""
    teams = (entry.plays_for, entry.request.team if entry.request else None) if entry else ()
    return {team for team in teams if team}


def withdraw_everywhere(txn: Transaction, member: Member) -> None:
    """For an erasure, so that their places are free again."""
    boards = (board.id for board in catalog(txn.community).boards(Kind.CAMPAIGN))
    entries = load_entries(txn.community, ((board, member.entrant) for board in boards)).values()
    save_entries([each.withdrawn().after(each, txn.now) for each in entries if each.is_active])
