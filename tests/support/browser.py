"""Real Chromium, and the application on a loopback port for it to visit."""

from contextlib import contextmanager
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug import Request, Response
from werkzeug.serving import make_server

from app.application import create_app
from tests.support.programs import find_program

# The shell draws pages with the same engine, and has no window of its own to build for each test.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
PATIENCE_MS = 60_000


@contextmanager
def serving(application, tls=None):
    server = make_server("127.0.0.1", 0, application, threaded=True, ssl_context=tls)
    thread = Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05})
    thread.start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()


def host_site(pages, tls=None):
    """Another site, which serves the HTML that `pages` holds for each path."""
    answer = Request.application(lambda request: Response(pages.get(request.path), mimetype="text/html"))
    return serving(answer, tls)


@pytest.fixture(scope="module")
def site():
    """The application's address. It runs in this process, so it shares the test's database and clock."""
    with serving(create_app()) as address:
        yield address


def find_browser(*names):
    """A test that calls this is marked `browser`."""
    return find_program(*names)


@pytest.fixture(scope="module")
def browser():
    program = find_browser(*PROGRAMS)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, site):
    """A fresh tab on `site`. The test fails if a script throws, or a page breaks its own policy."""
    faults = []

    def note(message):
        if "Content Security Policy" in message.text and "frame-ancestors" not in message.text:
            faults.append(message.text)

    context = browser.new_context(base_url=site)
    context.set_default_timeout(PATIENCE_MS)
    tab = context.new_page()
    tab.on("pageerror", lambda error: faults.append(error.message))
    tab.on("console", note)
    yield tab
    context.close()
    assert faults == []
