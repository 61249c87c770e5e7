"""What members and guests may see of each other. It goes by what a value is made of, and not by its name."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from msgspec import structs

from app.boards.display import USER_COLUMN, WALLET_COLUMNS, Column, Display, arranged, read_mask
from app.rules.awards import TOP_SCORE, needs_totals
from app.rules.divisions import RANK
from app.rules.exact_json import from_json, to_json
from app.rules.formulas import formula
from app.rules.measures import Measure
from app.rules.prizes import AwardKind, AwardRule
from app.rules.rewards import Reward
from app.rules.scoring import SCORE
from app.rules.tie_breaks import TieBreak
from app.rules.timeline import Terms


@dataclass(frozen=True)
class Visibility:
    """Others see the score and the chosen columns, unless they are made of something masked.

    They see an award or a qualification only if they see all that it is made of.
    """

    display: Display
    terms: Terms
    """Of the standings that are shown."""
    present: Terms
    """The board's, to which the names in its columns and masks refer."""

    @cached_property
    def shows_score(self) -> bool:
        wish = self.display.mask_wishes.get(SCORE)
        return not (self._is_masked(*_scored_metrics(self.terms)) if wish is None else wish)

    @cached_property
    def columns(self) -> dict[str, bool]:
        """The chosen ones that are no measure, and whether each is shown in full."""
        names = (name for name in self.display.visible_columns if name not in self.present.scoring.named)
        return {
            name: not (self._is_masked(name) or self._holds_hidden_prizes(name))
            for name in names
            if name != USER_COLUMN
        }

    @cached_property
    def chosen_measures(self) -> list[Measure]:
        """In the order of the columns. A past period may know one by another name."""
        named = self.present.scoring.named
        chosen = [named[name] for name in self.display.visible_columns if name in named]
        return list(
            dict.fromkeys(ours for each in chosen for ours in self.terms.measures if _is_same(ours, each))
        )

    @cached_property
    def measures(self) -> dict[str, bool]:
        """Those that a row lists, and whether each has its value or is masked."""
        listed = {each.name: False for each in self.terms.measures if self._is_masked(each.metric)}
        listed = dict.fromkeys((each.name for each in self.chosen_measures), True) | listed
        score = (self.terms.score_formula or self.terms.metric).strip()
        return listed | {score: self.shows_score} if score in self.terms.scoring.named else listed

    @cached_property
    def tie_breaks_shown(self) -> int:
        """How many come before the first that is hidden. To name a later one would tell that it is level."""
        return len(list(takewhile(self._shows_tie_break, self.terms.tie_breaks)))

    def _shows_tie_break(self, tie_break: TieBreak) -> bool:
        if metric := self.terms.metric_summed_by(tie_break):
            return any(is_full and name.lower() == metric.lower() for name, is_full in self.columns.items())
        return self._shows(formula(tie_break.subject).names)

    @cached_property
    def shows_qualified(self) -> bool:
        condition = self.terms.scoring.condition
        return condition is None or self._shows(condition.names)

    @property
    def shows_who_counts(self) -> bool:
        """For their team. Where scores are shown, the team's own tells that anyway."""
        return self.shows_qualified or self.shows_score

    def shows_stakes(self, rule: AwardRule) -> bool:
        """Whether a row tells its tickets, weight or times anyway."""
        return self._shows(_names_in(rule)) and self.shows_qualified

    def shows_award(self, rule: AwardRule) -> bool:
        """On a row that is not blurred. A share is also made of the weights of the rows that are."""
        tells_of_blurred = rule.kind is AwardKind.SHARE and self.display.top_only and _names_in(rule) - {RANK}
        return self.shows_stakes(rule) and not tells_of_blurred

    def shows_own_outlook(self, rule: AwardRule) -> bool:
        """Whether members may follow what it would give them, which can move with the values of others."""
        follows_leader = TOP_SCORE in _names_in(rule)
        return self.shows_award(rule) if needs_totals(rule) else self.shows_score or not follows_leader

    @cached_property
    def shows_pool(self) -> bool:
        """A total is also made of the rows that are blurred."""
        totalled = pool.totalled if (pool := self.terms.prizes.pool) else []
        return self._shows(totalled) and not (totalled and self.display.top_only)

    @cached_property
    def shows_place_prizes(self) -> bool:
        """Usually they follow from the order. A condition, a pool or passing over a winner can tell more."""
        prizes = self.terms.prizes
        return (
            self._shows(name for text in prizes.conditions for name in formula(text).names)
            and (self.shows_pool or not any(prize.pool_percent for prize in prizes.prizes))
            and not (prizes.win_once_in and prizes.prizes and not all(map(self.shows_award, prizes.draws)))
        )

    @cached_property
    def shows_team_prizes(self) -> bool:
        prizes = self.terms.teams.prizes if self.terms.teams else ()
        return (self.shows_score or not any(prize.when for prize in prizes)) and (
            self.shows_pool or not any(prize.pool_percent for prize in prizes)
        )

    @cached_property
    def shows_team_parts(self) -> bool:
        """What each member gets of their team's prize."""
        weight = self.terms.teams.weight if self.terms.teams else None
        names = formula(weight).names if weight else ()
        return self.shows_team_prizes and self._shows(names) and not (names and self.display.top_only)

    @cached_property
    def has_telling_prizes(self) -> bool:
        """Whether a prize that is no award tells more of a row than its rank, so that blurring hides it."""
        return bool(self.terms.prizes.conditions)

    def masks_stakes(self, rule: AwardRule) -> bool:
        """Whether they are made of something masked, and not merely left off the board."""
        shown = self.measures | dict.fromkeys((SCORE, TOP_SCORE), self.shows_score)
        return not all(shown.get(name, True) for name in _names_in(rule))

    def is_blurred(self, rank: int) -> bool:
        return self.display.top_only and rank > self.display.top_limit

    def _shows(self, names: Iterable[str]) -> bool:
        shown = self.measures | {RANK: True, SCORE: self.shows_score, TOP_SCORE: self.shows_score}
        return all(shown.get(name) for name in names)

    def _is_masked(self, *names: str) -> bool:
        return any(name.lower() in self._masked for name in names)

    @cached_property
    def _masked(self) -> frozenset[str]:
        """A mask on a measure or on the score is one on the metrics that it is made of."""
        named, metrics = self.display.masked_details, list[str]()
        for terms in (self.terms, self.present):
            metrics += (each.metric for each in terms.measures if each.name.lower() in named)
            metrics += _scored_metrics(terms) if SCORE in named else ()
        return named.union(map(str.lower, metrics))

    def _holds_hidden_prizes(self, column: str) -> bool:
        """A balance would tell what an award has paid into it."""
        return column in WALLET_COLUMNS and any(
            getattr(reward, column)
            for each in (self, Visibility(self.display, self.present, self.present))
            for reward in each._hidden_rewards()
        )

    def _hidden_rewards(self) -> Iterator[Reward]:
        prizes, teams = self.terms.prizes, self.terms.teams
        yield from (rule.reward for rule in prizes.awards if not self.shows_award(rule))
        if not self.shows_place_prizes:
            yield from (prize.reward for prize in prizes.prizes)
        if teams and not self.shows_team_parts:
            yield from (prize.reward for prize in teams.prizes)


