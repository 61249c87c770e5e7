"""docs/examples.md: each contest gives its table, whether it is made through the API or from the form."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pytest

from app.web.staff.campaign_form.starts import EXAMPLES
from tests.support.api import BoardApi
from tests.support.contests import enter

INTRODUCTION, *SECTIONS = (Path(__file__).parents[3] / "docs/examples.md").read_text().split("\n## ")
CONTESTS = {section.partition("\n")[0]: section for section in SECTIONS}


def settings_in(text):
    return json.loads(re.search("```json(.*?)```", text, re.DOTALL)[1])


def table_in(text):
    lines = ([cell.strip() for cell in line.split("|")] for line in re.findall(r"^\|(.*)\|$", text, re.M))
    heads, _, *rows = lines
    return [dict(zip(heads, row, strict=True)) for row in rows]


def event_in(head):
    """A metric, and perhaps a field, as in "`win` with `stake` 2"."""
    metric, field, held = re.fullmatch(r"`(\w+)`(?: with `(\w+)` (.+))?", head).groups()
    return {"metric": metric, "fields": field and {field: held if held.isalpha() else Decimal(held)}}


def results(board, has_teams):
    """By member, what the columns of a table can say."""
    period = board.periods()[0][0]
    teams = board.get(f"/periods/{period}/teams").data if has_teams else ()
    scores = {row["team"]["name"]: row["score"] for row in teams}
    chosen = {each["user"]["username"]: each.get("team") for each in board.get("/entries").data}
    held = (
        board.get(f"/periods/{period}/draws/1/tickets").data
        if board.get(f"/periods/{period}/draws").data
        else ()
    )
    tickets = {each["memberId"]: each["tickets"] for each in held}
    return {
        row["user"]["username"]: {
            "Score": row["score"],
            "Team's score": has_teams and scores[chosen[row["user"]["username"]]["name"]],
            "Group": row.get("group") and row["group"]["name"],
            "Moves": row.get("movement"),
            "Coins": row["prize"] and row["prize"]["coins"],
            "Tickets": tickets.get(row["user"]["_id"]),
            "Wins": row["prize"] and row["prize"]["prizeName"],
        }
        for row in board.rows(period)
    }


def test_the_page_and_the_form_have_the_same_examples():
    assert list(CONTESTS) == [example.name for example in EXAMPLES.values()]


@pytest.mark.parametrize("key", EXAMPLES)
def test_a_contest_gives_the_results_in_its_table(api, admin, key):
    text = CONTESTS[EXAMPLES[key].name]
    admin.get(f"/staff/campaigns/new?example={key}").submit()
    created = api.post("/v1/leaderboards", settings_in(INTRODUCTION) | settings_in(text))
    boards = [BoardApi(api, api.get(f"/v1/leaderboards/{key}").data), BoardApi(api, created.data)]
    assert not created.meta.get("warnings")
    for row in (table := table_in(text)):
        for board in boards if row.get("Team") or row.get("Joins") else ():
            enter(board, row["Member"], **{"team": row["Team"]} if "Team" in row else {"acceptTerms": True})
        sent = [(head, each) for head in row if "`" in head for each in re.findall("[^, ]+", row[head])]
        api.events(
            *({"user": row["Member"], "value": Decimal(each), **event_in(head)} for head, each in sent)
        )

    for board in boards:
        board.finish()
        found = results(board, "Team" in table[0])
        assert list(found) == [row["Member"] for row in table if row["Score"]]
        for row in table:
            checked = [head for head in row if head not in ("Member", "Team", "Joins") and "`" not in head]
            cells = found.get(row["Member"], dict.fromkeys(checked))
            assert ["" if cells[head] is None else str(cells[head]) for head in checked] == [
                row[head] for head in checked
            ]
