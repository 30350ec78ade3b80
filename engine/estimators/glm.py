"""A generalised linear model by reweighted least squares, with a ridge penalty and the effects of groups.

It is penalised quasi-likelihood (Breslow and Clayton, 1993), with variances from moments. That is rough but quick,
and serves to choose a model, not to report one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.estimators.residuals import Residuals, inverse_root
from engine.figures.marks import Values

_MOST_STEPS = 25
_STEPS_FOR_GROUPS = 4  # in a linear model, where only their variances need settling
_LONGEST_STEP = 3.0  # in the linear predictor of a link
_SETTLED = 0.02


class Quasi(NamedTuple):
    """A link and a variance. `slope` is the inverse link's, and `information` is its square over the variance.

    Both are functions of the mean. Where the variance is `fixed`, rows cannot vary less than it says.
    """

    link: Callable[[Values], Values]
    inverse: Callable[[Values], Values]
    slope: Callable[[Values], Values]
    information: Callable[[Values], Values]
    fixed: bool = False


def _same(values: Values) -> Values:
    return values


def _exp(linear: Values) -> Values:
    return np.exp(linear.clip(-300, 300))


def _binary_variance(chances: Values) -> Values:
    return chances * (1 - chances)


LEAST_SQUARES = Quasi(_same, _same, np.ones_like, np.ones_like)
LOGISTIC = Quasi(special.logit, lambda at: special.expit(at.clip(-20, 20)), _binary_variance, _binary_variance, True)
COUNTING = Quasi(np.log, _exp, _same, _same, True)
PROPORTIONAL = Quasi(np.log, _exp, _same, np.ones_like)


class Component(NamedTuple):
    """An effect for each group, which in each row is multiplied by `times`: 1 for a level, and x for a slope."""

    codes: NDArray[np.intp]
    times: Values | float = 1.0


class _Shrunk(NamedTuple):
    """A component in weighted rows. `shares` says how much of its own estimate each group keeps."""

    codes: NDArray[np.intp]
    times: Values
    information: Values
    shares: Values

    @classmethod
    def fitted(cls, component: Component, roots: Values, residuals: Values) -> "_Shrunk":
        codes = component.codes
        times = roots * component.times
        information = np.asarray(np.bincount(codes, times * times), float)
        groups = np.count_nonzero(information)
        information = np.maximum(information, 1e-300)
        between = float(np.sum(np.bincount(codes, times * residuals) ** 2 / information))
        freedom = np.count_nonzero(roots) - groups
        total = float(residuals @ residuals)
        within = max((total - between) / freedom, 1e-10 * total, 1e-300) if freedom else 1.0
        reach = information.sum() - information @ information / information.sum()
        ratio = max(between / within - (groups - 1), 0.0) / reach if reach > 0 else 0.0
        return cls(codes, times, information, ratio * information / (1 + ratio * information))

    def estimates(self, values: Values) -> Values:
        return np.bincount(self.codes, self.times * values) / self.information

    def whitened(self, values: Values) -> Values:
        """Less part of its group's mean, which makes rows independent (Fuller and Battese, 1973)."""
        return values - self.times * ((1 - np.sqrt(1 - self.shares)) * self.estimates(values))[self.codes]


class RowWhitening(NamedTuple):
    """What makes rows independent and equally variable. With several groups that is only roughly so."""

    roots: Values
    shrunk: Sequence[_Shrunk] = ()

    def __call__(self, matrix: Values) -> Values:
        matrix = matrix * self.roots[:, None]
        for each in self.shrunk:
            matrix = np.column_stack([each.whitened(column) for column in matrix.T])
        return matrix


