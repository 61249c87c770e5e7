"""`laurel community` and `laurel key`."""

from datetime import datetime

import click

from app.actions.communities.keys import create_key, list_keys, revoke_key
from app.actions.communities.setup import create_community
from app.cli.common import (
    Checked,
    community_option,
    json_option,
    operator_of,
    report,
    report_rows,
    use_database,
)
from app.communities.community import Community
from app.communities.credentials import Credential, Holder, Permission
from app.errors import NotFoundError
from app.http.fields import Instant, Text
from app.journal.audit import Actor
from app.storage.documents import object_id

NAME = Checked("name", Text(1, 100))


@click.group()
def community() -> None:
    """Create and list communities."""


@community.command("create")
@click.argument("name", type=NAME)
@json_option
def new_community(name: str, as_json: bool) -> None:
    """Create a community, with a key that has every permission."""
    use_database()
    created = create_community(name)
    issued = create_key(Actor.operator(created.id), Permission, "First key")
    report({"communityId": created.id, "apiKey": issued.secret}, as_json)


@community.command("list")
@json_option
def all_communities(as_json: bool) -> None:
    """List communities."""
    use_database()
    rows = [
        {"communityId": each.id, "name": each.name, "createdAt": each.created_at}
        for each in Community.each("id")
    ]
    report_rows(rows, as_json)


@click.group()
def key() -> None:
    """Create, list and revoke API keys."""


@key.command("create")
@community_option
@click.option(
    "--permission",
    "permissions",
    required=True,
    multiple=True,
    type=click.Choice([each.value for each in Permission]),
)
@click.option("--name", type=NAME, help="What the key is for.")
@click.option("--expires-at", type=Checked("time", Instant()), help="Such as 2027-01-01T00:00:00Z.")
@click.option("--owner", type=NAME, help="The app or server whose game boards it reads and writes.")
@json_option
def new_key(
    community: str,
    permissions: tuple[str, ...],
    name: str | None,
    expires_at: datetime | None,
    owner: str | None,
    as_json: bool,
) -> None:
    """Create an API key. It is shown this once."""
    issued = create_key(operator_of(community), map(Permission, permissions), name or "", expires_at, owner)
    report({"apiKey": issued.secret, "keyId": issued.credential.id}, as_json)


@key.command("list")
@community_option
@json_option
def all_keys(community: str, as_json: bool) -> None:
    """List a community's API keys."""
    rows = [
        {
            "keyId": each.id,
            "name": each.name,
            "endsWith": each.hint,
            "owner": each.subject,
            "expiresAt": each.expires_at,
            "revokedAt": each.revoked_at,
            "permissions": each.permissions,
        }
        for each in list_keys(operator_of(community).community)
    ]
    report_rows(rows, as_json)


@key.command("revoke")
@click.argument("key_id")
@click.option("--community", metavar="ID", help="Refuse unless the key is this community's.")
@json_option
def revoke(key_id: str, community: str | None, as_json: bool) -> None:
    """Revoke an API key by its id. It fails from the next request on."""
    if community:
        actor = operator_of(community)
    else:
        use_database()
        found = (
            Credential.first(id=identifier, holder=Holder.KEY) if (identifier := object_id(key_id)) else None
        )
        if found is None:
            raise NotFoundError("No API key has that id; `laurel key list` shows the ids.")
        actor = Actor.operator(found.community)
    revoke_key(actor, key_id)
    report({"revoked": key_id}, as_json)


COMMANDS = (community, key)
