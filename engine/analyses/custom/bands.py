"""The By row tab: a definition that has a value in each row, with its interval, over the data."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.fit import Estimated
from engine.bases.sampled.base import central
from engine.contract.finding import Control, Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, Points, Role, Segments, Values
from engine.formulas.functions import FUNCTIONS
from engine.formulas.syntax import Call, Definition, Expression, Index, Name, children
from engine.model.data import ROW
from engine.model.distributions import Single
from engine.model.graph import evaluate
from engine.model.model import Model, Observation
from engine.model.rowwise import take
from engine.views.bands import band_marks
from engine.views.paging import evenly, one_of
from engine.wording.numbers import PERCENT

BY_ROW = "By row"
_BAND_ROWS = 300
_DATA_ROWS = 1500
_DRAWS = 1000
_ALL = "All"
_MOST_LABELS = 2000
# The parameter that stands for a typical value of the data.
_CENTRES = {"Normal": 0, "StudentT": 1, "Cauchy": 0, "Laplace": 0, "LogNormal": 0, "Poisson": 0, "Bernoulli": 0}
_CENTRES |= {"NegativeBinomial": 0, "Binomial": 1}

Rows = np.ndarray


class _Data(NamedTuple):
    name: str
    values: Values  # in each row used
    censored: Values
    alike: bool  # whether they are on the definition's own scale


def _columns(found: Estimated, name: str) -> list[str]:
    """The columns that make a definition differ from row to row."""
    formulas = {line.target.name: line.expression for line in found.statements if isinstance(line, Definition)}
    columns: dict[str, None] = {}
    waiting: list[Expression] = [Name(name)]
    while waiting:
        match part := waiting.pop():
            case Index(_, column):
                columns[column] = None
            case Name(word) if word in formulas and word in found.model.row_formulas:
                waiting.append(formulas.pop(word))
            case Name(word) if word in found.model.columns or (word == ROW and word not in found.quantities):
                columns[word] = None
            case Call(function) if FUNCTIONS[function].over_rows(part):
                pass
            case _:
                waiting += reversed(children(part))
    return list(columns)


def _across(found: Estimated, column: str) -> tuple[Values, Axis]:
    """Each used row's place along the x axis."""
    data = found.model.data
    if found.is_label(column):
        codes, names = data.labels(column)
        return np.where(codes < 0, np.nan, codes), Axis(-0.6, len(names) - 0.4, column, categories=names)
    x = (
        data.table.column(column).numbers()[data.places]
        if column in data.table.names
        else np.arange(1.0, data.rows + 1)
    )
    return x, Axis.along(x, column)


def _readings(line: Observation, model: Model) -> _Data:
    """The data as the centre of their distribution describes them."""
    values, censored = model.observed_values(line.name)
    part = line.distribution
    if isinstance(part, Single) and part.name == "LogNormal":
        return _Data(f"log({line.name})", np.log(values), censored, True)
    if isinstance(part, Single) and part.name == "Binomial" and part.parameters[0].constant:
        with np.errstate(invalid="ignore"):
            return _Data(f"{line.name}, as a share", values / part.parameters[0].data, censored, True)
    return _Data(line.name, values, censored, True)


def _data(found: Estimated, name: str, rows: Rows) -> _Data | None:
    """The observed line that the definition is the centre of, or failing that the first."""
    model = found.model
    lines = [line for line in found.model.observations if line.per_row]
    given = model.given(found.run.subset(3))
    for line in lines:
        if isinstance(part := line.distribution, Single) and part.name in _CENTRES:
            centre, own = evaluate(take([part.parameters[_CENTRES[part.name]], model.row_formulas[name]], rows), given)
            if np.allclose(centre, own, rtol=1e-9, atol=0):
                return _readings(line, model)
    return _Data(lines[0].name, *model.observed_values(lines[0].name), False) if lines else None


