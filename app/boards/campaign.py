"""A campaign as its owner defined it, and the terms that follow from that."""

from collections.abc import Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import count

from msgspec import Struct, structs

from app.boards.display import Display
from app.errors import InvalidError
from app.rules.audience import Audience, MemberSet
from app.rules.calendar import LAST_MINUTE, Anchor, Calendar, Frequency, Zone
from app.rules.claims import CHECKED_TYPES
from app.rules.exact_json import JsonText, from_json
from app.rules.numbers import ZERO, Amount
from app.rules.prizes import ClaimField, Prize, PrizeList, Reward, TiePolicy, check_prizes
from app.rules.scoring import Ranked, Rule
from app.rules.timeline import Terms

DEFAULT_GRACE_MINUTES = 5
MOST_GRACE_MINUTES = 10_080
LONGEST_INTERVAL = 500
MOST_PRIZE_ROWS = 1_000
LAST_POSITION = 10_000_000
SLUG = (r"[a-z0-9]+(?:-[a-z0-9]+)*", "must be lowercase letters, numbers and single hyphens.")
MISSING = "FIELD_REQUIRED"
TEXT_TYPES = ("text", "string", "single-line-text", "multi-line-text", "textarea", "phone", "address")


class PrizeRow(Struct, frozen=True, kw_only=True):
    is_range: bool
    position: int | None = None
    position_from: int | None = None
    position_to: int | None = None
    name: str
    named_by_reward: bool = False
    coins: Amount = ZERO
    xp: Amount = ZERO
    custom_fields: JsonText = "[]"

    @property
    def prize(self) -> Prize:
        first, last = (self.position_from, self.position_to) if self.is_range else (self.position,) * 2
        claim_fields = tuple(
            ClaimField(field["name"], bool(field.get("isRequired")), field.get("type"))
            for field in from_json(self.custom_fields)
        )
        reward = Reward(self.coins, self.xp)
        return Prize(first or 0, last or 0, self.name, reward, self.named_by_reward, claim_fields)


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
    requires_approval: bool | None = None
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
            prizes=PrizeList(prizes_of(self.prize_rows) if self.pays_prizes else (), tie_policy),
        )

    def check(self) -> None:
        """Refuse settings that contradict each other."""
        prizes_of(self.prize_rows, may_overlap=not self.pays_prizes)
        if self.display.top_only and self.display.top_limit < 1:
            raise InvalidError("topRankLimit must be 1 or more when topRankOnly is true.")
        if self.tie_metric == self.metric:
            raise InvalidError("tieBreakField must differ from rankingField, or it would break no tie.")
        for member_set, name, verb in (
            (self.ranked, "rankedUserRoles", "Rank"),
            (self.viewers, "viewPermissionUserRoles", "View"),
        ):
            if not member_set:
                lists = f"allowedRolesTo{verb}, allowedUsersTo{verb} or allowedTagsTo{verb}"
                raise InvalidError(f"{name} is required: put at least one entry in {lists}.", MISSING)
        if self.resets and self.frequency is None:
            raise InvalidError(
                "leaderboardResetFrequency is required when enableLeaderboardReset is true.", MISSING
            )
        if self.calendar.end <= self.calendar.start:
            raise InvalidError("endDate and endTime must come after startDate and startTime.", "INVALID_DATE")


def doubts_about(rows: Sequence[PrizeRow]) -> list[str]:
    """A claim field is kept as it was sent, so a misspelt `isRequired` would pay without a claim."""
    doubts = []
    for index, row in enumerate(rows):
        for number, field in enumerate(from_json(row.custom_fields)):
            path = f"prizes[{index}].customFields[{number}]"
            doubts += [
                f"{path} is optional, because {key} is ignored. Send isRequired."
                for key in field
                if "isRequired" not in field and "required" in key.lower() and field[key]
            ]
            if (kind := field.get("type")) and kind.lower() not in CHECKED_TYPES + TEXT_TYPES:
                doubts.append(
                    f"{path} takes any text, because its type, {kind}, is not known. "
                    f"The types that are checked are {', '.join(CHECKED_TYPES)}."
                )
    return doubts


def prizes_of(rows: tuple[PrizeRow, ...], may_overlap: bool = False) -> tuple[Prize, ...]:
    for index, row in enumerate(rows):
        positions = {"positionFrom": row.position_from, "positionTo": row.position_to}
        for name, position in (positions if row.is_range else {"position": row.position}).items():
            if position is None:
                raise InvalidError(f"prizes[{index}].{name} is required.", MISSING)
            if position < 1:
                raise InvalidError(f"prizes[{index}].{name} must be 1 or more.")
    prizes = tuple(row.prize for row in rows)
    check_prizes(_set_apart(prizes) if may_overlap else prizes)
    return prizes


def _set_apart(prizes: Sequence[Prize]) -> list[Prize]:
    """Each in a range of places of its own, so that only a fault within a row remains."""
    return [
        structs.replace(prize, first=prize.first + offset, last=prize.last + offset)
        for prize, offset in zip(prizes, count(step=LAST_POSITION))
    ]
