"""Writes one analysis as a recipe, with its table in a CSV file beside it."""

import os
from dataclasses import fields
from itertools import chain, count
from pathlib import Path
from typing import Any

import tomli_w

from engine.contract.recipe import Recipe
from engine.files import write_file
from engine.project.values import plain
from engine.tables.writing import to_csv

_WRITTEN_OTHERWISE = ("id", "data", "table")


def export_recipe(recipe: Recipe, path: Path) -> list[Path]:
    """Returns the files that make up the recipe, starting with `path`."""
    own = {field.name: getattr(recipe, field.name) for field in fields(recipe) if field.name not in _WRITTEN_OTHERWISE}
    keys = {key: value for key, value in plain(own).items() if value}
    files = [path]
    if recipe.data is not None:
        csv = to_csv(recipe.data)
        files.append(_data_path(path, csv.data))
        write_file(files[-1], csv.data)
        keys |= {"data": files[-1].name, **plain(csv.reading)}
    elif recipe.table is not None:
        keys.pop("select", None)  # left from a table no longer in use, and not meant for these rows
        keys["table"] = recipe.table.to_columns()
    write_file(path, tomli_w.dumps(_without_nulls(keys), multiline_strings=True).encode("utf-8", "replace"))
    return files


def _data_path(recipe_path: Path, contents: bytes) -> Path:
    """Nobody was asked about this name, so it never replaces a file that holds anything else."""
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (recipe_path.with_name(f"{recipe_path.stem}-data{ending}.csv") for ending in endings)
    return next(path for path in paths if _is_free(path, contents))


def _is_free(path: Path, contents: bytes) -> bool:
    try:
        return path.stat().st_size == len(contents) and path.read_bytes() == contents
    except OSError:
        return not os.path.lexists(path)


def _without_nulls(value: Any) -> Any:
    """TOML has none: a key is left out, and a place in a list is an empty text."""
    if isinstance(value, dict):
        return {str(key): _without_nulls(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list | tuple):
        return ["" if inner is None else _without_nulls(inner) for inner in value]
    return value
