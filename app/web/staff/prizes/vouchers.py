"""Voucher pools. Their codes go in, and are shown again only beside the payouts that got them."""

from flask import Blueprint, Response, request

from app.actions.payouts.vouchers import (
    LONGEST_CODE,
    MOST_CODES_AT_ONCE,
    confirm_unused,
    delete_pool,
    empty_pool,
    fill_pool,
)
from app.http.fields import Choice, Text
from app.http.parsing import load_field
from app.queries.oversight.attention import unsettled_payouts
from app.queries.prizes.to_send import stocks
from app.results.vouchers import POOL_NAME, VoucherPool
from app.rules.names import name_key
from app.storage.clock import clock
from app.web.base.wording import counted
from app.web.staff.forms import Form
from app.web.staff.pages import done, link, render
from app.web.staff.sessions import actor, community

routes = Blueprint("vouchers", __name__, url_prefix="/payouts/vouchers")

_NAME = Text(1, 100, pattern=POOL_NAME)


@routes.get("")
def show() -> Response:
    return _page(Form())


@routes.post("")
def fill() -> Response:
    form = Form(request.form)
    with form.noting_refusal():
        name, codes = _pool_to_fill(form), _codes(form, "codes")
        form.insist()
        _, added, duplicates = fill_pool(actor(), name or "", codes)
        skipped = [f"Skipped {counted(duplicates, 'code')} that some pool has or had."] if duplicates else []
        return done(link("vouchers.show"), f"Added {counted(added, 'code')} to {name}.", skipped)
    return _page(form, 400)


@routes.post("/confirm")
def confirm() -> Response:
    form = Form(request.form)
    with form.noting_refusal():
        name, codes = form.require("pool", _NAME), _codes(form, "unused")
        form.insist()
        _, confirmed, skipped = confirm_unused(actor(), name or "", codes)
        notes = [f"Skipped {counted(skipped, 'code')} that {name} had not set aside."] if skipped else []
        return done(link("vouchers.show"), f"Put {counted(confirmed, 'code')} back in {name}.", notes)
    return _page(form, 400)


@routes.post("/empty")
def empty() -> Response:
    pool = empty_pool(actor(), load_field("The pool", _NAME, request.form.get("name", "")))
    return done(link("vouchers.show"), f"The unused codes of {pool.name} are removed.")


@routes.post("/delete")
def delete() -> Response:
    name = load_field("The pool", _NAME, request.form.get("name", ""))
    delete_pool(actor(), name)
    return done(link("vouchers.show"), f"{name} is deleted.")


def _pool_to_fill(form: Form) -> str | None:
    """Only the input for a new pool makes one."""
    pools = list(VoucherPool.each(community=community()))
    if form.text("existing"):
        if form.text("name"):
            form.errors["name"] = "Pick a pool or name a new one, but not both."
        return form.read("existing", Choice([pool.name for pool in pools]))
    name = form.require("name", _NAME)
    alike = [
        pool.name for pool in pools if not pool.is_deleted and name_key(pool.name) == name_key(name or "")
    ]
    if alike and name not in alike:
        form.errors["name"] = f"There is a pool called {alike[0]}. Pick it, or choose another name."
    return name


def _codes(form: Form, name: str) -> list[str]:
    codes = form.lines(name)
    if len(codes) > MOST_CODES_AT_ONCE:
        form.errors[name] = f"Add at most {MOST_CODES_AT_ONCE:,} codes at a time."
    for number, code in enumerate(codes[:MOST_CODES_AT_ONCE], 1):
        form.checked(name, Text(1, LONGEST_CODE), code, f"Code {number:,}")
    return codes


def _page(form: Form, status: int = 200) -> Response:
    counts, pools = unsettled_payouts(community()), stocks(community(), clock.now())
    return render("vouchers.html", status, form=form, counts=counts, state="vouchers", stocks=pools)
