"""A real SMTP server on this machine's loopback address."""

import asyncio
import re
import socket
from email import message_from_bytes, policy
from threading import Thread
from typing import NamedTuple

from aiosmtpd.smtp import SMTP, AuthResult

SITE = "https://laurel.example"
USERNAME, PASSWORD = "laurel", "p@ss/word"


class Received(NamedTuple):
    recipients: list[str]
    raw: bytes

    @property
    def message(self):
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def subject(self):
        return str(self.message["Subject"])

    @property
    def text(self):
        return self.message.get_body(["plain"]).get_content()

    @property
    def html(self):
        return self.message.get_body(["html"]).get_content()

    @property
    def link(self):
        return re.search(r"\S+#code=\w+", self.text)[0]

    @property
    def code(self):
        return self.link.partition("#code=")[2]


class MailServer:
    """It answers each recipient with `refusal` if that is set, and no message at all while it `hangs`.

    Given an SSL context as `tls`, it insists on STARTTLS, or on TLS from the start, and on a login.
    """

    def __init__(self, tls=None, scheme="smtp"):
        self._socket, self._tls, self._scheme = socket.create_server(("127.0.0.1", 0)), tls, scheme
        login = f"{USERNAME}:p%40ss%2Fword@" if tls else ""
        self.url = f"{scheme}://{login}127.0.0.1:{self._socket.getsockname()[1]}"
        self.settings = {"smtp_url": self.url, "mail_from": "Laurel <cup@laurel.example>", "public_url": SITE}
        self.environment = {f"LAUREL_{name.upper()}": value for name, value in self.settings.items()}
        self.received, self.refusal, self.hangs = [], None, False

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        tls = self._tls if self._scheme == "smtps" else None
        self._thread = Thread(target=self._loop.run_forever)
        self._thread.start()
        starting = self._loop.create_server(self._session, sock=self._socket, ssl=tls)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def to(self, address):
        return [each for each in self.received if each.recipients == [address]]

    async def _close(self):
        self._server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def _session(self):
        starts_tls = self._scheme == "smtp+starttls"
        return SMTP(
            self,
            hostname="mail.example",
            loop=self._loop,
            tls_context=self._tls if starts_tls else None,
            require_starttls=starts_tls,
            auth_require_tls=self._scheme != "smtps",
            authenticator=self._log_in,
        )

    def _log_in(self, _server, session, _envelope, _mechanism, given):
        session.is_known = (given.login, given.password) == (USERNAME.encode(), PASSWORD.encode())
        return AuthResult(success=session.is_known, handled=False)

    async def handle_RCPT(self, _server, session, envelope, address, _options):  # noqa: N802
        if self._tls and not getattr(session, "is_known", False):
            return "530 Log in first"
        if self.hangs:
            await asyncio.Event().wait()
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        self.received.append(Received(envelope.rcpt_tos, envelope.content))
        return "250 OK"
