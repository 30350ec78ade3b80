"""The worked examples that ship with Priorwise, and the starting point of a new analysis."""

from dataclasses import replace
from pathlib import Path

import resources
from engine.contract.recipe import Recipe
from engine.project.recipe_file import read_recipe
from engine.running.catalogue import analysis_names

_FOLDER = Path(resources.__file__).parent
_COMMON = ("rate", "compare", "measurement", "counts", "hypotheses", "regression")
_RARER = (
    "experiment",
    "estimate",
    "tracking",
    "impact",
    "categories",
    "waiting",
    "changepoint",
    "ranking",
    "studies",
    "joint",
    "network",
    "effect",
    "survival",
    "clusters",
)
_LINKED_INTO = ("estimate", "rate", "counts", "measurement")


def example_names() -> list[str]:
    return sorted(path.stem for path in (_FOLDER / "examples").glob("*.toml"))


def example(name: str) -> Recipe:
    """Rows from a file beside it become the user's own, with no tie to where Priorwise is installed."""
    recipe = read_recipe(_FOLDER / "examples" / f"{name}.toml", bytes.decode)  # known to be UTF-8
    if recipe.data is None or recipe.data.source is None:
        return recipe
    return replace(recipe, data=replace(recipe.data, name=recipe.name, source=None))


def starter(analysis: str) -> Recipe:
    """An analysis with no observations yet, which already has something to show."""
    return read_recipe(_FOLDER / "starters" / f"{analysis}.toml", bytes.decode)


def starters_for_links() -> list[Recipe]:
    """The new analyses that are offered as a home for a linked quantity. No made-up figure stands beside it."""
    starters = (starter(name) for name in _LINKED_INTO if name in analysis_names())
    return [replace(each, inputs={"Result": "="}) if each.inputs else each for each in starters]


def question_order() -> tuple[list[str], list[str]]:
    """The analyses of the six commonest questions, and all the others."""
    names = [*(name for name in (*_COMMON, *_RARER) if name in analysis_names()), *analysis_names()]
    ordered = list(dict.fromkeys(names))
    return ordered[: len(_COMMON)], ordered[len(_COMMON) :]
