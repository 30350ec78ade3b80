"""The right side of an R formula: its terms, and the columns of the design that they stand for."""

import re
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.foreign.drafts import UntranslatableError, column
from engine.analyses.custom.foreign.r_syntax import NAME, RCall, split, unquoted
from engine.model.parser import quote_text
from engine.tables.table import Table

_MOST_CROSSED = 4
_MOST_COEFFICIENTS = 40
_FUNCTIONS = ("log", "log10", "exp", "sqrt", "abs")
_A_CURVE = "For a smooth curve, write f[x] ~ GaussianProcess(0, size, length) and add f[x] to the sum."


class BrmsRegressor(NamedTuple):
    """`name` is that of its coefficient in R, less its punctuation. One that is not `numeric` is 0 or 1."""

    name: str
    formula: str
    numeric: bool = True


class BrmsTerms(NamedTuple):
    intercept: bool
    products: list[tuple[str, ...]]
    groups: list[str]  # such as "1 + x | shop"
    offsets: list[str]

    @classmethod
    def of(cls, text: str) -> "BrmsTerms":
        parts = [each for part in split(text, "+") for each in _with_zero(part) if each]
        found = cls("0" not in parts, [], [], [])
        for part in (each for each in parts if each not in ("0", "1")):
            call = RCall.of(part)
            if call.name == "(" and "|" in part:
                found.groups.append(part[1:-1])
            elif call.name == "offset":
                found.offsets.append(arithmetic(part.removeprefix("offset")[1:-1]))
            else:
                found.products.extend(_crossed(part))
        distinct = {frozenset(term): term for term in found.products}
        return found._replace(products=sorted(distinct.values(), key=len))

    def regressors(self, term: tuple[str, ...], table: Table | None) -> list[BrmsRegressor]:
        """As in R, labels are compared with the first if the formula also has the term without them."""
        present = set(map(frozenset, self.products))
        first_labels = next((each for each in self.products if len(each) == 1 and _labels(each[0], table)), None)
        if self.intercept or term != first_labels:
            present.add(frozenset())
        choices = [(_labels(part, table)[frozenset(term) - {part} in present :] or [_number(part)]) for part in term]
        found = []
        for parts in product(*choices):
            name, formula = "_".join(each.name for each in parts), " * ".join(each.formula for each in parts)
            found.append(BrmsRegressor(name, formula, any(each.numeric for each in parts)))
            if len(found) > _MOST_COEFFICIENTS:
                raise UntranslatableError("For so many labels, write a[column] ~ Normal(0, spread).")
        return found


def _with_zero(part: str) -> list[str]:
    """Taking 1 away says the same as adding 0: that there is no intercept."""
    kept, *removed = split(part, "-")
    return [kept, "0"] if removed == ["1"] else [part]


def _crossed(part: str) -> Iterator[tuple[str, ...]]:
    factors = split(part, "*")
    if len(factors) > _MOST_CROSSED:
        yield (part,)
        return
    for size in range(1, len(factors) + 1):
        for chosen in combinations(factors, size):
            yield tuple(dict.fromkeys(each for factor in chosen for each in split(factor, ":")))


def plain_name(text: str) -> str:
    return "_".join(re.findall(r"\w+", text))


def arithmetic(text: str) -> str:
    """Every name in it is a column, or a function that is the same here."""

    def ours(found: re.Match[str]) -> str:
        if not text[found.end() :].lstrip().startswith("("):
            return column(unquoted(found[0]))
        if found[0] not in (*_FUNCTIONS, "I"):
            raise UntranslatableError(
                _A_CURVE if found[0] in ("s", "gp", "t2", "bs", "ns") else f"{found[0]} is not known."
            )
        return "" if found[0] == "I" else found[0]

    return re.sub(rf"(?<![\w.])(?:{NAME.pattern})", ours, text)


def _number(part: str) -> BrmsRegressor:
    call = RCall.of(part)
    if call.name == "scale" and len(call.arguments) == 1:
        inner = _number(call.arguments[0]).formula
        return BrmsRegressor(plain_name(part), f"(({inner} - mean({inner})) / sd({inner}))")
    if NAME.fullmatch(part) or call.name not in ("", "("):
        return BrmsRegressor(plain_name(part), arithmetic(part))
    raise UntranslatableError


def _labels(part: str, table: Table | None) -> list[BrmsRegressor]:
    """One for each label, in R's order. None for a number."""
    call = RCall.of(part)
    as_labels = call.name in ("factor", "as.factor") and len(call.arguments) == 1
    name = unquoted(call.arguments[0] if as_labels else part)
    if table is None or name not in table.names:
        return []
    cells = table.column(name)
    if cells.kind == "number" and as_labels:
        values = cells.numbers()
        labels = {f"{value:.12g}": f"{value:.12g}" for value in np.unique(values[~np.isnan(values)])}
    elif cells.kind == "text":
        labels = {label: quote_text(label) for label in sorted(cells.labels().names, key=str.casefold)}
    else:
        return []
    return [
        BrmsRegressor(plain_name(f"{name} {label}"), f"({column(name)} == {written})", numeric=False)
        for label, written in labels.items()
    ]
