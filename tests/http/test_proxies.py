from flask import request

from app.application import create_app


def seen_as(app, peer, **headers):
    headers = {f"X-Forwarded-{name.title()}": value for name, value in headers.items()}
    return app.test_client().get("/seen", headers=headers, environ_base={"REMOTE_ADDR": peer}).json


def telling_app():
    app = create_app()
    app.get("/seen")(lambda: [request.remote_addr, request.host_url])
    return app


def test_only_a_trusted_proxy_can_name_the_client_and_the_scheme(configure):
    app, forwarded = telling_app(), {"for": "203.0.113.7", "proto": "https", "host": "elsewhere.example"}
    assert seen_as(app, "10.0.0.1", **forwarded) == ["10.0.0.1", "http://localhost/"]

    configure(trusted_proxies="10.0.0.0/8, ::1")
    assert seen_as(app, "198.51.100.1", **forwarded) == ["198.51.100.1", "http://localhost/"]
    for proxy in ("10.0.0.1", "::1", "::ffff:10.0.0.1"):
        assert seen_as(app, proxy, **forwarded) == ["203.0.113.7", "https://localhost/"]

    clients = {
        "192.0.2.1, 203.0.113.7, 10.0.0.2": "203.0.113.7",
        "10.0.0.3, 10.0.0.2": "10.0.0.3",
        "203.0.113.7:4711": "203.0.113.7",
        "[2001:DB8::7]:4711": "2001:db8::7",
        "192.0.2.1, unknown": "10.0.0.1",
        "": "10.0.0.1",
    }
    assert {chain: seen_as(app, "10.0.0.1", **{"for": chain})[0] for chain in clients} == clients

    configure(public_url="https://laurel.example.com:8443/")
    assert seen_as(app, "10.0.0.1", proto="http")[1] == "https://laurel.example.com:8443/"
