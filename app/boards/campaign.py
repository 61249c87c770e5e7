"""A campaign as its owner defined it, and the terms that follow from that."""

from datetime import date, time, timedelta
from decimal import Decimal

from msgspec import Struct

from app.boards.display import Display
from app.boards.prize_rows import AwardRow, PrizeRow, prizes_of
from app.errors import Field, InvalidError
from app.rules.audience import Audience, MemberSet
from app.rules.calendar import LAST_MINUTE, Anchor, Calendar, Frequency, Zone
from app.rules.claims import Unclaimed
from app.rules.prizes import PrizeList, TiePolicy
from app.rules.scoring import Ranked, Rule
from app.rules.timeline import Terms

DEFAULT_GRACE_MINUTES = 5
MOST_GRACE_MINUTES = 10_080
LONGEST_INTERVAL = 500
SLUG = (r"[a-z0-9]+(?:-[a-z0-9]+)*", "must be lowercase letters, numbers and single hyphens.")
MISSING = "FIELD_REQUIRED"


class Campaign(Struct, frozen=True, kw_only=True):
    """A value of None means that the setting was never given."""

    name: str
    slug: str
    metric: str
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
    tie_policy: TiePolicy | None = None
    only_positive: bool = False
    excluded_from_rank: MemberSet | None = None
    excluded_from_prizes: MemberSet | None = None
    pays_prizes: bool = False
    prize_rows: tuple[PrizeRow, ...] = ()
    award_rows: tuple[AwardRow, ...] | None = None
    requires_approval: bool | None = None
    claim_minutes: int | None = None
    unclaimed: Unclaimed | None = None
    unique_fields: tuple[str, ...] | None = None
    """Member fields and claim answers whose value a winner may not share without being held."""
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
        return PrizeList(prizes, self.tie_policy or TiePolicy.EARLIEST)

    @property
    def terms(self) -> Terms:
        tie_policy = self.tie_policy or TiePolicy.EARLIEST
        return Terms(
            schedule=self.calendar,
            metric=self.metric,
            tie_metric=self.tie_metric,
            rule=Rule(
                joint_ranks=tie_policy is not TiePolicy.EARLIEST,
                ranked=Ranked.POSITIVE if self.only_positive else Ranked.NON_ZERO,
            ),
            audience=Audience(
                self.ranked, self.excluded_from_rank or MemberSet(), self.excluded_from_prizes or MemberSet()
            ),
            prizes=self.prize_list,
        )

    def check(self) -> None:
        """Refuse settings that contradict each other."""
        prizes_of(self.prize_rows, may_overlap=not self.pays_prizes)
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
