"""The Predictions tab: what the model expects in the rows whose outcome is empty."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.analyses.custom.fit import SampledModel
from engine.beliefs.arrays import central
from engine.contract.finding import Page, Picks
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole, Points, Segments, Values
from engine.figures.sheet import Heading, Sheet
from engine.model.lines import Observation
from engine.model.model import Model
from engine.views.bands import band_marks
from engine.views.paging import evenly, one_of, rows_on_demand
from engine.wording.chances import shortened
from engine.wording.nouns import ROW
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, chance

PREDICTIONS = "Predictions"
_MOST_ROWS = 2000
_MOST_DOTS = 1500
_MOST_COLUMNS = 4
_DRAWS = 1000


class _Predicted(NamedTuple):
    places: np.ndarray  # in the table
    draws: Values  # by (draw, row)
    lacking: int  # rows that lack another cell too


def _empty_places(model: Model, line: Observation) -> np.ndarray:
    """The rows of the table in which the line has no value."""
    if line.places is not None:
        return np.delete(model.data.places, line.places)
    if model.timed or not (line.per_row and model.rows_skipped):
        return np.zeros(0, int)
    return np.flatnonzero(model.empty_rows(line.name))


def predictable(model: Model) -> list[str]:
    return [line.name for line in model.observations if line.distribution.proper and len(_empty_places(model, line))]


def _predicted(found: SampledModel, line: Observation) -> _Predicted:
    model = found.model
    places = _empty_places(model, line)[:_MOST_ROWS]
    if model.timed:
        cells = (each for each in model.latents if line.name in (each.name, each.serves) and each.line == line.line)
        names = {label: name for each in cells for label, name in zip(each.labels or (), each.members, strict=True)}
        draws = np.transpose([found.run.draws(names[str(place + 1)]).ravel() for place in places])
    else:
        generator = np.random.default_rng(found.run.settings.seed)
        draws = model.predict(model.data.table.take(places), found.run.subset(_DRAWS), generator).simulate(line.name)
    known = np.isfinite(draws).mean(axis=0) > 0.99
    draws = draws[:, known]
    return _Predicted(places[known], draws[np.isfinite(draws).all(axis=1)], int((~known).sum()))


def _marks(x: Values, ends: Values, places: np.ndarray, joined: bool) -> Iterator[Mark]:
    """In a series, the last run of empty rows is one band."""
    low, middle, high = ends
    alone = len(x)
    if joined and len(x) > 1 and places[-1] - places[-2] == 1:
        alone = int(np.flatnonzero(np.diff(places, prepend=-2) > 1)[-1])
        yield from band_marks(x[alone:], ends[:, alone:])
    if alone:
        yield Segments("intervals", x[:alone], low[:alone], x[:alone], high[:alone], opacity=0.45)
        yield Points("estimates", x[:alone], middle[:alone], 6)


def _figure(found: SampledModel, line: Observation, places: np.ndarray, ends: Values) -> Figure:
    model = found.model
    x, dated = found.row_places(found.date_column)
    dotted = evenly(np.arange(line.rows), _MOST_DOTS)
    seen, heights = x[model.data.places[line.used_rows[dotted]]], model.observed_values(line.name)[0][dotted]
    dots = Points("data", seen, heights, 6 if len(seen) < 200 else 4, role=MarkRole.DATA, opacity=0.6)
    marks = [dots, *_marks(x[places], ends, places, model.timed and not model.series_column)]
    reach = np.append(heights, ends)
    across = Axis.along(np.union1d(seen, x[places]), found.date_column or "Row", dated)
    panel = Panel(across, Axis.around(reach.min(), reach.max(), line.name), marks)
    return Figure([panel], f"The values of {line.name} that were seen, and those predicted for the empty rows.")


def _sheet(found: SampledModel, line: Observation, predicted: _Predicted, ends: Values) -> Sheet:
    table = found.model.data.table
    unit = WHOLE if line.distribution.discrete else PLAIN
    others = [name for name in (found.date_column, *found.model.columns) if name and name not in found.outcomes]
    columns = [table.column(name) for name in dict.fromkeys(others)][:_MOST_COLUMNS]
    headings = [Heading("Row"), *(Heading(column.name, "From the table.", False) for column in columns)]
    if line.yes_or_no:
        headings.append(Heading(f"Chance of {line.name}"))
    else:
        tip = "Where the model expects this row's own value, which varies more than the average of many."
        headings += [
            Heading(line.name, "The median prediction."),
            Heading(f"{PERCENT.exact(found.interval)} range", tip),
        ]

    def write(row: int) -> list[str]:
        place, (low, middle, high) = int(predicted.places[row]), ends[:, row]
        number = place + 1 if found.model.timed else table.row_number(place)  # as in the name of a forecast
        cells = [str(number), *(shortened(column.cell(place), 30) for column in columns)]
        if line.yes_or_no:
            return [*cells, chance(middle)]
        return [*cells, unit.estimate(middle, (high - low) / 2), unit.region([(low, high)], (high - low) / 2)]

    return Sheet(headings, rows_on_demand(len(predicted.places), write))


def predictions_page(found: SampledModel, picks: Picks) -> Page:
    model = found.model
    names = predictable(model)
    name = one_of("predicted", "Of", names, picks)
    line, controls = model.observations[model.observed.index(name.value)], [name] if len(names) > 1 else []
    predicted = _predicted(found, line)
    if not predicted.draws.size:
        words = f"The rows in which {line.name} is empty lack another cell that the model needs. Fill those in."
        return Page(caption=words, controls=controls)
    ends = central(predicted.draws, found.interval)
    ends = np.tile(predicted.draws.mean(axis=0), (3, 1)) if line.yes_or_no else ends
    words = f"What the model expects in the {ROW.counted(len(predicted.places))} where {line.name} is empty."
    if predicted.lacking:
        words += f" It cannot say for {predicted.lacking:,} more, where another needed cell is missing."
    if len(_empty_places(model, line)) > _MOST_ROWS:
        words += f" Only the first {_MOST_ROWS:,} empty rows are predicted."
    return Page(_figure(found, line, predicted.places, ends), _sheet(found, line, predicted, ends), words, controls)
