"""From a ticket at the start of a run to the evidence at its end."""

import logging
from datetime import datetime, timedelta
from functools import partial
from math import ceil

from bson import ObjectId
from msgspec import structs
from pymongo.errors import ConnectionFailure

from app.actions.runs.placement import in_players_lane, place
from app.boards.catalog import Catalog, catalog
from app.communities.members import Member
from app.errors import ConflictError, InvalidError, NotFoundError, RateLimitedError
from app.runs.evidence import Evidence
from app.runs.installs import find_install
from app.runs.run import Run, RunState, find_members_run
from app.runs.series import Series
from app.runs.settings import run_setup
from app.runs.tickets import Ticket, read_ticket
from app.storage.clock import clock
from app.storage.documents import derived_id
from app.storage.lanes import Transaction

MINUTE = timedelta(minutes=1)

log = logging.getLogger(__name__)


def issue_ticket(boards: Catalog, member: Member, install: str) -> tuple[str, Ticket]:
    key = run_setup(member.community, boards.version).ticket_key
    ticket = Ticket(str(ObjectId()), member.entrant, find_install(member, install).public_key, clock.now())
    return ticket.signed(key), ticket


def submit_run(member: Member, evidence: Evidence) -> Run:
    """Store a run and place it, in one commit. If that fails, store it alone and leave the rest to a job."""

    def work(txn: Transaction, with_placing: bool) -> Run:
        boards = catalog(txn.community)
        known = _sent_before(member, evidence)
        run = known or _checked(txn, boards, member, evidence)
        if with_placing and run.state is RunState.PENDING:
            place(txn, boards, run)
        run.save(force_insert=known is None)
        return run

    try:
        return in_players_lane(member.community, member.entrant, partial(work, with_placing=True))
    except (InvalidError, NotFoundError, ConflictError, RateLimitedError, ConnectionFailure):
        raise
    except Exception:
        log.warning("A run could not be placed; it is stored for the jobs to finish.", exc_info=True)
    return in_players_lane(member.community, member.entrant, partial(work, with_placing=False))


def _sent_before(member: Member, evidence: Evidence) -> Run | None:
    own = {"community": member.community, "entrant": member.entrant}
    either = [own | {"run_id": evidence.run_id}, own | {"_id": derived_id(evidence.ticket)}]
    # Not `distinct`, which a transaction refuses on a sharded collection.
    found = [run["run_id"] for run in Run.collection().find({"$or": either}, ["run_id"])]
    if not found:
        return None
    if evidence.run_id not in found:
        raise ConflictError("ticket was used for another run. Take a new one for each.", "TICKET_USED")
    run = find_members_run(member, evidence.run_id)
    if run.evidence != evidence:
        detail = "runId was used for another run. Send a retry unchanged, and give a new run a new id."
        raise ConflictError(detail, "RUN_ID_CONFLICT")
    return run


def _checked(txn: Transaction, boards: Catalog, member: Member, evidence: Evidence) -> Run:
    setup = run_setup(txn.community, boards.version)
    ticket = read_ticket(evidence.ticket, setup.ticket_key, member.entrant)
    ticket.check_unexpired(txn.now)
    evidence.check(ticket, txn.now, setup.settings.max_points_per_second)
    _check_pace(member, txn.now, setup.settings.runs_per_minute)
    weekly = Series.WEEKLY.board(boards)
    week = weekly.timeline.at(evidence.ended_at)
    return Run(
        id=derived_id(evidence.ticket),
        community=txn.community,
        entrant=member.entrant,
        **structs.asdict(evidence),
        public_key=ticket.public_key,
        tie_time=evidence.tie_time(ticket),
        arrived_at=txn.now,
        is_late=week is None or weekly.is_late(week.span, txn.now),
        max_points_per_second=setup.settings.max_points_per_second,
    )


def _check_pace(member: Member, now: datetime, runs_per_minute: int) -> None:
    """Only stored runs count, so neither a retry nor a refusal uses up the limit."""
    recent = {"community": member.community, "entrant": member.entrant, "arrived_at": {"$gt": now - MINUTE}}
    at_limit = Run.collection().find_one(
        recent, {"_id": False, "arrived_at": True}, sort=[("arrived_at", -1)], skip=runs_per_minute - 1
    )
    if at_limit:
        wait = ceil((at_limit["arrived_at"] + MINUTE - now).total_seconds())
        detail = f"A player may send {runs_per_minute} runs a minute. Send this one again in {wait} seconds."
        raise RateLimitedError(detail, wait)
