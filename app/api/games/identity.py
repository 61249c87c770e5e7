"""What a key can learn about itself."""

from datetime import timedelta
from math import ceil

from app.actions.boards.games import owner_of
from app.api.games.access import SCOPES, caller, requires
from app.api.games.replies import IntegrationSchema
from app.http.warnings import Routes
from app.rules.instants import to_millis
from app.settings import settings
from app.storage.clock import clock

routes = Routes("Game integration", __name__, url_prefix="/api/integration/v1")


@routes.get("/me")
@requires()
@routes.response(200, IntegrationSchema)
def me() -> dict[str, object]:
    """The key's owner and scopes, and the server's time"""
    key, rate = caller().credential, settings().rate_limit
    return {
        "integrationId": key.id,
        "ownerId": owner_of(key),
        "scopes": [scope for scope in SCOPES if scope in key.permissions],
        "target": {"kind": "app", "id": owner_of(key)},
        "rateLimit": rate and ceil(rate.count * timedelta(minutes=1) / rate.window),
        "serverTime": to_millis(clock.now()) // 1000,
    }
