"""What a wheel and a bundle must hold."""

import tomllib
from pathlib import Path

import pytest

from engine.running.catalogue import analysis_names
from engine.tables.reading import read_table
from scripts.bundling import contents, trial

ROOT = Path(__file__).parent.parent


def test_every_file_that_is_not_code_is_package_data():
    patterns = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-data"]["*"]
    files = [path for package in ("engine", "gui", "resources") for path in (ROOT / package).rglob("[!.]*.*")]
    assert ROOT / "resources" / "icon.svg" in files
    assert [path for path in files if not any(map(path.match, ["*.py", "__pycache__/*", *patterns]))] == []


def test_a_bundle_has_the_modules_that_are_imported_by_name_and_no_compiler():
    modules = set(contents.own_modules())
    assert {f"engine.analyses.{name}" for name in analysis_names()} < modules
    assert {"gui.app", "gui.editors.prior", "engine.reports.pdf"} < modules
    assert "engine.mcmc.kernels.compiler" not in modules


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/platforms/libqwayland.so", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/plugins/platforms/qoffscreen.dll", True),
        ("PySide6/plugins/imageformats/qsvg.dll", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/Qt/lib/QtNetwork.framework/Versions/A/QtNetwork", False),
        ("PySide6/opengl32sw.dll", False),
    ],
)
def test_trimming_keeps_what_each_desktop_needs(name, kept):
    assert bool(contents.trimmed([(name, f"/packages/{name}", "BINARY")])) == kept


def test_a_bundle_is_tried_on_every_analysis():
    assert set(trial.example_of_each_analysis()) == set(analysis_names())


@pytest.mark.parametrize("sample", sorted(trial.SAMPLES.glob("visits.*")), ids=lambda path: path.suffix)
def test_the_trials_samples_hold_the_same_table(sample):
    table = read_table(sample)
    assert table.column("came").numbers().tolist() == [10, 20]
    assert table.column("bought").numbers().tolist() == [2, 5]
