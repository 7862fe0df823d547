"""Arithmetic that a config states. Python's parser reads it, and nothing ever runs it as code."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from reportgen.core.errors import quoted
from reportgen.core.weights import Floats

T = TypeVar("T")

LONGEST = 400  # characters
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
ON_ARRAYS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": lambda base, power: np.power(base, power) + 0 * (base + power),  # NaN ** 0 is NaN too
    "sqrt": np.sqrt,
    "log": np.log,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
}
ALLOWED = "Use numbers, names, + - * / **, sqrt, log, abs, min and max."
IN_BACKTICKS = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Operation:
    operator: str  # a key of ON_ARRAYS
    operands: "tuple[Term, ...]"


Term = float | str | Operation  # a number, a name, or an operation on terms


@lru_cache(maxsize=1024)
def parse(text: str) -> Term:
    """The term that the text spells. Raises ValueError if it is anything but arithmetic.

    A name that is not one plain word goes in backticks.

    >>> parse("2 * `net amount`")
    Operation(operator='*', operands=(2.0, 'net amount'))
    """
    if len(text) > LONGEST:
        raise ValueError(f"this is longer than the limit of {LONGEST} characters.")
    # A name in backticks becomes a bytes literal, which has no other use here.
    source = IN_BACKTICKS.sub(lambda found: repr(found[1].encode()), text)
    try:
        return _term(ast.parse(" ".join(source.strip().splitlines()), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError, OverflowError, UnicodeError):
        hint = "Put a name with spaces or signs in `backticks`."
        if text.count("(") > text.count(")"):
            hint = "Close the bracket or, if a comma follows, put the whole in quotes."
        raise ValueError(f"{quoted(text)} is not arithmetic. {hint}") from None


def _term(node: ast.expr) -> Term:
    match node:
        case ast.Constant(value=bytes(name)):
            return name.decode()
        case ast.Constant(value=int(number) | float(number)) if math.isfinite(number):
            return float(number)
        case ast.Name(id=name):
            return name
        case ast.UnaryOp(op=ast.UAdd()):
            return _term(node.operand)
        case ast.UnaryOp(op=ast.USub()):
            return Operation("-", (0.0, _term(node.operand)))
        case ast.BinOp() if type(node.op) in OPERATORS:
            return Operation(OPERATORS[type(node.op)], (_term(node.left), _term(node.right)))
        case ast.Call(func=ast.Name(id="sqrt" | "log" | "abs" as name), args=[only], keywords=[]):
            return Operation(name, (_term(only),))
        case ast.Call(func=ast.Name(id="min" | "max" as name), args=[first, _, *_], keywords=[]):
            term = _term(first)
            for other in node.args[1:]:
                term = Operation(name, (term, _term(other)))
            return term
    raise ValueError(f"{quoted(ast.unparse(node))} is not allowed in arithmetic. {ALLOWED}")


def folded(term: Term, leaf: Callable[[float | str], T], apply: Callable[[str, list[T]], T]) -> T:
    """Works the term out from its leaves up, in whatever the two functions compute with."""
    if not isinstance(term, Operation):
        return leaf(term)
    operands = []
    for each in term.operands:  # a comprehension would double the depth of the stack
        operands.append(folded(each, leaf, apply))
    return apply(term.operator, operands)


def names_in(term: Term) -> list[str]:
    """Each name once, in order.

    >>> names_in(parse("tp / (tp + fp)"))
    ['tp', 'fp']
    """
    return folded(
        term,
        lambda leaf: [leaf] if isinstance(leaf, str) else [],
        lambda operator, lists: list(dict.fromkeys(name for each in lists for name in each)),
    )


def evaluate(term: Term, values: Mapping[str, Floats]) -> Floats:
    """The term's value, and NaN wherever a step has no finite one, as after a division by zero.

    >>> evaluate(parse("min(1 / x, 3)"), {"x": np.array([2.0, 0.0])}).tolist()
    [0.5, nan]
    """

    def apply(operator: str, operands: list[Floats]) -> Floats:
        with np.errstate(all="ignore"):
            found = ON_ARRAYS[operator](*operands)
        return np.where(np.isfinite(found), found, np.nan)

    return folded(term, lambda at: values[at] if isinstance(at, str) else np.asarray(at), apply)
