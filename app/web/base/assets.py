"""Stylesheets, scripts and icons, from the `static` folder of each package of pages."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from flask import Response, request, send_from_directory

PREFIX = "/assets"
_WEB = Path(__file__).parent.parent
_AN_HOUR, _A_YEAR = 3_600, 365 * 86_400


@cache
def asset(package: str, name: str) -> str:
    """The address changes with the content, so browsers may keep what they fetched."""
    digest = sha256((_WEB / package / "static" / name).read_bytes()).hexdigest()[:10]
    return f"{PREFIX}/{package}/{name}?v={digest}"


def send_asset(package: str, name: str) -> Response:
    # Other sites name the embed's script without a version.
    max_age = _A_YEAR if "v" in request.args else _AN_HOUR
    response = send_from_directory(_WEB, f"{package}/static/{name}", max_age=max_age)
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
