"""Columns of numbers that are codes, such as a shop's number, and that an analysis is to read as labels."""

from engine.contract.recipe import Recipe
from engine.contract.settings import LabelsSetting
from engine.tables.column import Column
from engine.tables.notation import Kind, folded

AS_LABELS = LabelsSetting(
    "as_labels",
    "Treat as labels",
    tip="Each different number then has an effect of its own, as suits a code such as a shop's number.",
)


def kind_as_read(column: Column, recipe: Recipe) -> Kind:
    """The column's own kind, unless the recipe says that its numbers are labels."""
    stated = map(folded, AS_LABELS.read(recipe) or ())
    return "text" if column.kind == "number" and folded(column.name) in stated else column.kind
