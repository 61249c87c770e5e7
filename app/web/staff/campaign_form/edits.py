"""A form with lists, which are saved whole."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bson import ObjectId
from werkzeug.datastructures import MultiDict

from app.communities.fields import UserField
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
