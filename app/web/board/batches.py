"""One thread draws all the pages of a board that are waiting, while their own threads sleep."""

from collections.abc import Callable
from contextvars import Context, copy_context
from typing import NamedTuple

from flask import Response

from app.storage.coalescing import Coalescer
from app.web.board.pacing import pacer
from app.web.board.visitors import Visitors
from app.web.board.visits import Visit, admit_visitor, state_at, visitors_token

LONGEST_DELAY_SECONDS = 0.05


class _Request(NamedTuple):
    context: Context
    """It holds Flask's `request` and `g`."""
    token: str | None
    answer: Callable[[Visit], Response]


def answer_in_a_batch(community: str, slug: str, answer: Callable[[Visit], Response]) -> Response:
    outcome = _batches((community, slug), _Request(copy_context(), visitors_token(), answer))
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _answer_all(address: tuple[str, str], requests: list[_Request]) -> list[Response | Exception]:
    def attempt(request: _Request) -> Response | Exception:
        try:
            return request.answer(admit_visitor(*address, visitors))
        except Exception as error:
            return error

    with pacer.drawing():
        visitors = Visitors(state_at(address[0]), [each.token for each in requests if each.token])
        return [each.context.run(attempt, each) for each in requests]


_batches = Coalescer(_answer_all, LONGEST_DELAY_SECONDS)
