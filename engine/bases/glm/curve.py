"""The Fitted curve tab: the outcome against one predictor, over the data."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from engine.bases.glm.design import Design
from engine.bases.glm.families import IDENTITY, LOGIT
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.predictors import Predictor, settings_of
from engine.bases.sampled.base import central
from engine.contract.finding import Page, Pick, Picks
from engine.figures.axis import SECONDS_A_DAY, Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, Points, Role, Segments, Values
from engine.views.bands import band_marks
from engine.wording.amounts import with_unit
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, PLAIN, Unit
from engine.wording.printable import one_line

_MOST_POINTS = 1500
_MOST_LINES = 6
_GRID = 40
_BINS = 12
_ONE_LINE = "All rows together"


def mean_name(design: Design) -> tuple[str, Unit]:
    """What the inverse link gives."""
    outcome = design.outcome
    name = shortened(outcome.success or outcome.column.title, 40)
    if outcome.family.link is LOGIT:
        return f"Chance of {name}", PERCENT
    per = f" per {shortened(outcome.size_column.title, 20)}" if outcome.size_column else ""
    return with_unit(name, outcome.column.unit) + per, PLAIN


def _dots(design: Design, predictor: Predictor, among: np.ndarray) -> tuple[Values, Values]:
    """Rows one by one, or for a yes/no outcome the share among rows that are alike."""
    values, sizes = design.observed
    rows = np.flatnonzero(among & (sizes > 0))
    x = predictor.positions(predictor.values[rows])
    y = values[rows] / sizes[rows]
    if design.outcome.family.key == "bernoulli":
        edges = np.unique(x) if len(np.unique(x)) <= _BINS or predictor.choices else None
        if edges is None:
            edges = np.unique(np.quantile(x, np.linspace(0, 1, min(_BINS, len(x) // 8 + 2), endpoint=False)))
        bins = np.unique(np.searchsorted(edges, x, side="right"), return_inverse=True)[1]
        return np.bincount(bins, x) / np.bincount(bins), np.bincount(bins, y) / np.bincount(bins)
    random = np.random.default_rng(0)
    shown = random.choice(len(x), _MOST_POINTS, replace=False) if len(x) > _MOST_POINTS else np.arange(len(x))
    return x[shown] + random.uniform(-0.18, 0.18, len(shown)) * bool(predictor.choices), y[shown]


def _across(predictor: Predictor) -> tuple[Axis, float]:
    """Also gives the axis's units in one of the predictor's."""
    name = shortened(one_line(predictor.column.heading), 50)
    if predictor.choices:
        names = [shortened(predictor.choices[level], 16) for level in predictor.shown]
        return Axis(-0.6, len(names) - 0.4, name, categories=names), 1
    scale = SECONDS_A_DAY if predictor.kind == "date" else 1
    return Axis.along(predictor.values * scale, name, predictor.kind == "date"), scale


def _points(key: str, x: Values, y: Values, series: int | None = None, lines: int = 1) -> Points:
    size, opacity = (8, 1.0) if len(x) * lines <= 30 else (5, 0.6) if len(x) < 400 else (3.5, 0.4)
    role = Role.DATA if series is None else Role.SERIES
    return Points(key, x, y, size, role=role, series=series or 0, opacity=opacity)


def data_preview(design: Design, along: Predictor | None = None) -> Figure | None:
    if not design.predictors:
        return None
    predictor = along or next((each for each in design.predictors if each.continuous), design.predictors[0])
    x, y = _dots(design, predictor, np.ones(len(predictor.values), bool))
    across, scale = _across(predictor)
    label, unit = mean_name(design)
    points = structs.replace(_points("data", x * scale, y), size=3 if len(x) > 30 else 5)
    return Figure([Panel(across, Axis.around(y.min(), y.max(), unit=unit), [points])], f"{label} by {predictor.title}.")


def _line(fitted: Fitted, predictor: Predictor, split: Predictor | None, level: int | None) -> list[Mark]:
    design = fitted.design
    scale = _across(predictor)[1]
    among = np.ones(len(predictor.values), bool) if split is None else split.values == level
    own = predictor.values[among]
    grid = (
        np.arange(len(predictor.choices), dtype=float)
        if predictor.choices
        else np.linspace(own.min(), own.max(), _GRID)
    )
    settings = {name: np.array(centre) for name, centre in design.means.items()} | settings_of([predictor], [grid])
    settings |= settings_of([split], [np.array(level, float)]) if split else {}
    means = fitted.mean(fitted.linear(settings, len(grid)))
    low, middle, high = central(means, fitted.interval)
    x, y = _dots(design, predictor, among)
    key = f"{level}"
    colour = None if split is None or level is None else split.colour(level)
    role = Role.POSTERIOR if colour is None else Role.SERIES
    series = colour or 0
    name = "Expected" if split is None else f"{shortened(split.title, 14)}: {shortened(split.choices[level or 0], 16)}"
    lines = len(split.choices) if split else 1
    if predictor.choices:
        place = split.shown.index(level or 0) if split else 0
        shift = (place - (lines - 1) / 2) * 0.6 / lines
        at = predictor.positions(grid) + shift
        x = x.round() + (x - x.round()) / lines + shift
        return [
            _points(f"data {key}", x, y, colour, lines),
            Segments(f"interval {key}", at, low, at, high, 3, role=role, series=series),
            Points(f"fit {key}", at, middle, 11, hollow=True, role=role, series=series, label=name),
        ]
    marks: list[Mark] = []
    if split is None and design.outcome.family.link is not LOGIT and design.outcome.size_column is None:
        rows = fitted.mean(fitted.linear(settings, _GRID, np.full(_GRID, -1)))
        least, _, most = central(_with_shared_noise(fitted, rows), fitted.interval)
        marks.append(Band("rows", grid * scale, least, most, role=Role.PRIOR))
    return [
        *marks,
        _points(f"data {key}", x * scale, y, colour, lines),
        *band_marks(grid * scale, (low, middle, high), name, colour),
    ]


def _with_shared_noise(fitted: Fitted, expected: Values) -> Values:
    """New rows. Where the noise only adds, all places get the same, which keeps the band smooth."""
    if fitted.design.outcome.family.link is IDENTITY:
        return expected + fitted.simulate(np.zeros((len(expected), 1)), np.ones(1))
    return fitted.simulate(expected, np.ones(1))


def _heights(marks: list[Mark], label: str, unit: Unit) -> Axis:
    held = [mark.y for mark in marks if isinstance(mark, Points | Curve)]
    held += [end for mark in marks if isinstance(mark, Segments) for end in (mark.y0, mark.y1)]
    low, high = float(np.concatenate(held).min()), float(np.concatenate(held).max())
    for band in (mark for mark in marks if isinstance(mark, Band)):  # a soaring band may leave the plot
        room = (high - low) / 4
        low, high = max(min(low, band.low.min()), low - room), min(max(high, band.high.max()), high + room)
    return Axis.around(low, high, label, unit)


def curve_page(fitted: Fitted, first: Predictor, picks: Picks) -> Page:
    design = fitted.design
    named = {each.name: each for each in design.predictors}
    predictor = named.get(picks.get("along", ""), first)
    splits = {
        name: each for name, each in named.items() if each is not predictor and 0 < len(each.choices) <= _MOST_LINES
    }
    pairs = [{factor.predictor.name for factor in term.factors} for term in design.terms if len(term.factors) > 1]
    usual = next((name for name in splits if {name, predictor.name} in pairs), _ONE_LINE)
    split = splits.get(picks.get("split", usual))
    levels: Sequence[int | None] = split.shown if split else [None]
    marks = [mark for level in levels for mark in _line(fitted, predictor, split, level)]
    controls = [Pick("along", "Along", predictor.name, list(named))] if len(named) > 1 else []
    if splits:
        controls.append(Pick("split", "Split by", split.name if split else _ONE_LINE, [_ONE_LINE, *splits]))
    held = [" other predictors at their averages"] if len(named) > 1 + bool(split) else []
    if design.groups is not None:
        held.append(" an average group")
    caption = f"What the model expects, with its central {PERCENT.exact(fitted.interval)} interval"
    caption += f", for{' and'.join(held)}." if held else "."
    if any(mark.key == "rows" for mark in marks):
        caption += " Single rows should fall within the grey band."
    if design.outcome.family.key == "bernoulli":
        caption += " Each dot is the share among similar rows."
    elif len(design.rows.used) > _MOST_POINTS:
        caption += " The dots are a random sample of the rows."
    panel = Panel(_across(predictor)[0], _heights(marks, *mean_name(design)), marks)
    return Page(Figure([panel], caption), caption=caption, controls=controls)
