"""What the architecture page says of views and transactions, which the layer check cannot express."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
OPENERS = {
    "app.storage.transactions": {"transact"},
    "app.storage.lanes": {"in_lane", "take_lane"},
    "app.communities.community": {"change"},
}


def nodes_in(*folders):
    for path in (each for folder in folders for each in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            yield path.relative_to(ROOT).as_posix(), node


def test_only_actions_and_the_engines_own_upkeep_open_transactions():
    opening = {
        path
        for path, node in nodes_in("app", "jobs")
        if isinstance(node, ast.ImportFrom)
        and OPENERS.get(node.module, set()) & {each.name for each in node.names}
    }

    writers = ("app/actions/", "app/importing/", "app/maintenance/", "app/standings/", "app/storage/")
    assert {path for path in opening if not path.startswith(writers)} == {
        "app/communities/community.py",
        "app/queries/caching/summaries.py",
        "app/results/leagues.py",
    }


def test_no_view_reaches_a_collection_or_a_query_set():
    reaching = [
        f"{path}:{node.lineno}"
        for path, node in nodes_in("app/api", "app/web", "app/http")
        if isinstance(node, ast.Attribute) and node.attr in ("collection", "objects")
    ]

    assert reaching == []
