"""An announcement as a message for Discord or Slack. Nothing that people typed can mention or format."""

import re
from collections.abc import Callable
from html import escape
from string import punctuation

from app.queries.viewers.announcements import Announcement

DISCORD_CONTENT, SLACK_SECTION = 2_000, 3_000
LONGEST_NAME = 100
SUPPRESS_EMBEDS = 1 << 2

_PUNCTUATION = re.compile(f"[{re.escape(punctuation)}]")
# They would turn round the text that follows a name.
_DIRECTIONAL = re.compile("[\u202a-\u202e\u2066-\u2069]")
# After the colon of a scheme, and after each dot of a host's name.
_JOINTS_OF_ADDRESS = re.compile(r"(?<=\w:)(?=\S)|(?<=\S\.)(?=[^\W\d])")


def for_discord(announcement: Announcement) -> dict[str, object]:
    """A backslash makes any punctuation plain, which also undoes links, mentions and :emoji:."""
    title, text = _written(announcement, lambda typed: _PUNCTUATION.sub(r"\\\g<0>", typed), DISCORD_CONTENT)
    return {"content": f"**{title}**\n{text}", "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS}


def for_slack(announcement: Announcement) -> dict[str, object]:
    """Slack has no escape for markup, so the words go as plain text. `text` is only for notifications."""
    title, text = _written(announcement, _unlinked, SLACK_SECTION)
    section = {"type": "section", "text": {"type": "plain_text", "text": f"{title}\n{text}", "emoji": False}}
    unparsed = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
    return {"text": title, "blocks": [section]} | unparsed


def _unlinked(typed: str) -> str:
    """Slack can be told not to link an address only in markup, so each is broken by an invisible space."""
    return escape(_JOINTS_OF_ADDRESS.sub("\N{ZERO WIDTH SPACE}", typed), quote=False)


def _written(result: Announcement, escaped: Callable[[str], str], limit: int) -> tuple[str, str]:
    """The title, and as many rows as leave the whole within `limit`."""

    def plain(typed: object) -> str:
        text = " ".join(_DIRECTIONAL.sub("", str(typed)).split())
        return escaped(text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…")

    kind = "Corrected results" if result.is_correction else "Results"
    title = f"{kind} of {plain(result.board)} ({plain(result.period)})"
    rows = [
        f"No. {row.rank:,}: {plain(row.person.display_name)}"
        + (f" wins {plain(row.award)}" if row.award else "")
        for row in result.rows
    ]
    while True:
        unnamed = max(result.winners - len(rows), 0)
        closing = [
            f"{unnamed:,} more won a prize." if unnamed else "",
            f"{result.entrants:,} took part.",
            "The prizes await approval." if result.awaits_approval else "",
        ]
        text = "\n".join([*rows, " ".join(filter(None, closing))])
        # In UTF-16, as JavaScript counts, and with Discord's bold.
        if len(f"**{title}**\n{text}".encode("utf-16-le")) // 2 <= limit:
            return title, text
        rows.pop()
