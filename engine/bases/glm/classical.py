"""The quick classical fit of a design, on which its checks are made."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.bases.glm.design import Design, Regressor
from engine.bases.glm.families import CUMULATIVE
from engine.bases.sampled.priors import WIDTH
from engine.estimators.glm import LEAST_SQUARES, Component, GlmFit, fit_glm
from engine.estimators.residuals import ResidualPattern, Residuals
from engine.figures.marks import Values
from engine.tables.row_caches import row_cache

_MOST_TESTED = 1200  # rows, among which any bend that matters shows
_MOST_EVENTS_TESTED = 6000  # as each says less
_MOST_TESTED_FOR_BIAS = 50_000  # a treatment's effect can be so sure that a slight departure matters


def response(design: Design) -> tuple[Values, Values]:
    """Each row's value, share or rate, and its weight before any spread is allowed for."""
    values, sizes = design.observed
    weights = sizes * design.kept
    if design.family.link is CUMULATIVE:
        return (design.outcome.ranks[design.rows.used] - 1) / (len(design.outcome.steps) - 1), weights * 2
    return np.log(values) if design.family.logged else values / np.maximum(sizes, 1e-300), weights


@dataclass(frozen=True, eq=False)
class ClassicalFit:
    """Its columns are 1 and then the design's regressors less their means. Interactions count from `centres`."""

    design: Design
    centres: dict[str, float] | None = None

    @cached_property
    def _uncentred(self) -> Values:
        design = self.design
        columns = [np.ones(len(design.kept)), *(design.values(each, self.centres) for each in design.regressors)]
        return np.array(columns).T

    @cached_property
    def means(self) -> Values:
        """Of the regressors."""
        kept = self.design.kept
        return np.asarray(kept @ self._uncentred[:, 1:] / kept.sum())

    @cached_property
    def matrix(self) -> Values:
        return self._uncentred - np.append(0, self.means)

    def uncarried(self, columns: Values) -> Values:
        """Less the part that carries over from earlier dates."""
        if (carry := self.design.carry) is None:
            return columns
        before = np.column_stack([carry.past.means(column)[0] for column in columns.T])
        return columns - carry.memory * (before - before.mean(axis=0))

    @cached_property
    def penalties(self) -> Values:
        """Under a link, slopes have their default priors, which keep them finite under separation."""
        plain = np.zeros(len(self.means))
        if self.design.family.quasi is not LEAST_SQUARES:
            plain = self.matrix[:, 1:].var(axis=0) / WIDTH**2
        regressors = zip(self.design.regressors, plain, strict=True)
        own = [each.spline.penalty / each.looseness**2 if each.spline else weak for each, weak in regressors]
        return np.array([0.0, *own])

    @cached_property
    def fit(self) -> GlmFit:
        design = self.design
        values, weights = response(design)
        carry = design.carry
        components = [
            Component(groups.labels.codes, 1.0 if f is None else f.of(f.predictor.values) - design.means[f.name])
            for groups in design.groups
            for f in (None, *groups.varying)
        ]
        return fit_glm(
            design.family.quasi,
            self.uncarried(self.matrix),
            values,
            weights / design.spread.multiples**2 if design.spread else weights,
            self.penalties,
            offset=carry.memory * (carry.before - carry.before.mean()) if carry else 0.0,
            components=components,
            overdispersed=bool(design.family.size_role),
        )

    def whitened(self, columns: Values) -> Values:
        """More columns with no large offset, for the rows `tested`, made ready to test against what is `left`."""
        if isinstance(self.tested, slice):
            return self.fit.whiten(self.uncarried(columns))
        return columns * self.fit.whiten.roots[self.tested, None]

    @cached_property
    def tested(self) -> np.ndarray | slice:
        """All the rows, or a fair sample of very many that are independent."""
        design = self.design
        most = _MOST_EVENTS_TESTED if design.family.quasi.fixed else _MOST_TESTED
        most = _MOST_TESTED_FOR_BIAS if design.treated else most
        if design.groups or design.carry or len(design.modelled.used) <= most:
            return slice(None)
        return np.random.default_rng(0).choice(np.flatnonzero(design.kept), most, replace=False)

    @cached_property
    def left(self) -> Residuals:
        return self.fit.left_by(self.fit.whitened, self.penalties, self.tested)

    def left_by_all_but(self, regressors: list[Regressor]) -> Residuals:
        others = [0, *(place for place, each in enumerate(self.design.regressors, 1) if each not in regressors)]
        return self.fit.left_by(self.fit.whitened[:, others], self.penalties[others], self.tested)

    def pattern(self, columns: Values, sizes: tuple[int, ...] = ()) -> ResidualPattern:
        return self.left.pattern(self.whitened(columns), sizes)

    @cached_property
    def scores(self) -> Values:
        """Of the rows that the model keeps."""
        return self.fit.scores[self.design.kept]

    @cached_property
    def influences(self) -> Values:
        """How far each row pulls each coefficient, as (coefficient, row). Their squares add up to a robust variance."""
        fit = self.fit
        return np.asarray((fit.whitened @ (fit.root @ fit.root.T)).T * fit.scores * fit.dispersion**0.5)

    def estimate(self, weights: Mapping[str, float], level: float = 0.0) -> tuple[float, float]:
        """A weighted sum of coefficients, by their names, and of the level at the means, with its standard error."""
        contrast = np.array([level, *(weights.get(each.name, 0.0) for each in self.design.regressors)])
        fit = self.fit
        return float(contrast @ fit.coefficients), float(np.linalg.norm(contrast @ fit.root)) * fit.dispersion**0.5


@row_cache(maxsize=3)
def classical(design: Design) -> ClassicalFit:
    return ClassicalFit(design)
