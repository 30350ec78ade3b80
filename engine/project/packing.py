"""A project as the members of an archive: an index in JSON, and a part for each table and each set of draws.

Every field of `Recipe` that is not derived is stored under its own name, so renaming one changes the format.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from engine import VERSION
from engine.contract.recipe import DERIVED, Recipe
from engine.errors import InputError
from engine.mcmc.snapshot import Snapshot
from engine.project import migrations
from engine.project.archive import Member
from engine.project.document import Document
from engine.project.linking import linked
from engine.project.migrations import Manifest, migrated
from engine.project.project import Project
from engine.project.stored_tables import restored_path, restored_table, stored_path, stored_table
from engine.project.values import from_json, plain, to_json
from engine.running.catalogue import analysis_names
from engine.running.finished import Finished
from engine.tables.table import Table

INDEX = "project.json"
_ABOUT = "/about.json"
_DRAWS = "draws"
_STORED = {field.name: field.type for field in fields(Recipe) if field.name not in DERIVED}

Part = Table | Snapshot


class _Index(msgspec.Struct):
    tables: list[str]
    analyses: list[dict[str, Any]]
    selected: str | None = None


class _Run(msgspec.Struct):
    """What is said of a run, beside the sampler's settings, which check themselves."""

    state: Literal["done"]
    method: str
    names: list[str]
    discrete: list[str]
    problems: list[str]
    target: int
    progress: float
    sampling_cpu: float = 0.0


class Parts:
    """Names each table and run, once however often it is used. `earlier` parts keep their names."""

    def __init__(self, labels: Iterator[object], earlier: Mapping[str, Part] | None = None) -> None:
        self.named: dict[str, Part] = {}
        self._labels = labels
        self._names = {id(part): name for name, part in (earlier or {}).items()}

    def name(self, part: Part) -> str:
        if id(part) not in self._names:
            self._names[id(part)] = f"{'table' if isinstance(part, Table) else _DRAWS}{next(self._labels)}"
        self.named[self._names[id(part)]] = part
        for joined in part.joined if isinstance(part, Table) else ():
            self.name(joined)
        return self._names[id(part)]


def index_of(project: Project, parts: Parts, folder: Path | None = None) -> dict[str, Any]:
    tables = [parts.name(table) for table in project.document.tables]
    analyses = [_entry(recipe, project.run_of(recipe), parts, folder) for recipe in project.document.recipes]
    index = _Index(tables, analyses, project.selected)
    return {"format": migrations.FORMAT, "saved_by": VERSION, **msgspec.structs.asdict(index)}


def _entry(recipe: Recipe, run: Snapshot | None, parts: Parts, folder: Path | None) -> dict[str, Any]:
    values = {name: getattr(recipe, name) for name in _STORED} | {_DRAWS: run}
    values["nodes_file"] = recipe.nodes_file and stored_path(Path(recipe.nodes_file), folder)
    return {
        key: parts.name(value) if isinstance(value, Part) else to_json(plain(value))
        for key, value in values.items()
        if value is not None
    }


def members_of(name: str, parts: Parts, folder: Path | None = None) -> Iterator[Member]:
    """`folder` is that of the project's file. An autosave has none."""
    part = parts.named[name]
    about, arrays = stored_table(part, parts.name, folder) if isinstance(part, Table) else part.to_arrays()
    yield name + _ABOUT, to_json(about)
    yield from ((f"{name}/{key}.npy", array) for key, array in arrays.items())


def manifest_of(members: Mapping[str, Any]) -> Manifest:
    parts = {name.removesuffix(_ABOUT): members[name] for name in members if name.endswith(_ABOUT)}
    return Manifest(members[INDEX], parts)


def unpack(members: Mapping[str, Any], file_name: str, folder: Path | None = None) -> Project:
    """Damage raises the errors that `read_archive` reports."""
    _refuse_newer(members[INDEX]["format"] > migrations.FORMAT, file_name)
    manifest = migrated(manifest_of(members))
    index = msgspec.convert(manifest.index, _Index)
    read = _part_reader(manifest, members)

    @cache
    def table(name: str) -> Table:
        return restored_table(*read(name), table, folder)

    run = cache(lambda name: _finished_run(*read(name)))
    recipes = {}
    runs = {}
    for entry in index.analyses:
        recipe = _recipe({key: value for key, value in entry.items() if key != _DRAWS}, table, file_name)
        if recipe.nodes_file:
            recipe = replace(recipe, nodes_file=str(restored_path(recipe.nodes_file, folder)))
        if recipe.id in recipes:
            raise ValueError("two analyses have one id")
        recipes[recipe.id] = recipe
        if _DRAWS in entry:
            runs[recipe.id] = run(entry[_DRAWS])
    document = Document(linked(list(recipes.values())), tuple(map(table, index.tables)))
    finished = {recipe.id: Finished(recipe, runs[recipe.id]) for recipe in document.recipes if recipe.id in runs}
    return Project(document, index.selected, finished)


def _refuse_newer(newer: bool, file_name: str) -> None:
    if newer:
        raise InputError(
            f'"{file_name}" was saved by a newer version of Priorwise than this one ({VERSION}). '
            "It has not been changed. Install the latest version to open it."
        )


def _part_reader(manifest: Manifest, members: Mapping[str, Any]) -> Callable[[str], tuple[Any, dict[str, Any]]]:
    arrays = defaultdict(list)
    for member in members:
        if member.endswith(".npy"):
            part, _, key = member.removesuffix(".npy").partition("/")
            arrays[part].append(key)

    def read(name: str) -> tuple[Any, dict[str, Any]]:
        return from_json(manifest.parts[name]), {key: members[f"{name}/{key}.npy"] for key in arrays[name]}

    return read


def _recipe(entry: dict[str, Any], table: Callable[[str], Table], file_name: str) -> Recipe:
    _refuse_newer(not entry.keys() <= _STORED.keys(), file_name)
    values: dict[str, Any] = {
        key: table(value) if _STORED[key] == Table | None else msgspec.convert(from_json(value), _STORED[key])
        for key, value in entry.items()
    }
    _refuse_newer(values["analysis"] not in analysis_names(), file_name)
    return Recipe(**values)


def _finished_run(facts: Any, arrays: dict[str, Any]) -> Snapshot:
    msgspec.convert(facts, _Run)
    run = Snapshot.from_arrays(facts, arrays)
    if run.table is None or run.count < run.settings.draws:
        raise ValueError("the draws are not those of a finished run")
    return run
