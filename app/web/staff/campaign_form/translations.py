"""The name and description in other languages."""

from collections import defaultdict

from msgspec import structs

from app.boards.campaign import Campaign
from app.boards.display import LARGEST_TRANSLATIONS, MOST_LANGUAGES
from app.http.fields import Text
from app.rules.exact_json import from_json, to_json
from app.web.staff.campaign_form.basics import DESCRIPTION
from app.web.staff.campaign_form.edits import Edit, Kinds, Values
from app.web.staff.campaign_form.rows import RowList

_SUBJECTS: Kinds = {"name": Text(1, 2_000), "description": DESCRIPTION}
_LANGUAGE = Text(1, 35, pattern=(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", "must be a code, such as es or pt-BR."))
TRANSLATIONS = RowList("translation", {"language": _LANGUAGE, **_SUBJECTS}, ("language",), MOST_LANGUAGES)


def values(campaign: Campaign) -> Values:
    stored = from_json(campaign.display.translations or "{}") or {}
    rows: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for subject in _SUBJECTS:
        for each in stored.get(subject) or ():
            rows[each["languageCode"]] |= {"language": each["languageCode"], subject: each["translation"]}
    return TRANSLATIONS.values(rows.values())


def edited(form: Edit, old: Campaign) -> Campaign:
    if (rows := TRANSLATIONS.read(form)) is None:
        return old
    languages = [row["language"].lower() for row in rows]
    for index, row in enumerate(rows):
        if languages[index] in languages[:index]:
            form.errors[f"translation-{index + 1}-language"] = "An earlier row has this language."
        elif len(row) == 1:
            form.errors[f"translation-{index + 1}-name"] = "Give a name or a description in this language."
    text = to_json(
        {
            subject: [
                {"languageCode": row["language"], "translation": row[subject]}
                for row in rows
                if subject in row
            ]
            for subject in _SUBJECTS
        }
    )
    if len(text.encode()) > LARGEST_TRANSLATIONS:
        form.errors["translation"] = f"Together these take more than {LARGEST_TRANSLATIONS // 1024} KB."
    return structs.replace(old, display=structs.replace(old.display, translations=text))
