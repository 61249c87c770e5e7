"""What `laurel serve` sets up on a first start, and what it prints."""

import secrets
from dataclasses import dataclass, field

from app.actions.communities.keys import create_key
from app.actions.communities.setup import create_community
from app.actions.communities.staff import create_staff
from app.communities.community import Community
from app.communities.credentials import Permission
from app.communities.staff import Staff, StaffRole
from app.journal.audit import Actor
from app.storage.leases import lease
from fixtures.demo import add_demo

FIRST_NAME, DEMO_NAME = "My community", "Demo community"


@dataclass(frozen=True)
class Founding:
    """A new community, with secrets that cannot be read again."""

    community: str
    api_key: str
    username: str
    password: str
    demo: dict[str, str] = field(default_factory=dict)


def found_if_needed(with_demo: bool) -> Founding | None:
    """The demo gets a community of its own, so that it never mixes with real members."""
    with lease("first-start") as is_mine:
        if not is_mine or (Community.first(name=DEMO_NAME) if with_demo else Community.first()):
            return None
        actor = Actor.operator(create_community(DEMO_NAME if with_demo else FIRST_NAME).id)
        api_key = create_key(actor, Permission, "First key").secret
        username = f"admin-{secrets.token_hex(2)}" if Staff.first(username_key="admin") else "admin"
        password = secrets.token_hex(10)
        create_staff(actor, username, password, StaffRole.ADMIN)
        return Founding(
            str(actor.community), api_key, username, password, add_demo(actor) if with_demo else {}
        )


def greeting(address: str, founding: Founding | None) -> str:
    lines = [
        f"Laurel is serving at {address}",
        *_table({"Staff console": f"{address}/staff", "API documentation": f"{address}/docs"}),
    ]
    if founding is None:
        hint = "Credentials were shown at the first start. For new ones: laurel key create, staff password."
        return "\n".join([*lines, "", hint, ""])
    links = {label: address + text if text.startswith("/") else text for label, text in founding.demo.items()}
    credentials = {
        "Community id": founding.community,
        "API key": founding.api_key,
        "Staff username": founding.username,
        "Staff password": founding.password,
    }
    path = "/v1/leaderboards/weekly-xp/standings?limit=3" if founding.demo else "/v1/leaderboards"
    request = f"  curl -H 'Authorization: Bearer {founding.api_key}' '{address}{path}'"
    return "\n".join(
        [
            *lines,
            *_table(links),
            "",
            "Keep these; they are shown once:",
            *_table(credentials),
            "",
            "Try:",
            request,
            "",
        ]
    )


def _table(values: dict[str, str]) -> list[str]:
    return [f"  {label:<18}  {value}" for label, value in values.items()]
