"""Models to start from, written for the columns of the user's own table and with priors on the scale of its data."""

from string import Template
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.names import unshadowed
from engine.errors import InputError
from engine.model.parser import declared_names, quote_name
from engine.observations.units import names_units
from engine.tables.table import Table
from engine.wording.nouns import listed

_ROWS_READ = 500
_RATINGS = range(3, 12)  # how many steps a scale may have
# $y is an amount, $x a predictor of it, and so on.
_NEEDS = {
    "y": "a column of numbers",
    "x": "a second column of numbers",
    "count": "a column of counts",
    "group": "a column of groups",
    "yes": "a yes/no column",
    "amount": "a column of numbers",
    "rating": "a column of ratings from 1",
    "cause": "a second column of numbers",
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
    "Groups with their own slopes": f"""overall ~ {_LEVEL}
usual_slope ~ Normal(0, 2 * sd($y) / sd($x))
spread ~ HalfNormal(sd($y))
slope_spread ~ HalfNormal(sd($y) / sd($x))
level[$group] ~ Normal(overall, spread)
slope[$group] ~ Normal(usual_slope, slope_spread)
together ~ Correlated(level, slope)
noise ~ HalfNormal(sd($y))
trend = level[$group] + slope[$group] * ($x - mean($x))
$y ~ Normal(trend, noise)""",
    "A smooth curve": """size ~ HalfNormal(2 * sd($y))
length ~ LogNormal(log(sd($x)), 0.7)
curve[$x] ~ GaussianProcess(mean($y), size, length)
noise ~ HalfNormal(sd($y))
$y ~ Normal(curve[$x], noise)""",
    "A level that drifts": f"""first ~ {_LEVEL}
step ~ HalfNormal(sd($y) / 2)
level[row] ~ Normal(previous(level[row], first), step)
noise ~ HalfNormal(sd($y))
$y ~ Normal(level[row], noise)  # empty rows at the end are forecast""",
    "Each row follows the last": f"""usual ~ {_LEVEL}
memory ~ Uniform(-1, 1)
noise ~ HalfNormal(sd($y))
expected = usual + memory * (previous($y) - usual)
$y ~ Normal(expected, noise)  # empty rows at the end are forecast""",
    "Two states that come and go": f"""low ~ {_LEVEL}
high ~ Normal(mean($y), 2 * sd($y), lower=low)
stay_low ~ Beta(8, 2)
stay_high ~ Beta(8, 2)
is_high[row] ~ Bernoulli(previous(where(is_high[row], stay_high, 1 - stay_low), 0.5))
noise ~ HalfNormal(sd($y))
$y ~ Normal(where(is_high[row], high, low), noise)""",
    "Ratings, such as 1 to 5": """slope ~ Normal(0, 2 / sd($cause))
CUT_LINES
score = slope * ($cause - mean($cause))
$rating ~ Ordinal(score, CUTS)""",
    "Counts with extra zeros": """never ~ Beta(1, 2)
usual ~ Exponential(1 / mean($count))
shape ~ LogNormal(1, 1.5)
$count ~ never * Exactly(0) + (1 - never) * NegativeBinomial(usual, shape)""",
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


def _highest_rating(table: Table, name: str) -> int:
    """0 unless the column holds a short scale that starts at 1."""
    if table.column(name).problem():
        return 0
    values = table.column(name).censored_numbers().values
    lowest, highest = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=0)
    return int(highest) if lowest >= 1 and highest in _RATINGS else 0


def _with_cuts(text: str, highest: int) -> str:
    cuts = [f"cut{step}" for step in range(1, highest)]
    return text.replace("CUT_LINES", "\n".join(f"{cut} ~ Normal(0, 4)" for cut in cuts)).replace(
        "CUTS", ", ".join(cuts)
    )


def _counts_up(values: np.ndarray) -> bool:
    """As days or trials do, which explain and are not measured."""
    return len(values) > 2 and bool(np.mean(np.diff(values) == 1) > 0.6)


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
    ids = [name for name in numbers if names_units(name)]
    repeated = [name for name in ids if len(set(numbers[name])) < len(numbers[name])]
    numbers = {name: values for name, values in numbers.items() if name not in ids} or numbers
    two = [name for name, values in numbers.items() if set(values) == {0, 1}]
    amounts = [name for name in numbers if name not in two]
    amounts.sort(key=lambda name: not _counts_up(numbers[name]))
    counts = [name for name in amounts if ((numbers[name] >= 0) & (numbers[name] % 1 == 0)).all()]
    yeses = [name for name in kinds if kinds[name] == "yes_no" or name in two]
    groups = [name for name in kinds if kinds[name] == "text" or name in repeated]
    ratings = [name for name in counts if _highest_rating(table, name)][-1:]
    found = {"y": amounts[-1:], "x": amounts[:-1], "amount": amounts, "count": counts[-1:], "yes": yeses[-1:]}
    found |= {"rating": ratings, "cause": [name for name in numbers if name not in ratings]}
    return {part: names[0] for part, names in (found | {"group": groups}).items() if names}


def _written(text: str, cast: dict[str, str], columns: tuple[str, ...]) -> str:
    """A name of the template's own that is also a column gains underscores."""
    own = declared_names(text)
    text = "\n".join(unshadowed(line, own, columns) for line in text.splitlines())
    return Template(text).substitute({part: quote_name(name) for part, name in cast.items()}) + "\n"


def templates(table: Table | None) -> list[ModelTemplate]:
    cast = {} if table is None else _cast(table)
    highest = _highest_rating(table, cast["rating"]) if table is not None and "rating" in cast else 0
    found = []
    for title, text in _TEXTS.items():
        parts = Template(text).get_identifiers()
        lacking = listed([need for part, need in _NEEDS.items() if part in parts and part not in cast])
        if not parts and table is not None and table.rows:
            lacking = "an analysis with no table"
        written = (
            "" if lacking else _written(_with_cuts(text, highest), cast, () if table is None else tuple(table.names))
        )
        found.append(ModelTemplate(title, written, lacking))
    return found
