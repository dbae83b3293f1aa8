"""The arithmetic in lesson files, and the sentences that it fills in. Nothing is run as Python."""

import ast
import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ntk_game.errors import InputError
from ntk_game.wording import typed

Lookup = Callable[[str], float]
"""Gives the number that a dotted name such as ``after.last.gap`` stands for."""

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.divide,
    ast.USub: operator.neg,
    ast.And: min,
    ast.Or: max,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.Pow: np.float_power,
}
_BLANK = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)


def _digits(value: float) -> str:
    """Two significant digits, or whole units from 10 to 10,000. Never an exponent."""
    if abs(value) >= 10_000:
        value = float(f"{value:.2g}")
    if abs(value) >= 10:
        return f"{value:,.0f}"
    return np.format_float_positional(value, 2, fractional=False, trim="-")


UNITS: dict[str, Callable[[float], str]] = {
    "number": _digits,
    "percent": lambda value: f"{value:z.1%}",
    "points": lambda value: f"{100 * value:z.1f} points",
}


def _name(node: ast.expr) -> str | None:
    if isinstance(node, ast.Attribute):
        owner = _name(node.value)
        return f"{owner}.{node.attr}" if owner else None
    return node.id if isinstance(node, ast.Name) else None


def _value(node: ast.expr, lookup: Lookup) -> Any:
    def apply(sign: ast.AST, *operands: ast.expr) -> Any:
        return _OPERATORS[type(sign)](*(_value(operand, lookup) for operand in operands))

    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.Name() | ast.Attribute() if name := _name(node):
            return lookup(name)
        case ast.Call(ast.Name("abs"), [inner], []):
            return abs(_value(inner, lookup))
        case ast.UnaryOp(sign, inner):
            return apply(sign, inner)
        case ast.BinOp(left, sign, right):
            return apply(sign, left, right)
        case ast.BoolOp(sign, parts):
            return reduce(_OPERATORS[type(sign)], [bool(_value(part, lookup)) for part in parts])
        case ast.Compare(left, signs, rest):
            return min(map(apply, signs, [left, *rest], rest))
    raise SyntaxError


def evaluate(formula: str, lookup: Lookup) -> float:
    """A comparison gives 1 or 0. Every part is worked out, so every name is looked up."""
    try:
        with np.errstate(all="ignore"):
            tree = ast.parse(" ".join(formula.split()), mode="eval")
            return float(_value(tree.body, lookup))
    except (SyntaxError, KeyError, OverflowError, RecursionError):
        raise InputError(
            f"Cannot read the formula {formula.strip()[:80]!r}. Use numbers, names such as "
            "after.gap, brackets, + - * / **, abs(), < <= > >= ==, and, or."
        ) from None


class Measured(NamedTuple):
    """A blank's value, in its unit."""

    value: float
    unit: str

    @property
    def text(self) -> str:
        """As a sentence shows it."""
        return UNITS[self.unit](self.value).replace("-", "−") if np.isfinite(self.value) else "–"


def measure(blank: str, lookup: Lookup) -> Measured:
    """Work out one ``{{formula | unit}}``."""
    inside = _BLANK.fullmatch(blank)
    if not inside:
        raise InputError(f"{typed(blank)} must be one blank, such as {{{{after.gap | points}}}}.")
    formula, _, unit = (part.strip() for part in inside[1].partition("|"))
    if unit and unit not in UNITS:
        raise InputError(f"There is no unit {typed(unit)}. Choose from {', '.join(UNITS)}.")
    return Measured(evaluate(formula, lookup), unit or "number")


def fill(text: str, lookup: Lookup) -> str:
    """Replace each ``{{formula | unit}}`` with its value."""
    if "{{" in _BLANK.sub("", text):
        raise InputError("A {{ has no closing }}.")
    return _BLANK.sub(lambda blank: measure(blank[0], lookup).text, text)
