"""What the game's own servers do, with an API key. These routes answer in the campaign envelope."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from app.actions.runs.settings import save_run_settings
from app.actions.runs.verdicts import decide_run
from app.api.campaigns.access import actor, boards, requires
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes, warn
from app.api.runs.schemas import (
    FriendsSchema,
    NewFriendsSchema,
    RunSchema,
    RunSettingsSchema,
    SavedRunSettingsSchema,
    VerdictSchema,
)
from app.boards.catalog import Catalog, catalog
from app.communities.credentials import Permission
from app.communities.directory import find_member, resolve_members
from app.communities.members import load_members
from app.queries.viewers.masking import Person
from app.runs.friends import set_friends
from app.runs.notices import described
from app.runs.run import Run, find_members_run
from app.runs.series import Series
from app.runs.settings import RunSettings, run_setup
from app.runs.undecided import list_undecided

routes = Routes("Operators", __name__, url_prefix="/v1")


@routes.put("/run-settings")
@requires(Permission.RUNS)
@routes.body(RunSettingsSchema, required=False)
@routes.replies(SavedRunSettingsSchema, "Update run settings success.")
def put_settings(sent: dict[str, Any]) -> dict[str, object]:
    """Turn run boards on, or replace their settings; one that is left out takes its default"""
    settings = RunSettings(**sent)
    old = save_run_settings(actor(), settings)
    warn(
        f"{field.data_key} was left out, and so is back at its default."
        for name, field in RunSettingsSchema().fields.items()
        if name not in sent and getattr(old, name) != getattr(settings, name)
    )
    return _presented_settings(catalog(actor().community), settings)


@routes.get("/run-settings")
@requires(Permission.RUNS)
@routes.replies(SavedRunSettingsSchema, "Read run settings success.")
def get_settings() -> dict[str, object]:
    """Read the run settings"""
    return _presented_settings(boards(), run_setup(actor().community, boards().version).settings)


@routes.put("/users/<path:user>/friends")
@requires(Permission.RUNS)
@routes.body(NewFriendsSchema)
@routes.replies(FriendsSchema, "Update friends success.")
def put_friends(body: dict[str, list[str]], user: str) -> dict[str, object]:
    """Replace a member's list of friends"""
    member = find_member(actor().community, user)
    friends = set_friends(member, resolve_members(member.community, body["friends"], "friends"))
    members = load_members(member.community, friends)
    return {"friends": [Person.in_full(members[entrant]) for entrant in friends]}


@routes.get("/undecided-runs")
@requires(Permission.RUNS)
@routes.query(PageQuery)
@routes.replies(RunSchema, "Read undecided runs success.", many=True)
def get_undecided_runs(paging: Paging) -> Reply:
    """List the runs that wait for a verdict, oldest first"""
    runs, total = list_undecided(actor().community, paging.offset, paging.limit)
    return paging.reply(_presented_runs(runs), total)


@routes.post("/runs/<runId>/verdict")
@requires(Permission.RUNS)
@routes.body(VerdictSchema)
@routes.replies(RunSchema, "Decide run success.")
def give_verdict(body: dict[str, Any], runId: str) -> dict[str, object]:
    """Accept or reject a run; safe to repeat, but not to reverse"""
    run = find_members_run(find_member(actor().community, body["user"]), runId)
    return _presented_runs([decide_run(actor(), run, body["accepted"], body.get("reason"))])[0]


def _presented_settings(current: Catalog, settings: RunSettings) -> dict[str, object]:
    return structs.asdict(settings) | {"weeklyLeaderboardId": Series.WEEKLY.board(current).id}


def _presented_runs(runs: Sequence[Run]) -> list[dict[str, object]]:
    members = load_members(actor().community, (run.entrant for run in runs))
    return [
        described(run) | {"user": Person.in_full(members[run.entrant]), "state": run.state} for run in runs
    ]
