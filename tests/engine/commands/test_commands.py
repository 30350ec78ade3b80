import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from main import main

RATE = 'analysis = "rate"\n[table]\nsuccesses = [3]\ntrials = [10]\n'


@pytest.fixture
def write(tmp_path):
    def written(text):
        path = tmp_path / "recipe.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    return written


def python(pytestconfig, *words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, cwd=pytestconfig.rootpath)


def test_run_prints_json_or_words(write, capsys):
    assert main(["run", write(RATE), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["quantities"]["rate"]["q05"] == pytest.approx(stats.beta(4, 8).ppf(0.05))
    assert main(["run", write(RATE)]) == 0
    assert "The success rate is about 32%" in capsys.readouterr().out


@pytest.mark.parametrize("sampler", ["auto", "nuts"])
def test_run_writes_draws(write, tmp_path, sampler, kernels):
    path = tmp_path / "draws.csv"
    assert main(["run", write(f'{RATE}[options]\nsampler = "{sampler}"\nchains = 3'), "--draws", str(path)]) == 0
    header, *rows = csv.reader(path.read_text().splitlines())
    chain, draw, rate = np.array(rows, float).T
    assert header == ["chain", "draw", "rate"] and set(chain) == {1, 2, 3} and draw[0] == 1
    assert rate.mean() == pytest.approx(1 / 3, abs=0.02)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("analysis = rate", "line 1"),
        ("name = 'x'", "analysis"),
        (b"\xff\xfe\x00", "recipe"),
        ('analysis = "rate"\ndata = "gone.csv"', "gone.csv"),
        ('analysis = "rate"\ndate = "x.csv"', '"data"'),
        ('analysis = "rate"\n[table]\nsuccesses = 3', "successes = [7, 3]"),
        ('analysis = "rate"\nthreshold = 0.5', "below a line [options]"),
        ('analysis = "rate"\nrate = "Beta(2, 2)"', "below a line [priors]"),
        ('analysis = "rate"\n[table]\nsuccesses = [3]\ntrials = [4, 5]', "trials"),
        ('analysis = "rate"\n[priors]\nrate = ' + "[" * 5000, "nested more than 20 deep"),
        ('analysis = "measurement"\n[priors]\nmean = "Normal(0, 9)"\nsd = "Gamma(2, 1"', "[priors] sd: Expected"),
        ('analysis = "measurement"\n[priors]\nmean = "NormalInverseGamma(0, 1, 1, 1)"', '"mean_variance"'),
        ('analysis = "rate"\n[priors]\nrate = "0 * Beta(1, 1) + 1 * Beta(2, 2)"', "the weight 0"),
    ],
)
def test_a_bad_recipe_exits_2_with_its_cause(write, capsys, text, words):
    assert main(["run", write(text)]) == 2
    assert words in capsys.readouterr().err


def test_every_sampled_quantity_has_the_same_keys(write, capsys, kernels):
    assert main(["run", write(f'{RATE}[options]\nsampler = "nuts"\nfuture = 5'), "--json"]) == 0
    rate, future = json.loads(capsys.readouterr().out)["quantities"].values()
    assert rate.keys() == future.keys() and rate["rhat"] < 1.02 and future["rhat"] is None


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_draws_one_message(write, tmp_path, capsys, caplog, data):
    (tmp_path / "visits.csv").write_bytes(data)
    assert main(["run", write('analysis = "rate"\ndata = "visits.csv"')]) == 2
    assert "is empty" in capsys.readouterr().err and not caplog.records


def test_an_exact_run_loads_neither_qt_nor_the_compiler(write, pytestconfig):
    script = f"import sys, main; main.main(['run', {write(RATE)!r}]); print(*sys.modules)"
    loaded = set(python(pytestconfig, "-c", script).stdout.split())
    assert "engine.analyses.rate" in loaded and not loaded & {"PySide6", "numba", "matplotlib", "scipy.stats"}


def test_screenshot_saves_the_window_at_the_size_and_theme_asked(write, tmp_path, pytestconfig):
    from PySide6.QtGui import QImage

    out = tmp_path / "window.png"
    command = ["main.py", "screenshot", write(RATE), str(out), "--size", "1280x720", "--theme", "dark", "--tab"]
    assert python(pytestconfig, *command, "table").returncode == 0
    image = QImage(str(out))
    assert image.size().toTuple() == (1280, 720) and image.pixelColor(1270, 400).lightness() < 60
    refused = python(pytestconfig, *command, "Tabel")
    assert refused.returncode == 2 and '"Table"' in refused.stderr
