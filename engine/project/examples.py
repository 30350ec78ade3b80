"""The worked examples that ship with Priorwise, and the starting point of a new analysis."""

from pathlib import Path

import resources
from engine.analyses.contract.recipe import Recipe
from engine.project.recipe_file import read_recipe

_FOLDER = Path(resources.__file__).parent


def example_names() -> list[str]:
    return sorted(path.stem for path in (_FOLDER / "examples").glob("*.toml"))


def example(name: str) -> Recipe:
    return read_recipe(_FOLDER / "examples" / f"{name}.toml")


def starter(analysis: str) -> Recipe:
    """An analysis with no observations yet, which already has something to show."""
    return read_recipe(_FOLDER / "starters" / f"{analysis}.toml")
