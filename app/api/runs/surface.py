from flask import Flask

from app.api.campaigns.envelope import ErrorSchema
from app.api.runs import operating, playing, reading
from app.api.runs.errors import render_failure
from app.api.runs.examples import EXAMPLES
from app.http.surfaces import Surface, register_api

DESCRIPTION = ("Laurel runs", "/v1/runs/openapi.json")


def register(app: Flask) -> None:
    # Routes for keys fail in the campaign envelope; those for players describe their own refusals.
    register_api(app, DESCRIPTION, [playing.routes, reading.routes, operating.routes], ErrorSchema, EXAMPLES)


SURFACE = Surface(
    ("/v1/runs", "/v1/run-tickets", "/v1/installs", "/v1/boards"), register, render_failure, DESCRIPTION
)
