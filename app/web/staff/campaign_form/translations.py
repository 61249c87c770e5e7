"""The name and description in other languages."""

from collections import defaultdict

from msgspec import Struct, structs

from app.boards.campaign import Campaign
from app.boards.display import MOST_LANGUAGES
from app.http.campaign_settings.table import setting
from app.http.fields import Text
from app.rules.exact_json import from_json
from app.web.staff.campaign_form.edits import Edit
from app.web.staff.campaign_form.inputs import Inputs, Kinds, Values
from app.web.staff.campaign_form.rows import RowList


class Translation(Struct):
    language: str
    name: str | None = None
    description: str | None = None


_SUBJECTS: Kinds = {
    "name": Text(1, 2_000),
    "description": setting("translations", "description", "translation"),
}
_LANGUAGE = Text(1, 35, pattern=(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", "must be a code, such as es or pt-BR."))
TRANSLATIONS = RowList(
    "translation", MOST_LANGUAGES, Inputs(Translation, {"language": _LANGUAGE, **_SUBJECTS})
)


def values(campaign: Campaign) -> Values:
    stored = from_json(campaign.display.translations or "{}") or {}
    texts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for subject in _SUBJECTS:
        for each in stored.get(subject) or ():
            texts[each["languageCode"]][subject] = each["translation"]
    return TRANSLATIONS.values([Translation(language, **each) for language, each in texts.items()])


def edited(form: Edit, old: Campaign) -> Campaign:
    if not form.has_changed_rows(TRANSLATIONS):
        return old
    rows = TRANSLATIONS.read(form, ())
    languages = [row.language.lower() for row in rows]
    for index, row in enumerate(rows):
        if languages[index] in languages[:index]:
            form.errors[f"translation-{index + 1}-language"] = "An earlier row has this language."
        elif not (row.name or row.description):
            form.errors[f"translation-{index + 1}-name"] = "Give a name or a description in this language."
    sent = {
        subject: [
            {"languageCode": row.language, "translation": text}
            for row in rows
            if (text := getattr(row, subject))
        ]
        for subject in _SUBJECTS
    }
    translations = form.loaded("translation", setting("translations"), sent, "Together these")
    return structs.replace(old, display=structs.replace(old.display, translations=translations))
