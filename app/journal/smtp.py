"""Handing messages to the mail server."""

import re
import smtplib
import ssl
from contextlib import suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from typing import NamedTuple, Self

from app.journal.outbox import Attempt
from app.rules.addresses import mailbox
from app.settings import SmtpServer
from app.storage.clock import clock

TIMEOUT_SECONDS = 10
LONGEST_REASON = 300
_POLICY = SMTP.clone(cte_type="7bit", max_line_length=78)


class Letter(NamedTuple):
    subject: str
    text: str
    html: str
    stop_link: str | None = None


class Outcome(NamedTuple):
    attempt: Attempt
    is_final: bool = False
    """The server will never take this message, though it takes others."""


class Connection:
    """It opens when it is first needed. Once it has failed, every message gets that answer at once."""

    def __init__(self, server: SmtpServer, sender: Address) -> None:
        self._server, self._sender = server, sender
        self._client: smtplib.SMTP | None = None
        self.failure: Outcome | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            if not self.failure:
                with suppress(OSError):
                    self._client.quit()
            self._client.close()

    def open(self) -> Outcome | None:
        """Returns what went wrong, if anything has."""
        if self._client is None and self.failure is None:
            try:
                self._connect()
            except (OSError, UnicodeError) as error:
                self.failure = Outcome(_failed(error))
        return self.failure

    def send(self, name: str, address: str, letter: Letter) -> Outcome:
        """A message that is sent twice has one `name`, by which mail programs drop the second."""
        assert self._client is not None
        if (recipient := mailbox(address)) is None:
            return Outcome(Attempt(clock.now(), error="Mail cannot be sent to this address."), True)
        try:
            message = self._message(name, recipient, letter)
            self._client.send_message(message, self._sender.addr_spec, [recipient])
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as error:
            attempt = _failed(error)
            return Outcome(attempt, (attempt.status or 0) >= 500)
        except OSError as error:
            self.failure = Outcome(_failed(error))
            return self.failure
        return Outcome(Attempt(clock.now(), 250))

    def _connect(self) -> None:
        server, helo = self._server, self._sender.domain
        if server.scheme == "smtps":
            tls = ssl.create_default_context()
            self._client = smtplib.SMTP_SSL(
                server.host, server.port, helo, timeout=TIMEOUT_SECONDS, context=tls
            )
        else:
            self._client = smtplib.SMTP(server.host, server.port, helo, TIMEOUT_SECONDS)
        if server.scheme == "smtp+starttls":
            self._client.starttls(context=ssl.create_default_context())
        if server.username:
            self._client.login(server.username, server.password)

    def _message(self, name: str, recipient: str, letter: Letter) -> EmailMessage:
        message = EmailMessage(_POLICY)
        message["From"], message["To"] = self._sender, Address(addr_spec=recipient)
        # `=?` would begin an encoded word, which can stand for any character, a line break too.
        message["Subject"] = " ".join(letter.subject.split()).replace("=?", "=\N{WORD JOINER}?")
        message["Date"] = format_datetime(clock.now())
        message["Message-ID"] = f"<{name}@{self._sender.domain}>"
        message["Auto-Submitted"] = "auto-generated"
        if letter.stop_link:
            message.set_raw("List-Unsubscribe", _Unfolded(f"<{letter.stop_link}>"))
        message.set_content(letter.text)
        message.add_alternative(letter.html, subtype="html")
        return message


class _Unfolded(str):
    """Folding would encode a long address, which mail programs then cannot follow."""

    name = "List-Unsubscribe"

    def fold(self, *, policy: object) -> str:
        return f"{self.name}: {self}\r\n"


def _failed(error: Exception) -> Attempt:
    status: int | None = None
    words: bytes | str = str(error) or type(error).__name__
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        status, words = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPResponseException):
        status, words = error.smtp_code, error.smtp_error
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    # A spam filter may quote the link that it objects to.
    reason = re.sub(r"laurel_link_\w+", "…", " ".join(text.split()))[:LONGEST_REASON]
    return Attempt(clock.now(), status if status and status >= 300 else None, reason)
