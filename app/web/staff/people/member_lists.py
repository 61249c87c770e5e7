"""Members named in a form, one to a line."""

from app.communities.directory import Directory
from app.communities.members import Member
from app.errors import InvalidError, NotFoundError
from app.http.fields import Text
from app.web.staff.forms import Form
from app.web.staff.sessions import community

MOST_NAMED = 1_000


def references_in(form: Form, name: str) -> list[str]:
    return form.read_lines(name, Text(1, 300), MOST_NAMED)


def members_in(form: Form, name: str) -> list[Member]:
    """Erased members too, by their ids."""
    references = references_in(form, name)
    directory = Directory(community(), references, with_erased=True)
    try:
        return list({member.id: member for member in map(directory.__getitem__, references)}.values())
    except (InvalidError, NotFoundError) as error:
        form.errors.setdefault(name, error.detail)
        return []
