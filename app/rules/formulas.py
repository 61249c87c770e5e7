"""Formulas, such as `100 * profit / deposit`. They are parsed and worked out exactly, and never run as code.

None is "no value", as after a division by zero. It spreads, except where `and` or `or` is settled without it.
An event's field may be a text. That can be compared with `=` and `!=`, and has no value anywhere else.
"""

import math
import operator
from collections.abc import Callable, Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from gmpy2 import mpq
from lark import Lark, Token, Tree, UnexpectedInput

from app.errors import Field, InvalidError
from app.rules.numbers import PLACES, SCALE, Amount

Exact = Any
"""A fraction of any size, or None."""
Values = Mapping[str, Exact]

LONGEST_FORMULA = 500
NAME = r"[A-Za-z_][A-Za-z0-9_]*"
# The order of standings has room for numbers this large.
LARGEST_RESULT = 10**30

_parser = Lark(
    rf"""
    ?start: either
    ?either: both | either OR both -> binary
    ?both: negation | both AND negation -> binary
    ?negation: comparison | NOT negation -> unary
    ?comparison: sum | sum COMPARE sum -> binary
    ?sum: product | sum (PLUS | MINUS) product -> binary
    ?product: signed | product TIMES signed -> binary
    ?signed: atom | (PLUS | MINUS) signed -> unary
    !?atom: NUMBER -> number | TEXT -> text | NAME -> name | "(" either ")" -> brackets
        | NAME "(" either ("," either)* ")" -> call
    OR: "or"i
    AND: "and"i
    NOT: "not"i
    COMPARE: "<=" | ">=" | "==" | "!=" | "<>" | "<" | ">" | "="
    PLUS: "+"
    MINUS: "-"
    TIMES: "*" | "/"
    NUMBER: /[0-9]+(\.[0-9]+)?|\.[0-9]+/
    TEXT: /'([^']|'')*'/
    NAME: /{NAME}/
    %ignore /\s+/
    """,
    parser="lalr",
    lexer="basic",
    propagate_positions=True,
)
_ONE, _ZERO = mpq(1), mpq(0)


def _round(number: Exact, places: Exact = _ZERO) -> Exact:
    """Halves go away from zero, as in a spreadsheet."""
    if places.denominator != 1 or abs(places) > PLACES:
        return None
    unit = mpq(10) ** int(places)
    return math.floor(abs(number) * unit + mpq(1, 2)) / unit * (-1 if number < 0 else 1)


def _truth(test: Callable[[Exact, Exact], bool]) -> Callable[[Exact, Exact], Exact]:
    return lambda left, right: _ONE if test(left, right) else _ZERO


def _is_same(left: Exact, right: Exact) -> bool:
    if isinstance(left, str) or isinstance(right, str):
        left, right = (
            each.casefold() if isinstance(each, str) else str(rounded(each)) for each in (left, right)
        )
    return bool(left == right)


def _differs(left: Exact, right: Exact) -> bool:
    return not _is_same(left, right)


