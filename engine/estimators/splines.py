"""Penalised splines: smooth hinges at the quantiles of a number, whose weights are shrunk towards a straight line.

A hinge is Hardy's multiquadric, √((u − knot)² + width²). Shrinking the weights of hinges penalises curvature (Ruppert,
Wand and Carroll, 2003). Every constant is rounded, since a model's text holds it.
"""

from typing import NamedTuple

import numpy as np

from engine.beliefs.distribution import number_text
from engine.figures.marks import Values
from engine.wording.numbers import significant

_MOST_POINTS = 1500  # evenly spaced in rank, which stand for all the values
_SKEWED = 1.0
_GAPS = (0.1, 0.3, 1.0, 3.0)  # from the end of the values to the origin of a logarithm, in typical distances


def _rounded(value: float, spread: float) -> float:
    return float(number_text(value, 4, spread / 100))


def _skewness(values: Values) -> float:
    deviations = (values - values.mean()) / (values.std() or 1.0)
    return float(np.mean(deviations * deviations * deviations))


def _points(values: Values) -> Values:
    ordered = np.sort(values)
    if len(values) <= _MOST_POINTS:
        return ordered
    return ordered[np.linspace(0, len(values) - 1, _MOST_POINTS).round().astype(int)]


class EvenScale(NamedTuple):
    """A standardised number or, on the `side` of a long tail, the standardised log of its distance from `origin`.

    That distance counts as at least `nearest`, so that the scale reaches any new value.
    """

    centre: float
    width: float
    side: int = 0
    origin: float = 0.0
    nearest: float = 0.0

    @classmethod
    def straight(cls, values: Values) -> "EvenScale":
        width = float(values.std()) or 1.0
        return cls(_rounded(values.mean(), width), _rounded(width, width))

    @classmethod
    def logarithmic(cls, values: Values, side: int = 1, origin: float = 0.0) -> "EvenScale":
        distances = side * (values - origin)
        nearest = _rounded(distances.min() / 2, distances.min())
        return cls.straight(np.log(distances))._replace(side=side, origin=origin, nearest=nearest)

    @classmethod
    def of(cls, values: Values) -> "EvenScale":
        """The one on which the values lie most evenly. The plain logarithm is preferred to a shifted one."""
        points = _points(values)
        skewness = _skewness(points)
        if abs(skewness) < _SKEWED:
            return cls.straight(points)
        if skewness > 0 and points[0] > 0 and abs(_skewness(np.log(points))) < _SKEWED * 0.75:
            return cls.logarithmic(points)
        side = 1 if skewness > 0 else -1
        end = points[0] if side > 0 else points[-1]
        typical = float(np.median(abs(points[points != end] - end)))
        scales = [cls.logarithmic(points, side, _rounded(end - side * gap * typical, gap * typical)) for gap in _GAPS]
        return min(scales, key=lambda scale: abs(_skewness(scale.at(points))))

    def at(self, values: Values) -> Values:
        if self.side:
            values = np.log(np.maximum(self.side * (values - self.origin), self.nearest))
        return (values - self.centre) / self.width


class Hinge(NamedTuple):
    """One column of a spline, less its own straight line: `offset` + `tilt` × (x − `centre`).

    With no `width` it is the scale itself. Its weight may be `looseness` times as large as that of the others.
    """

    scale: EvenScale
    knot: float = 0.0
    width: float = 0.0
    looseness: float = 1.0
    offset: float = 0.0
    tilt: float = 0.0
    centre: float = 0.0

    def at(self, values: Values) -> Values:
        scaled = self.scale.at(values)
        raw = np.sqrt((scaled - self.knot) ** 2 + self.width**2) if self.width else scaled
        return raw - self.offset - self.tilt * (values - self.centre)


def hinges(values: Values, scale: EvenScale, count: int) -> list[Hinge]:
    """They are uncorrelated with the values, so a slope beside them is still that of the best straight line."""
    points = _points(values)
    knots = np.quantile(scale.at(np.unique(points)), (np.arange(count) + 0.5) / count)
    widths = 0.8 * np.gradient(knots) if count > 1 else np.ones(1)
    raw = [Hinge(scale, _rounded(at, width), _rounded(width, width)) for at, width in zip(knots, widths, strict=True)]
    if scale.side:
        raw.insert(0, Hinge(scale, looseness=round(3 * count**0.5)))
    centre = _rounded(points.mean(), points.std())
    deviations = points - points.mean()
    found = []
    for hinge in raw:
        heights = hinge.at(points)
        tilt = significant(heights @ deviations / (deviations @ deviations), 4)
        found.append(hinge._replace(offset=round(float(heights.mean()), 4), tilt=tilt, centre=centre))
    return found
