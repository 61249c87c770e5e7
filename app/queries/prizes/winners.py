"""Who would be paid if a period ended now, or who was."""

from typing import NamedTuple

from app.boards.board import Board
from app.queries.caching.summaries import Recipe, summary_of
from app.queries.caching.summary_parts import Age, Writer
from app.queries.prizes.places import with_place_prizes
from app.queries.viewers.masking import shown_winners
from app.queries.viewers.permissions import Viewer
from app.results import summaries
from app.results.archive import ArchivedRanking
from app.results.outcome import all_winners
from app.results.summaries import Subject, is_plain
from app.rules.divisions import LARGEST_SIZE
from app.rules.rewards import Reward
from app.standings.live_ranking import STRIDE, LiveRanking
from app.standings.ranking import Ranking, Row
from app.storage.batches import batches

NEAR_THE_LAST_PLACE = 10


class Winners(NamedTuple):
    rows: list[Row]
    """Those that were asked for."""
    count: int  # type: ignore[assignment]
    cost: Reward
    age: Age | None = None


def winners_page(board: Board, ranking: Ranking | None, offset: int, limit: int, sees_all: bool) -> Winners:
    """Members and guests get only the prizes that anyone may see."""
    if ranking is None or not ranking.table.terms.has_prizes:
        return Winners([], 0, Reward())
    terms = ranking.table.terms
    is_leading = is_plain(terms) and terms.prizes.last_place <= summaries.SMALL
    if is_leading and (few := _few_winners(ranking, 0)) is not None:
        cost = sum((row.award.reward for row in few if row.award), Reward())
        return Winners(few[offset : offset + limit], len(few), cost)
    summary = summary_of(WINNERS, board, ranking, may_wait=sees_all)
    name = "all" if sees_all or _hidden(board, ranking) is None else "public"
    return Winners(
        *summary.items(name, Row, offset, limit), summary.fact(f"cost/{name}", Reward), summary.age
    )


def last_place_winner(board: Board, whole: Ranking, division: str | None, may_wait: bool) -> Row | None:
    """The last with a prize for their own place. It looks near the last such place before it looks at all."""
    ranking, terms = whole.within(division) if division else whole, whole.table.terms
    if not (places := terms.prizes_in(division).last_place):
        return None
    if division and terms.is_league:
        return _last_for_place(list(with_place_prizes(board, ranking, ranking.page(0, LARGEST_SIZE).rows)))
    is_summarised = isinstance(ranking, LiveRanking) and terms.prizes.needs_whole_table
    near = max(0, min(places, ranking.page(0, 0).total) - NEAR_THE_LAST_PLACE)
    for start in dict.fromkeys((near, 0)):
        if is_summarised or (few := _few_winners(ranking, start)) is None:
            entrant = summary_of(WINNERS, board, whole, may_wait).fact(f"last/{division}", str)
            return next(iter(ranking.among([entrant]).rows), None) if entrant else None
        if last := _last_for_place(few):
            return last
    return None


def _few_winners(ranking: Ranking, start: int) -> list[Row] | None:
    """None if there are too many to read."""
    most = summaries.SMALL
    revision = ranking.revision if isinstance(ranking, ArchivedRanking) else None
    if revision and min(revision.winners, revision.winners_within - start) > most:
        return None
    rows = list(ranking.winners(start, most + 1))
    return rows if len(rows) <= most else None


def _last_for_place(rows: list[Row]) -> Row | None:
    return next((row for row in reversed(rows) if row.award and row.award.is_for_place), None)


def _hidden(board: Board, ranking: Ranking) -> object:
    """What decides which wins are left out of the public list. None if it has them all."""
    seen = board.visibility(ranking.table.terms)
    shown = [seen.shows_award(rule) for rule in ranking.table.terms.prizes.awards]
    blurred_below = (
        seen.display.top_limit if seen.display.top_only and (shown or seen.has_telling_prizes) else None
    )
    shown += [seen.shows_place_prizes, seen.shows_team_parts]
    return None if all(shown) and blurred_below is None else (shown, blurred_below)


def _write(board: Board, ranking: Ranking, summary: Writer) -> None:
    costs, is_league = {"all": Reward(), "public": Reward()}, ranking.table.terms.is_league
    anyone = None if _hidden(board, ranking) is None else Viewer(board.community, sees_all=False)
    with summary.appending("all") as append, summary.appending("public") as append_public:
        for rows in batches(all_winners(ranking), STRIDE):
            public = shown_winners(anyone, board, ranking, rows) if anyone else ()
            for name, add, listed in (("all", append, rows), ("public", append_public, public)):
                for row in listed:
                    assert row.award
                    add(row)
                    costs[name] += row.award.reward
            for row in rows:
                if row.award and row.award.is_for_place and not is_league:
                    summary.fact(f"last/{row.division}", row.entrant)
    for name, cost in costs.items():
        summary.fact(f"cost/{name}", cost)


WINNERS = Recipe(Subject.WINNERS, _write, _hidden)
