"""Rewards in any of the API's shapes, as a count of each unit, so that `+`, `-`, `|` and `<=` apply."""

from collections import Counter


def of_prize(prize):
    """A payout, a row's prize, or what has been given."""
    prize = prize or {}
    amounts = Counter(coins=prize.get("coins", 0), xp=prize.get("xp", 0))
    amounts.update({each["currency"]: each["amount"] for each in prize.get("cash", ())})
    amounts.update(prize.get("items", ()))
    amounts.update(each["pool"] for each in prize.get("vouchers", ()))
    return +amounts


def of_row(row):
    """A prize row or an award, as it is defined."""
    amounts = of_prize(row | {"cash": [row["cash"]] if "cash" in row else []})
    return amounts + Counter(row[key] for key in ("item", "voucherPool") if key in row)


def of_budget(budget):
    """It keeps a limit of 0, and leaves out the units that have none."""
    budget = budget or {}
    wallet = {unit: budget[unit] for unit in ("coins", "xp") if unit in budget}
    cash = {each["currency"]: each["amount"] for each in budget.get("cash", ())}
    return wallet | cash | budget.get("items", {}) | budget.get("vouchers", {})


def times(amounts, factor):
    return Counter({unit: amount * factor for unit, amount in amounts.items()})


def total(many):
    return sum(many, Counter())


def largest(many):
    """Of each unit."""
    found = Counter()
    for amounts in many:
        found |= amounts
    return found
