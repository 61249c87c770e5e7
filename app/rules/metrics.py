"""The metrics that every community has. All others are user fields, or one board's own submissions."""

XP = "XP"
COINS = "Coins"
REFERRALS = "Referrals"
BUILT_IN = (XP, COINS, REFERRALS)
METRIC = (r"[a-zA-Z0-9_-]+", "must be letters, numbers, underscores and hyphens.")

ADJUSTMENTS = "wallet:adjustments"
"""Prizes, reclaims and reversals: coins as the value, XP as the second. No board ranks it."""
WALLET = (XP, COINS, ADJUSTMENTS)


def own_metric(board: object) -> str:
    """The metric of a board that takes its own submissions."""
    return f"board:{board}"


def is_community_metric(metric: str) -> bool:
    """Whether it is built in or a user field, whose key cannot hold a colon."""
    return ":" not in metric
