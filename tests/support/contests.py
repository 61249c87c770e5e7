"""Settings and events of contests with measures and entries."""

TRADING = {
    "rankingField": ...,
    "measures": [
        {"name": "profit", "metric": "profit"},
        {"name": "trades", "metric": "lots", "aggregate": "count"},
        {"name": "deposit", "metric": "deposit"},
    ],
    "scoreFormula": "100 * profit / deposit",
    "qualifyWhen": "trades >= 5",
    "scoreFormat": {"style": "percent", "decimals": 2},
}
JOINING = {"entry": {"mode": "join"}}


def measured(aggregate="sum", **measure):
    """The score is one measure of `points`."""
    measure = {"name": "m", "metric": "points", "aggregate": aggregate} | measure
    return {"rankingField": ..., "measures": [measure], "scoreFormula": "m"}


def send(api, user, value, **fields):
    assert api.events({"user": user, "value": value, "fields": fields})["rejected"] == []


def trading_board(api, **settings):
    for metric in ("profit", "lots", "deposit"):
        api.field(metric)
    return api.board(**TRADING | settings)


def trade(api, user, profit, deposit, trades):
    values = [("deposit", deposit), ("profit", profit), *[("lots", 1)] * trades]
    api.events(*({"user": user, "metric": metric, "value": value} for metric, value in values))


def enter(board, *users, **entry):
    """With a key, making members as needed."""
    body = {"entries": [{"user": user, **entry} for user in users], "createUsers": True}
    return board.post("/entries", body).data


def pick(board, user, **entry):
    """With the member's own token."""
    own = board.seen_by(board.api.as_member(user))
    return own.post("/entries", {"entries": [{"user": "me", **entry}]}).data


def withdraw_oneself(board, user):
    return board.api.as_member(user).delete(f"{board.path}/entries/me")


def waiting_request(api, user, team="Red"):
    """The id of a new one, for a member who has scored `points`."""
    board = api.board(teams={})
    pick(board, user, team=team)
    return api.get(f"/v1/entry-requests?leaderboard={board.id}").data[0]["request"]["_id"]


def refusals(reply):
    return [each["code"] for each in reply["rejected"]]


def team_table(board, period=None):
    rows = board.get(f"{f'/periods/{period}' if period else ''}/teams?limit=100").data
    return [(row["rank"], row["team"]["name"], row["score"], row["memberCount"]) for row in rows]


def league(size, tiers=("Bronze", "Silver", "Gold"), **rules):
    """Daily."""
    groups = {"size": size, "tiers": list(tiers), "promote": 1, "demote": 1} | rules
    return {"enableLeaderboardReset": True, "leaderboardResetFrequency": "daily", "groups": groups}


def groups(board, period=None):
    """The usernames in each group, best first."""
    found = {}
    for row in board.rows(period):
        found.setdefault(row["group"]["name"], []).append(row["user"]["username"])
    return found
