"""Files to import, and what the ledger holds afterwards."""

import io
import zipfile
from collections import defaultdict

import openpyxl

from tests.support.api import run_jobs


def workbook(merged=(), hidden=(), **sheets):
    """A cell may be a pair of its value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(rows, 1):
            for column, given in enumerate(row, 1):
                value, style = given if isinstance(given, tuple) else (given, None)
                cell = sheet.cell(line, column, value)
                cell.number_format = style or cell.number_format
        for cells in merged:
            sheet.merge_cells(cells)
        for line in hidden:
            sheet.row_dimensions[line].hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_sheet(book, old, new, part="xl/worksheets/sheet1.xml"):
    """A workbook with some of its XML replaced."""
    with (
        zipfile.ZipFile(io.BytesIO(book)) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        assert old.encode() in source.read(part)
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(name, content.replace(old.encode(), new.encode()) if name == part else content)
    return file.getvalue()


def totals(api):
    """`{user: {metric: total}}`, of the events that count."""
    sums = defaultdict(lambda: defaultdict(int))
    events = api.get("/v1/events?limit=100")
    assert events.meta["total"] <= 100
    for event in reversed(events.data):
        if not event["voided"]:
            own, metric = sums[event["user"]["username"]], event["metric"]
            own[metric] = event["value"] + (0 if event["action"] == "overwrite" else own[metric])
    return {user: {metric: float(total) for metric, total in own.items()} for user, own in sums.items()}


def sent(api, content, query=""):
    """Upload a file, and read the import once the job is done with it."""
    answer = api.post(f"/v1/imports?{query}", content if isinstance(content, bytes) else content.encode())
    assert answer.status == 202, answer.text
    run_jobs()
    return api.get(f"/v1/imports/{answer.data['_id']}").data


def long_row():
    return with_sheet(
        workbook(A=[["user", "metric", "value", "occurredAt"]]),
        "</sheetData>",
        f"<row>{'<c/>' * 2_500_000}</row></sheetData>",
    )