def following_measures(display: Display, old: Collection[Measure], new: Collection[Measure]) -> Display:
    """A column or a mask stays with a measure that is renamed.

    One that is removed leaves its mask to its metric. Its column is hidden, as a field may have that name.
    """
    old_names, new_names = {each.name for each in old}, {each.name for each in new}
    gone = [each for each in old if each.name not in new_names]
    if not gone:
        return display
    added = [each for each in new if each.name not in old_names]
    heirs = {was.name: next((each.name for each in added if _is_same(was, each)), None) for was in gone}
    masked_as = {was.name.lower(): heirs[was.name] or was.metric for was in gone}

    def column(was: Column) -> Column:
        heir = heirs.get(was.name, was.name)
        return Column(heir or was.name, was.is_visible and heir is not None)

    def masks() -> Iterator[object]:
        for row in from_json(display.masks):
            name, is_partial = read_mask(row) or ("", False)
            yield row | {"field": masked_as[name]} if is_partial and name in masked_as else row

    return structs.replace(
        display, columns=arranged(map(column, display.columns)), masks=to_json(list(masks()))
    )


def _is_same(one: Measure, other: Measure) -> bool:
    """Under one name, a measure stays the same when its limits are edited."""
    if one.name == other.name:
        return (one.metric, one.aggregate) == (other.metric, other.aggregate)
    return structs.replace(one, name=other.name, label=other.label) == other


def _scored_metrics(terms: Terms) -> list[str]:
    scoring = terms.scoring
    return [scoring.sum.metric] if scoring.sum else [scoring.named[name].metric for name in scoring.scored_by]


def _names_in(rule: AwardRule) -> set[str]:
    return {name for text in (rule.formula, rule.when) if text for name in formula(text).names}
