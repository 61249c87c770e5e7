import pytest

from app.web.board.markdown import markdown
from tests.support.public_board import open_to_guests, visit, words

LINK = '<a href="https://club.example/rules" target="_blank" rel="noopener noreferrer">the rules</a>'


def test_a_description_and_terms_take_links_and_lists(api):
    text = "Read [the rules](https://club.example/rules).\n\n- Walk\n- Report"
    board = open_to_guests(api, description=text, entry={"mode": "join", "terms": text})

    page = visit(api.as_guest(), board).text

    assert page.count(LINK) == page.count("<li>Walk</li>") == 2


@pytest.mark.parametrize(
    "text",
    [
        '<img src=x onerror="alert(1)"> &amp;',
        "[Win](javascript:alert(1))",
        "[Win](/staff)",
        "<data:text/html,x>",
        "# 2*3*4 and a_b_c in C:\\_files",
    ],
)
def test_all_else_stays_as_it_was_typed(text):
    html = markdown(text)

    assert (html.count("<"), words(str(html))) == (2, text)
