"""The most that a period's prizes come to, worked out from its settings and its rows."""

from collections import Counter
from decimal import Decimal

from tests.model import amounts
from tests.model.campaigns import FOR_EACH_ENTRANT, OWN_CURRENCY


def ceiling(settings, period):
    groups = max(len(group_sizes(period)), 1)
    rows, teams = period.rows.values(), period.teams.values()
    pool = FOR_EACH_ENTRANT * max(group_sizes(period).values(), default=len(rows))
    prizes = [_funded(each, pool) for each in settings["prizes"]]
    most = amounts.times(_cost_of_places(prizes, settings, rows), groups)
    for award in settings["awards"]:
        most += amounts.times(amounts.of_row(award), _times_given(award, rows, groups))
    if rules := settings.get("teams"):
        sharers = max((team["memberCount"] for team in teams), default=0) if rules["payout"] == "each" else 1
        most += amounts.times(_cost_of_places(rules["prizes"], settings, teams), sharers)
    return most


def unbounded_units(settings, row):
    """Those in which this member wins a prize that has no upper bound, and that no budget covers."""
    units = {unit for award in settings["awards"] if "times" in award for unit in amounts.of_row(award)}
    units = (units if row["score"] > 0 else set()) | {OWN_CURRENCY}  # Only a pool pays in that.
    return units - set(amounts.of_budget(settings["budget"]))


def group_sizes(period):
    return Counter(row["group"]["_id"] for row in period.rows.values() if row["group"])


def is_in_small_group(settings, period, name):
    """In a league's group that is under half full, while another of its tier is full."""
    size, sizes = settings.get("groups", {}).get("size"), group_sizes(period)
    if not size or name not in period.rows:
        return False
    own = period.rows[name]["group"]
    beside = {row["group"]["_id"] for row in period.rows.values() if row["group"]["tier"] == own["tier"]}
    return sizes[own["_id"]] < size / 2 and any(sizes[each] >= size for each in beside)


def _funded(prize, pool):
    part = {"amount": Decimal(pool * prize.get("poolPercent", 0)) / 100, "currency": OWN_CURRENCY}
    return prize | {"cash": part} if part["amount"] else prize


def _cost_of_places(prizes, settings, rows):
    cost = amounts.total(amounts.times(amounts.of_row(each), _places(each)) for each in prizes)
    if settings["tiePolicy"] != "duplicate":
        return cost
    ranks = Counter((str(row.get("group")), row["rank"]) for row in rows)
    tied = ranks.total() - len(ranks)
    return cost + amounts.times(amounts.largest(map(amounts.of_row, prizes)), tied)


def _places(prize):
    return prize["positionTo"] - prize["positionFrom"] + 1 if prize["isRange"] else 1


def _times_given(award, rows, groups):
    if award["kind"] != "threshold":
        return groups * award.get("winners", 1)
    if "times" in award:
        assert award["times"] == "score"
        return sum(max(row["score"], 0) for row in rows)
    return groups * award["maxWinners"] if "maxWinners" in award else len(rows)