@dataclass(frozen=True, eq=False)
class GlmFit:
    """`linear` includes the offset and `effects`, which has each component's part of it.

    `working` is the response on the link's scale, less the offset. `extra` is the variance that overdispersion adds.
    """

    quasi: Quasi
    coefficients: Values
    root: Values  # of the inverse of the information
    linear: Values
    effects: Sequence[Values]
    working: Values
    residuals: Values  # weighted, and given the effects
    whiten: RowWhitening
    whitened: Values  # the matrix
    extra: float

    @property
    def mean(self) -> Values:
        return self.quasi.inverse(self.linear)

    @cached_property
    def leverages(self) -> Values:
        basis = self.whitened @ self.root
        total: Values = np.einsum("ij,ij->i", basis, basis)
        for each in self.whiten.shrunk:
            total += (each.shares / each.information)[each.codes] * each.times**2
        return np.minimum(total, 1 - 1e-9)

    @cached_property
    def freedom(self) -> float:
        return max(float(np.count_nonzero(self.whiten.roots) - self.leverages.sum()), 1.0)

    @cached_property
    def dispersion(self) -> float:
        return max(float(self.residuals @ self.residuals) / self.freedom, float(self.quasi.fixed), 1e-300)

    @cached_property
    def scores(self) -> Values:
        """Each row against what the others predict for it, in standard errors."""
        return self.residuals / np.sqrt(self.dispersion * (1 - self.leverages))

    @property
    def errors(self) -> Values:
        return np.linalg.norm(self.root, axis=1) * self.dispersion**0.5

    def left_by(self, whitened: Values, penalties: Values, rows: NDArray[np.intp] | slice = slice(None)) -> Residuals:
        """What some columns leave of the working response, for tests of adding others that are whitened alike."""
        response = self.whiten(self.working[:, None])[rows, 0]
        found = Residuals.of(response, whitened[rows], penalties * len(response) / len(whitened))
        unused = np.count_nonzero(self.whiten.roots[rows] == 0)
        return found._replace(freedom=max(found.freedom - unused, 1.0), least_variance=float(self.quasi.fixed))


def _extra_variance(squares: Values, information: Values, freedom: float) -> float:
    """That which brings Pearson's statistic down to its degrees of freedom (Williams, 1982)."""
    extra = 0.0
    for _ in range(12):
        weights = information / (1 + extra * information)
        statistic = float(weights @ squares)
        if statistic <= freedom * 1.01:
            break
        extra += (statistic - freedom) * statistic / freedom / float(weights**2 @ squares)
    return extra


def fit_glm(
    quasi: Quasi,
    matrix: Values,
    response: Values,
    weights: Values,
    penalties: Values,
    *,
    offset: Values | float = 0.0,
    components: Sequence[Component] = (),
    overdispersed: bool = False,
) -> GlmFit:
    """`response` is a value, a share or a rate. A row with no weight is left out, but still gets a prediction."""
    straight = quasi is LEAST_SQUARES
    linear = quasi.link(response if straight else (response + np.average(response, weights=weights)) / 2)
    effects = [np.zeros(len(response)) for _ in components]
    shrunk: list[_Shrunk] = []
    extra = 0.0
    for step in range((_STEPS_FOR_GROUPS if components else 1) if straight else _MOST_STEPS):
        mean = quasi.inverse(linear)
        gaps = (response - mean) / quasi.slope(mean)
        information = weights * quasi.information(mean)
        if overdispersed and step > 1:
            fitted = matrix.shape[1] + sum(float(each.shares.sum()) for each in shrunk)
            extra = _extra_variance(gaps**2, information, max(np.count_nonzero(weights) - fitted, 1.0))
        roots = np.sqrt(information / (1 + extra * information))
        working = linear + gaps - offset
        left = gaps + sum(effects)
        shrunk = _shrunk_effects(components, roots, left, effects) if step else []
        whiten = RowWhitening(roots, shrunk)
        whitened = whiten(matrix)
        root = inverse_root(whitened.T @ whitened + np.diag(penalties))
        coefficients = root @ (whiten(working[:, None])[:, 0] @ whitened @ root)
        fixed = matrix @ coefficients
        if step:
            _shrunk_effects(components, roots, working - fixed, effects)
        change = fixed + offset + sum(effects) - linear
        largest = float(abs(change[weights > 0]).max())
        linear = linear + (change if straight else change.clip(-_LONGEST_STEP, _LONGEST_STEP))
        if not straight and step > 1 and largest < _SETTLED:
            break
    residuals = roots * (working + offset - linear)
    return GlmFit(quasi, coefficients, root, linear, effects, working, residuals, whiten, whitened, extra)


def _shrunk_effects(
    components: Sequence[Component], roots: Values, left: Values, effects: list[Values]
) -> list[_Shrunk]:
    """One sweep of backfitting to what the columns have `left`. It renews `effects` in place."""
    found = []
    for place, component in enumerate(components):
        partial = roots * (left - sum(effects) + effects[place])
        each = _Shrunk.fitted(component, roots, partial)
        effects[place] = (each.shares * each.estimates(partial))[component.codes] * component.times
        found.append(each)
    return found
