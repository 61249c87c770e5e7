"""Staff logins and their sessions."""

import threading
from datetime import timedelta
from functools import cache
from hashlib import sha256

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from bson import ObjectId
from mongoengine import NotUniqueError

from app.communities.community import Change, change
from app.communities.credentials import Credential, Holder, Issued, issue, revoke
from app.communities.staff import Staff, StaffRole
from app.errors import ConflictError, InvalidError, NotFoundError, UnauthenticatedError
from app.journal.audit import Actor, audit, diff
from app.rules.names import caseless
from app.settings import Rate
from app.storage import quotas
from app.storage.clock import clock
from app.storage.transactions import transact

SESSION_LIFETIME = timedelta(hours=1)
FAILED_LOGINS = Rate(5, timedelta(seconds=300))
USERNAME_LENGTHS = range(1, 101)
PASSWORD_LENGTHS = range(8, 1025)

_hasher = PasswordHasher()
# Each check takes 64 MiB, so a crowd of logins queues.
_hashing = threading.Semaphore(2)


def create_staff(actor: Actor, username: str, password: str, role: StaffRole) -> Staff:
    if len(username) not in USERNAME_LENGTHS or not username.isprintable() or username != username.strip():
        raise InvalidError("A staff username is 1 to 100 printable characters, with no space at either end.")
    password_hash = _hash(password)

    def work() -> Staff:
        audit(actor, "staff.create", username, role=role)
        return Staff(
            community=actor.community,
            username=username,
            username_key=caseless(username),
            role=role,
            password_hash=password_hash,
            created_at=clock.now(),
        ).insert()

    try:
        return transact(work)
    except NotUniqueError:
        raise ConflictError(f"The staff username {username} is taken.", "STAFF_EXISTS") from None


def find_staff(username: str) -> Staff:
    staff = Staff.first(username_key=caseless(username))
    if staff is None:
        raise NotFoundError(f"No staff login is called {username}.", "STAFF_NOT_FOUND")
    return staff


def list_staff(community: ObjectId) -> list[Staff]:
    return list(Staff.each("username_key", community=community))


def disable_staff(actor: Actor, staff: Staff) -> None:
    _update(actor, staff, "staff.disable", disabled_at=clock.now())


def set_role(actor: Actor, staff: Staff, role: StaffRole) -> None:
    """A session holds its role, so the login has to sign in again."""
    _update(actor, staff, "staff.role", {"changes": diff({"role": staff.role}, {"role": role})}, role=role)


def set_password(actor: Actor, staff: Staff, password: str) -> None:
    """Also lets a disabled login back in."""
    _update(actor, staff, "staff.password", password_hash=_hash(password), disabled_at=None)


def log_in(username: str, password: str, address: str, lifetime: timedelta = SESSION_LIFETIME) -> Issued:
    """Failures count for each pair of username and client address, so that nobody locks out another."""
    throttle = "login:" + sha256(f"{address}/{caseless(username)}".encode()).hexdigest()
    quotas.check(throttle, FAILED_LOGINS)
    staff = Staff.first(username_key=caseless(username), disabled_at=None)
    if not _matches(staff.password_hash if staff else _decoy_hash(), password) or staff is None:
        quotas.spend(throttle, FAILED_LOGINS)
        raise _refused()
    # Of guesses sent in parallel, one that finishes after the last allowed failure learns nothing either.
    quotas.check(throttle, FAILED_LOGINS)
    quotas.forget(throttle)
    return transact(lambda: _open_session(staff, lifetime))


def log_out(session: Credential, everywhere: bool = False) -> None:
    which = {"holder": Holder.STAFF, "subject": session.subject} if everywhere else {"id": session.id}
    change(session.community, lambda changing: revoke(session.community, changing.now, **which))


def _open_session(staff: Staff, lifetime: timedelta) -> Issued:
    # A write, so that a session cannot slip past a new password or a disabling that is under way.
    unchanged = Staff.objects(id=staff.id, password_hash=staff.password_hash, disabled_at=None)
    if not unchanged.update(inc__logins=1):
        raise _refused()
    return issue(
        Credential(
            community=staff.community,
            holder=Holder.STAFF,
            name=staff.username,
            subject=str(staff.id),
            role=staff.role.value,
            expires_at=clock.now() + lifetime,
        )
    )


def _update(
    actor: Actor, staff: Staff, action: str, details: dict[str, object] | None = None, **fields: object
) -> None:
    def work(changing: Change) -> None:
        Staff.objects(id=staff.id).update(**fields)
        revoke(staff.community, changing.now, holder=Holder.STAFF, subject=str(staff.id))
        audit(actor, action, staff.username, **details or {})

    change(staff.community, work)


def _hash(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise InvalidError("A password is 8 to 1,024 characters long.")
    return _hasher.hash(password)


def _matches(password_hash: str, password: str) -> bool:
    try:
        with _hashing:
            return _hasher.verify(password_hash, password)
    except VerificationError:
        return False


@cache
def _decoy_hash() -> str:
    """Checked for an unknown username, so that the time taken does not tell which usernames exist."""
    return _hasher.hash("no such login")


def _refused() -> UnauthenticatedError:
    return UnauthenticatedError("The username or the password is wrong.", "LOGIN_FAILED")
