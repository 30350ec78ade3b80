import json
import os
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import main
from engine.errors import InputError
from engine.files import write_file
from engine.project.opening import open_file
from engine.project.project_file import read_project, write_project
from engine.project.recipe_export import export_recipe
from engine.project.recipe_file import read_recipe
from engine.project.recovery import Recovery, Work
from engine.project.sharing_copy import copy_for_sharing
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.tables.sources import reread

ORDERS = "Account holder: Ada Quill\n\nuser,amount,memo\nu1,10,secret a\nu1,5,secret b\nu2,7,c\nu3,12,d\nu4,99,e\n"
USERS = "user,plan,phone\nu1,1,555-1\nu2,1,555-2\nu3,1,555-3\nu4,2,555-4\n"
RECIPE = """
analysis = "measurement"
data = "data/orders.csv"
display = { spent = { title = "Spending", unit = "€" } }
columns = { value = "spent" }
select = { where = [{ column = "plan", value = "Pro" }] }

[[steps]]
summarise = { by = ["user"], columns = { total = "sum(amount)", memo = "last(memo)" } }
[[steps]]
join = { data = "data/users*.csv", on = "user", steps = [{ distinct = ["user"] }] }
[[steps]]
recode = { column = "plan", labels = { 1 = "Pro", 2 = "Hidden" } }
[[steps]]
compute = { net = "total - 1" }
[[steps]]
stack = { columns = ["net"], names = "what", values = "spent" }
"""
SPENT = [14, 6, 11, 98]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work/data").mkdir(parents=True)
    for name, text in {"data/orders.csv": ORDERS, "data/users.csv": USERS, "a.toml": RECIPE}.items():
        (tmp_path / "work" / name).write_text(text, encoding="utf-8")
    return tmp_path / "work"


@pytest.fixture
def project(folder):
    return open_file(folder / "a.toml").project


def spent(table):
    return table.result.column("spent").numbers().tolist()


def contents_of(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode("latin-1")


def test_a_project_keeps_steps_and_settings_but_no_absolute_path_or_text_set_aside(project, folder):
    write_project(project, folder / "a.priorwise")
    saved = contents_of(folder / "a.priorwise")
    assert "Ada" not in saved and folder.parent.name not in saved and '"data/orders.csv"' in saved
    back = read_project(folder / "a.priorwise").document
    assert back.tables[0].key == project.document.tables[0].key
    assert back.tables[0].joined[0] is back.tables[1]


def test_a_project_finds_its_files_after_a_move_and_after_save_as_elsewhere(project, folder, tmp_path, symlink):
    write_project(project, folder / "a.priorwise")
    moved = Path(shutil.move(folder, tmp_path / "moved"))
    (tmp_path / "deep/down").mkdir(parents=True)
    symlink(tmp_path / "link", tmp_path / "deep/down")
    write_project(read_project(moved / "a.priorwise"), tmp_path / "link/b.priorwise")
    for path in (moved / "a.priorwise", tmp_path / "link/b.priorwise", tmp_path / "deep/down/b.priorwise"):
        orders, users = map(reread, read_project(path).document.tables)
        assert spent(orders) == SPENT and users.rows == 4


def test_autosaved_work_can_reload_its_files(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIORWISE_HOME", str(tmp_path / "home"))
    recovery = Recovery()
    recovery.write(Work(project))
    document = recovery.read().project.document
    recovery.discard()
    assert document == project.document
    assert spent(reread(document.tables[0])) == SPENT


def test_a_project_of_format_1_keeps_its_path_and_loses_its_text_set_aside(folder):
    (folder / "plain.toml").write_text('analysis = "measurement"\ndata = "data/orders.csv"')
    write_project(open_file(folder / "plain.toml").project, folder / "new.priorwise")
    with zipfile.ZipFile(folder / "new.priorwise") as new, zipfile.ZipFile(folder / "old.priorwise", "w") as old:
        members = {name: new.read(name) for name in new.namelist()}
        about = json.loads(members["table1/about.json"])
        about["source"] |= {"path": str(folder / "data/orders.csv"), "aside": [[1, "title", "Ada Quill"]]}
        members["table1/about.json"] = json.dumps(about)
        members["project.json"] = json.dumps(json.loads(members["project.json"]) | {"format": 1})
        for name, member in members.items():
            old.writestr(name, member)
    (table,) = read_project(folder / "old.priorwise").document.tables
    assert [row[:3] for row in table.source.aside] == [(1, "title", "")] and reread(table).rows == 5


def test_the_saved_project_of_format_2_replays_its_steps():
    (recipe,) = read_project(Path(__file__).with_name("format-2.priorwise")).document.recipes
    assert spent(recipe.data) == SPENT and recipe.data.result.settings_of("spent").unit == "€"


def test_an_exported_recipe_has_the_steps_and_each_table(project, tmp_path):
    (recipe,) = project.document.recipes
    files = export_recipe(recipe, tmp_path / "out.toml")
    assert [path.name for path in files] == ["out.toml", "out-data.csv", "out-data-2.csv"]
    back = read_recipe(files[0]).data
    assert [step.kind for step in back.steps] == [step.kind for step in recipe.data.steps]
    assert spent(back) == SPENT and back.settings == recipe.data.settings


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ('summarize = { by = ["user"] }', 'Did you mean "summarise"'),
        ('distinct = ["user"]\ncompute = { a = "1" }', "one thing"),
        ("stack = { names = 1 }", "Write it like stack ="),
        ('join = { data = "data/users.csv", on = "user", shet = "a" }', 'Did you mean "sheet"'),
    ],
)
def test_a_misspelt_step_is_refused(folder, written, words):
    (folder / "b.toml").write_text(f'analysis = "rate"\ndata = "data/orders.csv"\n[[steps]]\n{written}')
    with pytest.raises(InputError, match=words):
        read_recipe(folder / "b.toml")


