"""Who may call a console route: staff alone, and only admins may write."""

from flask import g

from app.boards.catalog import Catalog, catalog
from app.communities.credentials import Caller, Holder
from app.communities.staff import StaffRole
from app.errors import ForbiddenError, UnauthenticatedError
from app.http.callers import admit_caller, bearer_token
from app.http.guards import guard
from app.journal.audit import Actor


def _check_login() -> None:
    g.caller = admit_caller(bearer_token() or "")
    if _caller().credential.holder is not Holder.STAFF:
        raise UnauthenticatedError("This needs a staff login.")


def _check_staff() -> None:
    _check_login()
    if actor().role == StaffRole.SCOREKEEPER:
        raise ForbiddenError("this needs the admin or the viewer role")


def _check_admin() -> None:
    _check_staff()
    if actor().role != StaffRole.ADMIN:
        raise ForbiddenError("this needs the admin role")


any_login = guard(_check_login, 401, 429)
reading_role = guard(_check_staff, 401, 403, 429)
admin_only = guard(_check_admin, 401, 403, 429)


def actor() -> Actor:
    return _caller().credential.actor


def boards() -> Catalog:
    return catalog(actor().community, _caller().version)


def _caller() -> Caller:
    caller: Caller = g.caller
    return caller
