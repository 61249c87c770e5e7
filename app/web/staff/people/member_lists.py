"""Members named in a form, one to a line."""

from app.communities.directory import Directory
from app.communities.listing import members_displayed_as
from app.communities.members import Member
from app.errors import InvalidError, NotFoundError
from app.http.fields import Text
from app.web.staff.forms import Form
from app.web.staff.sessions import community

MOST_NAMED, MOST_OFFERED = 1_000, 10


def references_in(form: Form, name: str) -> list[str]:
    """A line that is nobody's username, email or id may be one member's display name."""
    lines = form.read_lines(name, Text(1, 300), MOST_NAMED)
    directory, references = Directory(community(), lines, with_erased=True), []
    for line in lines:
        fits = [] if directory.fitting(line) else members_displayed_as(community(), line)
        if len(fits) > 1:
            usernames = ", ".join(each.username for each in fits[:MOST_OFFERED])
            form.errors.setdefault(
                name, f"{len(fits)} members are called {line}. Give a username: {usernames}."
            )
        references.append(f"username:{fits[0].username}" if len(fits) == 1 else line)
    return references


def members_in(form: Form, name: str) -> list[Member]:
    """Erased members too, by their ids."""
    references = references_in(form, name)
    directory = Directory(community(), references, with_erased=True)
    try:
        return list({member.id: member for member in map(directory.__getitem__, references)}.values())
    except (InvalidError, NotFoundError) as error:
        form.errors.setdefault(name, error.detail)
        return []
