"""Checking and comparing sampled models in the window."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from scipy import special

from engine.contract.recipe import Recipe
from engine.project.project_file import read_project, write_project
from engine.running.batch import compute
from engine.tables.table import Table
from engine.views.checking import scores
from tests.engine.checks.test_scores import COUNTS, poisson_evidence

pytestmark = pytest.mark.usefixtures("kernels")
COMPARE = "Compare models"


def counts(name, rate, values=COUNTS):
    table = Table.from_columns({"calls": list(map(int, values))})
    return Recipe("custom", name, table=table, options={"model": f"r ~ Exponential({rate})\ncalls ~ Poisson(r)"})


def shown(user):
    user.until(lambda: user.window.results.settled and user.window.results.current)
    return user.page


@pytest.fixture
def comparing(open_window):
    user = open_window(counts("Busy", 0.2), counts("Quiet", 1), counts("Last year", 1, COUNTS + 1))
    user.finding()
    user.tab(COMPARE)
    return user


def assert_after(user, rates, priors):
    weights = special.softmax([poisson_evidence(COUNTS, rate) for rate in rates]) * priors
    shown(user)
    assert user.mark("after").lengths == pytest.approx(weights / weights.sum(), abs=0.003)


def test_fit_to_data_and_sensitivity_are_walked_by_their_controls(open_window):
    user = open_window(counts("Calls", 0.2, [*COUNTS, 30]))
    user.finding()
    assert "vary more" in user.tab("Fit to data").caption
    user.choose("Show", "Before the data")
    assert "priors alone" in shown(user).caption
    user.choose("Show", "Surprising rows")
    assert shown(user).sheet.rows[0][1] == "30"
    assert user.tab("Sensitivity").sheet.rows[0][:2] == ["r", "Hardly depends on the prior"]


def test_ticking_a_model_compares_it_and_a_prior_probability_moves_the_answer(comparing):
    user, run = comparing, comparing.finding().sampling
    assert len(user.page.sheet.rows) == 1
    user.click("Compare with Quiet")
    assert_after(user, (0.2, 1), (0.5, 0.5))
    user.type("Prior probability of Quiet", "90")
    assert_after(user, (0.2, 1), (0.1, 0.9))
    assert user.finding().sampling is run
    user.undo()
    assert_after(user, (0.2, 1), (0.5, 0.5))


def test_other_observations_are_refused_beside_the_tick(comparing):
    comparing.click("Compare with Last year")
    assert shown(comparing).sheet is None
    assert "“Last year” cannot be compared" in comparing.texts(comparing.window.pane)
    comparing.click("Compare with Last year")
    assert shown(comparing).sheet is not None


def test_a_comparison_follows_edits_to_the_other_model_and_its_deletion(comparing):
    user, workspace = comparing, comparing.window.workspace
    user.click("Compare with Quiet")
    shown(user)
    busy, quiet, _ = workspace.document.recipes
    workspace.edit(quiet.with_value("options", "model", "r ~ Exponential(0.5)\ncalls ~ Poisson(r)"))
    assert user.window.results.answer_for(workspace.document.find(busy.id)) is None
    user.select("Busy")
    assert_after(user, (0.2, 0.5), (0.5, 0.5))
    workspace.record(workspace.document.without_recipe(quiet.id))
    assert len(shown(user).sheet.rows) == 1


def test_a_comparison_is_copied_and_kept_with_the_project(comparing, tmp_path):
    user = comparing
    user.click("Compare with Quiet")
    user.type("Prior probability of Busy", "25")
    shown(user)
    user.choose("Show", "Table")
    rows = shown(user).sheet.rows
    user.window.pane.page.sheet_view.setFocus()
    user.press(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert "Quiet\t75%" in QApplication.clipboard().text()
    write_project(user.window.workspace.project, tmp_path / "calls.priorwise")
    project = read_project(tmp_path / "calls.priorwise")
    busy = project.document.recipes[0]
    again = compute(busy, finished=project.finished)
    assert again.view(COMPARE).build({"show": "Table"}).sheet.rows == rows


def test_a_long_check_shows_progress_and_gives_way_to_another_tab(open_window, monkeypatch):
    real, released = scores.leave_one_out, threading.Event()

    def slow(model, run):
        while not released.wait(0.005):
            yield 0.5
        return (yield from real(model, run))

    monkeypatch.setattr(scores, "leave_one_out", slow)
    user = open_window(counts("Calls", 0.2))
    user.finding()
    user.window.results.show_view(COMPARE)
    user.until(lambda: user.window.results.reply.progress)
    assert user.named("Progress of this tab").value() > 0
    assert not user.window.results.settled
    assert user.tab("Belief").figure
    released.set()
    assert user.tab(COMPARE).sheet


def test_checks_wait_for_the_end_of_the_run_and_work_on_a_stopped_one(open_window):
    user = open_window(counts("Calls", 0.2).with_value("options", "draws", 5_000_000))
    results = user.window.results
    user.until(lambda: results.finding and results.finding.sampling.count > 200)
    assert user.tab("Fit to data").caption == "This is worked out when sampling ends."
    user.click("Stop and keep")
    assert user.finding().sampling.state == "stopped"
    user.until(lambda: user.page.figure)
