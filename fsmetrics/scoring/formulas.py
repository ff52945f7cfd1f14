"""Arithmetic in the four counts. A formula is parsed into NumPy calls, and never run as code."""

import re
from collections.abc import Callable
from functools import lru_cache, reduce
from operator import attrgetter
from typing import Any, NoReturn, TypeAlias

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.errors import InputError
from fsmetrics.scoring.predictions import Confusion

OfCounts: TypeAlias = Callable[[Confusion], Floats]
_Term: TypeAlias = Callable[[Confusion], Any]

LONGEST = 300
_DEEPEST = 30
LANGUAGE = "Use TP, FP, TN and FN, numbers, + - * / ^, brackets, sqrt, min, max and abs."
_TOKEN = re.compile(r"[0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?|[^\W\d]\w*|\*\*|\S", re.IGNORECASE)
_AS_PRINTED = {"·": "*", "×": "*", "−": "-", "–": "-", "÷": "/", "√": "sqrt", "**": "^"}
_OF_ONE = {"sqrt": np.sqrt, "abs": np.abs}
_OF_SEVERAL = {"min": np.minimum, "max": np.maximum}


def _quotient(numerator: Any, denominator: Any) -> Any:
    """0 where there is nothing to divide by, as in scikit-learn."""
    quotient, is_zero = np.divide(numerator, denominator), denominator == 0
    return np.where(is_zero, 0.0, quotient) if np.count_nonzero(is_zero) else quotient


_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": _quotient,
    "^": np.power,
}


@lru_cache(256)
def parsed(formula: str) -> OfCounts:
    """Its value for arrays of counts."""
    if len(formula) > LONGEST:
        raise InputError(f"The formula has {len(formula):,} characters. Shorten it to {LONGEST}.")
    term = _Parser(formula).whole()

    def value(counts: Confusion) -> Floats:
        with np.errstate(all="ignore"):
            return term(counts)

    return value


def _applied(function: Callable[..., Any], *parts: _Term) -> _Term:
    if len(parts) == 2:  # most are, and a search applies them thousands of times
        left, right = parts
        return lambda counts: function(left(counts), right(counts))
    return lambda counts: function(*(part(counts) for part in parts))


class _Parser:
    def __init__(self, formula: str) -> None:
        self.formula, self.tokens = formula, list(_TOKEN.finditer(formula))
        self.place = self.depth = 0
        self.reads_counts = False

    def whole(self) -> _Term:
        if not self.tokens:
            raise InputError(f"The formula is empty. {LANGUAGE}")
        term = self._sum()
        if self._next == ")":
            self._refuse("this bracket closes nothing.")
        if self._next:
            self._refuse_for_an_operator()
        if not self.reads_counts:
            raise InputError(f"The formula '{self.formula}' scores every model alike. {LANGUAGE}")
        return term

    @property
    def _next(self) -> str:
        """Empty at the end."""
        text = self.tokens[self.place][0].lower() if self.place < len(self.tokens) else ""
        return _AS_PRINTED.get(text, text)

    def _take(self) -> str:
        text = self._next
        self.place += 1
        return text

    def _sum(self) -> _Term:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._signed))

    def _chain(self, operators: tuple[str, ...], operand: Callable[[], _Term]) -> _Term:
        term = operand()
        while self._next in operators:
            term = _applied(_OPERATORS[self._take()], term, operand())
        return term

    def _signed(self) -> _Term:
        self.depth += 1
        if self.depth > _DEEPEST:
            self._refuse(f"it is nested over {_DEEPEST} deep. Simplify it.")
        if self._next in ("+", "-"):
            term = _applied(np.negative if self._take() == "-" else np.positive, self._signed())
        else:
            term = self._operand()
            if self._next == "^":
                term = _applied(_OPERATORS[self._take()], term, self._signed())
        self.depth -= 1
        return term

    def _operand(self) -> _Term:
        word = self._next
        if word == "(":
            return self._bracketed(most=1)[0]
        if word in _OF_ONE or word in _OF_SEVERAL:
            return self._call()
        if word in Confusion._fields:
            self.place, self.reads_counts = self.place + 1, True
            return attrgetter(word)
        if re.match(r"\.?[0-9]", word):
            number = np.float64(self._take())
            return lambda counts: number
        if word in ("", ")", ",", *_OPERATORS):
            self._refuse("a count, a number or an opening bracket must come here.")
        self._refuse(f"'{self.tokens[self.place][0]}' is not known. {LANGUAGE}")

    def _call(self) -> _Term:
        start, name = self.place, self._take()
        if self._next != "(":
            self._refuse(f"'{name}' needs brackets, as in {name}(TP{', TN' * (name in _OF_SEVERAL)}).")
        if name in _OF_ONE:
            return _applied(_OF_ONE[name], *self._bracketed(most=1))
        if len(parts := self._bracketed(most=LONGEST)) < 2:
            self._refuse(f"'{name}' takes two values or more, with commas between them.", start)
        return _applied(lambda *values: reduce(_OF_SEVERAL[name], values), *parts)

    def _bracketed(self, most: int) -> list[_Term]:
        opening, parts = self.place, list[_Term]()
        while not parts or (self._next == "," and len(parts) < most):
            self.place += 1
            parts.append(self._sum())
        if not self._next:
            self._refuse("this bracket is never closed. Add a ')'.", opening)
        if self._next != ")":
            self._refuse_for_an_operator()
        self.place += 1
        return parts

    def _refuse_for_an_operator(self) -> NoReturn:
        if self._next == ",":
            self._refuse("a comma only parts the values of min and max. Write a decimal as 0.5.")
        if re.match(r"[\w(]|\.[0-9]", self._next):
            self._refuse("an operator is missing. Write a product as 2 * TP.")
        self._refuse(f"'{self._next}' is not known. {LANGUAGE}")

    def _refuse(self, fault: str, place: int | None = None) -> NoReturn:
        place = self.place if place is None else place
        at = self.tokens[place].start() if place < len(self.tokens) else len(self.formula)
        marked = f"{self.formula[:at]}▶{self.formula[at:]}"
        raise InputError(f"The formula is wrong at character {at + 1}, '{marked}': {fault}")
