"""Columns as predictors, and the terms of a linear formula that they give."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from engine.bases.sampled.script import labelled, labels_in, written
from engine.beliefs.distribution import number_text
from engine.contract.roles import Roles, Rows
from engine.contract.settings import LabelsSetting
from engine.errors import InputError, blaming, suggestion
from engine.estimators.splines import Hinge
from engine.figures.axis import seconds_since_1970
from engine.figures.marks import Values
from engine.tables.column import Column
from engine.tables.labels import label_key
from engine.tables.notation import folded
from engine.tables.order import LabelOrder
from engine.wording.amounts import amount, in_points
from engine.wording.chances import shortened
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.names import spaced
from engine.wording.numbers import PERCENT, plain
from engine.wording.printable import one_line

MOST_LEVELS = 60
MOST_TERMS = 120
INTERACTIONS = LabelsSetting(
    "interactions",
    "Interactions",
    tip="Pairs of predictors where the effect of one depends on the other. Any that clearly does gets one anyway.",
)
_NUMBER = re.compile(r"\W*\d[\d\W]*")


def cells(column: Column, kind: str) -> Values:
    """A number for each row, or NaN where it is missing. Dates count in days from 1970."""
    if kind == "date":
        dates = column.dates()
        return seconds_since_1970(dates) / SECONDS_A_DAY
    return labelled(column) if kind == "text" else column.workable_numbers()


@dataclass(frozen=True, eq=False)
class Predictor:
    """`values` are those of the rows used. For a column of labels, they are places among its `levels`."""

    column: Column
    kind: str
    everywhere: Values  # what `cells` gives for all rows of the table
    values: Values
    levels: tuple[str, ...] = ()  # as they first appear, so the first is the reference
    order: LabelOrder | None = None  # of the levels, for display

    @classmethod
    def of(cls, column: Column, kind: str, values: Values, rows: Rows, roles: Roles) -> "Predictor":
        if kind != "text":
            return cls(column, kind, values, values[rows.used])
        codes, levels = labels_in(column, rows)
        return cls(column, kind, values, codes.astype(float), levels, roles.order(column))

    def against(self, label: str) -> "Predictor":
        """With that label first, as the reference."""
        keys = list(map(label_key, self.levels))
        if label_key(label) not in keys:
            raise InputError(f'The data have no "{self.name}" called "{label}". {suggestion(label, self.levels)}')
        first = keys.index(label_key(label))
        order = [first, *(level for level in range(len(keys)) if level != first)]
        values = np.argsort(order)[self.values.astype(int)].astype(float)
        return replace(self, values=values, levels=tuple(self.levels[level] for level in order))

    @property
    def name(self) -> str:
        return one_line(self.column.name)

    @property
    def title(self) -> str:
        """For sentences and labels. `name` is the one in the names of quantities."""
        return one_line(self.column.title)

    @property
    def as_read(self) -> str:
        """Its name for a default prior to be scaled to, which must change when numbers come to be read as labels."""
        numbers = self.levels and all(_NUMBER.fullmatch(level) for level in self.levels)
        return f"{self.name} as labels" if numbers else self.name

    @property
    def continuous(self) -> bool:
        return self.kind in ("number", "date")

    @cached_property
    def choices(self) -> tuple[str, ...]:
        """Its labels, where a value is a place among them."""
        if self.kind != "yes_no":
            return self.levels
        return ("0", "1") if self.column.cell(int(np.nanargmax(self.everywhere))) == "1" else ("no", "yes")

    @cached_property
    def shown(self) -> list[int]:
        """The indices of its `choices`, in the order in which to show them."""
        return self.order.indices(self.choices) if self.order else list(range(len(self.choices)))

    def step_words(self, unit: str) -> str:
        return in_points(PERCENT.exact(self.step)) if self.column.in_percent else amount(plain(self.step), unit)

    def positions(self, values: Values) -> Values:
        """Where values lie along an axis on which its `choices` are as `shown`."""
        return np.argsort(self.shown)[values.astype(int)].astype(float) if self.choices else values

    def colour(self, level: int) -> int:
        return self.order.colours(self.choices)[level] if self.order else level

    @property
    def factors(self) -> list["Factor"]:
        return [Factor(self, level) for level in range(1, len(self.levels))] or [Factor(self, 0)]

    @cached_property
    def step(self) -> float:
        """A round change that is not far from a typical one."""
        if not self.continuous:
            return 1.0
        step = 10.0 ** math.floor(math.log10(2 * self.values.std()))
        return max(step, 1.0) if (self.values == self.values.round()).all() else step

    def read(self, column: Column) -> Values:
        """Another table's cells, as `values` has its own."""
        if not self.levels:
            return cells(column, self.kind)
        places = places_among(column, self.levels)
        if (places == len(self.levels)).any():
            label = column.cell(int(places.argmax()))
            raise InputError(f'The data have no "{self.name}" called "{label}". {suggestion(label, self.levels)}')
        return np.where(places < 0, np.nan, places)


def places_among(column: Column, known: Sequence[str]) -> Values:
    """The place of each row's label: -1 if it has none, and one past the end if it is not known."""
    places = {label_key(label): place for place, label in enumerate(known)} | {a: b for b, a in enumerate(known)}
    codes, labels = column.labels()
    found = [places.get(label, places.get(label_key(label), len(known))) for label in map(written, labels)]
    return np.array([*found, -1], float)[codes]


def rounded_mean(values: Values) -> float:
    """With the digits that matter."""
    return float(number_text(values.mean(), 3, values.std() / 10))


