from flask import Flask

from app.api.games import identity, leaderboards
from app.api.games.access import TOKEN_HEADER
from app.api.games.examples import EXAMPLES
from app.api.games.failures import ErrorSchema, render_failure
from app.http.surfaces import Surface, register_api

DESCRIPTION = ("Laurel game boards", "/api/integration/v1/openapi.json")
_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": TOKEN_HEADER},
}


def register(app: Flask) -> None:
    register_api(
        app,
        DESCRIPTION,
        [leaderboards.routes, identity.routes],
        ErrorSchema,
        EXAMPLES,
        components={"securitySchemes": _SCHEMES},
        security=[{name: []} for name in _SCHEMES],
    )


SURFACE = Surface(("/api/integration",), register, render_failure, DESCRIPTION)
