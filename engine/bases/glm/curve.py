"""The Fitted curve tab: the outcome against one predictor, over the data."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from engine.bases.glm.design import Design
from engine.bases.glm.families import CUMULATIVE, LOGIT
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.groups import Groups
from engine.bases.glm.phrases import mean_name
from engine.bases.glm.predictors import Predictor
from engine.bases.glm.profiles import profile
from engine.beliefs.arrays import central
from engine.contract.finding import Page, Pick, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Curve, Mark, MarkRole, Points, Segments, Values
from engine.views.bands import band_marks
from engine.views.paging import one_of, some_of
from engine.wording.chances import shortened
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.numbers import PERCENT, Unit
from engine.wording.printable import one_line

_MOST_POINTS = 1500
_MOST_LINES = 6
_GRID = 40
_CURVED_GRID = 80
_BINS = 12
_SMOOTHING = np.array([1, 2, 3, 4, 3, 2, 1]) / 16
_ONE_LINE = "All rows together"


class _Line(NamedTuple):
    """The line of the rows `among`, which have one `label` of a predictor or are one `group`. There are `peers`."""

    among: np.ndarray
    name: str = "Expected"
    colour: int | None = None
    place: int = 0
    peers: int = 1
    label: dict[Predictor, float] = {}  # noqa: RUF012
    group: tuple[Groups, int] | None = None


def _in_shares(design: Design) -> bool:
    """Whether single rows say too little to be drawn."""
    return design.family.yes_no or design.family.link is CUMULATIVE


def _dots(design: Design, predictor: Predictor, among: np.ndarray) -> tuple[Values, Values]:
    """Rows one by one, or for a yes/no or ordinal outcome the mean of rows that are alike."""
    values, sizes = design.observed
    rows = np.flatnonzero(among & (sizes > 0))
    x = predictor.positions(predictor.values[rows])
    y = values[rows] / sizes[rows]
    if _in_shares(design):
        edges = np.unique(x) if len(np.unique(x)) <= _BINS or predictor.choices else None
        if edges is None:
            edges = np.unique(np.quantile(x, np.linspace(0, 1, min(_BINS, len(x) // 8 + 2), endpoint=False)))
        bins = np.unique(np.searchsorted(edges, x, side="right"), return_inverse=True)[1]
        return np.bincount(bins, x) / np.bincount(bins), np.bincount(bins, y) / np.bincount(bins)
    random = np.random.default_rng(0)
    shown = random.choice(len(x), _MOST_POINTS, replace=False) if len(x) > _MOST_POINTS else np.arange(len(x))
    return x[shown] + random.uniform(-0.18, 0.18, len(shown)) * bool(predictor.choices), y[shown]


def _across(predictor: Predictor, kept: np.ndarray) -> tuple[Axis, float]:
    """Also gives the axis's units in one of the predictor's."""
    name = shortened(one_line(predictor.column.heading), 50)
    if predictor.choices:
        names = [shortened(predictor.choices[level], 16) for level in predictor.shown]
        return Axis(-0.6, len(names) - 0.4, name, categories=names), 1
    scale = SECONDS_A_DAY if predictor.kind == "date" else 1
    axis = Axis.along(predictor.values[kept] * scale, name, predictor.kind == "date")
    return replace(axis, unit=PERCENT) if predictor.column.in_percent else axis, scale


def _points(key: str, x: Values, y: Values, series: int | None = None, lines: int = 1) -> Points:
    size, opacity = (8, 1.0) if len(x) * lines <= 30 else (5, 0.6) if len(x) < 400 else (3.5, 0.4)
    role = MarkRole.DATA if series is None else MarkRole.SERIES
    return Points(key, x, y, size, role=role, series=series or 0, opacity=opacity)


def data_preview(design: Design, along: Predictor | None = None) -> Figure | None:
    if not design.predictors:
        return None
    predictor = along or next((each for each in design.predictors if each.continuous), design.predictors[0])
    x, y = _dots(design, predictor, design.kept)
    across, scale = _across(predictor, design.kept)
    label, unit = mean_name(design)
    points = structs.replace(_points("data", x * scale, y), size=3 if len(x) > 30 else 5)
    return Figure([Panel(across, Axis.around(y.min(), y.max(), unit=unit), [points])], f"{label} by {predictor.title}.")


def _marks(fitted: Fitted, predictor: Predictor, line: _Line) -> list[Mark]:
    design = fitted.design
    scale = _across(predictor, design.kept)[1]
    own = predictor.values[line.among]
    grid = np.linspace(own.min(), own.max(), _CURVED_GRID if design.is_curved(predictor) else _GRID)
    if predictor.choices:
        grid = np.arange(len(predictor.choices), dtype=float)
    plain = design.family.link not in (LOGIT, CUMULATIVE) and design.outcome.size_column is None
    single_rows = plain and line.colour is None and not predictor.choices
    found = profile(fitted, {predictor: grid, **line.label}, line.group, single_rows=single_rows)
    low, middle, high = central(found.expected, fitted.interval)
    x, y = _dots(design, predictor, line.among)
    role = MarkRole.POSTERIOR if line.colour is None else MarkRole.SERIES
    series = line.colour or 0
    if predictor.choices:
        shift = (line.place - (line.peers - 1) / 2) * 0.6 / line.peers
        at = predictor.positions(grid) + shift
        x = x.round() + (x - x.round()) / line.peers + shift
        return [
            _points(f"data {line.place}", x, y, line.colour, line.peers),
            Segments(f"interval {line.place}", at, low, at, high, 3, role=role, series=series),
            Points(f"fit {line.place}", at, middle, 11, hollow=True, role=role, series=series, label=line.name),
        ]
    marks: list[Mark] = []
    if found.single is not None:
        least, most = (middle + _smoothed(end - middle) for end in found.single)
        marks.append(
            Band(
                "rows", grid * scale, np.maximum(least, found.single.min()), design.possible(most), role=MarkRole.PRIOR
            )
        )
    return [
        *marks,
        _points(f"data {line.place}", x * scale, y, line.colour, line.peers),
        *band_marks(grid * scale, (low, middle, high), line.name, line.colour),
    ]


def _smoothed(values: Values) -> Values:
    """Without the noise of simulating them."""
    return np.convolve(np.pad(values, len(_SMOOTHING) // 2, mode="reflect", reflect_type="odd"), _SMOOTHING, "valid")


def _heights(marks: list[Mark], label: str, unit: Unit) -> Axis:
    held = [mark.y for mark in marks if isinstance(mark, Points | Curve)]
    held += [end for mark in marks if isinstance(mark, Segments) for end in (mark.y0, mark.y1)]
    low, high = float(np.concatenate(held).min()), float(np.concatenate(held).max())
    for band in (mark for mark in marks if isinstance(mark, Band)):  # a soaring band may leave the plot
        room = (high - low) / 4
        low, high = max(min(low, band.low.min()), low - room), min(max(high, band.high.max()), high + room)
    return Axis.around(low, high, label, unit)


def _lines_by_label(design: Design, split: Predictor) -> list[_Line]:
    return [
        _Line(
            design.kept & (split.values == level),
            f"{shortened(split.title, 14)}: {shortened(split.choices[level], 16)}",
            split.colour(level),
            place,
            len(split.choices),
            {split: level},
        )
        for place, level in enumerate(split.shown)
    ]


def _lines_by_group(design: Design, groups: Groups, picks: Picks) -> tuple[list[_Line], list[Pick]]:
    """A few groups at a time."""
    names = groups.labels.names
    order = design.roles.order(groups.column)
    shown, pages = some_of(order.arranged(names), picks, _MOST_LINES, lambda name: shortened(name, 12))
    lines = []
    for place, (name, colour) in enumerate(zip(shown, order.colours(shown), strict=True)):
        group = names.index(name)
        among = design.kept & (groups.labels.codes == group)
        lines.append(_Line(among, shortened(name, 20), colour, place, len(shown), group=(groups, group)))
    return lines, pages


def _caption(fitted: Fitted, split: Predictor | Groups | None, marks: list[Mark]) -> str:
    design = fitted.design
    varied = 2 if isinstance(split, Predictor) else 1
    held = []
    if len(design.predictors) > varied:
        held.append("other predictors at their averages")
    if any(groups is not split for groups in design.groups):
        held.append("an average group")
    caption = f"What the model expects, with its central {PERCENT.exact(fitted.interval)} interval"
    caption += f", for {' and '.join(held)}." if held else "."
    if any(mark.key == "rows" for mark in marks):
        caption += " Single rows should fall within the grey band."
    if _in_shares(design):
        caption += f" Each dot is the {'share' if design.family.yes_no else 'average'} among similar rows."
    elif len(design.rows.used) > _MOST_POINTS:
        caption += " The dots are a random sample of the rows."
    return caption + (" Wild rows are left out." if design.wild else "")


def curve_page(fitted: Fitted, first: Predictor, picks: Picks) -> Page:
    design = fitted.design
    named = {each.name: each for each in design.predictors}
    along = one_of("along", "Along", list(named), picks, first.name)
    predictor = named[along.value]
    splits: dict[str, Predictor | Groups] = {
        name: each for name, each in named.items() if each is not predictor and 0 < len(each.choices) <= _MOST_LINES
    }
    pairs = [{factor.predictor.name for factor in term.factors} for term in design.slopes]
    pairs += [{design.predictors[0].name, predictor.name}] * design.treated
    usual = next((name for name in splits if {name, predictor.name} in pairs), _ONE_LINE)
    splits |= {groups.name: groups for groups in design.groups if groups.origin != "date"}
    by = one_of("split", "Split by", [_ONE_LINE, *splits], picks, usual)
    controls = [pick for pick in (along, by) if len(pick.choices) > 1]
    lines = [_Line(design.kept)]
    if isinstance(split := splits.get(by.value), Groups):
        lines, pages = _lines_by_group(design, split, picks)
        controls += pages
    elif split is not None:
        lines = _lines_by_label(design, split)
    marks = [mark for line in lines for mark in _marks(fitted, predictor, line)]
    caption = _caption(fitted, split, marks)
    panel = Panel(_across(predictor, design.kept)[0], _heights(marks, *mean_name(design)), marks)
    return Page(Figure([panel], caption), caption=caption, controls=controls)
