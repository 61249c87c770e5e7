import re

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.frontend import parse_mapping_cfg
from babel.messages.pofile import read_po

from app.rules.numbers import Amount
from app.rules.score_format import ScoreFormat, Style
from app.web.board.languages import CATALOGUES, LANGUAGES, SOURCE
from app.web.board.locales import figure, scored
from tests.support.api import paying
from tests.support.public_board import advice, part, pinned, visit, words


def placeholders(text):
    return set(re.findall(r"%\(\w+\)s", text))


@pytest.fixture(scope="module")
def wanted():
    """Each message of the source, with its context, as `pybabel extract` finds them."""
    with (CATALOGUES / "babel.cfg").open() as settings:
        methods, options = parse_mapping_cfg(settings)
    folders = (CATALOGUES.parent, CATALOGUES.parents[2] / "rules")
    found = (
        each for folder in folders for each in extract_from_dir(folder, methods, options, DEFAULT_KEYWORDS)
    )
    return {(message, context) for _, _, message, _, context in found}


@pytest.mark.parametrize("tag", sorted(set(LANGUAGES) - {SOURCE}))
def test_a_catalogue_translates_every_message_with_its_placeholders_and_no_markup(tag, wanted):
    with (CATALOGUES / f"{tag}.po").open("rb") as source:
        catalogue = read_po(source)
    messages = [message for message in catalogue if message.id]

    assert {(message.id, message.context) for message in messages} == wanted
    assert list(catalogue.check()) == []
    for message in messages:
        # The last form is the general one. The others may spell their number out.
        forms = message.string if message.pluralizable else [message.string]
        english = message.id[-1] if message.pluralizable else message.id
        assert all(forms)
        assert not message.fuzzy
        assert placeholders(forms[-1]) == placeholders(english), english
        assert not re.search(r'[<>&"]', "".join(forms)), english


@pytest.mark.parametrize(
    ("accepted", "root", "own", "gap", "span"),
    [
        (
            "en-US",
            'lang="en-US" dir="ltr"',
            "You 12,345.5",
            "Score 7,654.5 more",
            "Oct 1 \N{EN DASH} 31, 2026",
        ),
        ("fr, de;q=0.5", 'lang="de" dir="ltr"', "Du 12.345,5", "Mit 7.654,5 mehr", "31. Okt. 2026"),
        ("es", 'lang="es" dir="ltr"', "Tú 12.345,5", "Suma 7.654,5 más", "31 oct 2026"),
        ("ar", 'lang="ar" dir="rtl"', "أنت 12,345.5", "بمقدار 7,654.5", "31 أكتوبر"),
        ("fr, de;q=0", 'lang="en-GB" dir="ltr"', "You 12,345.5", "Score 7,654.5 more", "31 Oct 2026"),
    ],
)
def test_words_numbers_and_dates_follow_the_first_language_that_is_known(api, accepted, root, own, gap, span):
    board = api.board(**paying(100), endDate="2026-10-31")
    api.score(ann=20_000, bob=12_345.5)

    page = visit(api.as_member("bob"), board, Accept_Language=accepted)

    assert f"<html {root}" in page.text
    assert pinned(page).endswith(own)
    assert gap in advice(page)
    assert span in part(page, '<div class="span">', "</div>")
    assert ('class="colophon' in page.text) is not root.startswith('lang="en')


def test_the_address_chooses_the_language_of_a_refusal_too(api):
    page = visit(api.as_guest(), api.board(), "?lang=es", Accept_Language="de")

    assert "Inicia sesión para ver esta clasificación" in words(page.text)


@pytest.mark.parametrize(
    ("tag", "written"),
    [
        ("de-CH", "1'234'567'890.5"),
        ("en-CH", "1'234'567'890.5"),
        ("de-LI", "1'234'567'890.5"),
        ("de-DE", "1.234.567.890,5"),
        ("en-IN", "1,23,45,67,890.5"),
    ],
)
def test_a_long_number_keeps_every_separator_of_its_locale(transport, tag, written):
    number = Amount.parse("1234567890.5")

    with transport.app.test_request_context(f"/?lang={tag}"):
        assert figure(number) == written
        assert written in scored(number, ScoreFormat(Style.CURRENCY, 1, "$"))
        assert written in scored(number, ScoreFormat(Style.PERCENT, 1))
