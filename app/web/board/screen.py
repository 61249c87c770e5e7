"""The board on a wall: what a guest sees, in large type, turning its own pages."""

from dataclasses import replace
from itertools import pairwise

from flask import request

from app.boards.appearance import Widget
from app.communities.links import page_address
from app.queries.admission import takes_sign_ups
from app.queries.divisions import NamedDivision, named_divisions
from app.queries.periods import cached_ranking
from app.rules.score_format import ScoreFormat
from app.standings.tables import Table
from app.storage.clock import clock
from app.web.base.qr import qr_code
from app.web.board.choices import Choices, View
from app.web.board.heading import Countdown, Heading
from app.web.board.joining import joining_of
from app.web.board.languages import gettext as _
from app.web.board.names import Names
from app.web.board.rendering import render
from app.web.board.standings import StandingsPage
from app.web.board.views import Values, Views
from app.web.board.visits import Visit

MOST_GROUPS = 100


def draw_screen(visit: Visit, choices: Choices) -> str:
    """`visit` is a guest's."""
    board, now = visit.board, clock.now()
    address = page_address(request.host_url, board.community, board.slug)
    current = cached_ranking(board, visit.state, choices.time_filter)
    names = Names.of(visit, current.ranking.table.terms if current.ranking else board.terms)
    tables: Values = {"standings": None, "teams": [], "division": None, "onward": choices.link_to_page(1)}
    joining = joining_of(visit, None, now) if takes_sign_ups(board) else None
    if current.period and current.ranking:
        tables |= _tables(Views(visit, choices, current.period, current.ranking, names, None, now))
    return render(
        "screen.html",
        Widget.of(visit.campaign.display),
        heading=Heading.of(visit.campaign, choices.languages),
        countdown=Countdown.of(board, now),
        zone=visit.campaign.zone,
        code=qr_code(address, _("Scan to join")) if joining and not joining.refusal else None,
        state=current.state,
        names=names,
        form=visit.campaign.display.score_format or ScoreFormat(),
        **tables,
    )


def _tables(views: Views) -> Values:
    """The members' page that is asked for, the leading teams beside it, and the address to turn to."""
    choices, table = views.choices, views.ranking.table
    standings = views.chosen().get("standings")
    with_teams = replace(views, choices=replace(choices, view=View.TEAMS, page=1))
    if isinstance(standings, StandingsPage) and standings.has_more:
        onward = choices.link_to_page(choices.page + 1)
    else:
        onward = replace(choices, group=_group_after(table, views.division)).link_to_page(1)
    return {
        "standings": standings,
        "teams": with_teams.chosen().get("teams", []) if table.terms.teams else [],
        "division": views.division,
        "onward": onward,
    }


def _group_after(table: Table, shown: NamedDivision | None) -> str | None:
    """None leads back to the first."""
    groups = named_divisions(table, slice(MOST_GROUPS))[0] if shown else []
    return next((after.name for each, after in pairwise(groups) if shown and each.code == shown.code), None)
