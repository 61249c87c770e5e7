"""The examples at `/docs`, which a test sends."""

from app.http.examples import Examples

EXAMPLES = Examples(
    "Choose **Authorize** and paste an API key that names an owner. Then define `best-lap`.",
    bodies={
        "POST /api/integration/v1/leaderboard/define": {
            "boards": [{"key": "best-lap", "name": "Best lap", "kind": "TIME", "decimals": 3, "unit": "s"}]
        },
        "POST /api/integration/v1/leaderboard/submit": {
            "entries": [{"board": "best-lap", "player": "player-1", "name": "Ann", "value": 61.25}]
        },
    },
    parameters={"?board": "best-lap"},
)
