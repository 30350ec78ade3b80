"""The lines of a model that give its effects in the outcome's own units, averaged over the rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.bases.glm.design import Design, Regressor
from engine.bases.glm.families import CUMULATIVE, IDENTITY, LOGIT, NORMAL
from engine.bases.glm.predictors import Factor, Predictor
from engine.bases.glm.spelling import Spelling, number
from engine.bases.sampled.script import plus
from engine.formulas.parser import quote_name
from engine.wording.chances import shortened
from engine.wording.numbers import plain

ZERO = "zero_"  # starts the names of the regression for the chance of a zero
_MOST_STRATA = 8  # labels of a partner, at each of which an effect is given
_MOST_LINES = 300  # for all of those


class Stratum(NamedTuple):
    """The rows with one label of a predictor, or with its lower or its upper half. `test` picks them in the model."""

    predictor: Predictor
    name: str
    words: str
    test: str


def _indexed(name: str, index: str, stratum: Stratum | None) -> str:
    return f"{name}[{index} | {stratum.name}]" if stratum else f"{name}[{index}]"


class PredictorChange(NamedTuple):
    """One more of a number, or a label in place of the first: in all the rows, or in those of a `stratum`."""

    factor: Factor
    stratum: Stratum | None = None

    @property
    def name(self) -> str:
        return _indexed("average_slope", self.factor.name, self.stratum)


def average_name(predictor: Predictor, level: int, stratum: Stratum | None = None) -> str:
    """Of the average outcome if every row, or every one of a stratum, had this label."""
    return _indexed("average", f"{predictor.name}={predictor.choices[level]}", stratum)


def cut_names(design: Design) -> list[str]:
    """Of an ordinal model's cuts, at the predictors' means."""
    return [quote_name(f"typical_cut[{place}]") for place in range(1, len(design.outcome.steps))]


class Averages:
    """Writes its `lines` at once, and lists the `changes` among them."""

    def __init__(self, design: Design, spelling: Spelling) -> None:
        self._design, self._spelling = design, spelling
        self._prefixes = ("", ZERO) if design.family.zeros else ("",)
        self.lines = [f"expected = {self._expected('linear', ZERO + 'linear')}"]
        self.changes: list[PredictorChange] = []
        self._room = _MOST_LINES
        if any(each.continuous for each in design.predictors) and design.family.link is not IDENTITY:
            self.lines.append(f"steepness = {self._steepness()}")
        for predictor in design.predictors:
            strata = [None, *self._strata(predictor)]
            self.changes += [PredictorChange(factor, stratum) for factor in predictor.factors for stratum in strata]
            self.lines += (
                self._of_labels(predictor, strata) if predictor.choices else self._of_number(predictor, strata)
            )
        if design.family.zeros:
            self.lines.append(f"zero_share = {self._mean(f'invlogit({ZERO}linear)', None, self._differs)}")
        if self._differs:
            self.lines.append(self._r_squared())

    @property
    def _differs(self) -> bool:
        """Whether the rows differ in what is expected of them."""
        return bool(self._design.regressors or self._design.groups or self._design.carry)

    def _steps(self) -> Iterator[tuple[str, str]]:
        """Each cut of an ordinal outcome, after what passing it adds."""
        gaps = (high - low for low, high in pairwise(self._design.outcome.steps.values()))
        for gap, cut in zip(gaps, cut_names(self._design), strict=True):
            yield "" if gap == 1 else f"{number(gap, 12)} * ", cut

    def _expected(self, linear: str, zero_linear: str) -> str:
        family = self._design.family
        if family.link is CUMULATIVE:
            lowest = number(min(self._design.outcome.steps.values()))
            return " + ".join([lowest, *(f"{gap}invlogit({linear} - {cut})" for gap, cut in self._steps())])
        not_zero = f"invlogit(-({zero_linear}))" if family.zeros else ""
        return " * ".join(filter(None, [self._spelling.size, not_zero, family.link.text.format(linear)]))

    def _steepness(self) -> str:
        """The derivative of what is expected, by the linear predictor."""
        link = self._design.family.link
        if link is CUMULATIVE:
            return " + ".join(f"{gap}invlogit(linear - {cut}) * invlogit({cut} - linear)" for gap, cut in self._steps())
        return "expected * (1 - invlogit(linear))" if link is LOGIT else "expected"

    def _involving(self, predictor: Predictor) -> Iterator[tuple[Regressor, Factor]]:
        """A group's mean stays as it is, since the effects are those within groups."""
        for regressor in self._design.regressors:
            own = [factor for factor in regressor.term.factors if factor.predictor is predictor]
            if own and regressor.groups is None:
                yield regressor, own[0]

    def _strata(self, predictor: Predictor) -> Iterator[Stratum]:
        """Of each predictor that it interacts with. A treatment's partners have none of their own."""
        if self._design.treated and predictor is not self._design.predictors[0]:
            return
        partners = (factor.predictor for each, _ in self._involving(predictor) for factor in each.term.factors)
        for partner in dict.fromkeys(each for each in partners if each is not predictor):
            strata = self._labels(partner) if partner.choices else self._halves(partner)
            lines = len(strata) * (2 * len(predictor.factors) + 1)
            if len(strata) <= _MOST_STRATA and lines <= self._room:
                self._room -= lines
                yield from strata

    def _labels(self, partner: Predictor) -> list[Stratum]:
        return [
            Stratum(
                partner,
                f"{partner.name}={partner.choices[level]}",
                f"{shortened(partner.title, 16)} is {shortened(partner.choices[level], 16)}",
                self._spelling.has_level(partner, level),
            )
            for level in partner.shown
        ]

    def _halves(self, partner: Predictor) -> list[Stratum]:
        values = partner.values[self._design.kept]
        middle = float(np.quantile(values, 0.5, method="lower"))
        middle = float(values[values < middle].max()) if middle == values.max() else middle
        written = str(np.datetime64(int(middle), "D")) if partner.kind == "date" else plain(middle, 3)
        title = shortened(partner.title, 16)
        return [
            Stratum(
                partner,
                f"{partner.name} {half}",
                f"{title} is {words} {written}",
                self._spelling.compared(partner, operator, middle),
            )
            for half, words, operator in (("low", "up to", "<="), ("high", "over", ">"))
        ]

    @staticmethod
    def _mean(formula: str, stratum: Stratum | None, differs: bool = True) -> str:
        if stratum is not None:
            return f"mean(({formula}) * {stratum.test}) / mean({stratum.test})"
        return f"mean({formula})" if differs else formula

    def _of_number(self, predictor: Predictor, strata: Sequence[Stratum | None]) -> list[str]:
        spelling = self._spelling
        involved = list(self._involving(predictor))

        def slope(prefix: str) -> str:
            products = (
                [quote_name(prefix + each.name), *spelling.factors(each.term, predictor), *spelling.derivative(factor)]
                for each, factor in involved
            )
            return " + ".join(map(" * ".join, products))

        straight = self._design.family.link is IDENTITY
        formula = slope("") if straight else f"steepness * ({slope('')})"
        if self._design.family.zeros:
            formula += f" - expected * invlogit({ZERO}linear) * ({slope(ZERO)})"
        differs = not straight or len(involved) > 1
        names = (quote_name(PredictorChange(predictor.factors[0], stratum).name) for stratum in strata)
        return [f"{name} = {self._mean(formula, each, differs)}" for name, each in zip(names, strata, strict=True)]

    def _of_labels(self, predictor: Predictor, strata: Sequence[Stratum | None]) -> list[str]:
        spelling = self._spelling
        involved = list(self._involving(predictor))
        parts = {prefix: quote_name(f"{prefix}part[{predictor.name}]") for prefix in self._prefixes}
        lines = []
        for prefix, part in parts.items():
            products = ([quote_name(prefix + each.name), *spelling.factors(each.term)] for each, _ in involved)
            lines.append(f"{part} = {' + '.join(map(' * '.join, products))}")

        def linear(prefix: str, level: int) -> str:
            """As if every row had this label."""
            text = f"{prefix}linear - {parts.get(prefix)}"
            for each, factor in involved:
                value = ((factor.level or 1) == level) - each.term.origin(factor, spelling.centres)
                others = " * ".join([quote_name(prefix + each.name), *spelling.factors(each.term, predictor)])
                text += f" + {others}" if value == 1 else plus(round(value, 12), others)
            return text

        for stratum in strata:
            names = [quote_name(average_name(predictor, level, stratum)) for level in range(len(predictor.choices))]
            for level, name in enumerate(names):
                lines.append(f"{name} = {self._mean(self._expected(linear('', level), linear(ZERO, level)), stratum)}")
            for factor in predictor.factors:
                lines.append(
                    f"{quote_name(PredictorChange(factor, stratum).name)} = {names[factor.level or 1]} - {names[0]}"
                )
        return lines

    def _r_squared(self) -> str:
        """The variance of what is expected, as a share of that plus the residuals' (Gelman and others, 2019)."""
        size = self._spelling.size
        per = "" if not size else f" / max({size}, 1)" if self._design.family.link is LOGIT else f" / {size}"
        noise = f"mean((({self._spelling.outcome} - expected){per})^2)"
        if self._design.family is NORMAL:
            noise = "sd^2 * mean(spread^2)" if self._design.spread else "sd^2"
        return f"r_squared = 1 / (1 + {noise} / sd(expected{per})^2)"
