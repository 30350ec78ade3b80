"""What the check of one departure gives, and what all such checks share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.bases.glm.classical import classical
from engine.bases.glm.design import Design
from engine.bases.glm.predictors import Predictor
from engine.contract.assumptions import Check
from engine.figures.axis import Axis
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.observations.departures.scatter import scatter_panel
from engine.wording.chances import shortened
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.names import mentioned
from engine.wording.nouns import listed

FEWEST_SPARE = 5  # rows beyond the coefficients, for residuals to show anything
_NOTABLE_SHIFT = 0.25  # in standard errors
_MOST_BINS = 14


class ExaminedDesign(NamedTuple):
    """`without` is the design with this departure ignored, and `remedied` gives that which allows for it."""

    check: Check
    without: Design
    remedied: Callable[[], Design]


# It sets aside its own earlier remedy, and keeps all others. None means that it does not apply.
Examination = Callable[[Design], ExaminedDesign | None]


def named(predictors: Sequence[Predictor]) -> str:
    return listed([mentioned(each.title) for each in dict.fromkeys(predictors)], 3)


def shifts(before: Design, after: Design, old_weights: Mapping[str, float], new_weights: Mapping[str, float]) -> bool:
    """Whether a remedy notably moves a weighted sum of coefficients, or widens its interval."""
    old, error = classical(before).estimate(old_weights)
    new, wider = classical(after).estimate(new_weights)
    return abs(new - old) > _NOTABLE_SHIFT * error or wider > (1 + _NOTABLE_SHIFT) * error


def residual_picture(
    x: Values, residuals: Values, label: str, words: str, *, of_sizes: bool = False, wild: Sequence[int] = ()
) -> Figure:
    """Each row's distance from the fit, with a line through the means of rows that are alike in x."""
    heights = abs(residuals) if of_sizes else residuals
    tame = np.delete(np.arange(len(x)), wild)
    edges = np.unique(x[tame])
    if len(edges) > 4 * _MOST_BINS or len(tame) < 3 * len(edges):
        edges = np.unique(np.quantile(x[tame], np.linspace(0, 1, min(_MOST_BINS, len(tame) // 6 + 2), endpoint=False)))
    bins = np.unique(np.searchsorted(edges, x[tame], side="right"), return_inverse=True)[1]
    line = [np.bincount(bins, values[tame]) / np.bincount(bins) for values in (x, heights)]
    names = shortened(label, 50), "Size of miss" if of_sizes else "Miss"
    panel = scatter_panel((x[tame], heights[tame]), names, (x[[*wild]], heights[[*wild]]), (line[0], line[1]))
    return Figure([panel], words)


def dated(figure: Figure) -> Figure:
    """A picture whose x is in seconds, with dates on that axis."""
    (panel,) = figure.panels
    assert panel is not None
    return replace(figure, panels=[replace(panel, x=replace(panel.x, dates=True), readout=None)])


def picture_along(
    predictor: Predictor, design: Design, residuals: Values, words: str, *, of_sizes: bool = False
) -> Figure:
    """`residuals` are those of the rows that the design keeps."""
    x = predictor.positions(predictor.values[design.kept])
    scale = SECONDS_A_DAY if predictor.kind == "date" else 1
    figure = residual_picture(x * scale, residuals, predictor.title, words, of_sizes=of_sizes)
    if not predictor.choices:
        return dated(figure) if predictor.kind == "date" else figure
    (panel,) = figure.panels
    assert panel is not None
    names = [shortened(predictor.choices[level], 16) for level in predictor.shown]
    across = Axis(-0.6, len(names) - 0.4, panel.x.label, categories=names)
    return replace(figure, panels=[replace(panel, x=across, readout=None)])
