"""Where Discord and Slack take a message, and what their refusals mean."""

import re
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from app.actions.webhooks.chat import for_discord, for_slack
from app.journal.outbox import MessageFormat
from app.queries.viewers.announcements import Announcement

LONGEST_REASON = 200

_DISCORD_API = re.compile(r"^/api(/v[0-9]+)?/webhooks/")
_SLACK_ERROR = re.compile(rb"[a-z_]{1,100}")


class Service(NamedTuple):
    """As it stands, a receiver of Standard Webhooks."""

    write: Callable[[Announcement], dict[str, object]] | None = None
    address: Callable[[str], str] = str
    reason_in: Callable[[bytes], str | None] | None = None
    gone: tuple[int, ...] = (HTTPStatus.GONE,)
    """After one of these, no message to that address can succeed."""
    malformed: tuple[int, ...] = ()
    """After one of these, that message cannot."""


class _DiscordError(msgspec.Struct):
    message: str


def _discord_address(url: str) -> str:
    """The address that Discord hands out has no version, and there `Retry-After` is in milliseconds.

    Without `wait`, Discord answers 204 even for a message that it then drops.
    """
    parts = urlsplit(url)
    others = [each for each in parts.query.split("&") if each and each.partition("=")[0] != "wait"]
    path = _DISCORD_API.sub("/api/v10/webhooks/", parts.path)
    return parts._replace(path=path, query="&".join([*others, "wait=true"])).geturl()


def _discord_reason(body: bytes) -> str | None:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        message = msgspec.json.decode(body, type=_DiscordError).message
        return "".join(filter(str.isprintable, message))[:LONGEST_REASON] or None
    return None


def _slack_reason(body: bytes) -> str | None:
    code = _SLACK_ERROR.fullmatch(body.strip())
    return code[0].decode() if code else None


SERVICES = {
    MessageFormat.JSON: Service(),
    MessageFormat.DISCORD: Service(
        for_discord,
        _discord_address,
        _discord_reason,
        gone=(HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND, HTTPStatus.GONE),
        malformed=(HTTPStatus.BAD_REQUEST,),
    ),
    MessageFormat.SLACK: Service(
        for_slack,
        reason_in=_slack_reason,
        gone=(HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE),
        malformed=(HTTPStatus.BAD_REQUEST,),
    ),
}
