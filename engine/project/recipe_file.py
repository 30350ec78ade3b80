"""Reads a recipe from its TOML file."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from engine.contract.analysis import Analysis
from engine.contract.recipe import Recipe
from engine.errors import InputError, blaming, cannot_open, suggestion
from engine.figures.retouching import Retouching
from engine.project.linked_files import LinkedFiles
from engine.running.catalogue import analysis_named
from engine.running.sharing import observations_input
from engine.tables.decoding import text_of
from engine.tables.selection import ALL_ROWS, Selection
from engine.tables.settings import ColumnSettings
from engine.tables.table import Table

LARGEST_RECIPE = 50_000_000  # bytes
DEEPEST_VALUE = 20
NETWORK_SUFFIXES = (".bif", ".net")  # such a file opens as a recipe of its own


class _Written(msgspec.Struct):
    """A recipe's own keys. Those that say how to read `data` stand beside them."""

    analysis: str
    name: str = ""
    notes: str = ""
    data: str | list[str] = ""
    steps: list[dict[str, Any]] = []
    display: dict[str, ColumnSettings] = {}
    table: dict[str, list[Any]] = {}
    select: Selection = ALL_ROWS
    columns: dict[str, str | list[str]] = {}
    priors: dict[str, Any] = {}
    options: dict[str, Any] = {}
    words: dict[str, str] = {}
    actions: dict[str, Any] = {}
    inputs: dict[str, Any] = {}
    nodes: dict[str, Any] = {}
    network: str = ""
    figures: tuple[Retouching, ...] = ()


class _Lookup(msgspec.Struct):
    """The table of a join, with the same keys beside it."""

    data: str | list[str]
    display: dict[str, ColumnSettings] = {}


def read_recipe(path: Path, decode: Callable[[bytes], str] = text_of) -> Recipe:
    """With the recipes that it is linked to as its `sources`."""
    return recipe_files(decode).read(path)


def recipe_files(decode: Callable[[bytes], str] = text_of) -> LinkedFiles:
    return LinkedFiles(partial(_read_alone, decode=decode))


def _read_alone(path: Path, decode: Callable[[bytes], str]) -> Recipe:
    is_network = path.suffix.lower() in NETWORK_SUFFIXES
    keys = {"analysis": "network", "network": path.name} if is_network else _read_toml(path, decode)
    _check_depth(keys, path)
    _check_lists(keys.get("table"))
    try:
        written = msgspec.convert(keys, _Written)
        analysis = analysis_named(written.analysis)  # any other mistake can be shown and corrected in the window
        _check_sections(keys, analysis)
        data = _read_data(path.parent, written.data, keys, _Written.__struct_fields__)
    except msgspec.ValidationError as error:
        raise InputError(
            f'"{path.name}" is not a usable recipe. {error}. Correct that key.'.replace("$.", "")
        ) from error
    if data is not None and written.table:
        raise InputError(f'"{path.name}" has both `data` and a [table]. Remove one of them.', field="data")
    name = written.name or path.stem
    with blaming("table"):
        table = Table.from_columns(written.table) if written.table else None
    sections = written.columns, written.priors, written.options, written.words
    recipe = Recipe(written.analysis, name, data, table, *sections, select=written.select, inputs=written.inputs)
    if written.nodes or written.network:
        recipe = _with_nodes(recipe, written, path)
    if table is not None and (written.steps or written.display or not _entered_by_hand(recipe)):
        recipe = replace(recipe, table=None, data=Table.from_columns(written.table, name))
    return replace(
        recipe,
        data=_shaped(recipe.data, written, path.parent),
        notes=written.notes,
        actions=written.actions,
        figures=written.figures,
    )


def _with_nodes(recipe: Recipe, written: _Written, path: Path) -> Recipe:
    """Those of a file are copied in, so that they can be edited and saved like any others."""
    if analysis_named(recipe.analysis).canvas is None:
        raise InputError(f'The analysis "{recipe.analysis}" has no network. Remove it, or use analysis = "network".')
    if not written.network:
        return replace(recipe, nodes=written.nodes)
    if written.nodes:
        raise InputError(f'"{path.name}" has both `network` and [nodes]. Remove one of them.')
    from engine.analyses.network.formats.files import read_nodes  # most recipes have none

    file = path.parent / written.network
    return replace(recipe, nodes=read_nodes(file), nodes_file=str(file.resolve()))


