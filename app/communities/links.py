"""The codes in members' links. Only a hash of each is stored, and none is a credential by itself."""

import secrets
from datetime import datetime, timedelta
from enum import StrEnum

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField, StringField

from app.communities.credentials import Permission, digest_of, named_in
from app.errors import UnauthenticatedError
from app.storage.clock import clock
from app.storage.documents import Stored, value_field

PAGES = "/c"
PERSONAL_DAYS, MOST_DAYS = 14, 366


class Purpose(StrEnum):
    PERSONAL = "personal"
    """It works on each of a member's devices, until it expires."""
    SIGN_IN = "sign-in"
    SIGN_UP = "sign-up"
    STOP_MAIL = "stop-mail"
    """It signs nobody in."""


class Link(Stored):
    community: ObjectId = ObjectIdField(required=True)
    purpose: Purpose = value_field(Purpose, required=True)
    digest: str = StringField(required=True)
    member: str | None = StringField()
    sign_up: ObjectId | None = ObjectIdField()
    mailed_to: str | None = StringField()
    """It stops working once that is no longer the member's address."""
    withheld: tuple[Permission, ...] = value_field(tuple[Permission, ...], default=())
    """From its sessions, as from a member token."""
    expires_at: datetime = DateTimeField(required=True)
    used_at: datetime | None = DateTimeField()

    meta = {
        "collection": "links",
        "indexes": [
            {"fields": ["community", "digest"], "unique": True},
            ("community", "member"),
            {"fields": ["sign_up"], "sparse": True},
            {"fields": ["expires_at"], "expireAfterSeconds": 0},
        ],
    }

    def new_code(self, lifetime: timedelta) -> str:
        """It names the community, and cannot be read again. The caller stores the link."""
        code = f"laurel_link_{self.community}_{secrets.token_hex(20)}"
        self.digest, self.expires_at = digest_of(code), clock.now() + lifetime
        return code

    def issue(self, lifetime: timedelta) -> str:
        code = self.new_code(lifetime)
        self.insert()
        return code


def find_link(code: str, *purposes: Purpose) -> Link:
    _, community = named_in(code)
    link = Link.first(community=community, digest=digest_of(code)) if community else None
    if link is None or link.purpose not in purposes or link.expires_at <= clock.now():
        raise invalid_link()
    return link


def invalid_link() -> UnauthenticatedError:
    return UnauthenticatedError("This link is unknown, used or expired. Ask for a new one.", "LINK_INVALID")


def page_address(site: str, community: ObjectId, slug: str | None = None, code: str | None = None) -> str:
    """A campaign's page, or else the member's home. Browsers send a fragment to no server."""
    page = "/".join(filter(None, (site.removesuffix("/") + PAGES, str(community), slug)))
    return f"{page}#code={code}" if code else page
