"""Requests as their clients sent them, though a proxy stands between."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from app.settings import Network, settings


def behind_proxies(application: WSGIApplication) -> WSGIApplication:
    """Gives the application the client's own address, and the scheme and host that the public sees."""

    def corrected(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        proxies, public_url = settings().trusted_proxies, settings().public_url
        if proxies and _is_trusted(environ.get("REMOTE_ADDR", ""), proxies):
            environ["REMOTE_ADDR"] = _client(environ, proxies)
            scheme = environ.get("HTTP_X_FORWARDED_PROTO", "").rpartition(",")[2].strip().lower()
            if scheme in ("http", "https"):
                environ["wsgi.url_scheme"] = scheme
        if public_url:
            environ["wsgi.url_scheme"], environ["HTTP_HOST"], *_ = urlsplit(public_url)
        return application(environ, start_response)

    return corrected


def _client(environ: WSGIEnvironment, proxies: tuple[Network, ...]) -> str:
    """Each proxy appends its peer. Whatever stands before the last stranger is that stranger's own word."""
    client: str = environ["REMOTE_ADDR"]
    for hop in reversed(environ.get("HTTP_X_FORWARDED_FOR", "").split(",")):
        if (address := _address(hop.strip())) is None:
            break
        client = str(address)
        if not _is_trusted(client, proxies):
            break
    return client


@lru_cache(maxsize=4_096)
def _is_trusted(text: str, proxies: tuple[Network, ...]) -> bool:
    address = _address(text)
    return address is not None and any(address in network for network in proxies)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    # Some proxies add the port: 203.0.113.7:4711, or [2001:db8::7]:4711.
    has_port = text.count(":") == 1 or "]:" in text
    try:
        address = ip_address((text.rpartition(":")[0] if has_port else text).strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
