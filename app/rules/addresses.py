"""Which texts are web addresses."""

import re
from urllib.parse import urlsplit


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and has_host and " " not in text


def origin_of(text: str) -> str | None:
    """A site as browsers send it in `Origin`. None if the text names less than that, or more."""
    if not is_web_address(text):
        return None
    parts = urlsplit(text)
    try:
        host = (parts.hostname or "").encode("idna").decode()
    except UnicodeError:
        return None
    is_bare = parts.path in ("", "/") and not (parts.query or parts.fragment or "@" in parts.netloc)
    if not (is_bare and re.fullmatch(r"[a-z0-9_.:-]+", host)):
        return None
    port = "" if parts.port in (None, 443 if parts.scheme == "https" else 80) else f":{parts.port}"
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"
