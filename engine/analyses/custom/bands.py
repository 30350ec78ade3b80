"""The By row tab: a definition that has a value in each row, with its interval, over the data."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.fit import SampledModel
from engine.beliefs.arrays import central
from engine.contract.finding import Control, Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole, Points, Segments, Values
from engine.formulas.functions import FUNCTIONS
from engine.formulas.syntax import Call, Definition, Expression, Index, Name, children
from engine.model.data import ROW
from engine.model.distributions import Single
from engine.model.graph import evaluate
from engine.model.lags import is_lag, read_lag
from engine.model.lines import Observation
from engine.model.model import Model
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


def _columns(found: SampledModel, name: str) -> list[str]:
    """The columns that make a definition differ from row to row."""
    formulas = {line.target.name: line.expression for line in found.statements if isinstance(line, Definition)}
    columns: dict[str, None] = {}
    waiting: list[Expression] = [Name(name)]
    while waiting:
        match part := waiting.pop():
            case Index(word, column):
                columns[_index(found, word) if word in found.model.row_formulas else column] = None
            case Name(word) if word in found.indexes:
                columns[_index(found, word)] = None
            case Call() if is_lag(part):
                columns |= dict.fromkeys(filter(None, (found.date_column or ROW, read_lag(part).by)))
            case Name(word) if word in formulas and word in found.model.row_formulas:
                waiting.append(formulas.pop(word))
            case Name(word) if word in found.model.columns or (word == ROW and word not in found.quantities):
                columns[word] = None
            case Call(function) if FUNCTIONS[function].over_rows(part):
                pass
            case _:
                waiting += reversed(children(part))
    return list(dict.fromkeys(filter(None, [*columns, found.model.series_column])))


def _index(found: SampledModel, family: str) -> str:
    """The column along which a curve or a series runs."""
    return (found.indexes[family] == ROW and found.date_column) or found.indexes[family]


def _across(found: SampledModel, column: str) -> tuple[Values, Axis]:
    """Each used row's place along the x axis."""
    data = found.model.data
    if found.is_label(column):
        codes, names = data.labels(column)
        return np.where(codes < 0, np.nan, codes), Axis(-0.6, len(names) - 0.4, column, categories=names)
    if column not in data.table.names:
        return (x := np.arange(1.0, data.rows + 1)), Axis.along(x, column)
    x, dated = found.row_places(column)
    return x[data.places], Axis.along(np.unique(x[data.places]), column, dated)


def _seen(line: Observation, model: Model) -> _Data:
    """In all the rows used, with NaN where it is empty."""
    values, censored = np.full(model.rows_used, np.nan), np.zeros(model.rows_used, bool)
    values[line.used_rows], censored[line.used_rows] = line.values.data, line.censored.data != 0
    return _Data(line.name, values, censored, False)


def _readings(line: Observation, model: Model) -> _Data:
    """The data as the centre of their distribution describes them."""
    _, values, censored, _ = _seen(line, model)
    part = line.distribution
    if isinstance(part, Single) and part.name == "LogNormal":
        return _Data(f"log({line.name})", np.log(values), censored, True)
    if isinstance(part, Single) and part.name == "Binomial" and part.parameters[0].constant:
        with np.errstate(invalid="ignore"):
            values[line.used_rows] /= part.parameters[0].data
        return _Data(f"{line.name}, as a share", values, censored, True)
    return _Data(line.name, values, censored, True)


def _data(found: SampledModel, name: str) -> _Data | None:
    """The observed line that the definition is the centre of, or failing that the first."""
    model = found.model
    lines = [line for line in found.model.observations if line.per_row and line.rows]
    given = model.given(found.run.subset(3))
    for line in lines:
        if isinstance(part := line.distribution, Single) and part.name in _CENTRES:
            rows = evenly(np.arange(line.rows), _BAND_ROWS)
            centres = take([part.parameters[_CENTRES[part.name]]], rows)
            centre, own = evaluate([*centres, *take([model.row_formulas[name]], line.used_rows[rows])], given)
            if np.allclose(centre, own, rtol=1e-9, atol=0):
                return _readings(line, model)
    return _seen(lines[0], model) if lines else None


