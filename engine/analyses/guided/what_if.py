"""The What if tab: predictions for typed values or for the rows of another table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.analyses.contract.finding import Page, Quantity, View
from engine.analyses.contract.inputs import Input
from engine.analyses.contract.recipe import Recipe
from engine.analyses.contract.settings import Setting
from engine.analyses.guided.base import Central, SaveInput, central, with_columns
from engine.analyses.guided.curve import mean_name
from engine.analyses.guided.design import Design
from engine.analyses.guided.fitted import Fitted
from engine.analyses.guided.predictors import Predictor, cells, places_among, settings_of
from engine.analyses.views.density import belief_marks, height_axis, plot_range, readout
from engine.beliefs.distribution import number_text
from engine.beliefs.sampled import Sampled
from engine.errors import InputError, blaming, suggestion
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Values
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.tables.cells import stored
from engine.tables.column import Column
from engine.tables.notation import folded
from engine.tables.table import Table
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import ROW, listed
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit, chance

WHAT_IF = Setting("what_if", "What if", refits=False)
MOST_ROWS = 20_000
NEW_GROUP = "A new group"
_ROWS_AT_ONCE = 250
_REMARKS_SHOWN = 3  # beneath the table, where their rows may be out of sight


class Field(NamedTuple):
    """`choices` maps labels to their words. `usual` is taken if nothing is typed."""

    name: str
    kind: str
    usual: Any
    choices: Mapping[str, str] = {}
    needed: bool = True  # in a table


@dataclass(frozen=True)
class WhatIfInput(Input):
    """The option maps each column to a typed value, or to the cells of a table's rows."""

    kind = "what_if"
    fields: Sequence[Field]

    def given(self, recipe: Recipe) -> dict[str, Any]:
        given = recipe.options.get(WHAT_IF.key, {})
        return dict(given) if isinstance(given, Mapping) else {}

    def rows(self, recipe: Recipe) -> int | None:
        """None if the values are typed."""
        return next((len(cells) for cells in self.given(recipe).values() if isinstance(cells, list | tuple)), None)

    def value(self, recipe: Recipe, field: Field) -> Any:
        return next((value for name, value in self.given(recipe).items() if folded(name) == folded(field.name)), None)

    def with_value(self, recipe: Recipe, field: Field, value: Any) -> Recipe:
        typed = {each.name: value if each == field else self.value(recipe, each) for each in self.fields}
        return WHAT_IF.write(recipe, {name: kept for name, kept in typed.items() if kept is not None} or None)

    def copied(self, table: Table) -> dict[str, list[Any]]:
        """The option for a table's rows. A first column that is not a predictor comes along, to name them."""
        if not 0 < table.rows <= MOST_ROWS:
            raise InputError(f'"{table.name}" has {ROW.counted(table.rows)}. Use a table of 1 to {MOST_ROWS:,}.')
        wanted = [field for field in self.fields if field.needed or table.has(field.name)]
        if not wanted:
            raise InputError("This model has no predictor to read from a table. Choose some first.")
        named = folded(table.names[0]) not in {folded(field.name) for field in self.fields}
        columns = {table.names[0]: _as_written(table.column(0))} if named else {}
        return columns | {field.name: _plain_cells(table.column(field.name), field.kind) for field in wanted}


def _as_written(column: Column) -> list[Any]:
    return [column.cell(row) for row in range(len(column))]


def _plain_cells(column: Column, kind: str) -> list[Any]:
    """In a form that needs nothing of the file that they came from."""
    if kind == "date":
        return ["" if np.isnat(date) else stored(date) for date in column.dates()]
    if kind == "number":
        return ["" if np.isnan(value) else value for value in column.numbers().tolist()]
    return _as_written(column)


def _field(predictor: Predictor) -> Field:
    values = predictor.values
    if predictor.choices:
        usual = predictor.choices[int(np.bincount(values.astype(int)).argmax())]
        return Field(predictor.name, predictor.kind, usual, {choice: choice for choice in predictor.choices})
    if predictor.kind == "date":
        return Field(predictor.name, "date", str(np.datetime64(int(np.median(values)), "D")))
    return Field(predictor.name, "number", float(number_text(float(np.median(values)), 2, values.std())))


def what_if_input(design: Design) -> WhatIfInput:
    fields = [*map(_field, design.predictors)]
    if (size := design.outcome.size_column) is not None:
        fields.append(Field(size.name, "number", float(np.quantile(design.observed[1], 0.5, method="higher"))))
    if (groups := design.groups) is not None:
        choices = {"": NEW_GROUP} | {name: name for name in sorted(groups.labels.names, key=str.casefold)}
        fields.append(Field(groups.column.name, "text", "", choices, needed=False))
    return WhatIfInput(fields)


