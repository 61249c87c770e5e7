"""API keys."""

from datetime import UTC, datetime, time

from flask import Blueprint, Response, request

from app.actions.communities.keys import create_key, list_keys, revoke_key
from app.communities.credentials import Permission
from app.http.fields import Choice, Text
from app.web.staff.forms import Day, Form
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, community

routes = Blueprint("keys", __name__, url_prefix="/keys")

PERMISSIONS = {
    Permission.LEADERBOARD: "Campaigns, standings and history",
    Permission.USER_FIELDS: "User fields and their events",
    Permission.WALLET: "Wallets, and XP and Coins events",
    Permission.CREATE_USER: "Write members, roles, tags and tokens",
    Permission.GET_USER_DATA: "Read members",
    Permission.PAYOUTS: "Approve, claim and correct",
    Permission.WEBHOOKS: "Register and read webhooks",
    Permission.RUNS: "Manage run boards and decide runs",
    Permission.LEADERBOARD_READ: "Read game boards",
    Permission.LEADERBOARD_WRITE: "Write game boards",
}
FOR_GAMES = {Permission.LEADERBOARD_READ, Permission.LEADERBOARD_WRITE}


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def create() -> Response:
    form = Form(request.form)
    name, owner = form.require("name", Text(1, 100)), form.read("owner", Text(1, 100))
    permissions, expiry = form.read_all("permissions", Choice(Permission)), form.read("expires_on", Day())
    if FOR_GAMES & {*permissions} and not form.text("owner"):
        form.errors["owner"] = "A key for game boards needs an owner, such as the game's name."
    with form.noting_refusal():
        form.insist()
        expires_at = datetime.combine(expiry, time(), UTC) if expiry else None
        issued = create_key(actor(), permissions, name or "", expires_at, owner)
        return done(link("keys.show"), "Copy the new key now. It is shown this once.", secret=issued.secret)
    return _page(form, 400)


@routes.post("/<key_id>/revoke")
def revoke(key_id: str) -> Response:
    revoke_key(actor(), key_id)
    return done(link("keys.show"), "The key is revoked.")


def _page(form: Form, status: int = 200) -> Response:
    return render(
        "keys.html",
        status,
        keys=list_keys(community())[::-1],
        permissions=PERMISSIONS,
        for_games=FOR_GAMES,
        form=form,
    )
