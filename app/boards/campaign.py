"""A campaign as its owner defined it, and the terms that follow from that."""

from datetime import date, time, timedelta
from decimal import Decimal

from msgspec import Struct, structs

from app.boards.award_rows import AwardRow, check_awards
from app.boards.display import Display
from app.boards.entries import CountFrom, EntryMode, EntryRules
from app.boards.prize_rows import PrizeRow, check_conditions, check_pool_parts, check_tiers, prizes_of
from app.boards.teams import TeamSettings
from app.errors import Field, InvalidError
from app.rules.audience import Audience, MemberSet
from app.rules.calendar import LAST_MINUTE, Anchor, Calendar, Frequency, Zone
from app.rules.claims import Unclaimed
from app.rules.divisions import RANK, DivisionRules
from app.rules.draws import numbered
from app.rules.formulas import check_formula, formula
from app.rules.limits import Budget
from app.rules.measure_checks import check_measures
from app.rules.measures import Measure
from app.rules.numbers import Amount
from app.rules.pools import Pool
from app.rules.prizes import PrizeList, TiePolicy
from app.rules.scoring import SCORE, Ranked, Rule
from app.rules.tie_breaks import RankOrder, TieBreak, check_tie_breaks
from app.rules.timeline import Terms

DEFAULT_GRACE_MINUTES = 5
MOST_GRACE_MINUTES = 10_080
LONGEST_INTERVAL = 500
MOST_PERIODS_PASSED_OVER = 1_000
SLUG = (r"[a-z0-9]+(?:-[a-z0-9]+)*", "must be lowercase letters, numbers and single hyphens.")
MISSING = "FIELD_REQUIRED"


