"""What a campaign, or an edit of one, is allowed to do but probably did not mean to."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from difflib import get_close_matches

from bson import ObjectId

from app.boards.appearance import unused_settings
from app.boards.board import Board
from app.boards.budget_warnings import budget_warnings
from app.boards.campaign import Campaign
from app.boards.display import BUILT_IN_COLUMNS, NAME_DETAILS, WALLET_COLUMNS, Display, usual_spelling
from app.boards.entries import EntryMode, EntryRules
from app.boards.idle_measures import idle_measures
from app.boards.prize_rows import RewardRow, prizes_of
from app.boards.visibility import Visibility
from app.communities.fields import UserField
from app.errors import Field, InvalidError, Message
from app.rules.claims import CHECKED_TYPES, TEXT_TYPES, Unclaimed
from app.rules.exact_json import from_json
from app.rules.instants import FOREVER, MILLISECOND
from app.rules.metrics import BUILT_IN
from app.rules.moments import Moment
from app.rules.prizes import AwardKind
from app.rules.scoring import SCORE

LONGEST_DAY = timedelta(hours=25)


def setting_warnings(community: ObjectId, campaign: Campaign) -> list[Message]:
    fields = list(UserField.objects(community=community).scalar("key"))
    return [
        *_about_the_calendar(campaign),
        *_about_the_measures(campaign),
        *_about_the_prizes(campaign),
        *claim_warnings(campaign.prize_rows, "prize_rows"),
        *claim_warnings(campaign.award_rows or (), "award_rows"),
        *claim_warnings(campaign.teams.prize_rows if campaign.teams else (), "teams", "prizes"),
        *budget_warnings(campaign),
        *_about_the_claims(campaign, fields),
        *_about_the_entry(campaign),
        *_unknown_names(campaign.display, fields, [each.name for each in campaign.measures or ()]),
        *_about_what_is_hidden(campaign),
        *map(Message, unused_settings(campaign.display)),
    ]


def schedule_warnings(old: Board, board: Board, now: datetime) -> Iterator[Message]:
    """What the edit that made `board` of `old` has done to its periods."""
    schedule, before, after = board.terms.schedule, old.timeline, board.timeline
    was, slot, subject = before.latest(now), after.at(now), Field("board")
    if schedule == old.terms.schedule:
        return
    if board.stop:
        yield Message("This {board} was ended by hand, so its new schedule starts no period.", board=subject)
    if board.stop or was is None:
        return
    kept, had_ended = after.at(was.span.start), before.has_ended(now)
    if had_ended and kept and kept.span.end == was.span.end and not after.has_ended(was.span.end):
        yield Message(
            "This {board} had ended. The new dates add a period, with prizes of its own.", board=subject
        )
    elif slot and schedule.start not in (old.terms.schedule.start, slot.span.start):
        yield Message(
            "The open period keeps its start, {start}.", start=Moment(slot.span.start, board.definition.zone)
        )


def claim_warnings(rows: Sequence[RewardRow], *path: str) -> Iterator[Message]:
    for index, row in enumerate(rows):
        for number, sent in enumerate(from_json(row.custom_fields)):
            at = Field(*path, index, "custom_fields", number)
            if (kind := sent.get("type")) and kind.lower() not in CHECKED_TYPES + TEXT_TYPES:
                yield Message(
                    "{field} takes any text, because its type, {kind}, is not known. "
                    f"The types that are checked are {', '.join(CHECKED_TYPES)}.",
                    field=at,
                    kind=kind,
                )


def _about_what_is_hidden(campaign: Campaign) -> Iterator[Message]:
    """What is hidden, or told, although no setting names it."""
    display, terms, masks = campaign.display, campaign.terms, Field("masks")
    seen = Visibility(display, terms, terms)
    is_compound = len(terms.scoring.scored_by) > 1
    if is_compound and not seen.shows_score and SCORE not in display.mask_wishes:
        yield Message(
            "Members do not see each other's scores, which are made of something in {field}. "
            "To show them all the same, set score to full there.",
            field=masks,
        )
    for name in WALLET_COLUMNS:
        if seen.columns.get(name) is False and name not in display.masked_details:
            sentence = "The column {name} is masked, as it would tell of something that is hidden."
            yield Message(sentence, name=name)
    if not (seen.shows_place_prizes and seen.shows_team_parts):
        yield Message(
            "Some prizes depend on values that members do not see of each other. "
            "So each member is shown only their own, once the period has closed."
        )
    for rule in terms.prizes.awards:
        if rule.kind is AwardKind.DRAW and seen.masks_stakes(rule):
            yield Message(
                "The tickets of {name} are made of something in {field}. "
                "Once it is drawn their counts are published, without saying whose they are.",
                name=rule.name,
                field=masks,
            )


def _unknown_names(display: Display, fields: Collection[str], measures: Collection[str]) -> Iterator[Message]:
    columns = [*BUILT_IN_COLUMNS, *fields]
    named = (*columns, *measures, *display.visible_columns, *BUILT_IN)
    details = [*NAME_DETAILS, SCORE, *map(str.lower, named)]
    sentence = "{field} names {name}, which is neither {problem}.{hint}"
    for name in display.visible_columns:
        if name not in (*columns, *measures):
            problem = "a built-in column nor a user field, so the public board leaves it out"
            yield Message(
                sentence, field=Field("columns"), name=name, problem=problem, hint=_hint(name, columns)
            )
    for name, is_partial in display.mask_wishes.items():
        if name not in details and not (is_partial and usual_spelling(name) in details):
            problem = "a member's detail nor a column, so it has no effect"
            yield Message(
                sentence, field=Field("masks"), name=name, problem=problem, hint=_hint(name, details)
            )


def _hint(name: str, known: list[str]) -> str:
    nearest = get_close_matches(usual_spelling(name), known, n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def _about_the_calendar(campaign: Campaign) -> Iterator[Message]:
    if 0 < abs(campaign.zone_minutes) <= 14 and not campaign.zone_name:
        yield Message(
            "{field} is minutes from UTC, and {sent} looks like hours. "
            "Send 420 for UTC+7, or name the zone in {other}.",
            field=Field("zone_minutes"),
            sent=campaign.zone_minutes,
            other=Field("zone_name"),
        )
    if campaign.frequency and not campaign.resets:
        yield Message(
            "{field} has no effect, because {switch} is not true.",
            "NO_RESETS",
            field=Field("frequency"),
            switch=Field("resets"),
        )


def _about_the_measures(campaign: Campaign) -> Iterator[Message]:
    """One without limits may well be there only for a program to read in the rows."""
    for each in idle_measures(campaign, campaign.terms):
        limits = (each.min_value, each.max_value, each.first_events, each.daily_cap, each.cap, each.best)
        if any(limit is not None for limit in limits):
            yield Message(
                "The limits of the measure {name} affect no rank or prize, because nothing uses it. "
                "Name it in {field}, a formula or a condition.",
                name=each.name,
                field=Field("metric"),
            )


def _about_the_entry(campaign: Campaign) -> Iterator[Message]:
    rules = campaign.entry_rules
    if (
        rules.mode is EntryMode.AUTOMATIC
        and rules != EntryRules()
        and not (campaign.divisions and campaign.divisions.names)
    ):
        sentence = "{field} is automatic, so all are ranked from the start whether or not they enter."
        yield Message(sentence, "OPEN_TO_ALL", field=Field("entry", "mode"))


def _about_the_claims(campaign: Campaign, fields: Collection[str]) -> Iterator[Message]:
    rows = (
        *campaign.prize_rows,
        *(campaign.award_rows or ()),
        *(campaign.teams.prize_rows if campaign.teams else ()),
    )
    asked = [field for row in rows for field in row.claim_fields]
    known = [*fields, *(field.name for field in asked)]
    for name in (each for each in campaign.unique_fields or () if each not in known):
        sentence = "{field} names {name}, which is neither a user field nor asked of a winner.{hint}"
        yield Message(sentence, field=Field("unique_fields"), name=name, hint=_hint(name, known))
    if campaign.claim_minutes and not any(field.required for field in asked):
        sentence = "{field} has no effect, because no prize requires anything of its winner."
        yield Message(sentence, field=Field("claim_minutes"))
    if campaign.unclaimed is Unclaimed.PASS_DOWN and not campaign.claim_minutes:
        sentence = "{field} has no effect without {other}."
        yield Message(sentence, field=Field("unclaimed"), other=Field("claim_minutes"))


def _about_the_prizes(campaign: Campaign) -> Iterator[Message]:
    calendar = campaign.calendar
    if not (campaign.prize_rows or campaign.award_rows or (campaign.teams and campaign.teams.prize_rows)):
        return
    if not campaign.pays_prizes:
        yield Message(
            "prizes are stored but not paid, because {field} is not true.",
            "NOT_PAID",
            field=Field("pays_prizes"),
        )
        try:
            prizes_of(campaign.prize_rows)
        except InvalidError as overlap:
            yield Message(f"{overlap.sentence} Until then they cannot be paid.", **overlap.params)
    elif calendar.end == FOREVER:
        if not campaign.resets:
            yield Message(
                "With no end date and no reset, prizes are paid only if you end it by hand.", "NEVER_PAID"
            )
    else:
        last = calendar.cycle_at(calendar.end - MILLISECOND)
        if calendar.start < last.start and calendar.end - last.start <= LONGEST_DAY < last.end - last.start:
            yield Message(
                f"The last period, {last.label}, lasts a day or less and still pays full prizes. "
                "{field} is the last day that counts.",
                field=Field("last_day"),
            )
