"""Models to start from, written for the columns of the user's own table and with priors on the scale of its data."""

from string import Template
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.formulas.tokens import tokenize
from engine.model.parser import declared_names, quote_name
from engine.tables.table import Table
from engine.wording.nouns import listed

_ROWS_READ = 500
# $y is an amount, $x a predictor of it, and so on.
_NEEDS = {
    "y": "a column of numbers",
    "x": "a second column of numbers",
    "count": "a column of counts",
    "group": "a column of groups",
    "yes": "a yes/no column",
    "amount": "a column of numbers",
}
_LEVEL = "Normal(mean($y), 2 * sd($y))"
_LINE = f"""level ~ {_LEVEL}
slope ~ Normal(0, 2 * sd($y) / sd($x))
noise ~ HalfNormal(sd($y))
trend = level + slope * ($x - mean($x))
"""
_TEXTS = {
    "An average": f"""level ~ {_LEVEL}
noise ~ HalfNormal(2 * sd($y))
$y ~ Normal(level, noise)""",
    "A straight line": _LINE + "$y ~ Normal(trend, noise)",
    "A straight line, with outliers": _LINE + "$y ~ StudentT(4, trend, noise)",
    "Groups that learn from each other": f"""overall ~ {_LEVEL}
spread ~ HalfNormal(sd($y))
level[$group] ~ Normal(overall, spread)
noise ~ HalfNormal(sd($y))
$y ~ Normal(level[$group], noise)""",
    "The chance of a yes": """base ~ Normal(0, 2)
slope ~ Normal(0, 2 / sd($amount))
chance = invlogit(base + slope * ($amount - mean($amount)))
$yes ~ Bernoulli(chance)""",
    "Counts that change at some row": """before ~ Exponential(1 / mean($count))
after ~ Exponential(1 / mean($count))
switch ~ DiscreteUniform(2, rows)
rate = where(row < switch, before, after)
$count ~ Poisson(rate)""",
    "Two kinds, mixed": f"""low ~ {_LEVEL}
high ~ Normal(mean($y), 2 * sd($y), lower=low)
share ~ Beta(2, 2)
noise ~ HalfNormal(sd($y))
$y ~ share * Normal(low, noise) + (1 - share) * Normal(high, noise)""",
    "A forecast, with no data": """customers ~ LogNormal(log(2000), 0.3)
margin ~ Normal(12, 3)
profit = customers * margin - 15000""",
}


class ModelTemplate(NamedTuple):
    title: str
    text: str
    lacking: str  # what the table would need, if there is no text


def _cast(table: Table) -> dict[str, str]:
    """A column for each part. What is measured tends to stand last, and what explains it first."""
    first = table.take(np.arange(min(table.rows, _ROWS_READ)))
    kinds = {name: table.column(name).kind for name in table.names}
    numbers = {}
    for name in (name for name in kinds if kinds[name] == "number"):
        try:
            values = first.column(name).numbers()
        except InputError:
            continue
        numbers[name] = values[~np.isnan(values)]
    two = [name for name, values in numbers.items() if set(values) == {0, 1}]
    amounts = [name for name in numbers if name not in two]
    counts = [name for name in amounts if ((numbers[name] >= 0) & (numbers[name] % 1 == 0)).all()]
    yeses = [name for name in kinds if kinds[name] == "yes_no" or name in two]
    groups = [name for name in kinds if kinds[name] == "text"]
    found = {"y": amounts[-1:], "x": amounts[:-1], "amount": amounts, "count": counts[-1:], "yes": yeses[-1:]}
    return {part: names[0] for part, names in (found | {"group": groups}).items() if names}


def _written(text: str, cast: dict[str, str], columns: tuple[str, ...]) -> str:
    """A name of the template's own that is also a column gains underscores."""
    own = declared_names(text)
    for token in reversed(list(tokenize(text))):
        free = token.text
        while token.text in own and free in columns:
            free += "_"
        text = text[: token.start] + free + text[token.end :]
    return Template(text).substitute({part: quote_name(name) for part, name in cast.items()}) + "\n"


def templates(table: Table | None) -> list[ModelTemplate]:
    cast = {} if table is None else _cast(table)
    found = []
    for title, text in _TEXTS.items():
        parts = Template(text).get_identifiers()
        lacking = listed([need for part, need in _NEEDS.items() if part in parts and part not in cast])
        if not parts and table is not None and table.rows:
            lacking = "an analysis with no table"
        written = "" if lacking else _written(text, cast, () if table is None else tuple(table.names))
        found.append(ModelTemplate(title, written, lacking))
    return found
