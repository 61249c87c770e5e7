"""Real Firefox, over WebDriver BiDi. Playwright drives only its own build, which no distribution ships."""

import json
import re
import subprocess
import time
from dataclasses import dataclass

import pytest
from websockets.sync.client import connect

from tests.support.browser import PATIENCE_MS, find_browser

PATIENCE = PATIENCE_MS / 1_000
NO_INTERNET = 'user_pref("network.dns.disabled", true);'


class Session:
    def __init__(self, socket):
        self._socket = socket
        self.send("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(PATIENCE))
        assert answer["type"] == "success", answer
        return answer["result"]


@dataclass
class Context:
    """A tab or a frame. Elements are named by CSS selectors, and whatever needs one waits for it."""

    session: Session
    id: str

    def send(self, method, **params):
        return self.session.send(method, context=self.id, **params)

    def goto(self, address):
        self.send("browsingContext.navigate", url=address, wait="complete")

    def frame(self):
        tree = self.session.send("browsingContext.getTree", root=self.id)
        return Context(self.session, tree["contexts"][0]["children"][0]["context"])

    def evaluate(self, expression):
        found = self.session.send(
            "script.evaluate", expression=expression, target={"context": self.id}, awaitPromise=True
        )
        assert found["type"] == "success", found
        return found["result"].get("value")

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.evaluate(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"{condition}\n{self.evaluate('document.body.innerText')}"
            time.sleep(0.05)

    def expect(self, selector, text=""):
        shown = f"document.querySelector({json.dumps(selector)})"
        self.wait_for(f"{shown}?.checkVisibility() && {shown}.textContent.includes({json.dumps(text)})")

    def click(self, selector):
        self.expect(selector)
        self.evaluate(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})")
        node = self.send("browsingContext.locateNodes", locator={"type": "css", "value": selector})["nodes"][
            0
        ]
        origin = {"type": "element", "element": {"sharedId": node["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._act("pointer", [move, *({"type": each, "button": 0} for each in ("pointerDown", "pointerUp"))])

    def type(self, text):
        self._act("key", [{"type": each, "value": key} for key in text for each in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        self.send("input.performActions", actions=[{"type": device, "id": device, "actions": actions}])


@pytest.fixture
def firefox(tmp_path):
    """Its one tab, in a profile of its own."""
    program, log = find_browser("firefox-esr", "firefox"), tmp_path / "firefox.log"
    (tmp_path / "user.js").write_text(NO_INTERNET)
    command = [program, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port=0"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (address := re.search(r"listening on (ws://\S+)\n", log.read_text())):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            with connect(f"{address[1]}/session", proxy=None, max_size=None) as socket:
                session = Session(socket)
                yield Context(session, session.send("browsingContext.getTree")["contexts"][0]["context"])
        finally:
            process.terminate()
