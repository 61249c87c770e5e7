"""Putting the page together. Nothing in it tells the time, so it changes only when there is news."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from secrets import token_hex
from typing import Any

from markupsafe import Markup, escape

from app.boards.appearance import Widget
from app.boards.board import Board, BoardState
from app.queries.admission import takes_sign_ups
from app.queries.caching.shared_pages import next_change, own_part, shared_part
from app.queries.divisions import NamedDivision
from app.queries.periods import Current, cached_ranking, period_ranking
from app.queries.statements.rules import rules_of
from app.queries.teams import ShownTeam
from app.queries.viewers.masking import ShownRow
from app.results.periods import find_period
from app.rules.prizes import PrizeList
from app.rules.score_format import ScoreFormat
from app.rules.timeline import Terms
from app.storage.clock import clock
from app.web.board.choices import Choices, View
from app.web.board.heading import Countdown, Heading
from app.web.board.joining import joining_of, own_entry
from app.web.board.names import Names
from app.web.board.past import neighbours, own_wins, recent_podiums
from app.web.board.rendering import macros_of, render
from app.web.board.reporting import reporting_of
from app.web.board.standings import StandingsPage
from app.web.board.tabs import tabs_of
from app.web.board.views import Views
from app.web.board.visits import Visit, offers_sign_in, sign_in

# Stands around the name of a part in the frame. Nobody's text can hold it, since it never leaves the process.
_SLOT = token_hex()


def draw_page(visit: Visit, choices: Choices) -> str:
    """The frame, the table and the podiums are drawn once for many, and a member's own when they change."""
    board, member, now = visit.board, visit.viewer.member, clock.now()
    chosen = _chosen(visit, choices, now)
    names = Names.of(visit, chosen.ranking.table.terms if chosen.ranking else board.terms)
    entry, podiums = own_entry(visit, names.terms), recent_podiums(visit)
    views = (
        chosen.period
        and chosen.ranking
        and Views(visit, choices, chosen.period, chosen.ranking, names, next(iter(podiums), None), now)
    )
    middle = views.chosen() if views else {"view": "unstarted"}
    division, view = views.division if views else None, middle["view"]
    frame = partial(_frame, visit.as_anyone(), choices, chosen, names, division, view, now)
    # A period may have ended since this request began.
    as_of = chosen.state, next_change(board, now)
    # The groups of a league's tier have the same prizes, and there are too many to keep a frame for each.
    alike = division and (division.tier, None if names.terms.is_league else division.code)
    values, pieces = shared_part(board, visit.state, (choices, alike, view), frame, as_of)

    # A kept part is given only the frame's values and its `inputs`, and is drawn again when either changes.
    def shared(name: str, rows: Iterable[object], /, **inputs: Any) -> str:
        """For all who are not among its rows."""
        draw = partial(render, f"{name}.html", **values, **inputs)
        if any(isinstance(row, ShownRow | ShownTeam) and row.is_own for row in rows):
            return draw()
        return shared_part(board, visit.state, (name, choices, inputs.get("division")), draw, (as_of, inputs))

    def own_row(**inputs: Any) -> str:
        draw = partial(render, "own.html", **values, division=division, **inputs)
        return own_part(board, visit.state, (member and member.id, choices), draw, (as_of, division, inputs))

    joining, wins = joining_of(visit, entry, now), own_wins(visit)
    reporting = reporting_of(visit, entry, now)
    mine: dict[str, Any] = values | middle | {"visit": visit, "joining": joining, "wins": wins}

    signing_up = joining if member is None and takes_sign_ups(board) else None

    def own(template: str) -> str:
        return render(template, **mine)

    parts = {
        "visitor": "member" if member else "guest",
        "group": escape(names.group(division)) if division else "",
        "claims": own("claims.html") if wins else "",
        "wins": own("wins.html") if wins else "",
        "join": (own("join.html") if joining and joining.is_incomplete and not signing_up else "")
        + (
            ""
            if member
            else render("door.html", **mine, signing_up=signing_up, offers_sign_in=offers_sign_in())
        ),
        "reporting": render("reporting.html", **mine, reporting=reporting) if reporting else "",
        "entry": own("entry.html") if joining and joining.entry else "",
        "own": own("own_team.html") if member and view == "teams" else "",
        "podiums": shared("podiums", (row for each in podiums for row in each.rows), podiums=podiums),
    }
    if isinstance(standings := middle.get("standings"), StandingsPage):
        listed, total = standings.rows, standings.total
        table = Markup(shared("table", listed, standings=standings, division=division) if listed else "")
        parts["middle"] = shared(
            "standings", listed, standings=standings, division=division, total=total, rows=table
        )
        if "own" in middle:
            parts["own"] = own_row(
                own=middle["own"], last_result=middle.get("last_result"), own_columns=standings.own_columns
            )
    elif isinstance(teams := middle.get("teams"), list):
        parts["middle"] = shared("teams", teams, teams=teams, has_more=middle["has_more"])
    else:
        parts["middle"] = own(f"{view}.html")
    if age := middle.get("age"):
        parts["middle"] += shared("age", (), age=age)
    return "".join(parts[piece] if index % 2 else piece for index, piece in enumerate(pieces))


