"""Inputs for analyses that offer several kinds of observation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from engine.contract.cards import Card
from engine.contract.recipe import Recipe
from engine.contract.roles import UNDECIDED
from engine.contract.settings import Choice
from engine.errors import InputError
from engine.inputs.priors import PriorInput
from engine.inputs.set_aside import are_present, recalled, with_set_aside
from engine.inputs.suggestions import taken_by
from engine.tables.table import Table


@dataclass(frozen=True)
class KindChoice(Choice):
    """Changing the kind keeps what was typed or picked, under the new kind's `roles`. The priors no longer apply.

    A kind that was in use before gets its own columns back.
    """

    roles: Mapping[str, tuple[str, str]]

    def current(self, recipe: Recipe) -> str:
        """The default in place of a wrong value, so that the inputs can still be shown."""
        value = str(recipe.options.get(self.key))
        return value if value in self.choices else next(iter(self.choices))

    def write(self, recipe: Recipe, value: Any) -> Recipe:
        if value == (old := self.current(recipe)):
            return super().write(recipe, value)
        renamed = dict(zip(self.roles[old], self.roles[value], strict=True))
        table = recipe.table
        if table is not None:
            names = tuple(renamed.get(name, name) for name in table.names)
            table = table.changed(names=names) if len(set(names)) == len(names) else table
        changed = replace(super().write(recipe, value), table=table, priors={})
        source = Table() if recipe.data is None else recipe.outline or Table()
        columns = {role: source.column(role).name for role in renamed if source.has(role)} | dict(recipe.columns)
        by_kind = {"outcome", *(role for roles in self.roles.values() for role in roles)}
        own = {role: name for role, name in columns.items() if role in by_kind}
        shared = {role: name for role, name in columns.items() if role not in by_kind}
        earlier = recalled(recipe, f"{self.key} {value}")
        if not (isinstance(earlier, dict) and earlier and are_present(recipe, taken_by(earlier))):
            earlier = {renamed.get(role, role): name for role, name in own.items() if name != UNDECIDED}
        if recipe.data is not None:
            changed = with_set_aside(changed, f"{self.key} {old}", own)
        return replace(changed, columns=shared | earlier)


def prior_card(title: str, prior: PriorInput) -> Card:
    """A prior that most users leave alone: folded away, but always described."""

    def summary(recipe: Recipe) -> str:
        try:
            return prior.describe(prior.read(recipe))
        except InputError:
            return prior.stated(recipe).text or "Not yet complete."

    return Card(title, [prior], summary)