def _band(found: Estimated, name: str, x: Values, rows: Rows, joined: bool) -> tuple[list[Mark], Values]:
    """The marks, and the heights that they reach."""
    draws = {key: values[:: -(-len(values) // _DRAWS)] for key, values in found.sample.items()}
    with np.errstate(invalid="ignore"):
        ends = central(found.model.row_values(name, draws, rows), found.interval)
    finite = np.isfinite(ends).all(axis=0)
    at = x[rows][finite]
    low, middle, high = ends = ends[:, finite]
    if joined:
        return band_marks(at, ends, name), ends
    return [Segments("intervals", at, low, at, high, opacity=0.45), Points("estimates", at, middle, 5)], ends


def _dots(data: _Data, x: Values, rows: Rows) -> Iterator[Mark]:
    size, opacity = (6, 0.75) if len(rows) < 200 else (4, 0.4)
    for key, hollow in (("data", False), ("censored", True)):
        if len(some := rows[(data.censored[rows] == hollow) & np.isfinite(data.values[rows])]):
            yield Points(key, x[some], data.values[some], size, hollow, role=Role.DATA, opacity=opacity)


def _heights(label: str, *values: Values) -> Axis:
    seen = np.concatenate([each.ravel() for each in values])
    seen = seen[np.isfinite(seen)]
    return Axis.around(seen.min(), seen.max(), label) if len(seen) else Axis(0, 1, label)


def _figure(found: Estimated, name: str, column: str, rows: Rows, joined: bool) -> Figure:
    x, across = _across(found, column)
    rows = rows[np.isfinite(x[rows])]
    drawn = evenly(rows[np.unique(x[rows], return_index=True)[1]] if joined else rows, _BAND_ROWS)
    dotted = evenly(rows, _DATA_ROWS)
    level = f"{PERCENT.exact(found.interval)} central interval"
    band, reach = _band(found, name, x, drawn, joined and len(drawn) > 1 and not across.categories)
    words = f"The median and {level} of {name}, in blue"
    if (data := _data(found, name, drawn)) is None:
        return Figure([Panel(across, _heights(name, reach), band)], f"{words}.")
    dots = list(_dots(data, x, dotted))
    seen = data.values[dotted]
    words += f", {'over' if data.alike else 'above'} the observed {data.name}"
    if len(dotted) < len(rows):
        words += f" in {len(dotted):,} of the {len(rows):,} rows"
    words += ". Hollow dots are censored." if data.censored[dotted].any() else "."
    if data.alike:
        return Figure([Panel(across, _heights(data.name, reach, seen), [*dots, *band])], words)
    upper = Panel(replace(across, label=""), _heights(name, reach), band)
    return Figure([upper, Panel(across, _heights(data.name, seen), dots)], words)


def bands_page(found: Estimated, picks: Picks) -> Page:
    model = found.model
    names = list(found.model.row_definitions)
    name = one_of("definition", "Show", names, picks, names[-1])
    used = _columns(found, name.value)
    numbers = [each for each in used if not found.is_label(each)]
    labels = [c for c in used if found.is_label(c)]
    numbers.sort(key=lambda column: len(np.unique(_across(found, column)[0][:1000])) <= 2)  # yes and no come last
    column = one_of("across", "Against", list(dict.fromkeys([*numbers, *labels, ROW])), picks)
    controls: list[Control] = [*([name] if len(names) > 1 else []), column]
    rows = np.arange(model.rows_used)
    varying = set(used) - {column.value}
    group = next((each for each in labels if each in varying), None)
    if group is not None and len((members := model.data.labels(group)).names) <= _MOST_LABELS:
        choices = [_ALL, *(f"{group} {label}" for label in members.names)]
        largest = choices[1 + np.bincount(members.codes).argmax()]  # one group has a band where all have a tangle
        controls.append(chosen := one_of("within", "For", choices, picks, largest if varying == {group} else _ALL))
        if chosen.value != _ALL:
            rows = np.flatnonzero(members.codes == choices.index(chosen.value) - 1)
            varying = varying - {group}
    figure = _figure(found, name.value, column.value, rows, not varying)
    caption = f"{figure.description} The interval is for {name.value} itself: single observations vary more."
    return Page(figure, caption=caption, controls=controls)
