"""A report as the command, the API and the staff console give it."""

from collections.abc import Iterator

from app.boards.board import Board
from app.importing.report import LateRows, Omission, Report
from app.results.periods import find_period
from app.storage.clock import clock

OMISSIONS = {
    Omission.FILTERED: "Rows that the conditions leave out",
    Omission.EMPTY: "Rows left out for having no member or no time",
    Omission.TOTAL: "Rows left out as totals of others",
    Omission.ERASED: "Rows left out because their member was erased",
    Omission.BLANK: "Cells without a value",
    Omission.VOIDED: "Duplicates of voided events, which do not count",
}


def report_as_json(report: Report) -> dict[str, object]:
    return {
        "rows": report.rows,
        "recorded": report.recorded,
        "duplicates": report.duplicates,
        "replaced": report.replaced,
        "createdUsers": report.new_members,
        "updatedUsers": report.updated_members,
        "changedUsers": report.changed_members,
        "createdFields": report.new_fields,
        "createdRoles": report.new_roles,
        "createdTags": report.new_tags,
        "createdTeams": report.new_teams,
        "leftOut": [
            {"reason": reason, "count": each.count, "firstLine": each.first_line}
            for reason, each in report.left_out.items()
        ],
        "late": list(map(_late, report.late.values())),
        "rejectedRows": report.rejected,
        "ignoredColumns": report.ignored_columns,
        "notes": report.notes,
    }


def sentences(report: Report) -> Iterator[str]:
    usual = {
        "Rows": report.rows,
        "Recorded": report.recorded,
        "Duplicates": report.duplicates,
        "New members": report.new_members,
    }
    rare = {"Replaced": report.replaced, "Changed members": report.changed_members}
    yield " ".join(f"{name}: {count:,}." for name, count in (usual | rare).items() if count or name in usual)
    yield from remarks(report)


def remarks(report: Report) -> Iterator[str]:
    """All that a reader should know besides the counts."""
    for reason, rows in report.left_out.items():
        yield f"{OMISSIONS[reason]}: {rows.count:,}, from line {rows.first_line}."
    for kind, names in {
        "fields": report.new_fields,
        "roles": report.new_roles,
        "tags": report.new_tags,
        "teams": report.new_teams,
    }.items():
        if names:
            yield f"New {kind}: {', '.join(names)}."
    yield from report.notes
    for rows in report.late.values():
        yield "Late for period {label} of {slug}: {rows:,}, from line {firstLine}.".format_map(_late(rows))
    if report.late:
        yield (
            "Late events are kept. To count them, correct that period with “Count late events” "
            "(includeLate in the API)."
        )


def _late(rows: LateRows) -> dict[str, object]:
    board = Board.one(id=rows.board)
    return {
        "leaderboardId": rows.board,
        "slug": board.slug,
        "periodId": rows.period,
        "label": find_period(board, str(rows.period), clock.now()).label,
        "rows": rows.count,
        "firstLine": rows.first_line,
    }
