"""Putting the page together. Nothing in it tells the time, so it changes only when there is news."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Any

from markupsafe import Markup

from app.boards.appearance import Widget
from app.boards.board import Board, BoardState
from app.queries.divisions import NamedDivision
from app.queries.masking import ShownRow
from app.queries.periods import Current, current_ranking, period_ranking
from app.queries.shared_pages import shared_part
from app.results.periods import find_period
from app.rules.prizes import PrizeList
from app.rules.qualifying import requirements
from app.rules.score_format import ScoreFormat
from app.rules.timeline import Terms
from app.standings.read_model import from_memory
from app.storage.clock import clock
from app.web.board.choices import Choices, View
from app.web.board.heading import Countdown, Heading
from app.web.board.joining import joining_of, own_entry
from app.web.board.names import Names
from app.web.board.past import neighbours, own_wins, recent_podiums
from app.web.board.rendering import render, render_part
from app.web.board.standings import StandingsPage
from app.web.board.tabs import tabs_of
from app.web.board.views import Views
from app.web.board.visits import Visit

SHARED_PARTS = ("heading", "toolbar", "prizes", "rules")


def draw_page(visit: Visit, choices: Choices) -> str:
    board, now = visit.board, clock.now()
    chosen = _chosen(board, choices, now)
    ranking = chosen.ranking and from_memory(chosen.ranking, board, visit.state)
    names = Names.of(visit, ranking.table.terms if ranking else board.terms)
    entry, podiums = own_entry(visit, names.terms), recent_podiums(visit)
    views = (
        chosen.period
        and ranking
        and Views(visit, choices, chosen.period, ranking, names, entry, next(iter(podiums), None), now)
    )
    middle = views.chosen() if views else {"view": "unstarted"}
    division = views.division if views else None
    surround = partial(
        _surroundings, visit.as_anyone(), choices, chosen, names, division, middle["view"], now
    )
    values, parts = shared_part(
        board, visit.state, (choices, division, middle["view"]), surround, chosen.state
    )

    def part(name: str, rows: Iterable[ShownRow], **shown: object) -> Markup:
        """Drawn once for all who are not among its rows."""
        key = name, choices, division, next((row.person.id for row in rows if row.is_own), None)
        draw = partial(render_part, f"{name}.html", **values, **shown)
        return shared_part(board, visit.state, key, draw, (chosen.state, shown))

    parts = parts | {
        "podiums": part("podiums", (row for each in podiums for row in each.rows), podiums=podiums)
    }
    if isinstance(standings := middle.get("standings"), StandingsPage):
        parts["table"] = part("table", standings.clear_rows, standings=standings)
    own = {"visit": visit, "joining": joining_of(visit, entry, now), "wins": own_wins(visit)}
    return render("board.html", **values | middle | own, parts=parts)


def _surroundings(
    visit: Visit,
    choices: Choices,
    chosen: Current,
    names: Names,
    division: NamedDivision | None,
    view: object,
    now: datetime,
) -> tuple[dict[str, Any], dict[str, Markup]]:
    """What the page says of the board itself, and the parts that show only that."""
    board, terms = visit.board, _period_terms(visit.board, chosen)
    values = {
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
        "requirements": requirements(names.terms.scoring),
        "tabs": tabs_of(visit, now),
        "neighbours": neighbours(board, chosen.period, now) if chosen.period else None,
        "division": division,
        "prizes": terms.prizes_in(division.code if division else None) if terms else PrizeList(),
        "team_prizes": terms.teams.prizes if terms and terms.teams else (),
    }
    parts = (name for name in SHARED_PARTS if chosen.ranking or name != "toolbar")
    return values, {"toolbar": Markup()} | {name: render_part(f"{name}.html", **values) for name in parts}


def draw_prizes_page(visit: Visit, choices: Choices) -> str:
    """For a winner who may no longer see the board: its name, and their own prizes."""
    return render(
        "own_prizes.html",
        Widget.of(visit.campaign.display),
        visit=visit,
        heading=Heading.of(visit.campaign, choices.languages),
        zone=visit.campaign.zone,
        wins=own_wins(visit),
    )


def _chosen(board: Board, choices: Choices, now: datetime) -> Current:
    if choices.period is None:
        is_filtered = choices.view not in (View.WHY, View.PERIODS)
        return current_ranking(board, now, choices.time_filter if is_filtered else None)
    period = find_period(board, choices.period, now)
    return Current(board.state(now), period, period_ranking(board, period))


def _period_terms(board: Board, chosen: Current) -> Terms | None:
    """For their prizes, also beside a time filter. The board's own may have changed since it ended."""
    if chosen.period is None or chosen.ranking is None:
        return None if chosen.state is BoardState.ENDED else board.terms
    ranking = chosen.ranking if chosen.ranking.table.period else period_ranking(board, chosen.period)
    return ranking.table.terms
