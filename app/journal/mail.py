"""Mail that waits in the outbox. It is written as it is sent, so the outbox holds no text and no code."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from bson import ObjectId
from mongoengine import BooleanField, ObjectIdField, StringField

from app.journal.outbox import OUTBOX_INDEXES, Retried, due_in, due_queries
from app.storage.clock import clock
from app.storage.documents import Stored, value_field


class MailKind(StrEnum):
    """Each has a function in `web/board/letters.py`."""

    TEST = "test"
    SIGN_IN = "sign-in"
    SIGN_UP = "sign-up"
    ADMITTED = "sign-up-accepted"
    PERSONAL_LINK = "personal-link"
    WON = "prize-won"
    REMINDER = "claim-reminder"
    SENT = "prize-sent"
    CODE_READY = "code-ready"
    REPORT_REJECTED = "report-rejected"

    @property
    def is_asked_for(self) -> bool:
        """Someone is waiting for it. It has a queue of its own, and cannot be stopped."""
        return self in (MailKind.TEST, MailKind.SIGN_IN, MailKind.SIGN_UP, MailKind.ADMITTED)


class Mail(Retried, Stored):
    community: ObjectId = ObjectIdField(required=True)
    kind: MailKind = value_field(MailKind, required=True)
    is_asked_for: bool = BooleanField(required=True)
    member: str | None = StringField()
    address: str | None = StringField()
    """As it was typed, where no member is known."""
    language: str | None = StringField()
    """Of the browser that asked for it."""
    about: ObjectId | None = ObjectIdField()
    """Such as a payout or a sign-up."""

    meta = {
        "collection": "mail",
        "indexes": [
            ("community", "-created_at"),
            ("community", "state", "-created_at"),
            ("community", "member"),
            {
                "fields": ["community", "is_asked_for", "due_at"],
                "partialFilterExpression": {"due_at": {"$exists": True}},
            },
            {"fields": ["due_at", "community"], "partialFilterExpression": {"due_at": {"$exists": True}}},
            *OUTBOX_INDEXES,
        ],
    }

    def prepare(self, community: ObjectId, now: datetime) -> None:
        self.community, self.is_asked_for, self.created_at = community, self.kind.is_asked_for, now
        self.queue(now)


def queue_mail(community: ObjectId, mails: Sequence[Mail]) -> None:
    now = clock.now()
    for mail in mails:
        mail.prepare(community, now)
    if mails:
        Mail.collection().insert_many([mail.to_mongo() for mail in mails])


def due_mail(community: ObjectId, is_asked_for: bool, now: datetime, limit: int) -> list[Mail]:
    return due_in(Mail, now, limit, community=community, is_asked_for=is_asked_for)


def queues_with_due_mail(now: datetime) -> set[tuple[ObjectId, bool]]:
    """Each is a community, and whether it is of the mail that someone has asked for."""
    return {
        (community, is_asked_for)
        for due in due_queries(now)
        for community in Mail.collection().distinct("community", due)
        for is_asked_for in (True, False)
        if Mail.exists(community=community, is_asked_for=is_asked_for, __raw__=due)
    }
