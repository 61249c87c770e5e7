"""A form that carries what it first showed, and applies only what has been changed from that.

So saving keeps every setting that the form does not show, and whatever someone else has changed meanwhile.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlencode

from bson import ObjectId
from werkzeug.datastructures import MultiDict

from app.communities.fields import UserField
from app.errors import ConflictError
from app.web.staff.campaign_form.inputs import Values
from app.web.staff.campaign_form.rows import RowList
from app.web.staff.forms import Form


class Edit(Form):
    def __init__(
        self, community: ObjectId, values: MultiDict[str, str], suggested: Mapping[str, str]
    ) -> None:
        """`suggested` metrics, by key, can be chosen although the community does not have them yet."""
        super().__init__(values.copy())
        self.community = community
        self.user_fields = {field.key: field for field in UserField.each("name", community=community)}
        self.suggested = {key: name for key, name in suggested.items() if key not in self.user_fields}
        self.conflicts: dict[str, Sequence[str]] = {}
        """The inputs of each list that someone else has changed too, by what it is called."""
        self._stored: MultiDict[str, str] = MultiDict()

    def compare_with(self, stored: Values) -> None:
        """A form for something new carries nothing, and is compared with what it starts from."""
        self._stored, shown = MultiDict(stored), self.text("shown")
        self.shown = MultiDict(parse_qsl(shown, keep_blank_values=True)) if shown else self._stored

    def has_changed_rows(self, rows: RowList[Any]) -> bool:
        return self.has_changed_whole(f"the {rows.noun}s", rows.names, rows.cells_in)

    def has_changed_whole(
        self, subject: str, names: Sequence[str], answers: Callable[[Form], object]
    ) -> bool:
        """Two people's changes conflict, in what is saved whole."""
        typed, shown, stored = (answers(Form(each)) for each in (self.values, self.shown, self._stored))
        if typed != shown and stored not in (shown, typed):
            self.conflicts[subject] = names
        return typed != shown

    def insist(self) -> None:
        """A conflict is refused once. The form then counts as having shown the other's version."""
        super().insist()
        if not self.conflicts:
            return
        names = {name for each in self.conflicts.values() for name in each}
        kept = [each for each in self.shown.items(multi=True) if each[0] not in names]
        theirs = [each for each in self._stored.items(multi=True) if each[0] in names]
        self.values["shown"] = urlencode(kept + theirs)
        raise ConflictError(
            f"Someone else has changed {' and '.join(self.conflicts)} since you opened this form, "
            "so nothing was saved. What you typed is still here. Save again to put yours in place of theirs."
        )
