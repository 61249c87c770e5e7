"""Every audience has words, or a deliberate silence, for every kind of statement."""

from collections import defaultdict
from itertools import chain
from types import SimpleNamespace

import pytest
from flask import Flask
from jinja2 import nodes

from app.queries.statements.english import SENTENCES, plain
from app.queries.statements.events import Omitted
from app.queries.statements.rules import AboutRules
from app.queries.statements.standing import Ineligible
from app.queries.statements.statement import Statement
from app.rules.audience import Eligibility
from app.rules.measures import Aggregate, Limit, Measure
from app.rules.numbers import SCALE, Amount
from app.standings.tables import Omission
from app.web.board import rendering
from app.web.staff import pages

PAGES = {"member": rendering._templates, "staff": pages._templates}


def kinds_of(base):
    """Those that are said, and not those that only group others."""
    return {kind for each in base.__subclasses__() for kind in kinds_of(each) or [each]}


RULES = kinds_of(AboutRules)
TABLES = {"sentences/rules.html": RULES, "sentences/reasons.html": kinds_of(Statement) - RULES}

every_page = pytest.mark.parametrize("templates", PAGES.values(), ids=PAGES)
every_table = pytest.mark.parametrize(("name", "kinds"), TABLES.items(), ids=TABLES)


def parsed(templates, name):
    return templates.parse(templates.loader.get_source(templates, name)[0])


def module(templates, name, **context):
    return templates.get_template(name).make_module(context)


def test_the_api_has_a_row_for_every_kind():
    assert set(SENTENCES) == TABLES["sentences/reasons.html"]


@every_page
@every_table
def test_a_page_has_a_row_for_every_kind_and_no_other(templates, name, kinds):
    rows = [row for row in vars(module(templates, name)) if row[0].isupper()]

    assert sorted(rows) == sorted(kind.__name__ for kind in kinds)


@every_page
@every_table
def test_a_sentence_reads_only_the_fields_of_its_kind(templates, name, kinds):
    table = module(templates, name)
    macros = {macro.name: macro for macro in parsed(templates, name).find_all(nodes.Macro)}

    for kind in kinds:
        if macro := macros.get(getattr(getattr(table, kind.__name__), "name", None)):
            reads = macro.find_all(nodes.Getattr)
            fields = {each.attr for each in reads if each.node == nodes.Name(macro.args[0].name, "load")}
            assert fields <= set(kind.__struct_fields__), kind


@pytest.fixture
def member_words():
    names = SimpleNamespace(metric=str, scored_measure=None)
    with Flask(__name__).test_request_context():
        yield lambda name: module(PAGES["member"], name, names=names)


@pytest.mark.parametrize("eligibility", [each for each in Eligibility if not each.is_ranked])
def test_everyone_is_told_why_a_member_is_ineligible(member_words, eligibility):
    statement = Ineligible(eligibility)

    assert plain(statement).startswith("They are not ranked, because they ")
    assert "You are not ranked, because" in member_words("sentences/reasons.html").Ineligible(statement)


def test_each_cause_of_leaving_out_an_event_has_its_own_words(member_words):
    staff = module(PAGES["staff"], "sentences/reasons.html", period=SimpleNamespace(revision=None))
    one = Amount(SCALE)
    measure = Measure("steps", "steps", min_value=one, max_value=one, first_events=1, daily_cap=one)
    limit = module(PAGES["staff"], "scores.html").limit

    for words, causes in (
        (member_words("phrases.html").left_out, [*Omission, *Limit]),
        (lambda cause: staff.Omitted(Omitted(cause, 2)), Omission),
        (lambda cause: limit(measure, cause), Limit),
    ):
        assert len({words(cause).strip() for cause in causes} - {""}) == len(causes)


def test_each_aggregate_has_its_own_words(member_words):
    measures = [Measure("steps", "steps", aggregate=each) for each in Aggregate]
    definition = module(PAGES["staff"], "scores.html").definition

    assert len({member_words("phrases.html").measure(each) for each in measures}) == len(Aggregate)
    assert len({definition(each, {}) for each in measures}) == len(Aggregate)


@every_page
def test_the_members_of_enums_that_templates_name_exist(templates):
    named = defaultdict(set)
    for each in chain.from_iterable(
        parsed(templates, name).find_all(nodes.Getattr) for name in templates.list_templates()
    ):
        if isinstance(each.node, nodes.Name) and each.attr.isupper() and each.node.name[0].isupper():
            named[each.node.name].add(each.attr)

    assert named
    for enum, members in named.items():
        assert members <= set(templates.globals[enum].__members__), enum


@every_page
def test_no_template_compares_a_field_that_holds_an_enum_with_a_string(templates):
    fields = {"action", "aggregate", "kind", "mode", "movement", "payout", "state", "status", "tie_policy"}
    found = [
        (name, comparison.lineno)
        for name in templates.list_templates()
        for comparison in parsed(templates, name).find_all(nodes.Compare)
        if isinstance(comparison.expr, nodes.Getattr) and comparison.expr.attr in fields
        if any(isinstance(each.value, str) for each in comparison.ops[0].find_all(nodes.Const))
    ]

    assert found == []
