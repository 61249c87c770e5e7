"""`laurel staff`."""

import sys

import click

from app.actions.communities.staff import create_staff, disable_staff, find_staff, list_staff, set_password
from app.cli.common import (
    Checked,
    community_option,
    json_option,
    operator_of,
    report,
    report_rows,
    use_database,
)
from app.communities.staff import Staff, StaffRole
from app.errors import NotFoundError
from app.http.fields import Text
from app.journal.audit import Actor

username_argument = click.argument("username", type=Checked("username", Text(1, 100)))
stdin_option = click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
within_option = click.option("--community", metavar="ID", help="Refuse unless the login is this community's.")


@click.group()
def staff() -> None:
    """Manage staff logins."""


@staff.command()
@username_argument
@community_option
@click.option("--role", required=True, type=click.Choice([each.value for each in StaffRole]))
@stdin_option
@json_option
def create(username: str, community: str, role: str, password_stdin: bool, as_json: bool) -> None:
    """Create a staff login."""
    secret = _password(password_stdin)
    report(_described(create_staff(operator_of(community), username, secret, StaffRole(role))), as_json)


@staff.command("list")
@community_option
@json_option
def all_staff(community: str, as_json: bool) -> None:
    """List a community's staff logins."""
    report_rows([_described(each) for each in list_staff(operator_of(community).community)], as_json)


@staff.command()
@username_argument
@within_option
@json_option
def disable(username: str, community: str | None, as_json: bool) -> None:
    """Disable a login, and end its sessions."""
    login = _find(username, community)
    disable_staff(Actor.operator(login.community), login)
    report(_described(find_staff(username)), as_json)


@staff.command()
@username_argument
@within_option
@stdin_option
@json_option
def password(username: str, community: str | None, password_stdin: bool, as_json: bool) -> None:
    """Set a new password. It ends the login's sessions, and lets a disabled login back in."""
    secret = _password(password_stdin)
    login = _find(username, community)
    set_password(Actor.operator(login.community), login, secret)
    report(_described(find_staff(username)), as_json)


def _find(username: str, community: str | None) -> Staff:
    use_database()
    login = find_staff(username)
    if community not in (None, str(login.community)):
        raise NotFoundError(f"That community has no staff login called {username}.")
    return login


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.read().removesuffix("\n").removesuffix("\r")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _described(login: Staff) -> dict[str, object]:
    return {
        "username": login.username,
        "role": login.role,
        "communityId": login.community,
        "disabledAt": login.disabled_at,
    }


COMMANDS = (staff,)
