"""What commands print into pipes, which on Windows have a code page and a way of their own to close."""

import errno
import io
import subprocess
import sys
from pathlib import Path

import pytest

from main import main

MAIN = Path(__file__).parents[3] / "main.py"


@pytest.fixture
def frost(tmp_path):
    recipe = tmp_path / "frost.toml"
    recipe.write_text('analysis = "measurement"\n[table]\nvalue = [-2.8, -3.0, -2.9, -2.7, -3.1, -2.9]')
    return str(recipe)


def piped(monkeypatch, name, encoding):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, name, pipe)
    return pipe.buffer


@pytest.mark.parametrize(("encoding", "average"), [("cp1252", "-2.9"), ("cp437", "-2.9"), ("utf-8", "−2.9")])
def test_a_minus_sign_stays_one(frost, monkeypatch, encoding, average):
    pipe = piped(monkeypatch, "stdout", encoding)
    assert main(["run", frost]) == 0
    text = pipe.getvalue().decode(encoding)
    assert average in text
    assert "?" not in text and "\\" not in text


def test_labels_that_a_code_page_lacks_can_still_be_told_apart(tmp_path, monkeypatch):
    recipe = tmp_path / "towns.toml"
    recipe.write_text('analysis = "categories"\n[table]\ncategory = ["東", "西", "東", "Évry"]', "utf-8")
    pipe = piped(monkeypatch, "stdout", "cp1252")
    assert main(["run", str(recipe)]) == 0
    assert all(label in pipe.getvalue().decode("cp1252") for label in (r"\u6771", r"\u897f", "Évry"))


def test_a_refusal_keeps_its_minus_sign_too(tmp_path, monkeypatch):
    pipe = piped(monkeypatch, "stderr", "cp1252")
    assert main(["run", str(tmp_path / "−3.toml")]) == 2
    assert b"-3.toml" in pipe.getvalue()


def test_a_pipe_that_closes_as_on_windows_ends_the_command_quietly(frost, tmp_path, monkeypatch, capsys):
    class Closed(io.TextIOWrapper):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Closed((tmp_path / "pipe").open("wb")) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert main(["run", frost]) == 1
    assert capsys.readouterr().err == ""


def test_a_real_pipe_that_closes_leaves_no_traceback(frost):
    with subprocess.Popen([sys.executable, MAIN, "run", frost], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == 1
