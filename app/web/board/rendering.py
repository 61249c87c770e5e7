"""From a template to a response that only the board's own sites may frame."""

from collections.abc import Iterable

from babel.lists import format_list
from flask import Response, g
from jinja2.environment import TemplateModule
from markupsafe import Markup

from app.actions.self_reports.photos import LARGEST_PHOTO
from app.boards.appearance import Widget
from app.boards.display import Display
from app.ledger.self_reports import ReportState
from app.queries.statements.awards import outcome
from app.queries.statements.groups import move, outlook
from app.queries.statements.standing import unranked
from app.rules.self_reports import Evidence
from app.web.base.headers import protect
from app.web.base.templating import templates_of
from app.web.board import locales
from app.web.board.choices import asked_theme, is_on_a_wall
from app.web.board.heading import has_pictures
from app.web.board.languages import gettext, language, ngettext, pgettext
from app.web.board.markdown import markdown
from app.web.board.problems import refusal
from app.web.board.wording import FILTERS


def bdi(text: object) -> Markup:
    """Keeps a name or a number whole, in a sentence that runs the other way."""
    return Markup("<bdi>{}</bdi>").format(text)


def listed(names: Iterable[object]) -> Markup:
    return Markup(format_list([str(bdi(name)) for name in names], locale=language().locale))


_templates = templates_of("app.web.board")
_templates.trim_blocks = False  # The line break after a tag is the space between two sentences.
_templates.filters |= {each.__name__: each for each in (*FILTERS, *locales.FILTERS, bdi, listed, refusal)}
_templates.filters["markdown"] = markdown
_templates.globals |= {each.__name__: each for each in (unranked, outcome, outlook, move, is_on_a_wall)}
_templates.globals |= {"Evidence": Evidence, "ReportState": ReportState, "LARGEST_PHOTO": LARGEST_PHOTO}
_templates.add_extension("jinja2.ext.i18n")
_templates.install_gettext_callables(gettext, ngettext, newstyle=True, pgettext=pgettext)  # type: ignore[attr-defined]


def render(template: str, widget: Widget, **values: object) -> str:
    theme = asked_theme() or widget.theme
    return _templates.get_template(template).render(theme=theme, language=language(), widget=widget, **values)


def render_alone(template: str, **values: object) -> str:
    """With nothing of the request but its language, as for mail."""
    return _templates.get_template(template).render(language=language(), **values)


def macros_of(template: str, **values: object) -> TemplateModule:
    """What a template would get by importing it with this context."""
    return _templates.get_template(template).make_module(values)


def asked_display() -> Display:
    """That of the board in the address, whether or not the visitor may see it."""
    return g.get("display") or Display()


def respond(html: str | bytes, status: int = 200) -> Response:
    display = asked_display()
    response = Response(html, status)
    response.vary = "Authorization, Accept-Language"
    # Without the database the board's sites are unknown. Any may frame the notice, which holds nothing of
    # the board, and which the script leaves only by a reload: the board then comes under its own policy.
    framed_by = ("*",) if status >= 500 else Widget.of(display).frame_ancestors
    # By scheme and not by host, which would tell a stranger where a private board keeps its pictures.
    images_from = ("https:", "http:") if has_pictures(display) else ()
    return protect(response, framed_by=framed_by, images_from=images_from)