class Campaign(Struct, frozen=True, kw_only=True):
    """A value of None means that the setting was never given."""

    name: str
    slug: str
    metric: str
    """Empty if there is a formula."""
    is_enabled: bool
    ranked: MemberSet
    viewers: MemberSet
    first_day: date
    last_day: date | None = None
    has_no_end: bool = False
    start_time: time = time()
    end_time: time = LAST_MINUTE
    zone_minutes: Decimal = Decimal(0)
    zone_name: str | None = None
    resets: bool = False
    frequency: Frequency | None = None
    anchor: Anchor | None = None
    interval: int | None = None
    grace_minutes: int | None = None
    tie_metric: str | None = None
    tie_breaks: tuple[TieBreak, ...] | None = None
    tie_policy: TiePolicy | None = None
    only_positive: bool = False
    excluded_from_rank: MemberSet | None = None
    excluded_from_prizes: MemberSet | None = None
    pays_prizes: bool = False
    prize_rows: tuple[PrizeRow, ...] = ()
    award_rows: tuple[AwardRow, ...] | None = None
    one_prize_each: bool | None = None
    win_once_in: int | None = None
    pool: Pool | None = None
    requires_approval: bool | None = None
    budget: Budget | None = None
    claim_minutes: int | None = None
    unclaimed: Unclaimed | None = None
    unique_fields: tuple[str, ...] | None = None
    """Member fields and claim answers whose value a winner may not share without being held."""
    measures: tuple[Measure, ...] | None = None
    score_formula: str | None = None
    qualify_when: str | None = None
    disqualify_when: str | None = None
    finish_at: Amount | None = None
    rank_order: RankOrder | None = None
    rank_zero: bool | None = None
    entry: EntryRules | None = None
    teams: TeamSettings | None = None
    divisions: DivisionRules | None = None
    display: Display = Display()

    @property
    def zone(self) -> Zone:
        return Zone(self.zone_minutes, self.zone_name)

    @property
    def groups(self) -> set[str]:
        """Every role and tag that it names."""
        member_sets = (self.ranked, self.viewers, self.excluded_from_rank, self.excluded_from_prizes)
        return {
            group for member_set in member_sets if member_set for group in member_set.roles + member_set.tags
        }

    @property
    def grace(self) -> timedelta:
        return timedelta(minutes=DEFAULT_GRACE_MINUTES if self.grace_minutes is None else self.grace_minutes)

    @property
    def calendar(self) -> Calendar:
        return Calendar(
            first_day=self.first_day,
            last_day=None if self.has_no_end else self.last_day,
            start_time=self.start_time,
            end_time=self.end_time,
            zone=self.zone,
            frequency=self.frequency if self.resets else None,
            anchor=self.anchor or Anchor.CALENDAR,
            interval=self.interval or 1,
        )

    @property
    def prize_list(self) -> PrizeList:
        prizes = prizes_of(self.prize_rows) if self.pays_prizes else ()
        awards = numbered([row.rule for row in self.award_rows or ()]) if self.pays_prizes else ()
        plain = PrizeList(prizes, self.tie_policy or TiePolicy.EARLIEST, awards=awards)
        if not self.pays_prizes:
            return plain
        return structs.replace(
            plain, one_each=bool(self.one_prize_each), win_once_in=self.win_once_in, pool=self.pool
        )

    @property
    def terms(self) -> Terms:
        tie_policy = self.tie_policy or TiePolicy.EARLIEST
        needs_entry = self.entry_rules.mode is EntryMode.JOIN
        ranks_only_entrants = needs_entry or bool(self.divisions and self.divisions.names)
        return Terms(
            schedule=self.calendar,
            metric=self.metric,
            tie_metric=self.tie_metric,
            rule=Rule(
                joint_ranks=tie_policy is not TiePolicy.EARLIEST,
                lower_is_better=self.rank_order is RankOrder.LOWEST,
                ranked=self._ranked_scores(),
                tie_breaks=tuple(map(self._with_order, self.tie_breaks or ())),
                finish_at=self.finish_at,
            ),
            audience=Audience(
                self.ranked, self.excluded_from_rank or MemberSet(), self.excluded_from_prizes or MemberSet()
            ),
            prizes=self.prize_list,
            measures=self.measures or (),
            score_formula=self.score_formula,
            qualify_when=self.qualify_when,
            disqualify_when=self.disqualify_when,
            needs_entry=needs_entry,
            counts_from_entry=ranks_only_entrants and self.entry_rules.count_from is CountFrom.JOIN,
            teams=self.teams.rules(self.pays_prizes) if self.teams else None,
            divisions=self.divisions,
        )

    @property
    def entry_rules(self) -> EntryRules:
        return self.entry or EntryRules()

    def _with_order(self, tie_break: TieBreak) -> TieBreak:
        is_by_place = any(each.round and each.name == tie_break.countback for each in self.measures or ())
        usual = RankOrder.LOWEST if is_by_place else self.rank_order or RankOrder.HIGHEST
        return structs.replace(tie_break, order=tie_break.order or usual)

    def _ranked_scores(self) -> Ranked:
        if self.only_positive:
            return Ranked.NON_NEGATIVE if self.rank_zero else Ranked.POSITIVE
        takes_zero = bool(self.score_formula) if self.rank_zero is None else self.rank_zero
        return Ranked.ANY if takes_zero else Ranked.NON_ZERO

    def _check_teams_and_divisions(self) -> None:
        if self.teams and self.divisions:
            raise InvalidError(
                "{field} and {other} cannot go together.", field=Field("teams"), other=Field("divisions")
            )
        if self.teams:
            self.teams.check([each.name for each in self.measures or ()])
        if self.divisions:
            self.divisions.check([*(each.name for each in self.measures or ()), SCORE, RANK], self.resets)
        check_tiers(self.prize_rows, self.divisions)
        check_tiers(self.teams.prize_rows if self.teams else (), None, Field("teams", "prizes"))

    def _check_prize_rules(self) -> None:
        measures = [each.name for each in self.measures or ()]
        check_conditions(self.prize_rows, measures)
        prizes = [row.prize for row in self.prize_rows]
        for_teams = [row.prize for row in self.teams.prize_rows] if self.teams else []
        check_pool_parts(prizes, for_teams, self.pool, Field("teams", "prizes"))
        if self.pool:
            self.pool.check([*measures, SCORE], Field("pool"))
            if not any(each.pool_percent for each in (*prizes, *for_teams)):
                raise InvalidError(
                    "No prize is a part of {field}. Give one a percentage.", field=Field("pool")
                )
        if self.win_once_in and not self.resets:
            raise InvalidError("{field} needs a campaign that resets.", field=Field("win_once_in"))

    def _check_scoring(self) -> None:
        names = check_measures(self.measures or ())
        choice = {"field": Field("score_formula"), "other": Field("metric")}
        if self.metric and self.score_formula:
            raise InvalidError("{field} and {other} cannot both be given; a score comes from one.", **choice)
        if not (self.metric or self.score_formula):
            raise InvalidError("{other} or {field} is required.", MISSING, **choice)
        if self.score_formula:
            check_formula(self.score_formula, names, Field("score_formula"))
            if not formula(self.score_formula).names:
                raise InvalidError(
                    "{field} uses no measure, so all would have the same score.", field=Field("score_formula")
                )
        if self.qualify_when:
            check_formula(self.qualify_when, [*names, SCORE], Field("qualify_when"))

    def _check_order(self) -> None:
        names = [each.name for each in self.measures or ()]
        if self.tie_metric and self.tie_breaks:
            raise InvalidError(
                "{field} and {other} cannot both be given. Put every tie-break in the list.",
                field=Field("tie_metric"),
                other=Field("tie_breaks"),
            )
        check_tie_breaks(self.tie_breaks or (), names, (SCORE, (self.score_formula or self.metric).strip()))
        if self.disqualify_when:
            at = Field("disqualify_when")
            check_formula(self.disqualify_when, [*names, SCORE], at)
            if not formula(self.disqualify_when).names:
                raise InvalidError("{field} uses no measure or score, so it is the same for all.", field=at)

    def check(self) -> None:
        """Refuse settings that contradict each other."""
        self._check_scoring()
        self._check_order()
        self._check_teams_and_divisions()
        prizes_of(self.prize_rows, may_overlap=not self.pays_prizes)
        check_awards(self.award_rows or (), [each.name for each in self.measures or ()])
        self._check_prize_rules()
        if self.budget:
            self.budget.check()
        if self.display.top_only and self.display.top_limit < 1:
            raise InvalidError(
                "{field} must be 1 or more when {switch} is true.",
                field=Field("top_limit"),
                switch=Field("top_only"),
            )
        if self.tie_metric == self.metric:
            raise InvalidError(
                "{field} must differ from {other}, or it would break no tie.",
                field=Field("tie_metric"),
                other=Field("metric"),
            )
        for name, verb in (("ranked", "Rank"), ("viewers", "View")):
            if not getattr(self, name):
                raise InvalidError("{field} must name someone.", "NO_AUDIENCE", field=Field(name), verb=verb)
        if self.resets and self.frequency is None:
            raise InvalidError(
                "{field} is required when {switch} is true.",
                MISSING,
                field=Field("frequency"),
                switch=Field("resets"),
            )
        if self.calendar.end <= self.calendar.start:
            raise InvalidError(
                "{field} must come after {start}.", "INVALID_DATE", field=Field("end"), start=Field("start")
            )
