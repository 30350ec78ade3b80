"""However a recipe or a project is damaged, it gives a result or a message, and never a traceback."""

import copy
import json
import tomllib
import zipfile
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.project.opening import open_file
from engine.project.project_file import read_project
from engine.project.recipe_export import export_recipe
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.running.steps import check_settings
from tests.engine.project.samples import full_recipe

FORMAT_1 = Path(__file__).with_name("format-1.priorwise")
ODD = st.sampled_from(["", "x", "a\0b", -1, 0, 1.5, 10**30, True, [], [[]], ["x", 1], {}, {"x": {}}])
PLACES = st.integers(0, 10**6)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    export_recipe(full_recipe(), folder / "data.toml")
    export_recipe(replace(full_recipe(), data=None, columns={}), folder / "inline.toml")
    return folder


def slots(value):
    """Every container and key in a nest of dicts and lists."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def spoil(nest, place, odd):
    found = list(slots(nest))
    container, key = found[place % len(found)]
    if odd is None:
        del container[key]
    else:
        container[key] = copy.deepcopy(odd)
    return nest


def use(path):
    """As far as the window and the commands would, short of sampling."""
    with suppress(InputError):
        project = open_file(path).project
        for recipe in project.document.recipes:
            with suppress(InputError):
                analysis_named(recipe.analysis).cards(recipe)
                check_settings(recipe)
                if recipe.analysis != "custom" or project.run_of(recipe):
                    compute(recipe, finished=project.finished)


@settings(max_examples=150)
@given(st.sampled_from(["data", "inline"]), PLACES, ODD | st.sampled_from([None, float("nan"), date(2026, 2, 1)]))
def test_a_recipe_with_a_wrong_value(folder, name, place, odd):
    keys = spoil(tomllib.loads((folder / f"{name}.toml").read_text("utf-8")), place, odd)
    (folder / "bad.toml").write_text(tomli_w.dumps(keys), "utf-8")
    use(folder / "bad.toml")


@given(st.sampled_from(["data", "inline"]), PLACES, st.integers(0, 20), st.binary(max_size=3))
def test_a_recipe_with_wrong_bytes(folder, name, place, lost, added):
    text = (folder / f"{name}.toml").read_bytes()
    place %= len(text)
    (folder / "bad.toml").write_bytes(text[:place] + added + text[place + lost :])
    use(folder / "bad.toml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('analysis = "rat"', '"rate"'),
        ('analysis = "rate"\npriors.rate' + ".a" * 2000 + " = 1", "nested"),
        ('analysis = "rate"\npriors.rate = ' + "[" * 2000 + "]" * 2000, "nested"),
    ],
    ids=["misspelt", "deep key", "deep list"],
)
def test_a_recipe_that_the_window_could_not_show_is_refused_on_opening(folder, text, words):
    (folder / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        open_file(folder / "bad.toml")


@settings(max_examples=200)
@given(st.integers(-2500, 10**6), st.sampled_from([1, 100, 10**6]), st.binary(max_size=1))
def test_a_project_with_wrong_bytes_is_refused_or_unharmed(folder, place, lost, added):
    whole = FORMAT_1.read_bytes()
    place %= len(whole)
    (folder / "bad.priorwise").write_bytes(whole[:place] + added + whole[place + lost :])
    with suppress(InputError):
        assert read_project(folder / "bad.priorwise").document == read_project(FORMAT_1).document


@settings(max_examples=80)
@given(PLACES, ODD | st.none())
def test_a_project_with_a_wrong_value(folder, place, odd):
    with zipfile.ZipFile(FORMAT_1) as whole, zipfile.ZipFile(folder / "bad.priorwise", "w") as bad:
        parsed = {name: json.loads(whole.read(name)) for name in whole.namelist() if name.endswith(".json")}
        for name, value in spoil(parsed, place, odd).items():
            bad.writestr(name, json.dumps(value))
        for name in whole.namelist():
            if name.endswith(".npy"):
                bad.writestr(name, whole.read(name))
    use(folder / "bad.priorwise")
