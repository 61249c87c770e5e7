"""Logging in."""

from flask import request

from app.actions.communities.staff import SESSION_LIFETIME, log_in
from app.api.console.access import actor, any_login
from app.api.console.schemas import IdentitySchema, LoginSchema, SessionSchema
from app.http.callers import admit_guest
from app.http.guards import guard
from app.http.warnings import Routes
from app.journal.audit import Actor

routes = Routes("Console sessions", __name__, url_prefix="/console/v1")


@routes.post("/login")
@guard(admit_guest, 401, 429, security=[])
@routes.arguments(LoginSchema, as_kwargs=True)
@routes.response(200, SessionSchema)
def login(username: str, password: str) -> dict[str, object]:
    """Exchange a staff login for a bearer token"""
    session, token = log_in(username, password, request.remote_addr or "")
    return {"token": token, "role": session.role, "expires_in_sec": SESSION_LIFETIME.total_seconds()}


@routes.get("/me")
@any_login
@routes.response(200, IdentitySchema)
def me() -> Actor:
    """Whose token this is"""
    return actor()
