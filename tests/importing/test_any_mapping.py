"""Any table, saved in any layout, gives the totals that its mapping says."""

import csv
import io
from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.errors import LaurelError
from app.importing.mapping import FileMapping, Kind
from app.importing.running import checked
from tests.support.imports import workbook

AT = "2026-10-01T09:00Z"
TITLES = ("Name", "Type", "Gross, net", "Fee (a+b)")

amounts = st.none() | st.integers(-(10**8), 10**8).map(lambda whole: Decimal(whole).scaleb(-2))
names = st.sampled_from(["ann", "007", "Zoë 🦊", 'o"k; no', "Smith, J"])
rows = st.lists(st.tuples(names, st.sampled_from(["buy", "Sell", "fee"]), amounts, amounts), max_size=8)
texts = st.sampled_from([*TITLES, "Name#2", "Name+Type", "Type=buy", "Type!=", "+", "points", "{0}", "UTC"])
texts |= st.text(max_size=5)


@pytest.fixture
def check(api, tmp_path):
    def run(content, mapping):
        (path := tmp_path / "file").write_bytes(content)
        with checked(api.actor, path, mapping.checked(), lambda *_: None) as importer:
            problems = [each.worded() for each in importer.spool.problems()]
            return problems, {each.name: each.values for each in importer.spool.totals()}

    return run


def saved(table, separator):
    if separator is None:
        return workbook(Sheet=table)
    mark = "," if separator == ";" else "."
    cells = [[str(c).replace(".", mark) if isinstance(c, Decimal) else c for c in row] for row in table]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(cells)
    return file.getvalue().encode()


@settings(max_examples=100, phases=[Phase.generate])
@given(rows, st.permutations(range(4)), st.sampled_from([*",;\t", None]), st.booleans(), st.booleans())
def test_totals_do_not_depend_on_the_layout(check, rows, order, separator, has_title, has_total):
    sums = [sum(row[at] or 0 for row in rows) for at in (2, 3)]
    table = [[row[at] for at in order] for row in [TITLES, *rows, *[("Total", "", *sums)] * has_total]]
    mapping = FileMapping(
        columns={"user": "name"},
        values=(("points", "Gross, net+Fee (a+b)"),),
        where=("Type!=FEE",),
        occurred_at=AT,
        create_users=True,
    )
    expected = Counter()
    for name, kind, *values in rows:
        if kind != "fee" and values != [None, None]:
            expected[name] += sum(filter(None, values))

    problems, totals = check(saved([["Report"], []] * has_title + table, separator), mapping)

    assert problems == []
    assert {name: Decimal(str(own["points"])) for name, own in totals.items()} == dict(expected)


@settings(max_examples=200, phases=[Phase.generate])
@given(
    st.lists(st.lists(texts | st.sampled_from(["1", "1,5", AT, "Total"]), max_size=5), max_size=4),
    st.sampled_from([Kind.EVENTS, Kind.MEMBERS]),
    st.dictionaries(st.sampled_from(["value", "occurredAt", "id", "action", "roles"]), texts, max_size=1),
    st.lists(st.tuples(st.just("points") | texts, texts), max_size=2),
    st.lists(texts, max_size=1),
    st.dictionaries(
        st.sampled_from(["section", "sheet", "encoding", "time_zone", "metric"]), texts, max_size=1
    ),
)
def test_any_mapping_of_any_file_is_read_or_refused_in_words(
    check, table, kind, columns, values, where, more
):
    columns |= {"user" if kind is Kind.EVENTS else "username": "Name"}
    given = {"columns": columns, "values": tuple(values), "where": tuple(where), **more}
    mapping = FileMapping(kind=kind, occurred_at=AT, create_users=True, create_fields=True, **given)
    try:
        problems, _ = check(saved([TITLES, *table], ","), mapping)
    except LaurelError as error:
        problems = [error.detail]
    assert all(each.endswith(".") for each in problems)
