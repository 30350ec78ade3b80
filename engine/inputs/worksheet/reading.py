"""Works out a recipe's inputs by simulation. A guess keeps its draws from edit to edit, so figures do not flicker."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from engine.beliefs.arrays import Array
from engine.beliefs.sampled import Sampled
from engine.beliefs.signatures import SIGNATURES
from engine.beliefs.stratified import at_scores, stratified_scores
from engine.contract.linked import ALIGNED_DRAWS, Linked, follow
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.decisions.finite import why_not_finite
from engine.decisions.payoffs import Payoff, evaluate
from engine.errors import InputError, suggestion
from engine.formulas.everyday import mentions, spelled_out, strangers
from engine.formulas.functions import CONSTANTS
from engine.formulas.parser import parse_expression
from engine.formulas.syntax import Binary, Call, names_in, walk
from engine.inputs.worksheet.editing import MOST_ROWS, field_of, label_of
from engine.inputs.worksheet.guesses import FORMS, Amount, Guess, advice_on, read_amount, read_chance, read_range
from engine.inputs.worksheet.rows import Row, Simulated, scenarios_of
from engine.inputs.worksheet.together import TOGETHER, Pair, paired_scores
from engine.inputs.worksheet.units import clash_in, stated_unit, unit_of
from engine.model.priors import read_distribution
from engine.wording.amounts import currency_in
from engine.wording.chances import quoted
from engine.wording.nouns import listed
from engine.wording.numbers import PLAIN, WHOLE, Unit

_LONGEST = 2000  # characters


class _Formula(NamedTuple):
    payoff: Payoff
    text: str
    currency: str  # of an amount that is written in it


@dataclass(frozen=True, eq=False)
class Worksheet:
    """Each of the `rows` comes after those that it names. Empty ones are left out."""

    rows: Mapping[str, Row]
    pairs: tuple[Pair, ...] = ()

    def behind(self, names: Iterable[str]) -> list[Row]:
        """These rows, and all that they rest on."""
        needed = set(names)
        for row in reversed(list(self.rows.values())):
            if row.name in needed and row.formula:
                needed.update(row.formula.names)
        return [row for row in self.rows.values() if row.name in needed]

    def inputs_of(self, names: Iterable[str]) -> list[Row]:
        return [row for row in self.behind(names) if row.formula is None]

    def at(self, inputs: Mapping[str, Array], names: Iterable[str]) -> dict[str, Array]:
        """With the formulas worked out that these names need, given a value for each of their inputs."""
        values = dict(inputs)
        for row in self.behind(names):
            if row.formula:
                values[row.name] = row.formula.at(values)
        return values


def is_empty(stored: Any) -> bool:
    return isinstance(stored, str) and not stored.replace("=", "").strip()


def empty_row(name: str) -> InputError:
    return InputError(f"{quoted(label_of(name))} is empty. {FORMS}", field=field_of(name))


def read_worksheet(
    recipe: Recipe, quantities: Collection[str] = (), draw: Callable[[str], Row] | None = None
) -> Worksheet:
    """Formulas may also name the `quantities` of the analysis itself, which `draw` gives."""
    if len(recipe.inputs) > MOST_ROWS:
        message = f"There are {len(recipe.inputs):,} rows, and the most is {MOST_ROWS}. Move some to another estimate."
        raise InputError(message, field="inputs")
    names = (*recipe.inputs, *quantities)
    stated = {name: _stated(recipe, name, names, quantities) for name in recipe.inputs}
    pairs = _pairs(recipe, stated)
    rows: dict[str, Row] = {}
    for name in _in_order(stated):
        if name not in stated:
            assert draw is not None
            rows[name] = draw(name)
        elif (each := stated[name]) is not None:
            with _at_row(name):
                rows[name] = _row(recipe, name, each, rows, pairs)
    return Worksheet(rows, pairs)


@contextmanager
def _at_row(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.field:
            raise
        raise InputError(f"{quoted(label_of(name))}: {error.message}", field=field_of(name)) from None


Stated = Amount | Guess | Linked | _Formula


def _stated(recipe: Recipe, name: str, names: tuple[str, ...], quantities: Collection[str]) -> Stated | None:
    stored = recipe.inputs[name]
    with _at_row(name):
        if name in quantities:
            raise InputError("A quantity of this analysis has the same name. Give this row another.")
        if link := Link.of(stored):
            return follow(recipe, link)
        if is_empty(stored):
            return None
        if not isinstance(stored, Mapping):
            return _from_text(str(stored).strip(), names)
        found = read_range(stored)
        if guess := found.read() if found else read_chance(stored):
            return guess
        raise InputError(f"It has the keys {listed(list(stored))}. Give low and high; chance; or from and quantity.")


@lru_cache(maxsize=4 * MOST_ROWS)
def _from_text(text: str, names: tuple[str, ...]) -> Stated:
    if len(text) > _LONGEST:
        raise InputError(f"It is longer than {_LONGEST:,} characters. Split it into several rows.")
    bare = text.removeprefix("=").strip()
    if not any(mentions(bare, names)):
        with suppress(InputError):
            return read_amount(bare)
        is_sum = bare != text and " to " not in bare  # after "=", 30 - 70 is no range
        if guess := found.read() if not is_sum and (found := read_range(bare)) else read_chance(bare):
            return guess
        if advice := advice_on(bare):
            raise InputError(advice)
    if bare != text and (len(unknown := strangers(bare, names)) > 1 or " " in "".join(unknown)):
        raise InputError(f"There is no row for {listed([quoted(name) for name in unknown], 5)} yet.")
    return _from_language(spelled_out(bare, names), names, currency_in(bare))


def _from_language(text: str, names: tuple[str, ...], currency: str) -> Stated:
    try:
        formula = parse_expression(text, labelled=True)
    except InputError as error:
        raise InputError(f"It cannot be read. {error.message} {FORMS}") from None
    used = [name for name in dict.fromkeys(names_in(formula)) if name in names or name not in CONSTANTS]
    for name in (name for name in used if name not in names):
        raise InputError(f'There is no row called "{name}". {suggestion(name, names) or FORMS}')
    if any(isinstance(part, Call) and part.name in SIGNATURES for part in walk(formula)):
        return _distribution(text, used, currency)
    if isinstance(formula, Binary) and formula.operator == "/" and used:
        currency = ""
    if used:
        return _Formula(Payoff("", formula, tuple(used)), text, currency)
    if not abs(value := float(evaluate(formula, {}))) < 1e150:
        raise InputError("It is not a finite number. Look for a division by 0 or the like.")
    return Amount(value, Unit(currency=currency))


def _distribution(text: str, used: list[str], currency: str) -> Guess:
    if used:
        raise InputError("A distribution takes only numbers. Give it a row of its own, and name that in a formula.")
    belief = read_distribution(text)
    if not belief.proper:
        raise InputError(f"{text} has no limits, so it gives no chances. Enter a range such as 30 to 70.")
    return Guess(belief, Unit(currency=currency) if currency else WHOLE if belief.discrete else PLAIN)


def _pairs(recipe: Recipe, stated: Mapping[str, Stated | None]) -> tuple[Pair, ...]:
    pairs = TOGETHER.read(recipe)
    for name in (name for pair in pairs for name in pair[:2] if not isinstance(stated.get(name), Guess)):
        fault = "is not a range, a chance or a distribution" if name in stated else "is not a row"
        message = f"{quoted(name)} {fault}, so it cannot be told to move with another. Change the pair, or remove it."
        raise InputError(message, field=TOGETHER.field)
    return pairs


def _in_order(stated: Mapping[str, Stated | None]) -> list[str]:
    parents = {name: each.payoff.names if isinstance(each, _Formula) else () for name, each in stated.items()}
    for name in (parent for names in parents.values() for parent in names):
        if name in stated and stated[name] is None:
            raise empty_row(name)
    try:
        return list(TopologicalSorter({**dict.fromkeys(parents, ()), **parents}).static_order())
    except CycleError as error:
        *others, name = circle = sorted(set(error.args[1]), key=list(stated).index)
        through = f", through {listed([quoted(label_of(other)) for other in others])}" if len(circle) > 1 else ""
        message = f"{quoted(label_of(name))} is worked out from itself{through}. Change one of these formulas."
        raise InputError(message, field=field_of(name)) from None


def _row(recipe: Recipe, name: str, stated: Stated, rows: Mapping[str, Row], pairs: tuple[Pair, ...]) -> Row:
    words = str(recipe.words.get(name, ""))
    match stated:
        case Amount(value, unit):
            return fixed_row(name, value, stated_unit(words, unit))
        case Guess():
            paired = any(name in pair[:2] for pair in pairs)
            return _guessed(recipe.name, name, stated, words, pairs if paired else ())
        case Linked():
            return linked_row(name, stated, words)
    parents = {parent: rows[parent] for parent in stated.payoff.names}
    units = {parent: row.unit for parent, row in parents.items()}
    unit = unit_of(stated.payoff.formula, units)
    clash = clash_in(stated.payoff.formula, units, [parent for parent, row in parents.items() if not row.formula])
    unit = stated_unit(words, Unit(currency=stated.currency) if stated.currency and not unit.currency else unit)
    values = stated.payoff.at({parent: row.values for parent, row in parents.items()})
    low, high = values.min(), values.max()
    if not max(-low, high) < 1e150:
        raise InputError(f"It {why_not_finite(stated.payoff, np.resize(values, ALIGNED_DRAWS), scenarios_of(parents))}")
    if low == high:
        return replace(fixed_row(name, float(low), unit), formula=stated.payoff, text=stated.text, clash=clash)
    return Row(
        name, Simulated.of(values, stated.payoff, parents), unit, values, stated.payoff, text=stated.text, clash=clash
    )


def fixed_row(name: str, value: float, unit: Unit) -> Row:
    return Row(name, Sampled([value]), unit, np.array(value))


def linked_row(name: str, linked: Linked, words: str = "") -> Row:
    _, belief, unit = linked.quantity
    if not belief.proper:
        raise InputError(f"{quoted(linked.source.name)} puts no limits on it yet. Give that analysis data or a prior.")
    values = linked.draws(ALIGNED_DRAWS)
    return Row(name, belief, stated_unit(words, unit), _one_if_equal(values), linked=linked)


@lru_cache(maxsize=MOST_ROWS + 28)
def _guessed(analysis: str, name: str, guess: Guess, words: str, pairs: tuple[Pair, ...]) -> Row:
    scores = paired_scores(analysis, pairs)[name] if pairs else stratified_scores(ALIGNED_DRAWS, analysis, name)
    values = at_scores(guess.belief, scores)
    return Row(name, guess.belief, stated_unit(words, guess.unit), _one_if_equal(values), stated=guess.stated)


def _one_if_equal(values: Array) -> Array:
    return np.array(values[0]) if values.min() == values.max() else values
