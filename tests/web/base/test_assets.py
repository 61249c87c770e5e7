from app.web.base.assets import asset


def test_only_static_folders_are_served(page):
    assert "--accent" in page.request.get(asset("base", "tokens.css")).text()
    for path in ("base/missing.css", "base/..%2Fassets.py", "%2E%2E/errors.py", "base/a%00b"):
        assert page.request.get(f"/assets/{path}").status == 404
