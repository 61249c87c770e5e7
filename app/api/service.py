"""Routes about the service itself: whether it is alive and ready, its metrics and its API documentation."""

import pymongo
from flask import Blueprint, Flask, Response, jsonify
from flask_swagger_ui import get_swaggerui_blueprint

from app.api import metrics
from app.storage.connection import PATIENCE_MS
from app.storage.format import check_format
from app.storage.outages import prompt_in_outage

routes = Blueprint("service", __name__)


@routes.get("/healthz")
def alive() -> Response:
    return jsonify(status="ok")


@routes.get("/readyz")
@prompt_in_outage
def ready() -> Response:
    with pymongo.timeout(PATIENCE_MS / 1000):
        check_format()
    return jsonify(status="ok")


def register_service(app: Flask, descriptions: list[tuple[str, str]]) -> None:
    app.register_blueprint(routes)
    app.register_blueprint(metrics.routes)
    choices = [{"name": title, "url": path} for title, path in descriptions]
    config = {"app_name": "Laurel API", "urls": choices, "validatorUrl": None}
    app.register_blueprint(get_swaggerui_blueprint("/docs", descriptions[0][1], config))
    app.add_url_rule("/docs", "swagger_ui.show")
