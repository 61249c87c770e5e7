from flask import Flask

from app.api.campaigns import (
    community,
    draws,
    entries,
    entry_requests,
    events,
    imports,
    leaderboards,
    members,
    outdated,
    payouts,
    periods,
    self_reports,
    sessions,
    standings,
    teams,
    vouchers,
    wallets,
    webhooks,
)
from app.api.campaigns.envelope import ErrorSchema, render_failure
from app.api.campaigns.examples import EXAMPLES
from app.http.surfaces import Surface, register_api

DESCRIPTION = ("Laurel campaigns", "/openapi.json")
MODULES = (
    leaderboards,
    entries,
    entry_requests,
    standings,
    teams,
    periods,
    outdated,
    draws,
    payouts,
    vouchers,
    events,
    self_reports,
    imports,
    members,
    sessions,
    wallets,
    community,
    webhooks,
)


def register(app: Flask) -> None:
    register_api(app, DESCRIPTION, [module.routes for module in MODULES], ErrorSchema, EXAMPLES)


# The empty prefix makes this the shape of failures that no other surface claims.
SURFACE = Surface(("", "/v1"), register, render_failure, DESCRIPTION)
