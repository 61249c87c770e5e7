"""Which texts are web addresses, and which are email addresses."""

import re
from urllib.parse import urlsplit

# Without quotes, comments and the old routing signs, by which two programs can read one address differently.
_LOCAL_PART = re.compile(r"(?!.*=\?)[\w#$&'*+/=?^`{|}~-]+(\.[\w#$&'*+/=?^`{|}~-]+)*", re.ASCII)
DOMAIN = r"(?:[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?\.)+[A-Za-z][A-Za-z0-9-]+"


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


def mailbox(text: str) -> str | None:
    """An email address as mail servers take it. None if it is not plainly one address."""
    local, _, host = text.rpartition("@")
    try:
        domain = host.encode("idna").decode()
    except UnicodeError:
        return None
    return f"{local}@{domain}" if _LOCAL_PART.fullmatch(local) and re.fullmatch(DOMAIN, domain) else None


def inbox_of(address: str) -> str:
    """The same for the spellings that large providers deliver to one person."""
    local, _, domain = address.lower().rpartition("@")
    return f"{local.partition('+')[0].replace('.', '')}@{domain}"
