"""Settings that hide things from other members."""


def masking(*names, **full):
    """`masking("weight", score="full")`."""
    wishes = dict.fromkeys(names, "partial") | full
    return {"userInformationDisplay": [{"field": name, "display": wish} for name, wish in wishes.items()]}


def measuring(**metrics):
    """Each measure sums the metric that is given for its name."""
    return {"measures": [{"name": name, "metric": metric} for name, metric in metrics.items()]}


def showing(*columns):
    return {"displayedColumns": list(columns)}


def blurring(below):
    return {"topRankOnly": True, "topRankLimit": below}
