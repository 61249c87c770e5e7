"""Teams, fixed divisions or a league. Only the inputs of the one that is chosen are shown, and read."""

from enum import StrEnum

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.teams import TeamSettings
from app.http.campaign_settings.entrants import GroupRulesSchema, TeamRulesSchema
from app.http.campaign_settings.table import setting
from app.http.fields import Choice
from app.rules.divisions import DivisionRules
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Inputs, Values, written
from app.web.staff.campaign_form.prizes import TEAM_PRIZES
from app.web.staff.forms import Form


class Grouping(StrEnum):
    TEAMS = "teams"
    DIVISIONS = "divisions"
    LEAGUE = "league"


_TEAMS: Inputs[TeamSettings] = Inputs.of(TeamRulesSchema(), "teams")
_LEAGUE: Inputs[DivisionRules] = Inputs.of(GroupRulesSchema(), "divisions", without=["names"])
_DIVISIONS = Inputs(DivisionRules, {"names": setting("divisions", "names")}, "divisions")
NAMES = ("grouping", *_TEAMS.names, *_LEAGUE.names, *_DIVISIONS.names)


def values(campaign: Campaign) -> Values:
    yield from written({"grouping": _grouping(campaign)})
    if campaign.teams:
        yield from (*_TEAMS.values(campaign.teams), *TEAM_PRIZES.values(campaign.teams.prize_rows))
    if campaign.divisions:
        yield from (*_LEAGUE.values(campaign.divisions), *_DIVISIONS.values(campaign.divisions))


def edited(form: Edit, old: Campaign) -> Campaign:
    """These settings depend on each other, so they are saved whole, as a list is."""
    if not form.has_changed_whole("the teams or groups", (*NAMES, *TEAM_PRIZES.names), _answers):
        return old
    teams = divisions = None
    match form.read("grouping", Choice(Grouping)):
        case Grouping.TEAMS:
            prizes = TEAM_PRIZES.read(form, old.teams.prize_rows if old.teams else ())
            teams = structs.replace(_TEAMS.read(form) or TeamSettings(), prize_rows=prizes)
        case Grouping.DIVISIONS:
            if not form.text("divisions_names"):
                form.errors["divisions_names"] = "Name the divisions, one to a line."
            divisions = _DIVISIONS.read(form)
        case Grouping.LEAGUE:
            form.require("divisions_size", setting("divisions", "size"))
            divisions = _LEAGUE.read(form)
    return structs.replace(old, teams=teams, divisions=divisions)


def _grouping(campaign: Campaign) -> Grouping | None:
    if campaign.divisions:
        return Grouping.LEAGUE if campaign.divisions.is_league else Grouping.DIVISIONS
    return Grouping.TEAMS if campaign.teams else None


def _answers(form: Form) -> list[object]:
    return [*map(form.text, NAMES), TEAM_PRIZES.cells_in(form)]
