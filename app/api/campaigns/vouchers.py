"""Voucher pools. No reply here holds a code."""

from typing import Any

from marshmallow import fields

from app.actions.payouts.vouchers import (
    LONGEST_CODE,
    MOST_CODES_AT_ONCE,
    confirm_unused,
    empty_pool,
    fill_pool,
)
from app.api.campaigns.access import actor, requires
from app.api.campaigns.envelope import PageQuery, Paging, Reply, Routes
from app.communities.credentials import Permission
from app.http.campaign_settings.prizes import pool_name
from app.http.fields import Items, Schema, Text
from app.queries.prizes.to_send import Stock, stocks
from app.results.vouchers import unknown_pool
from app.storage.clock import clock

routes = Routes("Vouchers", __name__, url_prefix="/v1/voucher-pools")


class CodesSchema(Schema):
    name = pool_name(required=True)
    codes = Items(Text(1, LONGEST_CODE), MOST_CODES_AT_ONCE, required=True)


class UnusedCodesSchema(Schema):
    codes = Items(Text(1, LONGEST_CODE), MOST_CODES_AT_ONCE, required=True)


class PoolSchema(Schema):
    name = fields.String(required=True)
    available = fields.Integer(required=True)
    issued = fields.Integer(required=True)
    owed = fields.Integer(required=True, metadata={"description": "Codes that winners have yet to be given."})
    setAside = fields.Integer(
        required=True, metadata={"description": "Free in a restored backup, and not yet confirmed as unused."}
    )
    isLow = fields.Boolean(required=True)


class FilledPoolSchema(PoolSchema):
    added = fields.Integer(required=True)
    duplicates = fields.Integer(
        required=True, metadata={"description": "Skipped, since some pool has or had them."}
    )


class ConfirmedPoolSchema(PoolSchema):
    confirmed = fields.Integer(required=True)
    skipped = fields.Integer(required=True, metadata={"description": "Not set aside in this pool."})


@routes.post("")
@requires(Permission.PAYOUTS)
@routes.body(CodesSchema)
@routes.replies(FilledPoolSchema, "Fill voucher pool success.", 201)
def fill(body: dict[str, Any]) -> dict[str, object]:
    """Make a pool, or add codes to the one of that name"""
    pool, added, duplicates = fill_pool(actor(), body["name"], body["codes"])
    return _named(pool.name) | {"added": added, "duplicates": duplicates}


@routes.get("")
@requires(Permission.PAYOUTS)
@routes.query(PageQuery)
@routes.replies(PoolSchema, "Read voucher pools success.", many=True)
def get_pools(paging: Paging) -> Reply:
    """List the pools by name"""
    return paging.of([_presented(stock) for stock in stocks(actor().community, clock.now())])


@routes.post("/<name>/confirm")
@requires(Permission.PAYOUTS)
@routes.body(UnusedCodesSchema)
@routes.replies(ConfirmedPoolSchema, "Confirm voucher codes success.")
def confirm(body: dict[str, Any], name: str) -> dict[str, object]:
    """Say that nobody has been given these codes, which a restore has set aside"""
    pool, confirmed, skipped = confirm_unused(actor(), name, body["codes"])
    return _named(pool.name) | {"confirmed": confirmed, "skipped": skipped}


@routes.delete("/<name>/codes")
@requires(Permission.PAYOUTS)
@routes.replies(PoolSchema, "Empty voucher pool success.")
def remove_codes(name: str) -> dict[str, object]:
    """Remove the codes that nobody has been given"""
    return _named(empty_pool(actor(), name).name)


def _named(name: str) -> dict[str, object]:
    for stock in stocks(actor().community, clock.now()):
        if stock.pool.name == name:
            return _presented(stock)
    raise unknown_pool(name)


def _presented(stock: Stock) -> dict[str, object]:
    pool = stock.pool
    return {
        "name": pool.name,
        "available": pool.left,
        "issued": pool.issued,
        "owed": stock.owed,
        "setAside": pool.set_aside,
        "isLow": stock.is_low,
    }