_COMPARISONS: dict[str, Callable[[Exact, Exact], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_EQUALITIES = {"=": _is_same, "==": _is_same, "!=": _differs, "<>": _differs}
_COMPARISONS |= _EQUALITIES
_OF_ONE: dict[str, Callable[[Exact], Exact]] = {
    "+": operator.pos,
    "-": operator.neg,
    "not": lambda number: _ZERO if number else _ONE,
    "abs": abs,
    "floor": lambda number: mpq(math.floor(number)),
    "ceil": lambda number: mpq(math.ceil(number)),
    "round": _round,
}
_OF_TWO: dict[str, Callable[[Exact, Exact], Exact]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left / right if right else None,
    "min": min,
    "max": max,
    "round": _round,
    **{sign: _truth(test) for sign, test in _COMPARISONS.items()},
}
_ARGUMENTS = {
    "abs": (1, 1),
    "floor": (1, 1),
    "ceil": (1, 1),
    "round": (1, 2),
    "min": (2, 250),
    "max": (2, 250),
    "pick": (2, 250),
}
_NEVER_A_VALUE = {
    "/": "nothing can be divided by zero",
    "round": f"round takes a whole number of places, from -{PLACES} to {PLACES}",
}
"""For a second operand that is the same for everyone, and would leave everyone without a value."""
# Stored boards may have a measure called pick.
KEYWORDS = ("and", "or", "not", *(name for name in _ARGUMENTS if name != "pick"))


class Term(NamedTuple):
    """A part of a formula."""

    text: str
    start: int
    evaluate: Callable[[Values], Exact]
    sign: str = ""
    operands: tuple["Term", ...] = ()
    is_constant: bool = False
    """It names no measure, so its value has been worked out once and for all."""
    read: Callable[[Values], Exact | str] | None = None
    """For a name or a text: what it holds, even if that is no number."""


class Formula:
    def __init__(self, text: str) -> None:
        """`check_formula` has passed it."""
        self.text = text
        self._names: list[Token] = []
        terms: dict[int, Term] = {}
        for node in (tree := _parser.parse(text)).iter_subtrees():  # Inner parts first, without recursion.
            terms[id(node)] = self._term(
                node, [terms[id(each)] for each in node.children if isinstance(each, Tree)]
            )
        self._names.sort(key=lambda name: name.start_pos or 0)
        self.names = tuple(dict.fromkeys(map(str, self._names)))
        self.terms = tuple(terms.values())
        self.root = terms[id(tree)]
        self.evaluate = self.root.evaluate

    def holds(self, values: Values) -> bool:
        return bool(self.evaluate(values))

    def filled_in(self, values: Values) -> str:
        """`100 * 50 / 200`. A name without a value stays."""
        text = self.text
        for name in reversed(self._names):
            if (value := rounded(values[name])) is not None:
                text = f"{text[: name.start_pos]}{f'({value})' if value < 0 else value}{text[name.end_pos :]}"
        return " ".join(text.split())

    def conditions(self) -> Iterator[Term]:
        """The parts that `and` joins."""
        waiting = [self.root]
        while waiting:
            if (term := waiting.pop()).sign == "and":
                waiting += reversed(term.operands)
            else:
                yield term

    def unmet(self, values: Values) -> Iterator[Term]:
        return (term for term in self.conditions() if not term.evaluate(values))

    def _term(self, node: Tree[Token], operands: list[Term]) -> Term:
        token = next(each for each in node.children if isinstance(each, Token))
        start, sign = node.meta.start_pos, token.lower()
        text = self.text[start : node.meta.end_pos]
        if node.data == "brackets":
            return operands[0]._replace(text=text, start=start)
        if node.data == "number":
            whole, _, fraction = token.partition(".")
            number = mpq(int(whole + fraction), 10 ** len(fraction))
            return Term(text, start, lambda _: number, is_constant=True)
        if node.data == "name":
            self._names.append(token)
            return Term(text, start, _number_called(str(token)), read=operator.itemgetter(str(token)))
        if node.data == "text":
            words = token[1:-1].replace("''", "'")
            return Term(text, start, lambda _: None, is_constant=True, read=lambda _: words)
        parts = [each.read if each.read and sign in _EQUALITIES else each.evaluate for each in operands]
        if sign == "pick":
            evaluate = _picking(*parts)
        else:
            evaluate = (
                _of_one(_OF_ONE[sign], parts[0]) if len(parts) == 1 else reduce(_combining(sign), parts)
            )
        if all(each.is_constant for each in operands):
            value = evaluate({})
            return Term(text, start, lambda _: value, sign, tuple(operands), is_constant=True)
        return Term(text, start, evaluate, sign, tuple(operands))


formula = lru_cache(maxsize=4_096)(Formula)


def check_formula(text: str, names: Collection[str] | None, field: Field) -> None:
    """Refuse a formula that cannot be read, that uses a name other than these, or that can never work.

    Without `names` it is about one event, whose fields may have any name and may be texts.
    """

    def mistake(at: int, problem: str) -> InvalidError:
        sentence = "{field} cannot be read at character {position}: {problem}."
        return InvalidError(sentence, field=field, position=at + 1, problem=problem)

    if len(text) > LONGEST_FORMULA:
        raise mistake(LONGEST_FORMULA, f"a formula has at most {LONGEST_FORMULA} characters")
    try:
        tree = _parser.parse(text)
    except UnexpectedInput as error:
        found = getattr(error, "char", None) or getattr(error, "token", "")
        if not found:
            raise mistake(len(text), "it ends too soon") from None
        advice = "; put text between single quotes" if names is None and found in ("'", '"') else ""
        raise mistake(error.pos_in_stream or 0, f"{str(found)!r} does not belong there{advice}") from None
    for node in sorted(tree.iter_subtrees(), key=lambda node: node.meta.start_pos):
        token, at = str(node.children[0]) if node.data in ("name", "call") else "", node.meta.start_pos
        if node.data == "text" and names is not None:
            raise mistake(at, "text can be compared only with the field of an event, within a measure")
        if node.data == "name" and names is not None and token not in names:
            near = get_close_matches(token, names, n=1) or sorted(names)
            raise mistake(at, f"{token} is not a measure" + (f"; use {', '.join(near)}" if near else ""))
        if node.data == "call":
            if token.lower() not in _ARGUMENTS:
                raise mistake(at, f"{token} is not one of the functions {', '.join(_ARGUMENTS)}")
            least, most = _ARGUMENTS[token.lower()]
            if not least <= sum(isinstance(each, Tree) for each in node.children) <= most:
                wanted = "one number" if most == 1 else "one or two numbers" if most == 2 else "two or more"
                raise mistake(at, f"{token} takes {wanted}")
    parsed = Formula(text)
    for term in (
        parsed.root,
        *(each for of in parsed.terms if of.sign not in _EQUALITIES for each in of.operands),
    ):
        if term.is_constant and term.read:
            raise mistake(term.start, "text can only be compared, with = or !=")
    for term in parsed.terms:
        if term.sign in _NEVER_A_VALUE and len(term.operands) == 2:
            second = term.operands[1]
            if second.is_constant and _OF_TWO[term.sign](_ONE, second.evaluate({}) or _ZERO) is None:
                raise mistake(second.start, _NEVER_A_VALUE[term.sign])


def exact(amount: int, divisor: int = 1) -> Exact:
    return mpq(int(amount), SCALE * divisor)


def rounded(number: Exact) -> Amount | None:
    """To nine places. None also for a number that is too large to rank."""
    return None if number is None or abs(number) >= LARGEST_RESULT else Amount(round(number * SCALE))


_Evaluate = Callable[[Values], Exact]


def _number_called(name: str) -> _Evaluate:
    return lambda values: None if isinstance(held := values[name], str) else held


def _picking(position: _Evaluate, *choices: _Evaluate) -> _Evaluate:
    def pick(values: Values) -> Exact:
        if (number := position(values)) is None or number.denominator != 1:
            return None
        return choices[int(number) - 1](values) if 1 <= number <= len(choices) else _ZERO

    return pick


def _of_one(function: Callable[[Exact], Exact], operand: _Evaluate) -> _Evaluate:
    return lambda values: None if (number := operand(values)) is None else function(number)


def _combining(sign: str) -> Callable[[_Evaluate, _Evaluate], _Evaluate]:
    def combine(left: _Evaluate, right: _Evaluate) -> _Evaluate:
        def logic(values: Values) -> Exact:
            sides = (left(values), right(values))
            if any(side is not None and bool(side) == (sign == "or") for side in sides):
                return _ONE if sign == "or" else _ZERO
            return None if None in sides else _ZERO if sign == "or" else _ONE

        def arithmetic(values: Values) -> Exact:
            one, other = left(values), right(values)
            return None if one is None or other is None else function(one, other)

        function = _OF_TWO.get(sign, min)
        return arithmetic if sign in _OF_TWO else logic

    return combine
