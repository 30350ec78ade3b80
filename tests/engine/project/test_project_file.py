import errno
import io
import json
import math
import os
import subprocess
import sys
import tracemalloc
import zipfile
from dataclasses import fields, replace
from datetime import date, datetime, time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.contract.recipe import DERIVED, Recipe
from engine.errors import InputError
from engine.project import archive
from engine.project.document import Document
from engine.project.migrations import FORMAT
from engine.project.project_file import read_project, write_project
from engine.project.values import from_json, plain, to_json
from engine.tables.table import Table
from tests.engine.project.samples import full_recipe, network_recipe, noted, project_of


@pytest.fixture
def path(tmp_path):
    write_project(project_of(full_recipe()), tmp_path / "work.priorwise")
    return tmp_path / "work.priorwise"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as old:
        members = {each: old.read(each) for each in old.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for each, contents in members.items():
            new.writestr(each, change(contents) if each == name else contents)


def test_the_sample_sets_every_field_so_that_a_new_one_is_tested_too():
    samples, blank = (full_recipe(), network_recipe()), Recipe("")
    names = [field.name for field in fields(Recipe)]
    unset = [name for name in names if all(getattr(sample, name) == getattr(blank, name) for sample in samples)]
    assert unset == list(DERIVED)
    assert [field.name for field in fields(Document)] == ["recipes", "tables"]


def test_a_project_reads_back_as_it_was(tmp_path):
    first = full_recipe()
    project = project_of(first, Recipe("rate", "Second", first.data), network_recipe(tmp_path))
    project = replace(project, document=project.document.with_table(Table.from_columns({"x": [1]}, "unused")))
    write_project(project, tmp_path / "a.priorwise")
    read = read_project(tmp_path / "a.priorwise")
    assert read == project
    one, two, network = read.document.recipes
    assert network.nodes_file == network_recipe(tmp_path).nodes_file
    assert (one.id, list(one.actions)) == (first.id, ["Stay", "Expand"])
    assert one.data is two.data is read.document.tables[0]


def test_half_typed_and_wrong_values_are_kept(tmp_path):
    options = {"threshold": "0,2x", "null": math.inf, "baseline": date(2026, 2, 1), "seed": 10**30}
    project = project_of(Recipe("rate", "a", priors={"rate": {"low": None, "high": "3e"}}, options=options))
    write_project(project, tmp_path / "a.priorwise")
    assert read_project(tmp_path / "a.priorwise") == project


LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text("$a\0é\n")
    | st.dates()
    | st.datetimes()
    | st.times()
)
KEYS = st.sampled_from(["$", "value", "a", 1])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=6))
def test_any_value_survives_strict_json(value):
    text = json.dumps(to_json(plain(value)), allow_nan=False)
    assert repr(from_json(json.loads(text))).replace(", fold=1", "") == repr(value).replace(", fold=1", "")


def test_numpy_numbers_and_times_are_values_too():
    given = [np.float64(0.5), np.int32(3), datetime(2026, 2, 1, 9), time(9)]
    assert from_json(to_json(plain(given))) == given


def test_the_file_is_json_and_arrays_that_need_no_pickle(path):
    with zipfile.ZipFile(path) as opened:
        assert json.loads(opened.read("project.json"))["format"] == FORMAT
        assert {name.rpartition(".")[2] for name in opened.namelist()} == {"json", "npy"}
    assert np.load(path, allow_pickle=False)["table1/text1"].tobytes().decode() == "Köln\0=Bonn\0Köln"


@pytest.mark.parametrize(
    "change",
    [
        (b'"format": %d' % FORMAT, b'"format": %d' % (FORMAT + 1)),
        (b'"counts"', b'"forecast"'),
        (b'"notes"', b'"a_later_key"'),
    ],
)
def test_a_project_from_a_newer_version_is_refused_and_untouched(path, change):
    rewrite(path, "project.json", lambda text: text.replace(*change))
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer version"):
        read_project(path)
    assert path.read_bytes() == before


def npy(array, **options):
    file = io.BytesIO()
    np.save(file, array, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "contents",
    [
        npy(np.array([{}]), allow_pickle=True),
        npy(np.zeros(1, np.uint8)).replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }"),
    ],
    ids=["pickled", "claims a terabyte"],
)
def test_an_array_that_is_not_plain_is_damage(path, contents):
    rewrite(path, "table1/text0.npy", lambda _: contents)
    with pytest.raises(InputError, match="damaged"):
        read_project(path)


def test_a_project_past_the_limit_is_refused_before_it_is_unpacked(path, monkeypatch):
    rewrite(path, "table1/text0.npy", lambda _: npy(np.zeros(30_000_000, np.uint8)))
    monkeypatch.setattr(archive, "UNPACKED_BYTES", 10_000_000)
    tracemalloc.start()
    with pytest.raises(InputError, match="31 MB when unpacked, and the limit is 10 MB"):
        read_project(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_project_too_large_to_open_again_is_not_saved(path, monkeypatch):
    before, project = path.read_bytes(), read_project(path)
    monkeypatch.setattr(archive, "JSON_BYTES", 1_000_000)
    with pytest.raises(InputError, match="limit is 1 MB"):
        write_project(noted(project, "x" * 1_000_000), path)
    assert path.read_bytes() == before


def test_a_full_disk_leaves_the_previous_file_whole(path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before, project = path.read_bytes(), read_project(path)
    monkeypatch.setattr(np.lib.format, "write_array", full)
    with pytest.raises(InputError, match="No space left"):
        write_project(noted(project, "new"), path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


HALTS_IN_MID_SAVE = """
import sys, numpy, pathlib
from engine.project.migrations import FORMAT
from engine.project.project_file import read_project, write_project
from tests.engine.project.samples import noted
path = pathlib.Path(sys.argv[1])
project = noted(read_project(path), "new " * 100_000)
numpy.lib.format.write_array = lambda *_, **__: (print("writing", flush=True), sys.stdin.read())
write_project(project, path)
"""


def test_a_kill_during_a_save_leaves_the_previous_file_whole(path, pytestconfig):
    before, command = read_project(path), [sys.executable, "-c", HALTS_IN_MID_SAVE, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath) as saver:
        assert saver.stdout.readline().strip() == b"writing"
        saver.kill()
        saver.wait()
    assert read_project(path) == before


def test_a_change_on_disk_is_noticed_but_a_new_date_is_not(path):
    project = read_project(path)
    origin = write_project(noted(project, "mine"), path)
    os.utime(path, (0, 0))
    assert not origin.changed_on_disk()
    write_project(noted(project, "hers"), path)
    assert origin.changed_on_disk()
    path.unlink()
    assert not origin.changed_on_disk()
