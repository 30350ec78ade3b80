"""What goes with what? The joint, marginal and conditional shares of two labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.analyses.joint.passage import PassageInput
from engine.analyses.joint.views import CrossViews
from engine.contract.analysis import Analysis, Fit
from engine.contract.cards import Card
from engine.contract.finding import Finding, KeyFigure, Notice
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.contract.settings import Choice, Text
from engine.decisions.scenarios import Event, Outcomes
from engine.errors import InputError
from engine.exact.joint import SPACE, CrossTable, alphabet_of, letter_pairs, letters_of
from engine.formulas.keys import Key
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import SettingsInput, Word, WordsInput
from engine.inputs.grid import Grid, GridColumn, Place, pasted_cells
from engine.tables.labels import label_key
from engine.tables.numerals import is_number
from engine.wording.chances import quoted, share
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PLAIN

TEXT = Text("text", "Text")
SOURCE = Choice("source", "Count", {"table": "Pairs of labels", "text": "Letter pairs in a text"})
MOST_LABELS, LONGEST_TEXT = 200, 2_000_000
_KINDS = ("text", "yes_no", "number")
_PAIRS = Layout(
    "Two columns of labels",
    [Role("x", "Rows", _KINDS), Role("y", "Columns", _KINDS), Role("count", "How many", optional=True)],
)
_WIDE = Layout("A table of counts", [Role("rows", "Names of the rows", _KINDS)])
_TOTALS = ("total", "totals", "sum", "all", "grand total")
_FEW = 10  # observations behind a conditional share
_MOST_WITH_FIGURES = 12  # rows; a taller table needs the room


class JointProblem(NamedTuple):
    table: CrossTable
    rows_used: int = 0
    rows_skipped: int = 0
    letters: bool = False


class _PairGrid(Grid):
    def paste(self, recipe: Recipe, at: Place, text: str) -> Recipe:
        """A table of counts, with one label down its side and the other along its top, is unfolded into rows."""
        block = pasted_cells(text)
        (corner, *xs), columns = block[0], block[1:]
        counts = all(is_number(cell) or not cell for cells in columns for cell in cells[1:])
        headed = not corner or len(columns) > 2 or not any(is_number(cells[0]) for cells in columns)
        if at[1] or len(columns) < 2 or not (xs and counts and headed and len(set(xs)) == len(xs)):
            return self.put(recipe, at, block)
        rows = [(x, cells[0], cells[row] or "0") for row, x in enumerate(xs, 1) for cells in columns]
        rows = [row for row in rows if label_key(row[0]) not in _TOTALS and label_key(row[1]) not in _TOTALS]
        return self.put(recipe, at, list(zip(*rows, strict=True)) or block)


def _from_text(recipe: Recipe) -> bool:
    return bool(recipe.options.get(SOURCE.key, "text" if TEXT.key in recipe.options else "") == "text")


def _words(recipe: Recipe) -> list[Word]:
    x, y = (str(recipe.columns.get(role) or default) for role, default in (("x", "first"), ("y", "second")))
    return [Word("x", "The rows are", str(recipe.columns.get("rows") or x)), Word("y", "The columns are", y)]


def _names(recipe: Recipe) -> tuple[str, str]:
    x, y = (capitalised(str(recipe.words.get(word.key, "")).strip() or word.default) for word in _words(recipe))
    return x, y


def _observations(recipe: Recipe) -> ObservationsInput:
    x, y = _names(recipe)
    columns = [GridColumn("x", x), GridColumn("y", y), GridColumn("count", "Seen", PLAIN, implied=1)]
    return ObservationsInput([_PairGrid(columns, "pair")], [_PAIRS, _WIDE])


def _limit(labels: Sequence[str], what: str, field: str, remedy: str) -> None:
    if len(labels) > MOST_LABELS:
        raise InputError(f"There are {len(labels):,} {what}, and the limit is {MOST_LABELS}. {remedy}", field=field)


def _read_text(text: str) -> CrossTable:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The text is over {LONGEST_TEXT:,} characters long. Use a part of it.", field=TEXT.field)
    if len(letters := letters_of(text)) < 2:
        raise InputError("There are no pairs of letters yet. Type or paste some text.", field=TEXT.field)
    _limit(alphabet := alphabet_of(letters), "different letters", TEXT.field, "Use text in one alphabet.")
    return letter_pairs(letters, alphabet)


def _labels(roles: Roles, role: str) -> tuple[np.ndarray, tuple[str, ...]]:
    codes, names = roles.column(role).labels()
    remedy = "Choose another column, or merge the rare labels."
    _limit(names, f'different labels in "{roles.column(role).name}"', f"columns.{role}", remedy)
    return codes, names


def _amounts(roles: Roles, role: str, rows: Rows) -> np.ndarray:
    amounts = np.nan_to_num(roles.numbers(role)[rows.used])
    roles.refuse(role, rows, (amounts < 0) | (amounts > 1e200), "A count is 0 or more, and finite. Correct it.")
    return amounts


def _read_pairs(roles: Roles) -> tuple[CrossTable, Rows]:
    (x, xs), (y, ys), counted = _labels(roles, "x"), _labels(roles, "y"), roles.has("count")
    rows = roles.rows(np.where((x < 0) | (y < 0), np.nan, 0.0), *([roles.numbers("count")] if counted else []))
    counts = _amounts(roles, "count", rows) if counted else np.ones(len(rows.used))
    return CrossTable.of(xs, ys, x[rows.used], y[rows.used], counts), rows


def _read_wide(roles: Roles) -> tuple[CrossTable, Rows]:
    """Every other column is one label, and an empty cell is a count of 0, as in a pivot table."""
    x, xs = _labels(roles, "rows")
    ys = tuple(name for name in roles.table.names if name != roles.column("rows").name)
    ys = tuple(name for name in ys if label_key(name) not in _TOTALS)
    _limit(ys, "columns of counts", "columns.rows", "Merge the rare ones.")
    rows, counts = roles.rows(np.where(x < 0, np.nan, 0.0)), np.zeros((len(xs), len(ys)))
    for place, name in enumerate(ys):
        amounts = _amounts(replace(roles, names={"count": name}), "count", rows)
        counts[:, place] = np.bincount(x[rows.used], amounts, len(xs))
    return CrossTable(xs, ys, counts), rows


class Joint(Analysis[JointProblem, None]):
    title = "Joint table"
    question = "What goes with what?"
    icon = "grid"
    roles = ("x", "y", "count", "rows")
    settings = (SOURCE, TEXT)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        if _from_text(recipe):
            source = replace(SOURCE, choices=dict(reversed(list(SOURCE.choices.items()))))  # the first is the default
            return [Card("Observations", [SettingsInput([source]), PassageInput(TEXT, {SOURCE.key: "text"})])]
        return [Card("Observations", [SettingsInput([SOURCE]), _observations(recipe), WordsInput(_words(recipe))])]

    def check(self, recipe: Recipe) -> JointProblem:
        if _from_text(recipe):
            return JointProblem(_read_text(TEXT.read(recipe)), letters=True)
        if (roles := Roles.of(recipe)) is not None:
            table, rows = (_read_wide if _observations(recipe).layout(recipe) == _WIDE else _read_pairs)(roles)
            if table.counts.any():
                return JointProblem(table, len(rows.used), rows.skipped)
        message = "There is nothing to count yet. Enter pairs of labels with how often each was seen, or paste a table."
        raise InputError(message, field="table")

    def fit(self, problem: JointProblem) -> None:
        """The shares are those of the table itself."""

    def present(self, recipe: Recipe, problem: JointProblem, fit: Fit[None]) -> Finding:
        table = problem.table
        names, noun = (("First letter", "Next letter"), "pair") if problem.letters else (_names(recipe), "observation")
        data, link = Noun.of(noun).counted(float(table.counts.sum()), 12), table.strongest_link()
        x, y = divmod(int(table.counts.argmax()), len(table.ys))
        tied = int((table.counts == table.counts[x, y]).sum()) > 1
        name = partial(_label, problem)
        pair = f"{name(table.xs[x])} {'then' if problem.letters else 'with'} {name(table.ys[y])}"
        commonest = (
            f"{'One commonest' if tied else 'The commonest'} pair is {pair}: {share(table.joint[x, y])} of {data}."
        )
        return Finding(
            headline=_link_words(problem, *link) if link else "Knowing one label tells you nothing about the other.",
            detail=commonest,
            key_figures=_key_figures(problem, *link) if link and len(table.xs) <= _MOST_WITH_FIGURES else [],
            views=CrossViews(table, names, link or (x, y), problem.letters).views(),
            warnings=_warnings(problem, link),
            posterior=Posterior(outcomes=_outcomes(table)),
            values=partial(_values, table),
            model="Shares of a table of counts",
            priors="none, as these are the shares of the table itself",
            data=data,
            method="enumeration",
            rows_used=problem.rows_used,
            rows_skipped=problem.rows_skipped,
        )


def _label(problem: JointProblem, label: str, longest: int = 40) -> str:
    return "a space" if problem.letters and label == SPACE else quoted(label, longest)


def _link_words(problem: JointProblem, x: int, y: int) -> str:
    table = problem.table
    given, then = _label(problem, table.xs[x]), _label(problem, table.ys[y])
    start = f"After {given} comes {then}" if problem.letters else f"{given} goes with {then}"
    return f"{start} {share(table.y_given_x[x, y])} of the time, against {share(table.transposed.p_x[y])} overall."


def _key_figures(problem: JointProblem, x: int, y: int) -> list[KeyFigure]:
    table = problem.table
    first, second = _label(problem, table.xs[x], 16), _label(problem, table.ys[y], 16)
    return [
        KeyFigure(f"{first} and {second}", share(table.joint[x, y]), "The joint share: both, out of everything."),
        KeyFigure(f"{second} given {first}", share(table.y_given_x[x, y]), "Its share of this row alone."),
        KeyFigure(
            f"{first} given {second}", share(table.transposed.y_given_x[y, x]), "Its share of this column alone."
        ),
    ]


def _warnings(problem: JointProblem, link: tuple[int, int] | None) -> list[Notice]:
    counts = problem.table.counts
    if link is None or (seen := counts[link[0]].sum()) >= _FEW or (counts != counts.round()).any():
        return []
    given = capitalised(_label(problem, problem.table.xs[link[0]]))
    return [Notice(f"{given} was seen only {Noun.of('time').counted(seen)}, so this may well be chance.")]


def _outcomes(table: CrossTable) -> Outcomes:
    """Which labels the next observation has."""
    row, column = ("", "") if set(table.xs).isdisjoint(table.ys) else ("row ", "column ")
    rows = {Key("x", (x,)): Event(row + x, (at,)) for at, x in enumerate(table.xs)}
    columns = {Key("y", (y,)): Event(column + y, (slice(None), at)) for at, y in enumerate(table.ys)}
    return Outcomes(table.joint, rows | columns)


def _values(table: CrossTable) -> dict[Key, float]:
    """A conditional share is left out where its condition never occurs."""
    values = {Key("joint", (table.xs[x], table.ys[y])): float(p) for (x, y), p in np.ndenumerate(table.joint)}
    for side, marginal, conditional in ((table, "p_x", "y_given_x"), (table.transposed, "p_y", "x_given_y")):
        values |= {Key(marginal, (name,)): float(p) for name, p in zip(side.xs, side.p_x, strict=True)}
        known = ((x, y, p) for (x, y), p in np.ndenumerate(side.y_given_x) if side.p_x[x])
        values |= {Key(conditional, (side.ys[y], side.xs[x])): float(p) for x, y, p in known}
    return values


ANALYSIS = Joint()