def _read_toml(path: Path, decode: Callable[[bytes], str]) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_RECIPE:
            raise InputError(f'"{path.name}" is over {LARGEST_RECIPE // 10**6} MB. Move its table to a data file.')
        return tomllib.loads(decode(path.read_bytes()))
    except OSError as error:
        raise cannot_open(path, error) from error
    except RecursionError as error:
        raise _too_deep(path) from error
    except ValueError as error:
        raise InputError(f'"{path.name}" is not a recipe in valid TOML: {error}. Correct it there.') from error


def _check_depth(keys: dict[str, Any], path: Path) -> None:
    level: list[Any] = [keys]
    for _ in range(DEEPEST_VALUE + 1):
        values = (value for nest in level for value in (nest.values() if isinstance(nest, dict) else nest))
        level = [value for value in values if isinstance(value, dict | list)]
    if level:
        raise _too_deep(path)


def _too_deep(path: Path) -> InputError:
    return InputError(f'"{path.name}" has values nested more than {DEEPEST_VALUE} deep. Check its brackets.')


def _check_lists(table: object) -> None:
    for name, cells in table.items() if isinstance(table, dict) else ():
        if not isinstance(cells, list):
            raise InputError(f'The [table] needs a list of cells for "{name}". Write it like {name} = [7, 3].')


def _check_sections(keys: dict[str, Any], analysis: Analysis[Any, Any]) -> None:
    """For a key that has lost the heading above it."""
    options = [setting.key for setting in analysis.all_settings]
    for section, known in (("options", options), ("priors", analysis.priors)):
        for key in keys.keys() & set(known):
            raise InputError(f'"{key}" stands outside its section. Move it below a line [{section}].')


def _read_data(folder: Path, data: str | list[str], keys: dict[str, Any], known: Sequence[str]) -> Table | None:
    """`keys` stand beside `data`. Those that are not `known` say how to read it."""
    others = {key: value for key, value in keys.items() if key not in known}
    if not data and not others:
        return None
    from engine.tables.reading import Reading, read_table  # not needed for the first plot
    from engine.tables.sources import is_pattern, read_files

    for key in others:
        if key not in Reading.__struct_fields__:
            raise InputError(f'A recipe has no key "{key}". {suggestion(key, (*known, *Reading.__struct_fields__))}')
    if not data:
        return None
    reading = msgspec.convert(others, Reading)
    with blaming("data"):
        if isinstance(data, str) and not is_pattern(folder / data):
            return read_table(folder / data, reading)
        return read_files([folder / each for each in ([data] if isinstance(data, str) else data)], reading)


def _shaped(table: Table | None, written: _Written, folder: Path) -> Table | None:
    """With its steps and the settings of its columns. A step that fails says so when the analysis is run."""
    if not written.steps and not written.display:
        return table
    if table is None:
        raise InputError('[[steps]] and [display] need a table. Name a file, as in data = "sales.csv".', field="data")
    from engine.tables.steps.written import read_steps  # most recipes have none

    def joined(keys: dict[str, Any]) -> Table:
        lookup = msgspec.convert(keys, _Lookup)
        other = _read_data(folder, lookup.data, keys, _Lookup.__struct_fields__)
        if other is None:
            raise InputError('A join needs a file. Name one, as in data = "users.csv".', field="steps")
        sheet = keys.get("sheet")
        return replace(other, name=f"{other.name}, {sheet}" if sheet else other.name, settings=lookup.display)

    return replace(table, steps=read_steps(written.steps, joined), settings=written.display)


def _entered_by_hand(recipe: Recipe) -> bool:
    if recipe.select != ALL_ROWS:
        return False
    given = observations_input(recipe)
    return given is None or given.entered_by_hand(recipe)
