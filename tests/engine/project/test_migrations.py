import copy
import json
import zipfile
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.project import migrations
from engine.project.archive import read_archive
from engine.project.migrations import FORMAT, MIGRATIONS, Manifest
from engine.project.packing import manifest_of
from engine.project.project_file import read_project, write_project
from engine.project.recovery import Recovery, Work
from tests.engine.project.samples import full_recipe, project_of


def fixture_of(number):
    return Path(__file__).with_name(f"format-{number}.priorwise")


def manifest_in(path):
    with read_archive(path) as members:
        return manifest_of(members)


def test_every_earlier_format_has_a_step():
    assert sorted(MIGRATIONS) == list(range(1, FORMAT))


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_has_a_saved_project_that_still_opens(number):
    assert fixture_of(number).exists(), "Save a project in the new format under this name, and never write it again."
    manifest = manifest_in(fixture_of(number))
    assert manifest.index["format"] == number
    assert len(read_project(fixture_of(number)).document.recipes) == len(manifest.index["analyses"]) > 0
    if number < FORMAT:
        before = copy.deepcopy(manifest)
        assert MIGRATIONS[number](manifest) == MIGRATIONS[number](manifest)
        assert manifest == before, "A step must not change what it is given."


@pytest.fixture
def later_version(monkeypatch):
    """Makes this a version of Priorwise that has these further steps."""

    def become(*steps):
        monkeypatch.setattr(migrations, "MIGRATIONS", {**MIGRATIONS, **dict(enumerate(steps, FORMAT))})
        monkeypatch.setattr(migrations, "FORMAT", FORMAT + len(steps))

    return become


@pytest.fixture
def path(tmp_path):
    write_project(project_of(full_recipe()), tmp_path / "old.priorwise")
    return tmp_path / "old.priorwise"


def marking(mark):
    """A step that adds to the name of each analysis and each table, with the format that it was given."""

    def step(manifest):
        ending = f" {mark}{manifest.index['format'] - FORMAT}"
        analyses = [entry | {"name": entry["name"] + ending} for entry in manifest.index["analyses"]]
        parts = {name: about | {"name": about["name"] + ending} for name, about in manifest.parts.items()}
        return Manifest(manifest.index | {"analyses": analyses}, parts)

    return step


def test_steps_change_the_index_and_the_parts_in_order_and_leave_the_file_alone(path, later_version):
    before = path.read_bytes()
    later_version(marking("a"), marking("b"))
    (recipe,) = read_project(path).document.recipes
    assert recipe.name == f"{full_recipe().name} a0 b1"
    assert recipe.data.name == "visits a0 b1"
    assert recipe.data.to_columns() == full_recipe().data.to_columns()
    assert path.read_bytes() == before


def test_a_project_takes_only_the_steps_after_its_own_format(path, later_version):
    later_version(marking("a"))
    write_project(read_project(path), path)
    assert manifest_in(path).index["format"] == FORMAT + 1
    later_version(marking("a"), marking("b"))
    assert read_project(path).document.recipes[0].data.name == "visits a0 b1"


def test_work_autosaved_before_an_upgrade_is_migrated_too(later_version, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIORWISE_HOME", str(tmp_path))
    recovery = Recovery()
    recovery.write(Work(project_of(full_recipe())))
    later_version(marking("a"))
    assert recovery.read().project.document.recipes[0].data.name == "visits a0"
    recovery.discard()


@pytest.mark.parametrize("written", [0, -1, 0.5, True, "1", None])
def test_a_format_that_never_was_is_damage(tmp_path, written):
    with zipfile.ZipFile(tmp_path / "odd.priorwise", "w") as archive:
        archive.writestr("project.json", json.dumps({"format": written, "tables": [], "analyses": []}))
    with pytest.raises(InputError, match="damaged"):
        read_project(tmp_path / "odd.priorwise")


@pytest.mark.parametrize("step", [lambda given: given.index["absent"], lambda given: given.index["tables"].items()])
def test_values_that_a_step_cannot_use_are_damage(path, later_version, step):
    later_version(step)
    with pytest.raises(InputError, match="damaged"):
        read_project(path)
