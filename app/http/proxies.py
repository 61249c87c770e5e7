"""Requests as their clients sent them, though a proxy stands between."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from app.settings import Network, settings

# Only the end of X-Forwarded-For is written by our own proxies.
LONGEST_CHAIN = 1_000


def behind_proxies(application: WSGIApplication) -> WSGIApplication:
    """Gives the application the client's own address, and the scheme and host that the public sees."""

    def corrected(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        proxies, public_url = settings().trusted_proxies, settings().public_url
        peer, chain = environ.get("REMOTE_ADDR", ""), environ.get("HTTP_X_FORWARDED_FOR", "")
        if proxies and (client := _client(peer, chain[-LONGEST_CHAIN:], proxies)):
            environ["REMOTE_ADDR"] = client
            scheme = environ.get("HTTP_X_FORWARDED_PROTO", "").rpartition(",")[2].strip().lower()
            if scheme in ("http", "https"):
                environ["wsgi.url_scheme"] = scheme
        if public_url:
            environ["wsgi.url_scheme"], environ["HTTP_HOST"], *_ = urlsplit(public_url)
        return application(environ, start_response)

    return corrected


@lru_cache(maxsize=4_096)
def _client(peer: str, chain: str, proxies: tuple[Network, ...]) -> str | None:
    """None if the peer is no trusted proxy.

    Each proxy appends its own peer, so whatever stands before the last stranger is that stranger's word.
    """

    def is_trusted(address: IPv4Address | IPv6Address | None) -> bool:
        return address is not None and any(address in network for network in proxies)

    if not is_trusted(client := _address(peer)):
        return None
    for hop in reversed(chain.split(",")):
        if not is_trusted(client) or (earlier := _address(hop.strip())) is None:
            break
        client = earlier
    return str(client)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    # Some proxies add the port: 203.0.113.7:4711, or [2001:db8::7]:4711.
    has_port = text.count(":") == 1 or "]:" in text
    try:
        address = ip_address((text.rpartition(":")[0] if has_port else text).strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
