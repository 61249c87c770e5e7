"""The examples at `/docs`, which a test sends."""

from app.http.examples import Examples

EXAMPLES = Examples(
    "Log in with a staff login, choose **Authorize**, and paste the token. Then create `high-scores`.",
    bodies={
        "POST /console/v1/login": {"username": "USERNAME", "password": "PASSWORD"},
        "POST /console/v1/leaderboards": {"id": "high-scores", "reset_schedule": "0 0 * * 1"},
        "POST /console/v1/leaderboards/{id}/records": {"user_id": "player-1", "score": 1200},
    },
    parameters={"{id}": "high-scores", "{user_id}": "player-1"},
    placeholders={"USERNAME": "The username of an admin", "PASSWORD": "Their password"},
)
