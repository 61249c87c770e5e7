"""Settings, each read from the environment variable LAUREL_<NAME>."""

import os
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from marshmallow import EXCLUDE, Schema, ValidationError, fields

from app.errors import SetupError

PREFIX = "LAUREL_"
WINDOWS = {unit: timedelta(**{f"{unit}s": 1}) for unit in ("second", "minute", "hour", "day")}


@dataclass(frozen=True)
class Rate:
    count: int
    window: timedelta


@dataclass(frozen=True)
class Settings:
    data_dir: Path = platformdirs.user_data_path("laurel")  # noqa: RUF009
    mongodb_uri: str | None = None
    rate_limit: Rate | None = Rate(60_000, WINDOWS["minute"])
    webhooks_allow_private: bool = False
    console_resets: bool = False
    public_url: str | None = None


def _rate(text: str) -> Rate | None:
    if text.lower() == "off":
        return None
    count, _, unit = text.partition("/")
    if not count.isdecimal() or int(count) == 0 or unit not in WINDOWS:
        raise ValidationError("Write a count per second, minute, hour or day, such as 6000/minute, or off.")
    return Rate(int(count), WINDOWS[unit])


class _Environment(Schema):
    data_dir = fields.Function(deserialize=lambda text: Path(text).expanduser().resolve())
    mongodb_uri = fields.String()
    rate_limit = fields.Function(deserialize=_rate)
    webhooks_allow_private = fields.Boolean()
    console_resets = fields.Boolean()
    public_url = fields.Url(schemes={"http", "https"}, require_tld=False)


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
        raise SetupError(f"{PREFIX}{name.upper()} is {given[name]!r}. {problems[0]}") from None
    return Settings(**values)
