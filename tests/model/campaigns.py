"""The settings that a campaign is drawn from, and those that an edit or a correction sends."""

from hypothesis import strategies as st

from tests.support.api import prize
from tests.support.prizes import IBAN, cash_prize, usd

MEMBERS = ("ann", "bob", "cy", "dee", "eve")
TEAMS = ("Red", "Blue", "Green", "Pink")
DIVISIONS = ("Pro", "Amateur")
POOL = "Shop"
HIGHEST_ALLOWED = 44
ZONES = ("UTC", "Asia/Tokyo", "America/Los_Angeles")
# Late on the last day of a month, so that a change of zone can cross a reset.
FIRST_DAY, BEGINNING = "2026-09-30", "2026-09-30T18:00:00Z"
NO_END = {"endDate": None, "hasNoEndDate": True}


def ending(day):
    return {"endDate": day, "hasNoEndDate": False}


def resetting(frequency):
    return {"enableLeaderboardReset": True, "leaderboardResetFrequency": frequency}


def award(kind, name, **settings):
    return {"kind": kind, "prizeName": name, **settings}


def one_of(**choices):
    """One of the values of each setting."""
    return st.fixed_dictionaries({name: st.sampled_from(values) for name, values in choices.items()})


def merged(*parts):
    return st.tuples(*parts).map(lambda drawn: {key: each[key] for each in drawn for key in each})


PRIZES = [
    [prize(1, 100, customFields=IBAN), prize(2, 50, voucherPool=POOL)],
    [prize(1, 100, xp=10), prize((2, 3), 25)],
    [cash_prize(1, 500), prize(2, 0, item="Phone")],
    [prize(1, 0, cash={"amount": 500, "currency": "EUR"}), cash_prize(2, 20)],
    [cash_prize(1, 90, coins=5, customFields=IBAN), prize((2, 3), 0, item="Mug", customFields=IBAN)],
    [prize((1, 2), 0, voucherPool=POOL), prize(3, 10)],
    [prize(1, 100, when="score >= 45", customFields=IBAN), prize(2, 50), prize(3, 10, when="score >= 20")],
]
CONDITIONS = {"score >= 45": 45, "score >= 20": 20}
"""The least score that meets each."""
OWN_CURRENCY, FOR_EACH_ENTRANT = "ETH", 10
POOLED = {
    "prizes": [prize(1, 0, poolPercent=50, customFields=IBAN), prize((2, 3), 5, poolPercent=15)],
    "prizePool": {"amount": f"{FOR_EACH_ENTRANT} * entrants", "currency": OWN_CURRENCY},
}
TEAM_PRIZES = [
    [cash_prize(1, 300, prizeName="Team 1")],
    [prize(1, 60, item="Cup", customFields=IBAN, prizeName="Team 1"), prize(2, 30, prizeName="Team 2")],
]
AWARDS = [
    award("threshold", "Finisher", when="score >= 10", coins=7),
    award("threshold", "Rebate", times="score", xp=2),
    award("threshold", "Sticker", maxWinners=2, item="Sticker", customFields=IBAN),
    award("share", "Pool", coins=1000, cash=usd(10)),
    award("draw", "Raffle", item="Bike", tickets="2"),
    award("draw", "Lottery", voucherPool=POOL, winners=2),
]
DRAWS = {each["prizeName"]: each for each in AWARDS if each["kind"] == "draw"}
BUDGETS = [None, {"coins": 120, "xp": 500}, {"cash": [usd(400)], "items": {"Mug": 1}, "vouchers": {POOL: 1}}]
BUDGETS += [{"cash": [{"amount": 25, "currency": OWN_CURRENCY}]}]
MEASURES = [
    {"name": "total", "metric": "points"},
    {"name": "best", "metric": "points", "aggregate": "max"},
    {"name": "tries", "metric": "points", "aggregate": "count"},
    {"name": "modest", "metric": "points", "each": "min(value, 25)", "per": "month"},
]
# What each makes of a member's values. None ranks by the metric.
FORMULAS = {
    None: sum,
    "best": max,
    "total - 5 * tries": lambda values: sum(values) - 5 * len(values),
    "modest": lambda values: sum(min(each, 25) for each in values),
}
POINTS_BY_PLACE = (45, 30, 20, 10, 5)
SERIES = {
    "name": "series",
    "metric": "points",
    "round": {"field": "race", "order": "highest"},
    "each": f"pick(place, {', '.join(map(str, POINTS_BY_PLACE))})",
}


def is_series(settings):
    return settings.get("scoreFormula") == SERIES["name"]


