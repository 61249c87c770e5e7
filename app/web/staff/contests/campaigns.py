"""Creating, editing, switching and ending campaigns."""

from collections.abc import Mapping
from typing import NamedTuple

from flask import Blueprint, Response, request
from msgspec import structs
from werkzeug.datastructures import MultiDict

from app.actions.boards.campaigns import (
    MOST_CAMPAIGNS,
    LossError,
    Saved,
    create_campaign,
    delete_campaign,
    edit_campaign,
    end_campaign,
)
from app.boards.board import Board
from app.boards.campaign import MOST_GRACE_MINUTES, Campaign
from app.errors import InvalidError
from app.http.campaign_settings.table import setting
from app.http.fields import Choice, QueryWhole, Text
from app.http.parsing import load_field
from app.queries.previews.draft_standings import draft_standings
from app.queries.previews.forecasts import ending_of, forecast
from app.queries.previews.losses import Loss
from app.storage.clock import clock
from app.storage.documents import derived_id
from app.web.staff.campaign_form.form import SECTIONS, CampaignForm
from app.web.staff.campaign_form.starts import EXAMPLES, copy_of, new_campaign
from app.web.staff.labels import fate_of
from app.web.staff.lookups import campaign_of, group_names, members_on
from app.web.staff.pages import done, link, render
from app.web.staff.parameters import asked
from app.web.staff.sessions import actor, community, require_admin
from app.web.staff.wording import worded

routes = Blueprint("campaigns", __name__)

# A forecast waits for these inputs alone. A row's errors are kept under names such as prize-2-coins.
_FORECAST_NEEDS = {
    "metric": "Rank by",
    "score_formula": "Formula",
    "measure": "Measures",
    "qualify_when": "To win a prize",
    "disqualify_when": "Disqualify when",
    "finish_at": "Finish at",
    "tie_break": "Tie-breaks",
    "first_day": "First day",
    "start_time": "Starts and resets at",
    "last_day": "Last day",
    "end_time": "Ends at",
    "zone_name": "Time zone",
    "frequency": "Resets",
    "interval": "Every",
    "prize": "Prizes",
    "team_prize": "Prizes for teams",
    "divisions_names": "Divisions",
    "divisions_size": "Members in a group",
}


class _Subject(NamedTuple):
    """What the form starts from."""

    campaign: Campaign
    board: Board | None = None
    metrics: Mapping[str, str] = {}

    def form(self, values: MultiDict[str, str]) -> CampaignForm:
        return CampaignForm(community(), values, self.metrics)


@routes.get("/campaigns/new")
@routes.get("/boards/<board_id>/edit")
def edit(board_id: str | None = None) -> Response:
    require_admin()
    campaign, board, metrics = subject = _subject(board_id)
    return _form_page(CampaignForm.showing(community(), campaign, metrics, is_stored=bool(board)), subject)


@routes.post("/campaigns/new")
@routes.post("/boards/<board_id>/edit")
def save(board_id: str | None = None) -> Response:
    subject = _subject(board_id)
    form = subject.form(request.form)
    position = form.read("position", QueryWhole(1, MOST_CAMPAIGNS))
    with form.noting_refusal(), form.marking_the_input():
        if subject.board:
            return _save_edit(form, subject, subject.board, position)
        campaign = form.applied_to(subject.campaign)
        saved = create_campaign(actor(), campaign, position or 0, new_metrics=form.suggested)
        return _saved(saved, "The campaign is created.")
    return _form_page(form, subject, 400)


@routes.post("/campaigns/forecast")
@routes.post("/boards/<board_id>/forecast")
def show_forecast(board_id: str | None = None) -> Response:
    """The panels of the form that its script asks for at every change."""
    subject = _subject(board_id)
    return render("campaign_form/panels.html", board=subject.board, **_outlook(request.form, subject))


@routes.post("/boards/<board_id>/<any(enable, disable):switch>")
def turn(board_id: str, switch: str) -> Response:
    board = campaign_of(board_id)
    saved = edit_campaign(actor(), board.id, lambda old: structs.replace(old, is_enabled=switch == "enable"))
    return _saved(saved, f"The campaign is {switch}d.")


@routes.post("/boards/<board_id>/end")
def end(board_id: str) -> Response:
    board = campaign_of(board_id)
    grace = load_field("The grace", QueryWhole(0, MOST_GRACE_MINUTES), request.form.get("grace") or "0")
    ending = ending_of(end_campaign(actor(), board.id, grace))
    return done(link("boards.show", board_id=board.id), f"The campaign has ended. {fate_of(ending)}")


@routes.post("/boards/<board_id>/delete")
def delete(board_id: str) -> Response:
    board = delete_campaign(actor(), campaign_of(board_id).id)
    return done(link("boards.history", board_id=board.id), "The campaign is deleted.")


def _save_edit(form: CampaignForm, subject: _Subject, board: Board, position: int | None) -> Response:
    """It asks about each loss. An answer holds only for the settings with which it was asked."""

    def answer_to(loss: Loss) -> str:
        return str(derived_id(loss.kind, form.draft(subject.campaign).terms))

    try:
        accepted = form.text("accepted").split()
        saved = edit_campaign(
            actor(), board.id, form.applied_to, position, lambda loss: answer_to(loss) in accepted
        )
    except LossError as error:
        answer = " ".join(map(answer_to, error.losses))
        return _form_page(form, subject, 409, losses=error.losses, answer=answer)
    return _saved(saved, "The campaign is saved.")


def _subject(board_id: str | None) -> _Subject:
    if board_id:
        board = campaign_of(board_id)
        return _Subject(board.definition, board)
    if original := asked("copy", Text(1, 100)):
        campaign = campaign_of(original).definition
        return _Subject(copy_of(campaign, campaign.zone.wall_clock(clock.now()).date()))
    example = asked("example", Choice(EXAMPLES))
    campaign = new_campaign(community(), clock.now().date(), example)
    return _Subject(campaign, metrics=EXAMPLES[example].metrics if example else {})


def _form_page(form: CampaignForm, subject: _Subject, status: int = 200, **question: object) -> Response:
    context = {
        "form": form,
        "sections": SECTIONS,
        "setting": setting,
        "examples": EXAMPLES,
        "groups": group_names(),
    }
    context |= subject._asdict() | {"losses": ()} | question
    return render("campaign_form/page.html", status, **context, **_outlook(form.values, subject))


def _outlook(values: MultiDict[str, str], subject: _Subject) -> dict[str, object]:
    """On a form of its own, so that one which nobody has sent yet shows no errors."""
    form = subject.form(values)
    with form.noting_refusal():
        draft = form.draft(subject.campaign)
        for name, error in form.errors.items():
            if label := _FORECAST_NEEDS.get(name.partition("-")[0]):
                raise InvalidError(f"Waiting for “{label}”. {error}")
        coming = forecast(community(), draft, clock.now(), subject.board)
        standings = draft_standings(coming.board, clock.now())
        return {
            "forecast": coming,
            "standings": standings,
            "members": members_on(coming.board, standings.entrants_shown),
        }
    return {"forecast": None, "obstacle": form.problem}


def _saved(saved: Saved, text: str) -> Response:
    return done(link("boards.show", board_id=saved.board.id), text, list(map(worded, saved.warnings)))
