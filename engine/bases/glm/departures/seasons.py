"""Residuals that repeat with the hour, the weekday or the month, for which a predictor could get the credit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.bases.glm.classical import classical
from engine.bases.glm.departures.dates import is_dated
from engine.bases.glm.departures.examined import ExaminedDesign, residual_picture
from engine.bases.glm.design import Design
from engine.bases.glm.groups import Groups
from engine.bases.sampled.script import labels_in
from engine.contract.assumptions import SEASON, Check, Seen
from engine.estimators.residuals import between_labels
from engine.figures.axis import Axis
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.observations.periods import row_times
from engine.tables.column import Column
from engine.wording.nouns import listed

_SIGNIFICANCE = 0.005  # shared among the cycles
_SUSPICION = 0.15
_REPEATING = 0.2  # the share of a predictor's variance that goes by a cycle
_FEWEST_PLACES = 4
_FEWEST_TURNS = 2


class _Cycle(NamedTuple):
    """`unit` is numpy's for one place in it, and the `labels` start with that of 1 January 1970."""

    name: str
    words: str
    unit: str
    labels: Sequence[str]
    first: int = 0  # the place of the label that is shown first


_CYCLES = (
    _Cycle("hour", "the hour of the day", "h", [f"{hour:02}:00" for hour in range(24)]),
    _Cycle("weekday", "the day of the week", "D", ("Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"), 4),
    _Cycle(
        "month", "the month", "M", ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
    ),
)


class _Timed(NamedTuple):
    """`counts` are the cycle's units since 1970, for each row of a design."""

    cycle: _Cycle
    counts: np.ndarray

    @property
    def places(self) -> np.ndarray:
        return self.counts % len(self.cycle.labels)


def _cycles_in(times: Values) -> Iterator[_Timed]:
    """Those that the rows go through often enough. The weekday of a monthly row means nothing."""
    moments = times.astype(np.int64).view("datetime64[s]")
    for cycle in _CYCLES:
        counts = moments.astype(f"datetime64[{cycle.unit}]").view(np.int64)
        distinct = np.unique(counts)
        places = len(np.unique(distinct % len(cycle.labels)))
        often = places >= _FEWEST_PLACES and len(distinct) >= _FEWEST_TURNS * places
        if often and np.median(np.diff(distinct)) <= len(cycle.labels) / _FEWEST_PLACES:
            yield _Timed(cycle, counts)


def _p_value(design: Design, timed: _Timed) -> float:
    """Of adding a level for each place, which also shows a season that a predictor has soaked up."""
    fitted = classical(design)
    places = timed.places[fitted.tested]
    return fitted.pattern(np.equal.outer(places, np.unique(places)) * 1.0).p_value


def _predictor_repeats(design: Design, timed: _Timed) -> bool:
    """Beside one that does, even a slight season misleads, so a hint of it is enough."""
    return any(between_labels(column, timed.places).share > _REPEATING for column in design.columns)


def _with_cycle(design: Design, timed: _Timed) -> Design:
    table = design.roles.table
    cells = np.full(table.rows, "", object)
    cells[design.rows.used] = np.array(timed.cycle.labels, object)[timed.places]
    name = f"{timed.cycle.name} of the date" if table.has(timed.cycle.name) else timed.cycle.name
    column = Column.of(name, cells)
    seen = np.unique(timed.places)
    following = seen[np.searchsorted(seen, timed.places[timed.counts.argmax()], side="right") % len(seen)]
    groups = Groups(column, labels_in(column, design.rows), "season", name, next=timed.cycle.labels[following])
    return replace(design, groups=(*design.groups, groups))


def _picture(design: Design, timed: _Timed) -> Figure:
    labels, first = timed.cycle.labels, timed.cycle.first
    x = (timed.places[design.kept] - first) % len(labels)
    words = "Each dot is a row. The line should stay close to 0."
    figure = residual_picture(x.astype(float), classical(design).scores, "", words)
    (panel,) = figure.panels
    assert panel is not None
    across = Axis(-0.6, len(labels) - 0.4, categories=[*labels[first:], *labels[:first]])
    return replace(figure, panels=[replace(panel, x=across, readout=None)])


def examine_seasons(design: Design) -> ExaminedDesign | None:
    if any(groups.origin == "season" for groups in design.groups):
        design = replace(design, groups=tuple(each for each in design.groups if each.origin != "season"))
    times = row_times(design.roles) if is_dated(design) else None
    if times is None or np.isnan(times := times[design.rows.used]).any() or not (cycles := [*_cycles_in(times)]):
        return None
    found = []
    seen = Seen.NO
    mended = design
    for timed in cycles:
        p_value = _p_value(mended, timed)
        clear = p_value < _SIGNIFICANCE / len(cycles)
        if clear or (p_value < _SUSPICION and _predictor_repeats(design, timed)):
            seen = Seen.YES if clear or seen is Seen.YES else Seen.UNSURE
            found.append(timed)
            mended = _with_cycle(mended, timed)
    shown = found or cycles[:1]
    words = listed([each.cycle.words for each in shown])
    says = f"Beyond what the predictors explain, nothing repeats with {listed([each.cycle.words for each in cycles])}."
    if found:
        says = f"{design.outcome.name} {'also goes' if seen is Seen.YES else 'may also go'} by {words}. "
        says += "That is set apart, so that no predictor gets the credit for it."
    remedy = f"the intercept varies by {words}"
    check = Check(SEASON, seen, says, words, remedy, partial(_picture, design, shown[0]))
    return ExaminedDesign(check, design, lambda: mended if found else _with_cycle(design, shown[0]))
