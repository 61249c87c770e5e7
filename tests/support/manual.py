"""The examples in the manual."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(language, *pages):
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in pages)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def example(page, words):
    """The one shell example on the page that holds these words."""
    (found,) = [each for each in examples("sh", page) if words in each]
    return found


def write_files(page, folder):
    """Those that the page names and then shows."""
    text = (ROOT / f"docs/{page}.md").read_text()
    for name, content in re.findall(r"`(\w+\.csv)`:\n\n```\n(.*?)```", text, re.DOTALL):
        (folder / name).write_text(content)


def commands(script, **values):
    """The arguments of each `laurel` command, with values in place of the names in capitals."""
    lines = (shlex.split(line) for line in script.replace("\\\n", "").splitlines())
    return [[values.get(word, word) for word in line[1:]] for line in lines if line[0] == "laurel"]
