"""The parts that Laurel acts on, of the settings that are kept as the JSON that was sent."""

from typing import Any

from marshmallow import fields

from app.boards.display import MOST_LANGUAGES, MOST_SITES
from app.http.fields import Choice, Flag, FreeForm, Items, Object, Schema, Text
from app.rules.exact_json import JsonText


class TranslationSchema(Schema):
    language = Text(1, 35, data_key="languageCode", required=True)
    translation = Text(0, 2_000, multiline=True, required=True)


class TranslationsSchema(Schema):
    name = Items(Object(TranslationSchema), MOST_LANGUAGES)
    description = Items(Object(TranslationSchema), MOST_LANGUAGES)


class WidgetButtonSchema(Schema):
    enabled = Flag()
    text = Text(0, 200, allow_none=True)
    link = Text(0, 2_000, allow_none=True)


class WidgetSizeSchema(Schema):
    type = Text(0, 50)
    value = fields.Dict(allow_none=True, error_messages={"invalid": "must be an object."})


def checked_later(doc: str, **options: Any) -> fields.Raw:
    """Takes any value. One that cannot be used draws a warning."""
    return fields.Raw(allow_none=True, metadata={"description": doc}, **options)


class BannerSchema(Schema):
    enabled = checked_later("`false` hides it.")
    title = checked_later("Text.")
    description = checked_later("Text.")
    image = checked_later("An http or https URL.")
    image_url = checked_later("Alias for `image`.", data_key="imageUrl")


class WidgetSchema(Schema):
    enabled = Flag()
    sites = Items(Text(1, 300), MOST_SITES, data_key="whitelistedDomains")
    size = Object(WidgetSizeSchema, allow_none=True)
    button = Object(WidgetButtonSchema, allow_none=True)
    cta_button = checked_later("Alias for `button`.", data_key="ctaButton")
    theme = checked_later("`light`, `dark` or `auto`.")
    font = checked_later("Font families, with commas between.")


class WidgetSettings(FreeForm):
    def __init__(self) -> None:
        doc = 'A `size` sent as a word, such as "dynamic", is stored as its `type`.'
        super().__init__(Object(WidgetSchema), allow_none=True, doc=doc)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> JsonText:
        if isinstance(value, dict) and isinstance(value.get("size"), str):
            value = value | {"size": {"type": value["size"]}}
        return super()._deserialize(value)


class MaskSchema(Schema):
    field = Text(1, 100, doc="`username`, `displayName`, `email` or a column.")
    display = Choice(("full", "partial"))
