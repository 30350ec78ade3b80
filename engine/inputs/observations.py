"""The input that holds the observations: entered by hand, or read from the columns of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import LOG_COLUMNS, names_in
from engine.contract.settings import Choice
from engine.inputs.as_labels import AS_LABELS
from engine.inputs.entries import Entry
from engine.inputs.log import LogInput
from engine.inputs.role import Role
from engine.inputs.set_aside import (
    recalled,
    recalled_columns,
    with_recalled_labels,
    with_role_set_aside,
    with_set_aside,
)
from engine.inputs.suggestions import is_open, open_value, suggest_among, suggest_columns
from engine.tables.selection import ALL_ROWS
from engine.tables.table import Table

DATE = Role(
    "date",
    "Date",
    ("date",),
    optional=True,
    automatic="Automatic checks for drift by the table's only column of dates. Choose a column to order History by it.",
)
_LAYOUT = "layout"  # among what is set aside


class Layout(NamedTuple):
    """One way for a table to hold the observations."""

    label: str
    roles: Sequence[Role]


def likeliest_layout(layouts: Sequence[Layout], recipe: Recipe) -> Layout:
    """The layout of which the recipe names most, or failing that the table holds most."""
    table = recipe.outline

    def fit(layout: Layout) -> tuple[int, int]:
        named = sum(role.key in recipe.columns for role in layout.roles)
        return named, sum(table is not None and table.has(role.key) for role in layout.roles)

    return max(layouts, key=fit)


@dataclass(frozen=True)
class ObservationsInput(Input):
    """With no `layouts`, any table will do and its columns are used by name."""

    kind = "observations"
    entries: Sequence[Entry] = ()
    layouts: Sequence[Layout] = ()
    log: LogInput | None = None  # shows the hand entries row by row
    kinds: Choice | None = None  # chooses among kinds of observation, each with layouts of its own
    evident: Callable[[Table], Sequence[tuple[str, dict[str, str]]]] | None = None  # in place of `evident_kinds`

    def entered_by_hand(self, recipe: Recipe) -> bool:
        """Whether the entries can show the recipe's own table as it is."""
        known = {*LOG_COLUMNS, *(role for entry in self.entries for role in entry.roles)}
        return bool(self.entries) and not recipe.columns and set(recipe.table.names if recipe.table else ()) <= known

    def entry_in_use(self, recipe: Recipe) -> int:
        """The place of the entry that shows most of the recipe's own table."""
        names = set(recipe.table.names if recipe.table else ())
        shown = [len(names.intersection(entry.roles)) for entry in self.entries]
        return shown.index(max(shown)) if shown else 0

    def layout(self, recipe: Recipe) -> Layout:
        return likeliest_layout(self.layouts, recipe)

    def attach(self, recipe: Recipe, table: Table | None, layout: Layout | None = None) -> Recipe:
        """Reads from `table` instead. None goes back to the hand entries.

        Each role gets the column that the user chose for it before, or one that clearly fits, or is left open.
        """
        select = recipe.select if table is recipe.data else ALL_ROWS
        recipe = replace(self.set_aside(recipe), data=table, select=select)
        if recipe.outline is None or table is None or not self.layouts:
            return recipe
        layouts = [layout] if layout else self._recalled_layouts(recipe)
        choices = [each.roles for each in layouts]
        columns = suggest_among(choices, recipe.outline, [recalled_columns(recipe, roles) for roles in choices])
        recipe = replace(recipe, columns=columns)
        return with_recalled_labels(recipe, self.layout(recipe).roles)

    def _recalled_layouts(self, recipe: Recipe) -> Sequence[Layout]:
        """The one that the user had left the table in, or else all."""
        assert recipe.data is not None
        kept = recalled(recipe, _LAYOUT)
        return [each for each in self.layouts if kept == [recipe.data.id, *_needed_keys(each)]] or self.layouts

    def set_aside(self, recipe: Recipe) -> Recipe:
        """With no columns in use, but the user's choice of them kept. Call it before changing the kind or the tally."""
        stale = {role.success_option for each in self.layouts for role in each.roles}
        table = recipe.outline
        if (
            recipe.data is not None
            and table is not None
            and self.layouts
            and (recipe.columns or stale & {*recipe.options})
        ):
            layout = self.layout(recipe)
            unasked = suggest_columns(layout.roles, table)
            for role in layout.roles:
                if not is_open(role, recipe.columns):
                    recipe = with_role_set_aside(recipe, role, unasked)
            usual = suggest_among([each.roles for each in self.layouts], table, [{}] * len(self.layouts))
            chosen = recipe.columns != usual
            recipe = with_set_aside(recipe, _LAYOUT, [table.id, *_needed_keys(layout)] if chosen else None)
        options = {key: value for key, value in recipe.options.items() if key not in stale}
        return replace(recipe, columns={}, options=options)

    def choose(self, recipe: Recipe, role: Role, names: str | list[str] | None) -> Recipe:
        """With a role's column chosen, which may leave only one for a role that is open. None leaves it unstated.

        A column that gets a role of its own leaves the lists that it was in, such as the predictors.
        """
        if names == recipe.columns.get(role.key):
            return recipe
        roles = self.layout(recipe).roles
        asking = any(is_open(each, recipe.columns) for each in roles)
        recipe = recipe.with_value("columns", role.key, names)
        recipe = recipe.with_value("options", role.success_option, _evident_label(recipe, role, names))
        for other in roles:
            members = names_in(recipe.columns.get(other.key))
            if other.several and other.key != role.key and (moved := set(members).intersection(names_in(names))):
                recipe = recipe.with_value("columns", other.key, [name for name in members if name not in moved])
        if not asking or recipe.outline is None:
            return recipe
        return replace(recipe, columns={**recipe.columns, **suggest_columns(roles, recipe.outline, recipe.columns)})

    def switch_type(self, recipe: Recipe, role: Role, name: str) -> Recipe:
        """With a column of numbers read as labels, which also chooses it, or else as numbers again."""
        before = AS_LABELS.read(recipe) or ()
        if name in before:
            return AS_LABELS.write(recipe, [other for other in before if other != name] or None)
        chosen = dict.fromkeys([*names_in(recipe.columns.get(role.key)), name])
        return AS_LABELS.write(self.choose(recipe, role, list(chosen)), [*before, name])

    def choose_labels(self, recipe: Recipe, role: Role, labels: Sequence[str]) -> Recipe:
        """Those of a yes/no role's column that are its yes."""
        return recipe.with_value("options", role.success_option, labels[0] if len(labels) == 1 else [*labels] or None)

    def reopen(self, recipe: Recipe, role: Role) -> Recipe:
        return recipe.with_value("columns", role.key, open_value(role)).with_value("options", role.success_option, None)


def _evident_label(recipe: Recipe, role: Role, name: object) -> str | None:
    """A row has ended where "censored" or "active" says no."""
    table = recipe.outline
    if not isinstance(name, str) or table is None or not table.has(name) or not role.is_reversed_by(name):
        return None
    return "no" if table.contents[table.index(name)].likely_kind() == "yes_no" else None


def _needed_keys(layout: Layout) -> list[str]:
    return [role.key for role in layout.roles if not role.optional]
