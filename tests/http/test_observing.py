import json
import logging

from app.logs import JsonLines


def test_a_request_is_logged_by_its_route_and_id_and_by_nothing_that_it_carried(api, caplog, capsys):
    caplog.set_level(logging.INFO, "app")
    answer = api.get("/v1/users/ann@example.com?token=hush")
    logged = capsys.readouterr().err
    line = json.loads(logged)
    assert (line["route"], line["status"], line["client"]) == ("/v1/users/<path:user>", 404, "127.0.0.1")
    assert line["requestId"] == answer.headers["X-Request-Id"]
    assert not any(secret in logged for secret in (api.token, "hush", "ann@"))


def test_the_callers_request_id_is_kept_only_if_it_is_plain(api):
    def echoed(identifier):
        return api.get("/healthz", headers={"X-Request-Id": identifier}).headers["X-Request-Id"]

    assert echoed("edge-42") == "edge-42"
    assert {len(echoed(each)) for each in ("a b", "x" * 65, "")} == {16}


def test_a_failure_is_logged_under_the_id_of_its_request(api, caplog, capsys, monkeypatch):
    monkeypatch.setattr("app.api.service.check_format", lambda: 1 / 0)
    monkeypatch.setattr(caplog.handler, "formatter", JsonLines())
    assert api.get("/readyz", headers={"X-Request-Id": "edge-42"}).status == 500
    failure, summary = json.loads(caplog.text), json.loads(capsys.readouterr().err)
    assert "ZeroDivisionError" in failure["exception"]
    assert failure["requestId"] == summary["requestId"] == "edge-42"