def test_a_copy_for_sharing_holds_only_what_is_used_and_gives_the_same_finding(folder, capsys):
    assert main.main(["run", str(folder / "a.toml"), "--json", "--share", str(folder / "s.priorwise")]) == 0
    whole = json.loads(capsys.readouterr().out)
    (recipe,) = (document := read_project(folder / "s.priorwise").document).recipes
    assert [table.to_columns() for table in document.tables] == [{"spent": SPENT[:3]}]
    assert result_object(compute(recipe))["quantities"] == whole["quantities"]
    assert not any(word in contents_of(folder / "s.priorwise") for word in ("secret", "555", "Hidden", "data/", "Ada"))


def test_a_copy_for_sharing_reads_its_cells_as_the_rows_left_behind_showed(folder):
    (folder / "d.csv").write_text(
        "date\tvalue\tk\tx\n25/01/2026\t0,5\tb\t3\n01/02/2026\t1,286\ta\t4\n02/02/2026\t1,301\ta\t5"
    )
    (folder / "d.toml").write_text('analysis = "measurement"\ndata = "d.csv"\nselect.where = [{column="k", value="a"}]')
    (table,) = copy_for_sharing(open_file(folder / "d.toml").project).document.tables
    assert table.column("value").numbers().tolist() == [1.286, 1.301]
    assert not table.has("x") and not table.has("k")


def test_a_copy_for_sharing_needs_every_finding(project):
    broken = project.document.with_recipe(replace(project.document.recipes[0], columns={"value": "none"}))
    with pytest.raises(InputError, match='"a" has no finding'):
        copy_for_sharing(replace(project, document=broken))


@pytest.mark.parametrize(
    "words",
    [
        ["run", "a.toml", "--summaries", "data/orders.csv"],
        ["run", "a.toml", "--draws", "data/../data/users.csv"],
        ["run", "a.toml", "--summaries", "a.toml"],
        ["run", "a.toml", "--summaries", "hard.csv"],
        ["run", "a.toml", "--save", "link.priorwise"],
        ["run", "a.priorwise", "--share", "a.priorwise"],
        ["run", "a.priorwise", "--summaries", "data/users.csv"],
        ["run", "a.toml", "--draws", "x.csv", "--summaries", "x.csv"],
        ["figure", "a.toml", "link.png"],
        ["report", "a.toml", "link.html"],
    ],
)
def test_no_output_replaces_an_input(project, folder, monkeypatch, capsys, symlink, words):
    monkeypatch.chdir(folder)
    write_project(project, Path("a.priorwise"))
    os.link("data/orders.csv", "hard.csv")
    if words[-1].startswith("link."):
        symlink(Path(words[-1]), "data/orders.csv")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert main.main(words) == 2
    assert "name" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.skipif(sys.platform != "linux", reason="Python reads extended attributes only on Linux")
def test_saving_keeps_the_group_mode_and_extended_attributes(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    group = 4242 if os.getuid() == 0 else os.getgroups()[-1] if os.getgroups() else os.getgid()
    os.chown(path, -1, group)
    path.chmod(0o640)
    try:
        os.setxattr(path, "user.tag", b"red")
    except OSError:
        pytest.skip("this drive has no extended attributes")
    write_file(path, b"new")
    assert (path.stat().st_gid, path.stat().st_mode & 0o777, os.getxattr(path, "user.tag")) == (group, 0o640, b"red")
