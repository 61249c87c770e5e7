"""Creating, editing, switching and ending campaigns."""

from flask import Blueprint, Response, request
from msgspec import structs

from app.actions.boards.campaigns import Saved, create_campaign, edit_campaign, end_campaign
from app.boards.board import Board
from app.boards.campaign import MOST_GRACE_MINUTES, Campaign
from app.http.fields import QueryWhole
from app.http.parsing import load_field
from app.queries.forecasts import Forecast, ending_of, forecast
from app.storage.clock import clock
from app.web.staff.campaign_form.form import SECTIONS, CampaignForm, new_campaign
from app.web.staff.labels import fate_of
from app.web.staff.lookups import campaign_of
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, community, require_admin
from app.web.staff.wording import worded

routes = Blueprint("campaigns", __name__)

# A forecast waits for these inputs alone. A prize's errors are kept under names such as prize-2-coins.
_FORECAST_NEEDS = {
    "first_day": "First day",
    "start_time": "Starts and resets at",
    "last_day": "Last day",
    "end_time": "Ends at",
    "zone_name": "Time zone",
    "frequency": "Resets",
    "interval": "Every",
    "prize": "Prizes",
    "prizes": "Prizes",
}


@routes.get("/campaigns/new")
@routes.get("/boards/<board_id>/edit")
def edit(board_id: str | None = None) -> Response:
    require_admin()
    board, campaign = _subject(board_id)
    return _form_page(CampaignForm.showing(community(), campaign, is_stored=bool(board)), board, campaign)


@routes.post("/campaigns/new")
@routes.post("/boards/<board_id>/edit")
def save(board_id: str | None = None) -> Response:
    board, campaign = _subject(board_id)
    form = CampaignForm(community(), request.form)
    with form.noting_refusal():
        if board:
            return _saved(edit_campaign(actor(), board.id, form.applied_to), "The campaign is saved.")
        return _saved(create_campaign(actor(), form.applied_to(campaign)), "The campaign is created.")
    return _form_page(form, board, campaign, 400)


@routes.post("/campaigns/forecast")
@routes.post("/boards/<board_id>/forecast")
def show_forecast(board_id: str | None = None) -> Response:
    """The panel beside the form, which its script asks for at every change."""
    form = CampaignForm(community(), request.form)
    board, campaign = _subject(board_id)
    return render("forecast.html", board=board, **_outlook(form, board, campaign))


@routes.post("/boards/<board_id>/<any(enable, disable):switch>")
def turn(board_id: str, switch: str) -> Response:
    board, _ = campaign_of(board_id)
    saved = edit_campaign(actor(), board.id, lambda old: structs.replace(old, is_enabled=switch == "enable"))
    return _saved(saved, f"The campaign is {switch}d.")


@routes.post("/boards/<board_id>/end")
def end(board_id: str) -> Response:
    board, _ = campaign_of(board_id)
    grace = load_field("The grace", QueryWhole(0, MOST_GRACE_MINUTES), request.form.get("grace") or "0")
    ending = ending_of(end_campaign(actor(), board.id, grace))
    return done(link("boards.show", board_id=board.id), f"The campaign has ended. {fate_of(ending)}")


def _subject(board_id: str | None) -> tuple[Board | None, Campaign]:
    return campaign_of(board_id) if board_id else (None, new_campaign(community(), clock.now().date()))


def _form_page(form: CampaignForm, board: Board | None, campaign: Campaign, status: int = 200) -> Response:
    # On a copy, so that a form nobody has sent yet shows no errors.
    outlook = _outlook(CampaignForm(community(), form.values), board, campaign)
    context = {"form": form, "board": board, "campaign": campaign, "sections": SECTIONS}
    return render("campaign_form/page.html", status, **context, **outlook)


def _outlook(form: CampaignForm, board: Board | None, stored: Campaign) -> dict[str, Forecast | str | None]:
    with form.noting_refusal():
        draft = form.draft(stored)
        for name, error in form.errors.items():
            if label := _FORECAST_NEEDS.get(name.partition("-")[0]):
                return {"forecast": None, "obstacle": f"Waiting for “{label}”. {error}"}
        return {"forecast": forecast(community(), draft, clock.now(), board), "obstacle": None}
    return {"forecast": None, "obstacle": form.problem}


def _saved(saved: Saved, text: str) -> Response:
    return done(link("boards.show", board_id=saved.board.id), text, list(map(worded, saved.warnings)))