def _frame(
    visit: Visit,
    choices: Choices,
    chosen: Current,
    names: Names,
    division: NamedDivision | None,
    view: object,
    now: datetime,
) -> tuple[dict[str, Any], list[str]]:
    """What the page says of the board itself, and its text with the name of each part in between."""
    board, terms = visit.board, _period_terms(visit.board, chosen)
    prizes = terms.prizes_in(division.code if division else None) if terms else PrizeList()
    values: dict[str, Any] = {
        "widget": Widget.of(visit.campaign.display),
        "visit": visit,
        "choices": choices,
        "view": view,
        "heading": Heading.of(visit.campaign, choices.languages),
        "countdown": Countdown.of(board, now),
        "zone": visit.campaign.zone,
        "state": chosen.state,
        "period": chosen.period,
        "table": chosen.ranking.table if chosen.ranking else None,
        "names": names,
        "form": visit.campaign.display.score_format or ScoreFormat(),
        "board_rules": rules_of(visit.campaign, names.terms, prizes),
        "tabs": tabs_of(visit, now),
        "neighbours": neighbours(board, chosen.period, now) if chosen.period else None,
        "has_group": division is not None,
        "prizes": prizes,
        "team_prizes": terms.teams.prizes if terms and terms.teams else (),
    }
    # A member's own row would take as long to import these as to draw all the rest.
    values["phrases"] = macros_of("phrases.html", **values)
    values["reasons"] = macros_of("sentences/reasons.html", **values)
    return values, render("board.html", **values, slot=lambda name: f"{_SLOT}{name}{_SLOT}").split(_SLOT)


def draw_prizes_page(visit: Visit, choices: Choices) -> str:
    """For a winner who may no longer see the board: its name, and their own prizes."""
    if visit.viewer.member is None:
        return _sign_up_page(visit, choices)
    return render(
        "own_prizes.html",
        Widget.of(visit.campaign.display),
        visit=visit,
        heading=Heading.of(visit.campaign, choices.languages),
        zone=visit.campaign.zone,
        wins=own_wins(visit),
    )


def _sign_up_page(visit: Visit, choices: Choices) -> str:
    if (signing_up := joining_of(visit, None, clock.now())) is None:
        raise sign_in()
    return render(
        "sign_up.html",
        Widget.of(visit.campaign.display),
        visit=visit,
        heading=Heading.of(visit.campaign, choices.languages),
        zone=visit.campaign.zone,
        signing_up=signing_up,
        offers_sign_in=offers_sign_in(),
    )


def _chosen(visit: Visit, choices: Choices, now: datetime) -> Current:
    board = visit.board
    if choices.period is None:
        is_filtered = choices.view not in (View.WHY, View.PERIODS, View.DRAWS)
        return cached_ranking(board, visit.state, choices.time_filter if is_filtered else None)
    period = find_period(board, choices.period, now)
    return Current(board.state(now), period, period_ranking(board, period))


def _period_terms(board: Board, chosen: Current) -> Terms | None:
    """For their prizes, also beside a time filter. The board's own may have changed since it ended."""
    if chosen.period is None or chosen.ranking is None:
        return None if chosen.state is BoardState.ENDED else board.terms
    ranking = chosen.ranking if chosen.ranking.table.period else period_ranking(board, chosen.period)
    return ranking.table.terms
