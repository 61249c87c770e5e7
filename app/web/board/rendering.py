"""From a template to a response that only the board's own sites may frame."""

from flask import Response, g

from app.boards.appearance import Widget
from app.boards.display import Display
from app.web.base.headers import protect
from app.web.base.templating import templates_of
from app.web.board.choices import asked_theme
from app.web.board.heading import has_pictures
from app.web.board.wording import FILTERS

_templates = templates_of("app.web.board")
_templates.filters |= {each.__name__: each for each in FILTERS}


def render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(theme=asked_theme(), **values)


def respond(html: str, status: int = 200) -> Response:
    display: Display = g.get("display") or Display()
    response = Response(html, status)
    response.vary = "Authorization, Accept-Language"
    # By scheme and not by host, which would tell a stranger where a private board keeps its pictures.
    images_from = ("https:", "http:") if has_pictures(display) else ()
    return protect(response, framed_by=Widget.of(display).sites, images_from=images_from)
