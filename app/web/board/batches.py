"""One thread draws all the pages of a board that are waiting, while their own threads sleep."""

from collections.abc import Callable
from contextvars import Context, copy_context
from typing import NamedTuple

from flask import Response

from app.storage.coalescing import Coalescer
from app.storage.outages import prompt_in_outage
from app.web.board.choices import asks_why
from app.web.board.pacing import give_way, pacer
from app.web.board.visits import Visit, admit_among, visitors_at, visitors_token

LONGEST_DELAY_SECONDS = 0.05


class _Queue(NamedTuple):
    community: str
    slug: str
    is_why: bool
    """An explanation reads a member's events, however many, so the standings do not wait behind one."""


class _Request(NamedTuple):
    context: Context
    """It holds Flask's `request` and `g`."""
    token: str | None
    answer: Callable[[Visit], Response]


def answer_in_a_batch(community: str, slug: str, answer: Callable[[Visit], Response]) -> Response:
    queue = _Queue(community, slug, asks_why())
    outcome = _batches(queue, _Request(copy_context(), visitors_token(), answer))
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _answer_all(queue: _Queue, requests: list[_Request]) -> list[Response | Exception]:
    def attempt(request: _Request) -> Response | Exception:
        give_way()
        try:
            # Or each page in turn would wait for a database that has gone.
            return prompt_in_outage(request.answer)(admit_among(visitors, queue.slug))
        except Exception as error:
            return error

    with pacer.drawing():
        visitors = visitors_at(queue.community, [each.token for each in requests if each.token])
        return [each.context.run(attempt, each) for each in requests]


_batches = Coalescer(_answer_all, LONGEST_DELAY_SECONDS)