class Factor(NamedTuple):
    """A predictor's number, whether it has one of its levels, or a `hinge` of it, which `tag` tells from the others."""

    predictor: Predictor
    level: int
    hinge: Hinge | None = None
    tag: str = ""

    @property
    def name(self) -> str:
        if self.hinge:
            return f"{self.predictor.name}, {self.tag}"
        return self.predictor.name + (f"={self.predictor.levels[self.level]}" if self.level else "")

    def of(self, values: Values) -> Values:
        if self.hinge:
            return self.hinge.at(values)
        return (values == self.level).astype(float) if self.level else values

    @property
    def mean(self) -> float:
        return rounded_mean(self.of(self.predictor.values))

    @property
    def effect_label(self) -> str:
        """Its coefficient in a table, such as "slope of price" or "plan: Monthly vs Annual"."""
        if not self.level:
            return f"{'effect' if self.predictor.choices else 'slope'} of {self.name}"
        levels = self.predictor.levels
        return f"{self.predictor.name}: {levels[self.level]} vs {levels[0]}"

    @property
    def words(self) -> str:
        """The change that a slope times the predictor's step stands for, as a short label."""
        predictor, name = self.predictor, shortened(spaced(self.predictor.title), 26)
        if predictor.continuous:
            unit = "days" if predictor.kind == "date" else predictor.column.unit
            return f"{name} up by {predictor.step_words(unit)}"
        chosen, first = predictor.choices[self.level or 1], predictor.choices[0]
        return f"{name}: {shortened(chosen, 18)} vs {shortened(first, 18)}"


Settings = Mapping[str, Values]  # the value of each factor in some rows, by its name


class Term(NamedTuple):
    """What one slope multiplies: a factor, or a product of two in which numbers count from their centres.

    In a `centred` product labels do too, so that adding it leaves each factor's own slope as its average.
    """

    factors: tuple[Factor, ...]
    centred: bool = False

    @property
    def name(self) -> str:
        return ":".join(factor.name for factor in self.factors)

    @property
    def slope(self) -> str:
        return f"slope[{self.name}]"

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        return tuple(factor.predictor for factor in self.factors)

    @property
    def source(self) -> str:
        """Its columns, which all terms of a column of labels share."""
        return ":".join(factor.predictor.name for factor in self.factors)

    @property
    def step(self) -> float:
        return math.prod(factor.predictor.step for factor in self.factors)

    @property
    def words(self) -> str:
        return " × ".join(factor.words for factor in self.factors)

    @property
    def effect_label(self) -> str:
        if len(self.factors) == 1:
            return self.factors[0].effect_label
        parts = (
            f"{each.predictor.name} ({each.predictor.levels[each.level]})" if each.level else each.name
            for each in self.factors
        )
        return " × ".join(parts)

    def origin(self, factor: Factor, centres: Mapping[str, float]) -> float:
        centred = len(self.factors) > 1 and (self.centred or factor.predictor.continuous) and not factor.hinge
        return centres[factor.name] if centred else 0.0

    def at(self, settings: Settings | Mapping[str, float], centres: Mapping[str, float]) -> Values:
        return np.asarray(math.prod(settings[each.name] - self.origin(each, centres) for each in self.factors))


def pair_names(names: Sequence[str]) -> list[str]:
    return [f"{a} × {b}" for a, b in combinations(names, 2)]


def fewer_terms(terms: Sequence[Term]) -> str:
    """Advice on having too many, which names the column that brings most."""
    ((source, count),) = Counter(term.source for term in terms).most_common(1)
    if count == 1:
        return "Choose fewer columns."
    share = "all" if count == len(terms) else f"{count:,}"
    return f'"{source}" brings {share} of them: leave it out, or merge some of its labels.'


def terms_of(predictors: Sequence[Predictor], interactions: Sequence[str], field: str) -> list[Term]:
    pairs = {
        folded(f"{first.name}{joint}{second.name}"): (first, second)
        for a, b in (combinations(predictors, 2) if interactions else ())
        for first, second in ((a, b), (b, a))
        for joint in (":", " × ", " * ", "*")
    }
    for name in interactions:
        if folded(name) not in pairs:
            message = f'The interaction "{name}" is not a pair of the predictors, such as "price:season". Remove it.'
            raise InputError(message, field=INTERACTIONS.field)
    terms = [Term((factor,)) for each in predictors for factor in each.factors]
    for a, b in {frozenset(pair := pairs[folded(name)]): pair for name in interactions}.values():
        terms += map(Term, product(a.factors, b.factors))
    if len(terms) > MOST_TERMS:
        message = f"These predictors need {len(terms):,} slopes, and the most is {MOST_TERMS}."
        raise InputError(f"{message} {fewer_terms(terms)}", field=field)
    if len({term.name for term in terms}) < len(terms):
        raise InputError('Two slopes would get one name. Rename the column that has "=" or ":" in it.', field=field)
    return terms


def check_predictor(predictor: Predictor, field: str) -> None:
    name, rows, levels = predictor.name, len(predictor.values), len(predictor.levels)
    with blaming(field):
        if not np.ptp(predictor.values):
            raise InputError(f'"{name}" is the same in every row used, so it can explain nothing. Remove it.')
        if levels == rows > 2 or levels > max(rows * 0.8, 10):
            raise InputError(
                f'"{name}" has {levels:,} different labels in {rows:,} rows. It identifies rows, and cannot predict '
                "new ones. Remove it."
            )
        if levels > MOST_LEVELS:
            raise InputError(
                f'"{name}" has {levels:,} different labels, and a predictor can have {MOST_LEVELS}. Remove it, merge '
                "rare labels, or make it the Group of a regression."
            )
