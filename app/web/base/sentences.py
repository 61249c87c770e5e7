"""Wording statements from a page's table of sentences."""

from collections.abc import Iterable

from jinja2.environment import TemplateModule
from markupsafe import Markup

from app.queries.statements.statement import Statement


def said(statements: Iterable[Statement], table: TemplateModule) -> Markup:
    """The table has a macro named after each kind, or sets that name to `none` to leave it unsaid."""
    rows = ((getattr(table, type(each).__name__), each) for each in statements)
    return Markup(" ").join(filter(None, (macro(each).strip() for macro, each in rows if macro)))
