"""Writes one analysis as a recipe, with the source rows of its tables and the recipes that it rests on beside it."""

import os
from dataclasses import fields
from itertools import chain, count
from pathlib import Path
from typing import Any

import tomli_w

from engine.contract.links import Link, with_links
from engine.contract.recipe import DERIVED, Recipe
from engine.files import check_outputs, write_file
from engine.project.document import Document
from engine.project.values import plain
from engine.tables.steps.written import write_steps
from engine.tables.table import Table
from engine.tables.writing import to_csv

_WRITTEN_OTHERWISE = ("id", "data", "table", "set_aside", "nodes_file", *DERIVED)
_ORDERED = ("nodes", "inputs", "actions")


def export_recipe(recipe: Recipe, path: Path) -> list[Path]:
    """Returns the files that make up the recipe, starting with `path`."""
    check_outputs([path], Document().with_recipe(recipe).input_files())
    beside: dict[Path, bytes] = {}
    text = _text(recipe, path, beside, {})
    for other, contents in beside.items():
        if not other.exists():
            write_file(other, contents)
    write_file(path, text)
    return [path, *beside]


def _text(recipe: Recipe, path: Path, beside: dict[Path, bytes], names: dict[str, str]) -> bytes:
    """The files that it needs go into `beside`. `names` has the file of each source that is there already."""

    def to_file(link: Link) -> Link:
        if not link.live or link.source not in recipe.sources:
            return link
        if link.source not in names:
            contents = _text(recipe.sources[link.source], path, beside, names)
            names[link.source] = _put_beside(path, "source", ".toml", contents, beside)
        return link.with_parts(source=names[link.source])

    recipe = with_links(recipe, to_file)
    own = {field.name: getattr(recipe, field.name) for field in fields(recipe) if field.name not in _WRITTEN_OTHERWISE}
    keys = {key: value for key, value in plain(own).items() if value}
    if recipe.data is not None:
        keys |= _table_keys(recipe.data, path, beside)
    elif recipe.table is not None:
        keys.pop("select", None)  # left from a table no longer in use, and not meant for these rows
        keys["table"] = recipe.table.to_columns()
    keys = _without_nulls(keys)
    ordered = [_in_order(section, keys.pop(section)) for section in _ORDERED if section in keys]
    return "\n".join([tomli_w.dumps(keys, multiline_strings=True), *ordered]).encode("utf-8", "replace")


def _in_order(section: str, rows: dict[str, Any]) -> str:
    """A row that is a table is written on one line, since the writer would move it below all the others."""
    return "\n".join([f"[{section}]", *(_inline(key, value) for key, value in rows.items()), ""])


def _inline(key: str, value: Any) -> str:
    start = tomli_w.dumps({key: 0}).removesuffix("0\n")
    return start + _inline_value(value)


def _inline_value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_inline(key, inner) for key, inner in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline_value, value))}]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").strip()


def _table_keys(table: Table, recipe_path: Path, beside: dict[Path, bytes]) -> dict[str, Any]:
    """The keys that read its source rows and replay its steps. Its CSV, and any that it joins, go into `beside`."""
    csv = to_csv(table)
    name = _put_beside(recipe_path, "data", ".csv", csv.data, beside)
    steps = write_steps(table.steps, lambda joined: _table_keys(joined, recipe_path, beside))
    shaping = {"display": plain(dict(table.settings)), "steps": steps}
    return {"data": name, **plain(csv.reading), **{key: value for key, value in shaping.items() if value}}


def _put_beside(recipe_path: Path, word: str, suffix: str, contents: bytes, beside: dict[Path, bytes]) -> str:
    """The file's name. Nobody was asked about it, so it never replaces a file that holds anything else."""
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (recipe_path.with_name(f"{recipe_path.stem}-{word}{ending}{suffix}") for ending in endings)
    path = next(path for path in paths if beside.get(path, contents) == contents and _is_free(path, contents))
    beside[path] = contents
    return path.name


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
