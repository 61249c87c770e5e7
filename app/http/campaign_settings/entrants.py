"""How members enter, and the teams or groups that they are in."""

from app.boards.entries import LONGEST_TERMS, CountFrom, EntryMode, EntryRules, SignUpMode
from app.boards.teams import TeamSettings
from app.http.campaign_settings.objects import RulesSchema, SettingsSchema
from app.http.campaign_settings.prizes import prize_rows
from app.http.campaign_settings.scoring import FormulaText
from app.http.fields import Choice, Instant, Items, Number, Text, Whole
from app.rules.addresses import DOMAIN
from app.rules.divisions import LARGEST_SIZE, LONGEST_NAME, MOST_NAMES, MOST_TIERS, DivisionRules
from app.rules.teams import TeamAggregate, TeamPayout


class EntryRulesSchema(SettingsSchema, RulesSchema):
    struct = EntryRules

    mode = Choice(EntryMode, doc="With `join`, only those who have entered are ranked.")
    closes_at = Instant(data_key="closesAt", allow_none=True)
    max_entrants = Whole(1, data_key="maxEntrants", allow_none=True)
    terms = Text(1, LONGEST_TERMS, multiline=True, allow_none=True)
    count_from = Choice(CountFrom, data_key="countFrom")
    sign_up = Choice(SignUpMode, data_key="signUp", doc="Whether strangers can become members on its page.")
    email_domains = Items(
        Text(1, 253, pattern=(DOMAIN, "must be a domain, such as example.com.")),
        50,
        1,
        data_key="emailDomains",
        allow_none=True,
        label="the list of email domains",
        doc="Only addresses at these can sign up.",
    )


class TeamRulesSchema(SettingsSchema, RulesSchema):
    struct = TeamSettings

    aggregate = Choice(TeamAggregate)
    best = Whole(
        1,
        allow_none=True,
        label="the number of scores that count",
        doc="Only so many of a team's scores count.",
    )
    min_members = Whole(1, data_key="minMembers", allow_none=True, label="the fewest members")
    max_members = Whole(1, data_key="maxMembers", allow_none=True, label="the most members")
    prize_rows = prize_rows(data_key="prizes", noun="team prize")
    finish_at = Number(
        data_key="finishAt",
        allow_none=True,
        label="the teams' target",
        doc="Teams that reach this score come first, in the order in which they did.",
    )
    payout = Choice(TeamPayout, label="a team's prize")
    weight = FormulaText(
        "Of each member, where the payout is `weighted`. `score` by default.", label="the weight"
    )


class GroupRulesSchema(SettingsSchema, RulesSchema):
    """Either `names`, or `size` with the rest."""

    struct = DivisionRules

    names = Items(Text(1, LONGEST_NAME), MOST_NAMES, 1, allow_none=True, label="the list of divisions")
    size = Whole(2, LARGEST_SIZE, allow_none=True, label="the size of a group")
    tiers = Items(
        Text(1, LONGEST_NAME),
        MOST_TIERS,
        1,
        allow_none=True,
        label="the tiers",
        doc="From the lowest, where everyone starts.",
    )
    promote = Whole(0, LARGEST_SIZE, allow_none=True, label="the number who go up")
    demote = Whole(0, LARGEST_SIZE, allow_none=True)
    promote_when = FormulaText(
        "What else it takes to go up. It may use `score` and `rank`.",
        data_key="promoteWhen",
        label="the condition for going up",
    )