class Cases(NamedTuple):
    """The rows to predict for. `remarks` says of each what makes its prediction doubtful or absent."""

    table: Table
    values: list[Values]
    sizes: Values
    groups: Values | None
    complete: np.ndarray
    remarks: list[str]


def _table(recipe: Recipe, given: WhatIfInput) -> Table:
    if not isinstance(recipe.options.get(WHAT_IF.key, {}), Mapping):
        raise InputError('"what_if" gives a value for each column, as in { price = 12 }. Correct it.')
    rows, typed = given.rows(recipe), given.given(recipe)
    if rows is not None and not 0 < rows <= MOST_ROWS:
        raise InputError(f"There are {ROW.counted(rows)} to predict for. Give 1 to {MOST_ROWS:,}.")
    names = {folded(field.name): field.name for field in given.fields}
    columns = {}
    for name, value in typed.items():
        if isinstance(value, list | tuple) or folded(name) in names:
            columns[name] = value if isinstance(value, list | tuple) else [value] * (rows or 1)
        elif not (recipe.outline and recipe.outline.has(name)):  # a column that was a predictor earlier does no harm
            hint = suggestion(name, names.values())
            raise InputError(f'"What if" has a value for "{name}", which is not a predictor. Enter them anew. {hint}')
    for field in given.fields:
        if given.value(recipe, field) is None:
            if rows is not None and field.needed:
                raise InputError(f'The new rows have no "{field.name}". {suggestion(field.name, typed)}')
            columns[field.name] = [field.usual] * (rows or 1)
    return Table.from_columns(columns or {"Row": [1]})


def _read(table: Table, name: str, read: Any) -> Values:
    column = table.column(name)
    try:
        with blaming(f"{WHAT_IF.field}.{name}"):
            values: Values = read(column)
    except InputError as error:
        message = (
            error.message.replace(f'Row 1 of "{name}" holds', f'"{name}" is') if table.rows == 1 else error.message
        )
        raise InputError(message, field=error.field) from error
    return values


def _cases(recipe: Recipe, given: WhatIfInput, design: Design) -> Cases:
    with blaming(WHAT_IF.field):
        table = _table(recipe, given)
    values = [_read(table, each.name, each.read) for each in design.predictors]
    sizes, groups, doubts = np.ones(table.rows), None, {}
    if (size := design.outcome.size_column) is not None:
        sizes = _read(table, size.name, lambda column: cells(column, "number"))
        whole = design.outcome.family.size_role == "trials"
        if (wrong := (sizes <= 0) | (sizes > 1e15) | (whole & (sizes % 1 > 0))).any():
            message = f'"{size.name}" is {sizes[wrong][0]:g}. Enter a {"whole " * whole}number above 0.'
            raise InputError(message, field=f"{WHAT_IF.field}.{size.name}")
    for each, own in zip(design.predictors, values, strict=True):
        doubts[f"{quoted(each.name)} is beyond the data"] = (own < each.values.min()) | (own > each.values.max())
    if design.groups is not None:
        names = design.groups.labels.names
        groups = places_among(table.column(design.groups.column.name), names)
        doubts["the group is new"] = (groups < 0) | (groups == len(names))
    complete = ~np.isnan(np.sum([sizes, *values], axis=0))
    remarks = [listed([text for text, rows in doubts.items() if rows[row]]) for row in range(table.rows)]
    remarks = [remark if whole else "a needed cell is missing" for remark, whole in zip(remarks, complete, strict=True)]
    return Cases(table, values, sizes, groups, complete, remarks)


def _on_one_scale(titled: Mapping[str, Central]) -> list[Panel]:
    ranges = [plot_range([summary.quantity.belief], 0.005) for summary in titled.values()]
    low, high, panels = min(ranges)[0], max(end for _, end in ranges), []
    for title, summary in titled.items():
        marks, across = belief_marks(summary, low, high), Axis(low, high, unit=summary.quantity.unit)
        panels.append(Panel(across, height_axis(marks, low, high), marks, title, readout(summary)))
    return panels


