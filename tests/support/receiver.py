"""A webhook receiver on this machine's loopback address."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import NamedTuple


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(HTTPServer):
    """It answers with `status` and `body`, or hangs up without an answer if the status is None.

    `status` may be a function of what was received. Given an SSL context as `tls`, it takes HTTPS.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.status, self.headers, self.received = 204, {}, []
        self.tls, self.body = None, b""

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, address


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:  # The sender was killed between its headers and its body.
            return
        received, status = Received(self.path, dict(self.headers), body), self.server.status
        self.server.received.append(received)
        if status := status(received) if callable(status) else status:
            self.send_response(status)
            for name, value in ({"Location": f"{self.server.url}/moved"} | self.server.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        Thread(target=receiver.serve_forever, args=(0.01,)).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
