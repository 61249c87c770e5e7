"""What is known of a caller with no credential, and how often one may have mail sent."""

from datetime import timedelta
from ipaddress import ip_network

from flask import request

from app.rules.addresses import inbox_of
from app.settings import Rate
from app.storage import quotas
from app.storage.documents import derived_id
from app.storage.outages import prompt_in_outage

FOR_AN_ADDRESS = Rate(5, timedelta(hours=1))
# A whole office may scan one poster from behind one address.
FOR_A_CLIENT = Rate(150, timedelta(minutes=15))
LONGEST_LANGUAGE = 35


@prompt_in_outage
def count_client() -> None:
    client = request.remote_addr or ""
    # Whoever has one IPv6 address has its whole network.
    if ":" in client and "." not in client:
        client = str(ip_network(f"{client.partition('%')[0]}/64", strict=False))
    quotas.spend(f"door:{client}", FOR_A_CLIENT)


@prompt_in_outage
def count_address(address: str) -> None:
    """In all communities together, and whether or not it is a member's."""
    quotas.spend(f"inbox:{derived_id(inbox_of(address))}", FOR_AN_ADDRESS)


def asked_language() -> str | None:
    tag = request.accept_languages.best
    return tag[:LONGEST_LANGUAGE] if tag and tag.replace("-", "").isalnum() else None
