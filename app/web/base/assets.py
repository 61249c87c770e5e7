"""Stylesheets, scripts and icons, from the `static` folder of each package of pages."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from flask import Response, send_from_directory

PREFIX = "/assets"
_WEB = Path(__file__).parent.parent
_A_YEAR = 365 * 86_400


@cache
def asset(package: str, name: str) -> str:
    """The address changes with the content, so browsers may keep what they fetched."""
    digest = sha256((_WEB / package / "static" / name).read_bytes()).hexdigest()[:10]
    return f"{PREFIX}/{package}/{name}?v={digest}"


def send_asset(package: str, name: str) -> Response:
    response = send_from_directory(_WEB, f"{package}/static/{name}", max_age=_A_YEAR)
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
