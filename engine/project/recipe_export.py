"""Writes one analysis as a recipe, with the source rows of its tables in CSV files beside it."""

import os
from dataclasses import fields
from itertools import chain, count
from pathlib import Path
from typing import Any

import tomli_w

from engine.contract.recipe import Recipe
from engine.files import check_outputs, write_file
from engine.project.values import plain
from engine.tables.sources import files_of
from engine.tables.steps.written import write_steps
from engine.tables.table import Table
from engine.tables.writing import to_csv

_WRITTEN_OTHERWISE = ("id", "data", "table", "set_aside")


def export_recipe(recipe: Recipe, path: Path) -> list[Path]:
    """Returns the files that make up the recipe, starting with `path`."""
    own = {field.name: getattr(recipe, field.name) for field in fields(recipe) if field.name not in _WRITTEN_OTHERWISE}
    keys = {key: value for key, value in plain(own).items() if value}
    beside: dict[Path, bytes] = {}
    if recipe.data is not None:
        keys |= _table_keys(recipe.data, path, beside)
        check_outputs([path], files_of(recipe.data))
    elif recipe.table is not None:
        keys.pop("select", None)  # left from a table no longer in use, and not meant for these rows
        keys["table"] = recipe.table.to_columns()
    for data_path, contents in beside.items():
        if not data_path.exists():
            write_file(data_path, contents)
    write_file(path, tomli_w.dumps(_without_nulls(keys), multiline_strings=True).encode("utf-8", "replace"))
    return [path, *beside]


def _table_keys(table: Table, recipe_path: Path, beside: dict[Path, bytes]) -> dict[str, Any]:
    """The keys that read its source rows and replay its steps. Its CSV, and any that it joins, go into `beside`."""
    csv = to_csv(table)
    path = _data_path(recipe_path, csv.data, beside)
    beside[path] = csv.data
    steps = write_steps(table.steps, lambda joined: _table_keys(joined, recipe_path, beside))
    shaping = {"display": plain(dict(table.settings)), "steps": steps}
    return {"data": path.name, **plain(csv.reading), **{key: value for key, value in shaping.items() if value}}


def _data_path(recipe_path: Path, contents: bytes, taken: dict[Path, bytes]) -> Path:
    """Nobody was asked about this name, so it never replaces a file that holds anything else."""
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (recipe_path.with_name(f"{recipe_path.stem}-data{ending}.csv") for ending in endings)
    return next(path for path in paths if taken.get(path, contents) == contents and _is_free(path, contents))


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
