"""A form takes effect once, however often a browser sends it.

The token that every form carries ends in a nonce of its page, so no view or template can forget this.
"""

from datetime import timedelta

from flask import Response, g, request

from app.communities.nonces import give_back, take
from app.errors import ConflictError
from app.storage.clock import clock
from app.storage.documents import derived_id
from app.web.staff.sessions import community

REMEMBERED_FOR = timedelta(days=7)


def refuse_repeat() -> None:
    """Other answers from the same page are another send."""
    if not (nonce := request.form.get("token", "").partition(".")[2]):
        return
    answers = [each for each in request.form.items(multi=True) if each[0] != "token"]
    files = [(each.filename, request.content_length) for each in request.files.values()]
    send = derived_id(community(), nonce, request.full_path, answers, files)
    if not take(community(), send, clock.now() + REMEMBERED_FOR):
        raise ConflictError(
            "This form was sent already, so nothing was done this time. Check whether it took effect. "
            "To do the same again on purpose, open its page anew."
        )
    g.send = send


def allow_retry(response: Response) -> Response:
    """A change ends in a redirect. After a server error nobody knows whether there was one."""
    if "send" in g and response.status_code != 303 and response.status_code < 500:
        give_back(community(), g.send)
    return response
