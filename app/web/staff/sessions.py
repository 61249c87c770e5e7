"""Who is signed in, and whether a request truly comes from them."""

import hmac
import secrets
from dataclasses import dataclass

from bson import ObjectId
from flask import Response, g, request

from app.communities.community import Community
from app.communities.credentials import Credential, Holder
from app.communities.staff import StaffRole
from app.errors import ForbiddenError, UnauthenticatedError
from app.http.callers import admit_caller
from app.journal.audit import Actor

PREFIX = "/staff"
SESSION_COOKIE = "laurel_session"
READING = ("GET", "HEAD", "OPTIONS")
FOR_SCOREKEEPERS = ("staff.self_reports", "staff.grid")


@dataclass(frozen=True)
class Session:
    credential: Credential
    community: Community
    secret: str

    @property
    def is_admin(self) -> bool:
        return self.credential.role == StaffRole.ADMIN

    @property
    def is_scorekeeper(self) -> bool:
        return self.credential.role == StaffRole.SCOREKEEPER

    @property
    def keeps_score(self) -> bool:
        return self.is_admin or self.is_scorekeeper


def admit_staff() -> None:
    """Runs before every page but signing in and out, so that no view can forget a check."""
    if open_session().is_scorekeeper:
        if request.blueprint not in FOR_SCOREKEEPERS:
            raise ForbiddenError(
                "Your login is a scorekeeper's, which only reviews reports and types scores."
            )
    elif request.method not in READING:
        require_admin()


def open_session() -> Session:
    secret = request.cookies.get(SESSION_COOKIE, "")
    credential = admit_caller(secret).credential
    if credential.holder is not Holder.STAFF:
        raise UnauthenticatedError("The console takes a staff login.")
    g.staff_session = Session(credential, Community.one(id=credential.community), secret)
    if request.method not in READING:
        require_own_form(secret)
    return session()


def session() -> Session:
    opened: Session = g.staff_session
    return opened


def session_if_any() -> Session | None:
    return session() if "staff_session" in g else None


def community() -> ObjectId:
    return session().community.id


def actor() -> Actor:
    return session().credential.actor


def require_admin() -> None:
    if not session().is_admin:
        raise ForbiddenError("Your login is a viewer's, which only reads. Ask an admin to make this change.")


def form_token(secret: str) -> str:
    """Another site cannot read the cookie that holds `secret`, and so cannot work this out."""
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def page_token(secret: str) -> str:
    """With a nonce, by which `repeats.py` knows a form that comes twice."""
    return f"{form_token(secret)}.{secrets.token_hex(12)}"


def require_own_form(secret: str) -> None:
    sent = request.form.get("token", "").partition(".")[0]
    has_token = hmac.compare_digest(sent.encode(), form_token(secret).encode())
    # A sibling domain can plant a cookie, and so know its token; only the browser can tell on it.
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if not (secret and has_token) or is_foreign:
        raise ForbiddenError(
            "This form is out of date, or came from another site. Go back to its page and try again."
        )


def set_cookie(response: Response, name: str, value: str | None) -> Response:
    """It lasts until the browser closes. A value of None removes it."""
    response.set_cookie(
        name,
        value or "",
        max_age=0 if value is None else None,
        path=PREFIX,
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response