def _is_chance(found: SampledModel, name: str) -> bool:
    node = found.model.row_formulas[name]
    return node.whole and node.range == (0, 1)


def _band(found: SampledModel, name: str, x: Values, rows: Rows, joined: bool) -> tuple[list[Mark], Values]:
    """The marks, and the heights that they reach."""
    draws = {key: values[:: -(-len(values) // _DRAWS)] for key, values in found.sample.items()}
    values = found.model.row_values(name, draws, rows)
    with np.errstate(invalid="ignore"):
        ends = np.tile(values.mean(axis=0), (3, 1)) if _is_chance(found, name) else central(values, found.interval)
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
            yield Points(key, x[some], data.values[some], size, hollow, role=MarkRole.DATA, opacity=opacity)


def _heights(label: str, *values: Values) -> Axis:
    seen = np.concatenate([each.ravel() for each in values])
    seen = seen[np.isfinite(seen)]
    return Axis.around(seen.min(), seen.max(), label) if len(seen) else Axis(0, 1, label)


def _figure(found: SampledModel, name: str, column: str, rows: Rows, joined: bool) -> Figure:
    x, across = _across(found, column)
    rows = rows[np.isfinite(x[rows])]
    drawn = evenly(rows[np.unique(x[rows], return_index=True)[1]] if joined else rows, _BAND_ROWS)
    dotted = evenly(rows, _DATA_ROWS)
    level = f"{PERCENT.exact(found.interval)} central interval"
    band, reach = _band(found, name, x, drawn, joined and len(drawn) > 1 and not across.categories)
    words, heights = f"The median and {level} of {name}", _heights(name, reach)
    if _is_chance(found, name):
        words, heights = f"The chance of {name}", Axis.around(0, 1, f"Chance of {name}", PERCENT)
    if (data := _data(found, name)) is None:
        return Figure([Panel(across, heights, band)], f"{words}.")
    dots = list(_dots(data, x, dotted))
    seen = data.values[dotted]
    words += f", {'over' if data.alike else 'above'} the observed {data.name}"
    if len(dotted) < len(rows):
        words += f" in {len(dotted):,} of the {len(rows):,} rows"
    words += ". Hollow dots are censored." if data.censored[dotted].any() else "."
    if data.alike:
        return Figure([Panel(across, _heights(data.name, reach, seen), [*dots, *band])], words)
    upper = Panel(replace(across, label=""), heights, band)
    return Figure([upper, Panel(across, _heights(data.name, seen), dots)], words)


def bands_page(found: SampledModel, picks: Picks) -> Page:
    model = found.model
    names = list(found.model.row_definitions)
    name = one_of("definition", "Show", names, picks, found.lead if found.lead in names else names[-1])
    used = _columns(found, name.value)
    numbers = [each for each in used if not found.is_label(each)]
    labels = [c for c in used if found.is_label(c)]
    numbers.sort(key=lambda column: len(np.unique(_across(found, column)[0][:1000])) <= 2)  # yes and no come last
    column = one_of("across", "Against", list(dict.fromkeys([*numbers, *labels, ROW])), picks)
    controls: list[Control] = [*([name] if len(names) > 1 else []), column]
    rows = np.arange(model.rows_used)
    varying = set(used) - {column.value, *([found.date_column] if column.value == ROW else [])}
    group = next((each for each in labels if each in varying), None)
    if group is not None and len((members := model.data.labels(group)).names) <= _MOST_LABELS:
        choices = [_ALL, *(f"{group} {label}" for label in members.names)]
        largest = choices[1 + np.bincount(members.codes).argmax()]  # one group has a band where all have a tangle
        controls.append(chosen := one_of("within", "For", choices, picks, largest if varying == {group} else _ALL))
        if chosen.value != _ALL:
            rows = np.flatnonzero(members.codes == choices.index(chosen.value) - 1)
            varying = varying - {group}
    figure = _figure(found, name.value, column.value, rows, not varying)
    caption = figure.description
    if not _is_chance(found, name.value):
        caption += f" The interval is for {name.value} itself: single observations vary more."
    return Page(figure, caption=caption, controls=controls)