@dataclass(frozen=True, eq=False)
class WhatIf:
    recipe: Recipe
    fitted: Fitted
    given: WhatIfInput

    @cached_property
    def _cases(self) -> Cases:
        return _cases(self.recipe, self.given, self.fitted.design)

    @property
    def _yes_no(self) -> bool:
        return self.fitted.design.outcome.family.key == "bernoulli"

    @property
    def _expected(self) -> tuple[str, Unit]:
        design = self.fitted.design
        return mean_name(design) if self._yes_no else (f"Expected {shortened(design.outcome.column.name, 30)}", PLAIN)

    def _draws(self, rows: np.ndarray) -> tuple[Values, Values]:
        """The expected outcome and a new one, each as (draws, rows)."""
        cases, fitted = self._cases, self.fitted
        settings = settings_of(fitted.design.predictors, [own[rows] for own in cases.values])
        linear = fitted.linear(settings, len(rows), None if cases.groups is None else cases.groups[rows])
        expected = fitted.mean(linear) * cases.sizes[rows]
        return expected, fitted.simulate(expected, cases.sizes[rows])

    @cached_property
    def _numbers(self) -> dict[str, Values]:
        numbers, rows = np.full((5, self._cases.table.rows), np.nan), np.flatnonzero(self._cases.complete)
        tails = (1 - self.fitted.interval) / 2, (1 + self.fitted.interval) / 2
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            expected, new = self._draws(some := rows[start : start + _ROWS_AT_ONCE])
            low, middle, high = central(expected, self.fitted.interval)
            numbers[:, some] = middle, low, high, *np.quantile(new, tails, axis=0, method="inverted_cdf")
        names = ("expected", "expected_low", "expected_high", "new_low", "new_high")
        return dict(zip(names[: 3 if self._yes_no else 5], numbers, strict=False))

    def values(self) -> dict[str, float]:
        if WHAT_IF.key not in self.recipe.options:
            return {}
        return {f"{name}[{row}]": value for name, own in self._numbers.items() for row, value in enumerate(own, 1)}

    def table(self) -> Table:
        return with_columns(self._cases.table, {**self._numbers, "remark": self._cases.remarks})

    def view(self) -> View:
        if self.given.rows(self.recipe) is None:
            return View("What if", lambda _: self._one(), [self.given])
        save = SaveInput.of("predictions", self.table, self.recipe, self.fitted.run)
        return View("What if", lambda _: self._many(), [self.given, save])

    @property
    def _case(self) -> str:
        """The typed values in words, since a figure is copied and reported without its fields."""
        cells = {field.name: self._cases.table.column(field.name).cell(0) for field in self.given.fields}
        values = [f"{name} = {cell}" for name, cell in cells.items() if cell]
        return f"For {listed(values, len(values))}: " if values else ""

    def _one(self) -> Page:
        cases, interval, outcome = self._cases, self.fitted.interval, self.fitted.design.outcome
        if not cases.complete[0]:
            raise InputError("A value is missing. Fill it in.", field=WHAT_IF.field)
        expected, new = (draws[:, 0] for draws in self._draws(np.zeros(1, int)))
        label, unit = self._expected
        mean = Central(Quantity(label, Sampled(expected), unit), interval)
        shown = {f"{label}: {mean.about}": mean}
        caption = f"{self._case}{label} is {mean.about}, {mean.likely}."
        if self._yes_no:
            caption += f" All in all, one new row has a chance of {chance(float(expected.mean()))}."
        else:
            whole = bool(outcome.family.link.ratio)
            one = Central(Quantity("One new row", Sampled(new, discrete=whole), WHOLE if whole else PLAIN), interval)
            shown[f"One new row: {one.write_region()}"] = one
            caption += f" One new row is {one.likely}."
        caption += f" Note that {cases.remarks[0]}." * bool(cases.remarks[0])
        return Page(Figure(_on_one_scale(shown), caption, (1,) * len(shown)), caption=caption)

    def _many(self) -> Page:
        """The answers follow the first column, so that they are in sight however many predictors there are."""
        cases, numbers, level = self._cases, self._numbers, PERCENT.exact(self.fitted.interval)
        label, unit = self._expected
        ends, columns = list(numbers.values()), [cases.table.column(name) for name in cases.table.names]
        remarks = Counter(filter(None, cases.remarks)).most_common(_REMARKS_SHOWN)

        def write(row: int) -> list[str]:
            given, found = [column.cell(row) for column in columns], [""] * (len(ends) // 2 + 1)
            if cases.complete[row]:
                middle, *rest = (float(each[row]) for each in ends)
                ranges = list(zip(rest[::2], rest[1::2], strict=True))
                found = [unit.estimate(middle, (rest[1] - rest[0]) / 2)]
                units = (unit, WHOLE if self.fitted.design.outcome.family.link.ratio else PLAIN)
                found += [own.region([pair], (pair[1] - pair[0]) / 2) for own, pair in zip(units, ranges, strict=False)]
            return [given[0], *found, *[cases.remarks[row]] * bool(remarks), *given[1:]]

        first, *others = (Heading(column.name, numeric=column.kind == "number") for column in columns)
        headings = [Heading(label, "The median.", keys=ends[0]), Heading(f"{level} interval", "For the average.")]
        headings += [Heading("One new row", "Where a single row is very likely to fall.")] * (not self._yes_no)
        headings += [Heading("Remark", numeric=False)] * bool(remarks)
        sheet = Sheet([first, *headings, *others], LazyRows(cases.table.rows, write))
        caption = f"Predictions for {ROW.counted(cases.table.rows)}, with central intervals."
        caption += "".join(f" In {ROW.counted(rows)}, {remark}." for remark, rows in remarks)
        return Page(sheet=sheet, caption=caption)