members = st.sampled_from(MEMBERS)
values = st.sampled_from([10, 20, 30, 5, 45, -5, -120, 1_798_749_000])
prize_lists = st.sampled_from(PRIZES)
team_prize_lists = st.sampled_from(TEAM_PRIZES)
award_lists = st.lists(st.sampled_from(AWARDS), max_size=2, unique_by=lambda row: row["prizeName"])

resets = st.sampled_from([resetting("daily"), resetting("weekly"), resetting("monthly")])
ends = st.sampled_from([NO_END, ending("2026-10-01"), ending("2026-10-12")])
timing = merged(ends, one_of(startDate=[FIRST_DAY, "2026-09-28"], graceMinutes=[5, 0, 600]))
scoring = st.one_of(
    st.just({}),
    one_of(rankingField=[...], measures=[MEASURES], scoreFormula=list(filter(None, FORMULAS))),
    one_of(rankingField=[...], measures=[[*MEASURES, SERIES]], scoreFormula=[SERIES["name"]]),
)
ranking = one_of(
    tiePolicy=["earliest", "split", "duplicate"],
    rankOrder=["highest", "highest", "lowest"],
    qualifyWhen=[None, None, "score >= 10"],
    disqualifyWhen=[None, None, f"score > {HIGHEST_ALLOWED}"],
    tieBreaks=[None, None, [{"by": "XP", "order": "lowest"}]],
    finishAt=[None, None, 30],
    excludedFromPrizes=[None, None, {"users": ["bob"]}],
)
paying = merged(
    st.fixed_dictionaries({"enablePrizePool": st.just(True), "prizes": prize_lists, "awards": award_lists}),
    one_of(
        requirePrizeApproval=[False, False, True],
        claimWithinMinutes=[60, 60, None],
        unclaimedPrizes=["pass-down", "lapse"],
        holdWinnersSharing=[None, ["IBAN"]],
        budget=[None, *BUDGETS],
        onePrizeEach=[False, True],
    ),
    st.sampled_from([{}, {}, {}, POOLED]),
)
entry = one_of(
    mode=["automatic", "join"],
    countFrom=["start", "join"],
    signUp=["open"],
    closesAt=[None, None, "2026-09-30T20:00:00Z"],
).map(lambda rules: {"entry": rules if rules["mode"] == "join" else rules | {"countFrom": "start"}})
teams = merged(
    st.fixed_dictionaries({"prizes": team_prize_lists}),
    one_of(
        aggregate=["sum", "average"],
        payout=["each", "split", "weighted"],
        best=[None, 2],
        minMembers=[None, 2],
        finishAt=[None, None, 40],
    ),
).map(lambda rules: {"teams": rules})
leagues = one_of(size=[2, 4], tiers=[["Bronze", "Silver"]], promote=[1], demote=[0, 1])
repeating = merged(resets, one_of(winOnceIn=[None, 1, 2]))
any_periods = repeating | st.just({})
formats = st.one_of(
    any_periods,
    merged(any_periods, teams),
    merged(repeating, st.fixed_dictionaries({"groups": leagues})),
    merged(any_periods, st.just({"groups": {"names": list(DIVISIONS)}})),
)

campaigns = merged(formats, timing, scoring, ranking, paying, entry)

calendar_edits = st.one_of(
    ends,
    one_of(startDate=["2026-10-02", "2026-10-20", "2026-09-28", FIRST_DAY]),
    one_of(timeZoneName=ZONES),
    resets,
)
rule_edits = st.one_of(
    st.fixed_dictionaries({"prizes": prize_lists, "prizePool": st.none()}),
    st.just(POOLED),
    st.fixed_dictionaries({"awards": award_lists}),
    one_of(entry=[{"mode": "join"}]),
    one_of(rankOrder=["lowest", "highest"]),
    one_of(tiePolicy=["earliest", "split", "duplicate"]),
    one_of(excludedFromPrizes=[{"users": ["ann"]}, None]),
    one_of(graceMinutes=[0, 600]),
    one_of(requirePrizeApproval=[True, False]),
    one_of(budget=BUDGETS),
)
corrections = st.one_of(
    st.fixed_dictionaries({"disqualify": st.tuples(members).map(list)}),
    st.fixed_dictionaries({"reinstate": st.tuples(members).map(list)}),
    st.fixed_dictionaries({"awards": award_lists}),
    st.fixed_dictionaries({"admit": st.tuples(members).map(list)}),
    one_of(includeLate=[True, False]),
)
