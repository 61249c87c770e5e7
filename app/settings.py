"""Settings, each read from the environment variable LAUREL_<NAME>."""

import logging
import os
import re
from dataclasses import dataclass, field
from datetime import timedelta
from email.errors import HeaderParseError
from email.headerregistry import Address
from email.utils import parseaddr
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import platformdirs
from marshmallow import EXCLUDE, Schema, ValidationError, fields

from app.errors import SetupError

PREFIX = "LAUREL_"
WINDOWS = {unit: timedelta(**{f"{unit}s": 1}) for unit in ("second", "minute", "hour", "day")}
LOG_LEVELS = {"info": logging.INFO, "warning": logging.WARNING, "error": logging.ERROR}
SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Rate:
    count: int
    window: timedelta


@dataclass(frozen=True)
class SmtpServer:
    scheme: str
    host: str
    port: int
    username: str = ""
    password: str = field(default="", repr=False)


@dataclass(frozen=True)
class Settings:
    data_dir: Path = platformdirs.user_data_path("laurel")  # noqa: RUF009
    mongodb_uri: str | None = None
    rate_limit: Rate | None = Rate(60_000, WINDOWS["minute"])
    webhooks_allow_private: bool = False
    console_resets: bool = False
    public_url: str | None = None
    smtp_url: SmtpServer | None = None
    mail_from: Address | None = None
    trusted_proxies: tuple[Network, ...] = ()
    metrics_token: str | None = None
    log_level: int = logging.INFO
    upgrade_ignores: frozenset[str] = frozenset()


def _rate(text: str) -> Rate | None:
    if text.lower() == "off":
        return None
    count, _, unit = text.partition("/")
    if not count.isdecimal() or int(count) == 0 or unit not in WINDOWS:
        raise ValidationError("Write a count per second, minute, hour or day, such as 6000/minute, or off.")
    return Rate(int(count), WINDOWS[unit])


def _origin(text: str) -> str:
    if not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?/?", text.lower()):
        raise ValidationError("Write a scheme and a host with no path, such as https://laurel.example.com.")
    return text.lower().removesuffix("/")


def _smtp_server(text: str) -> SmtpServer:
    problem = ValidationError(
        "Write smtp://, smtp+starttls:// or smtps://, then user:password@ if needed, and host or host:port. "
        "Percent-encode any of /?#@ in the login."
    )
    try:
        parts = urlsplit(text)
        port = parts.port
    except ValueError:
        raise problem from None
    if (
        parts.scheme not in SMTP_PORTS
        or not parts.hostname
        or parts.path.strip("/")
        or parts.query
        or parts.fragment
    ):
        raise problem
    login = unquote(parts.username or ""), unquote(parts.password or "")
    return SmtpServer(parts.scheme, parts.hostname, port or SMTP_PORTS[parts.scheme], *login)


def _sender(text: str) -> Address:
    name, address = parseaddr(text)
    try:
        if address.isascii() and "@" in address:
            return Address(name, addr_spec=address)
    except (ValueError, IndexError, HeaderParseError):
        pass
    raise ValidationError("Write one address, such as Laurel <contests@example.com>.")


def _networks(text: str) -> tuple[Network, ...]:
    try:
        return tuple(ip_network(each, strict=False) for each in text.replace(",", " ").split())
    except ValueError:
        raise ValidationError("Write addresses or networks, such as 127.0.0.1,10.0.0.0/8.") from None


def _log_level(text: str) -> int:
    if text.lower() not in LOG_LEVELS:
        raise ValidationError(f"Write one of {', '.join(LOG_LEVELS)}.")
    return LOG_LEVELS[text.lower()]


class _Environment(Schema):
    data_dir = fields.Function(deserialize=lambda text: Path(text).expanduser().resolve())
    mongodb_uri = fields.String()
    rate_limit = fields.Function(deserialize=_rate)
    webhooks_allow_private = fields.Boolean()
    console_resets = fields.Boolean()
    public_url = fields.Function(deserialize=_origin)
    smtp_url = fields.Function(deserialize=_smtp_server)
    mail_from = fields.Function(deserialize=_sender)
    trusted_proxies = fields.Function(deserialize=_networks)
    metrics_token = fields.Function(deserialize=str.strip)
    log_level = fields.Function(deserialize=_log_level)
    upgrade_ignores = fields.Function(deserialize=lambda text: frozenset(map(str.strip, text.split(","))))


@cache
def settings() -> Settings:
    given = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value
    }
    try:
        values: dict[str, Any] = _Environment(unknown=EXCLUDE).load(given)
    except ValidationError as error:
        name, problems = next(iter(error.messages_dict.items()))
        shown = "wrong" if name == "smtp_url" else repr(given[name])  # It may hold a password.
        raise SetupError(f"{PREFIX}{name.upper()} is {shown}. {problems[0]}") from None
    for name in ("mail_from", "public_url") if "smtp_url" in values else ():
        if name not in values:
            raise SetupError(f"{PREFIX}SMTP_URL is set, and mail also needs {PREFIX}{name.upper()}.")
    return Settings(**values)
