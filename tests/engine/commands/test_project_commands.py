import json
from pathlib import Path

import pytest

from engine.mcmc.sampler import Sampler
from engine.project.project_file import read_project
from engine.running.finished import Finished
from main import main

# Saved by the first release, and never to be written again: every later one must open it.
FORMAT_1 = Path(__file__).parents[1] / "project" / "format-1.priorwise"


def run(capsys, *words):
    assert main(["run", *map(str, words), "--json"]) == 0, capsys.readouterr().err
    return json.loads(capsys.readouterr().out)


def test_a_saved_project_gives_the_same_numbers_without_its_data_file_or_a_sampler(
    tmp_path, capsys, monkeypatch, kernels
):
    (tmp_path / "visits.csv").write_text("outcome\nyes\nno\nno\n")
    (tmp_path / "a.toml").write_text('analysis = "rate"\ndata = "visits.csv"\n[options]\nsampler = "nuts"')
    first = run(capsys, tmp_path / "a.toml", "--save", tmp_path / "a.priorwise")
    (tmp_path / "visits.csv").unlink()
    monkeypatch.delattr(Sampler, "sample")
    assert first["method"] == "mcmc" and run(capsys, tmp_path / "a.priorwise") == first


def test_a_project_of_format_1_opens_with_its_tables_notes_and_draws(capsys, monkeypatch):
    monkeypatch.delattr(Sampler, "sample")
    # Two visits over three days on Gamma(2, 1), and 7 of 10 on Beta(1, 1).
    assert run(capsys, FORMAT_1)["quantities"]["rate"]["mean"] == pytest.approx(4 / 4)
    assert run(capsys, FORMAT_1, "--analysis", 2)["quantities"]["rate"]["mean"] == pytest.approx(8 / 12)
    project = read_project(FORMAT_1)
    visits, _, model = project.document.recipes
    sampled = run(capsys, FORMAT_1, "--analysis", 3)["quantities"]["p"]["mean"]
    assert sampled == pytest.approx(project.run_of(model).draws("p").mean()) == pytest.approx(8 / 12, abs=0.02)
    assert visits.notes.startswith("Two lines,\n") and list(visits.actions) == ["Stay", "Expand"]
    assert visits.data.column("spent").numbers()[0] == 1200.5 and visits.table.column("label").cell(0) == "007"


def test_saving_one_analysis_of_a_project_keeps_the_others_and_their_draws(tmp_path, capsys):
    run(capsys, FORMAT_1, "--analysis", 2, "--save", tmp_path / "b.priorwise")
    saved = read_project(tmp_path / "b.priorwise")
    assert saved.document == read_project(FORMAT_1).document and saved.run_of(saved.document.recipes[2])


def test_draws_are_kept_only_for_the_inputs_that_they_were_drawn_for():
    project = read_project(FORMAT_1)
    model = project.document.recipes[2]
    finished = Finished(model, project.run_of(model))
    assert finished.suits(model.with_value("options", "interval", 0.5))
    for key, value in [("seed", 2), ("draws", 5000), ("draws", "5x"), ("model", "p ~ Beta(2, 2)")]:
        assert not finished.suits(model.with_value("options", key, value))


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--analysis", "4"], '2 ("Sign-ups")'), (["--analysis", "0"], "no analysis 0"), (["--save", "a.csv"], "ends in")],
)
def test_a_wrong_number_or_name_exits_2(capsys, words, message):
    assert main(["run", str(FORMAT_1), *words]) == 2
    assert message in capsys.readouterr().err
