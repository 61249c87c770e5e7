"""One signed POST to a webhook's address, which must be on the public internet."""

import ipaddress
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from http import HTTPStatus
from importlib.metadata import version
from types import UnionType

import urllib3
from standardwebhooks.webhooks import Webhook as Signer
from urllib3.util.ssl_match_hostname import CertificateError
from werkzeug.http import parse_date

from app.journal.outbox import RETRY_FOR, Attempt
from app.settings import settings
from app.storage.clock import clock

TIMEOUT = urllib3.Timeout(connect=5, read=10)
LONGEST_REFUSAL = 4_096
_Reply = tuple[urllib3.BaseHTTPResponse, bytes]
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# The first that fits. To urllib3, a refused connection is a kind of timeout.
_FAILURES: tuple[tuple[type | UnionType, str], ...] = (
    (socket.gaierror | UnicodeError, "The address's host name could not be found."),
    (urllib3.exceptions.NewConnectionError, "The receiver refused the connection, or could not be reached."),
    (urllib3.exceptions.TimeoutError, "The receiver did not answer in time."),
    (CertificateError, "The receiver's certificate is for another host name."),
    (ssl.SSLError, "No secure connection could be made. Check that the receiver takes HTTPS."),
    (object, "The receiver hung up, or did not answer in HTTP."),
)


class RefusedAddressError(OSError):
    pass


def post_signed(
    url: str,
    secrets: Sequence[str],
    message_id: str,
    body: str,
    now: datetime,
    reason_in: Callable[[bytes], str | None] | None = None,
) -> Attempt:
    """Only with `reason_in` is any of a refusal's body read."""
    headers = {
        "content-type": "application/json",
        "user-agent": f"Laurel/{version('laurel-leaderboards')}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Signer(secret).sign(message_id, now, body) for secret in secrets),
    }
    try:
        reply, refusal = _post(urllib3.util.parse_url(url), body.encode(), headers, reason_in is not None)
    except (OSError, UnicodeError, urllib3.exceptions.HTTPError) as error:
        return Attempt(now, error=_in_words(error))
    retry_at = _retry_at(reply.headers.get("retry-after", "").strip())
    return Attempt(now, reply.status, retry_at=retry_at, reason=reason_in(refusal) if reason_in else None)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        tunnelled = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or tunnelled:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def _in_words(error: BaseException) -> str:
    cause = error.args[0] if isinstance(error, urllib3.exceptions.SSLError) else error
    if isinstance(cause, RefusedAddressError):
        return str(cause)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"The receiver's certificate is not trusted: {cause.verify_message.rstrip('.')}."
    return next(sentence for kind, sentence in _FAILURES if isinstance(cause, kind))


def _retry_at(header: str) -> datetime | None:
    """`Retry-After` holds seconds or a date. More than a day counts as a day, and nonsense as nothing."""
    now = clock.now()
    if header.isascii() and header.isdigit():
        return now + timedelta(seconds=min(float(header), RETRY_FOR.total_seconds()))
    with suppress(OverflowError):
        if date := parse_date(header):
            return min(max(date, now), now + RETRY_FOR)
    return None


def _post(url: urllib3.util.Url, body: bytes, headers: dict[str, str], reads_refusal: bool) -> _Reply:
    """Connects to the very address that it has checked, so a name cannot change its answer in between."""
    host = (url.host or "").strip("[]")
    port = url.port or (443 if url.scheme == "https" else 80)
    *others, last = _allowed_addresses(host, port)
    headers = headers | {"host": url.netloc or host}

    def send(address: str) -> _Reply:
        pool = (
            urllib3.HTTPSConnectionPool(address, port, server_hostname=host, assert_hostname=host)
            if url.scheme == "https"
            else urllib3.HTTPConnectionPool(address, port)
        )
        with pool:
            response = pool.request(
                "POST", url.request_uri, body=body, headers=headers,
                timeout=TIMEOUT, retries=False, redirect=False, preload_content=False,
            )  # fmt: skip
            refusal = b""
            if reads_refusal and response.status >= HTTPStatus.BAD_REQUEST:
                # One read, so that a receiver cannot hold the job by trickling. The status stands anyway.
                with suppress(OSError, urllib3.exceptions.HTTPError):
                    refusal = response.read1(LONGEST_REFUSAL)
            response.close()
            return response, refusal

    for address in others[:2]:
        with suppress(urllib3.exceptions.ConnectTimeoutError):
            return send(address)
    return send(last)


def _allowed_addresses(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(address[0]) for *_, address in found))
    if not settings().webhooks_allow_private and not all(map(is_public, addresses)):
        raise RefusedAddressError(
            f"Refused: {host} is a private, loopback or link-local address. "
            "LAUREL_WEBHOOKS_ALLOW_PRIVATE=on allows those."
        )
    return addresses
