"""The actions that the user could take, each with its payoff as a formula or in simple parts."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from engine.beliefs.distribution import number_text
from engine.contract.cards import Glance, Input
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.decisions.payoffs import Payoff, payoff_error, read_formula, simple_payoff
from engine.errors import InputError
from engine.formulas.parser import parse_expression, quote_name
from engine.formulas.syntax import Binary, Expression, Name, NumberLiteral, Unary
from engine.inputs.worksheet.editing import WorksheetInput

MOST_ACTIONS = 50
PARTS = {"gain": 0.0, "times": 1.0, "cost": 0.0}  # the payoff is gain × times × the quantity `per` − cost
_PART_NAMES = {"gain": "The gain", "times": "How many", "cost": "The fixed cost"}


def read_payoffs(recipe: Recipe, known: Collection[str]) -> list[Payoff]:
    """`known` are the names that a payoff may use. A simple payoff that names none is about the first."""
    if len(recipe.actions) > MOST_ACTIONS:
        message = f"There are {len(recipe.actions):,} actions, and the most is {MOST_ACTIONS}. Remove some."
        raise InputError(message, field="actions")
    payoffs: dict[str, Payoff] = {}
    for key, stated in recipe.actions.items():
        if not (name := key.strip()):
            raise InputError("An action has no name. Give it one.", field="actions")
        if name in payoffs:
            raise InputError(f'Two actions are called "{name}". Rename one.', field="actions")
        payoffs[name] = _payoff(name, stated, known)
    return list(payoffs.values())


def _payoff(action: str, stated: Any, known: Collection[str]) -> Payoff:
    if isinstance(stated, str) and stated.strip():
        return read_formula(action, stated, known)
    if not isinstance(stated, Mapping):
        return simple_payoff(action, 0, "", -as_number(stated, f'The payoff of "{action}"', f"actions.{action}"), known)
    if unknown := [key for key in stated if key not in (*PARTS, "per")]:
        raise payoff_error(
            action, f'has a part "{unknown[0]}". Give gain, times, per and cost, or a formula in quotes.'
        )
    gain, times, cost = (
        as_number(stated.get(part, default), f'{_PART_NAMES[part]} of "{action}"', f"actions.{action}.{part}")
        for part, default in PARTS.items()
    )
    return simple_payoff(action, gain * times, str(stated.get("per", next(iter(known), ""))), cost, known)


@dataclass(frozen=True)
class ActionsInput(Input):
    """`quantities` maps the names that a payoff may use to their words. Actions are addressed by their place.

    Unless the analysis has cards for the recipe's inputs, they are edited here as `figures`, with their `glances`.
    """

    kind = "actions"
    quantities: Mapping[str, str]
    first_actions: Mapping[str, Any] = field(default_factory=dict)
    figures: WorksheetInput | None = None
    glances: Callable[[], Mapping[str, Glance]] = dict

    @property
    def _first(self) -> str:
        return next(iter(self.quantities), "")

    def parts(self, stated: Any) -> dict[str, Any] | None:
        """None for a formula."""
        return {"per": self._first, **stated} if isinstance(stated, Mapping) else None

    def added(self, recipe: Recipe) -> Recipe:
        """The first action comes with its alternatives: those of the analysis, or else doing nothing."""
        taken = {key.strip() for key in recipe.actions}
        name = next(name for number in count(len(taken) + 1) if (name := f"Action {number}") not in taken)
        first = self.first_actions or {"Go ahead": {"per": self._first}, "Do nothing": {}}
        new = {name: {"per": self._first}} if taken else first
        return replace(recipe, actions={**recipe.actions, **new})

    def removed(self, recipe: Recipe, place: int) -> Recipe:
        return replace(recipe, actions=dict(each for at, each in enumerate(recipe.actions.items()) if at != place))

    def renamed(self, recipe: Recipe, place: int, name: str) -> Recipe:
        """A name that is taken gains spaces, so that both actions are kept until the user settles it."""
        items = list(recipe.actions.items())
        name = name.strip()
        while any(key == name for at, (key, _) in enumerate(items) if at != place):
            name += " "
        items[place] = name, items[place][1]
        return replace(recipe, actions=dict(items))

    def with_formula(self, recipe: Recipe, place: int, text: str) -> Recipe:
        return recipe.with_value("actions", list(recipe.actions)[place], text)

    def with_part(self, recipe: Recipe, place: int, part: str, value: Any) -> Recipe:
        name = list(recipe.actions)[place]
        parts = {**(self.parts(recipe.actions[name]) or {}), part: value}
        return recipe.with_value("actions", name, {key: kept for key, kept in parts.items() if kept is not None})

    def in_form(self, recipe: Recipe, place: int, formula: bool) -> Recipe:
        """With the same payoff in the other form. A formula that has no simple form starts afresh."""
        name = list(recipe.actions)[place]
        parts = self.parts(recipe.actions[name])
        if formula == (parts is None):
            return recipe
        other = self._simplified(str(recipe.actions[name]).strip()) if parts is None else _as_formula(parts)
        return recipe.with_value("actions", name, other)

    def _simplified(self, text: str) -> dict[str, Any]:
        try:
            parts = _parts_of(parse_expression(text, labelled=True))
        except InputError:
            return {}
        return parts if "per" not in parts or parts["per"] in self.quantities else {}


def _literal(formula: Expression) -> float | None:
    match formula:
        case NumberLiteral(value):
            return value
        case Unary(_, NumberLiteral(value)):
            return -value
    return None


def _parts_of(formula: Expression) -> dict[str, Any]:
    """Those of a formula in the shape that `_as_formula` writes, or else none."""
    parts: dict[str, Any] = {}
    if amount := _literal(formula):
        return {"cost": -amount}
    if isinstance(formula, Binary) and formula.operator == "-":
        parts["cost"] = _literal(formula.right)
        formula = formula.left
    match formula:
        case Binary("*", Binary("*", gain, times), Name(per)):
            parts = {"per": per, "gain": _literal(gain), "times": _literal(times), **parts}
        case Binary("*", gain, Name(per)):
            parts = {"per": per, "gain": _literal(gain), **parts}
    return parts if "per" in parts and None not in parts.values() else {}


def _as_formula(parts: Mapping[str, Any]) -> str:
    gain, times, cost = (
        number_text(value, None) if isinstance(value := parts.get(part, default), int | float) else str(value)
        for part, default in PARTS.items()
    )
    if gain == "0":
        return cost[1:] if cost.startswith("-") else "0" if cost == "0" else f"-{cost}"
    factor = gain if times == "1" else f"{gain} * {times}"
    gained = f"{factor} * {written_name(str(parts['per']))}"
    return gained if cost == "0" else f"{gained} - {cost}"


def with_quantities_renamed(actions: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """`names` has the new name of each quantity, by its old one."""
    written = {form: written_name(new) for old, new in names.items() for form in (written_name(old), f"`{old}`")}
    pattern = "|".join(map(re.escape, sorted(written, key=len, reverse=True)))

    def renamed(stated: Any) -> Any:
        if isinstance(stated, str):
            return re.sub(rf"(?<![\w`\[])({pattern})(?![\w`\[(])", lambda found: written[found[0]], stated)
        if isinstance(stated, Mapping) and str(stated.get("per")) in names:
            return {**stated, "per": names[stated["per"]]}
        return stated

    return {action: renamed(stated) if names else stated for action, stated in actions.items()}


def written_name(name: str) -> str:
    """A quantity's name as a payoff must have it."""
    return quote_name(name, labelled=True)
