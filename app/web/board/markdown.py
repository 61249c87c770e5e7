"""The organisers' longer texts, which take Markdown's links and lists. All else stays as it was typed."""

from functools import lru_cache

from markdown_it import MarkdownIt
from markupsafe import Markup

from app.rules.addresses import is_web_address


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_web_address(url) or url.startswith("mailto:")


_parser = _Parser("zero", {"breaks": True}).enable(["list", "link", "autolink", "newline"])


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    tokens = _parser.parse(text)
    for token in (child for each in tokens for child in each.children or ()):
        if token.type == "link_open":  # The board may be in a frame, and holds the member's token.
            token.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return Markup(_parser.renderer.render(tokens, _parser.options, {}))
