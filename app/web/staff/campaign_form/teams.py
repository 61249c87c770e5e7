"""Teams, fixed divisions or a league. Only the inputs of the one that is chosen are shown, and read."""

from enum import StrEnum
from typing import Any

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.teams import TeamSettings
from app.http.fields import Choice, QueryWhole, Text
from app.rules.divisions import LARGEST_SIZE, LONGEST_NAME, MOST_NAMES, MOST_TIERS, DivisionRules
from app.rules.teams import TeamAggregate, TeamPayout
from app.web.staff.campaign_form.edits import Edit, Kinds, Values, settings_of, written
from app.web.staff.campaign_form.scoring import FORMULA
from app.web.staff.forms import Form
from app.web.staff.prize_form import as_values, cells_in, read_prizes


class Grouping(StrEnum):
    TEAMS = "teams"
    DIVISIONS = "divisions"
    LEAGUE = "league"


TEAM_PRIZE = "team_prize"
_TEAMS: Kinds = {
    "aggregate": Choice(TeamAggregate),
    "payout": Choice(TeamPayout),
    **dict.fromkeys(("best", "min_members", "max_members"), QueryWhole(1)),
}
_MOVES: Kinds = {"promote_when": FORMULA, **dict.fromkeys(("promote", "demote"), QueryWhole(0, LARGEST_SIZE))}
_INPUTS = ("grouping", "teams_", "divisions_")


def values(campaign: Campaign) -> Values:
    teams, divisions = campaign.teams or TeamSettings(), campaign.divisions or DivisionRules()
    lists = {"names": "\n".join(divisions.names or ()), "tiers": "\n".join(divisions.tiers or ())}
    yield from written({"grouping": _grouping(campaign)})
    yield from written(settings_of(teams, *_TEAMS), "teams_")
    yield from written(settings_of(divisions, "size", *_MOVES) | lists, "divisions_")
    yield from as_values(teams.prize_rows, TEAM_PRIZE)


def edited(form: Edit, old: Campaign) -> Campaign:
    """These settings depend on each other, so they are saved whole, as a list is."""
    if not form.has_changed_rows((*_INPUTS, TEAM_PRIZE), "the teams or groups", _answers):
        return old
    teams = divisions = None
    match form.read("grouping", Choice(Grouping)):
        case Grouping.TEAMS:
            prizes = read_prizes(form, old.teams.prize_rows if old.teams else (), TEAM_PRIZE)
            teams = TeamSettings(prize_rows=prizes, **_given(form, _TEAMS, "teams_"))
        case Grouping.DIVISIONS:
            divisions = DivisionRules(names=_names(form, "divisions_names", MOST_NAMES))
            if not divisions.names:
                form.errors.setdefault("divisions_names", "Name the divisions, one to a line.")
        case Grouping.LEAGUE:
            divisions = DivisionRules(
                size=form.require("divisions_size", QueryWhole(2, LARGEST_SIZE)),
                tiers=_names(form, "divisions_tiers", MOST_TIERS),
                **_given(form, _MOVES, "divisions_"),
            )
    return structs.replace(old, teams=teams, divisions=divisions)


def _grouping(campaign: Campaign) -> Grouping | None:
    if campaign.divisions:
        return Grouping.LEAGUE if campaign.divisions.is_league else Grouping.DIVISIONS
    return Grouping.TEAMS if campaign.teams else None


def _answers(form: Form) -> list[object]:
    answers = {name: form.text(name) for name in form.values if name.startswith(_INPUTS) and form.text(name)}
    return [answers, cells_in(form, TEAM_PRIZE)]


def _given(form: Form, kinds: Kinds, prefix: str) -> dict[str, Any]:
    read = {name: form.read(prefix + name, kind) for name, kind in kinds.items()}
    return {name: value for name, value in read.items() if value is not None}


def _names(form: Form, name: str, most: int) -> tuple[str, ...] | None:
    return tuple(form.read_lines(name, Text(1, LONGEST_NAME), most)) or None
