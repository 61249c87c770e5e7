"""Send the mail that waits in the outbox."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.mail.delivery import send_some
from app.journal.mail import queues_with_due_mail
from app.settings import settings
from app.web.board.letters import write_letter
from jobs.tasks import Job, Task


def due(now: datetime) -> Iterator[Task]:
    for community, is_asked_for in queues_with_due_mail(now) if settings().smtp_url else ():
        name = f"mail/{community}/{'asked-for' if is_asked_for else 'news'}"
        yield Task(community, name, partial(send_some, community, is_asked_for, write_letter))


JOB = Job("mail", due)
