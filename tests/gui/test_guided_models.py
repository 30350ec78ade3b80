"""Each guided model, from a file to a finding."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from engine.project.examples import example, starter
from engine.tables.writing import to_csv
from tests.gui.tables import confirm, import_file, tick

pytestmark = pytest.mark.usefixtures("kernels")


@pytest.fixture
def start(open_window, tmp_path):
    """Opens a new analysis, and drops on it a file with an example's table."""

    def started(name):
        user = open_window(starter(example(name).analysis))
        assert "no observations yet" in user.prompt()
        (tmp_path / "data.csv").write_bytes(to_csv(example(name).data).data)
        import_file(user, tmp_path / "data.csv")
        return user

    return started


def settled(user):
    user.until(lambda: user.window.results.settled)
    return user.finding()


def save_as(user, button, path):
    user.click(button)
    user.until(lambda: user.visible(QFileDialog))
    (dialog,) = user.visible(QFileDialog)
    dialog.setDirectory(str(path.parent))
    dialog.selectFile(path.name)
    dialog.accept()
    user.until(lambda: "Saved as" in user.texts())
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_regression_goes_from_a_file_to_groups_and_to_its_model(start):
    user = start("shop-sales")
    user.answer("sales")
    user.answer("shop", "price", "promotion", "temperature")
    assert "slope[shop=Station]" in settled(user).posterior.named
    tick(user, "Predictors", "temperature")
    tick(user, "Group", "shop")
    slope = settled(user).posterior.named["slope[price]"].belief
    assert abs(slope.mean + 70) < 3 * slope.sd and user.headline.startswith("Sales fall by about")
    assert user.window.results.reply.view == "Effects"
    tick(user, "Interactions", "price × promotion")
    tick(user, "Slopes by group", "price")
    assert {"slope[price:promotion]", "group_sd[price]"} <= set(settled(user).posterior.named)
    assert "estimate 1" in [mark.key for mark in user.tab("Fitted curve").figure.panels[0].marks]
    assert len(user.tab("Groups").figure.panels[0].y.categories) == 8
    user.click("Open as model")
    assert user.recipe.analysis == "custom" and "group_effect[shop]" in user.recipe.options["model"]
    assert "slope[price]" in user.finding().posterior.named


def test_a_yes_no_outcome_is_recognised_and_another_family_asks_for_its_column(start):
    user = start("who-leaves")
    user.choose("Outcome", "complaints")
    assert user.named("Outcome is").currentText() == "Auto: a number"
    user.choose("Outcome", "leaving")
    assert user.named("Outcome is").currentText() == "Auto: yes or no" and user.named("Outcome").hasFocus()
    user.answer("complaints")
    assert settled(user).headline.startswith("The chance of leaving rises")
    user.choose("Outcome is", "Successes in trials")
    assert user.candidates() and user.asked == "Out of how many?" and user.named("Trials")


def test_defaults_are_written_once_without_a_second_run_or_a_step_to_undo(open_window):
    user = open_window(replace(example("shop-sales"), priors={}))
    user.until(lambda: user.window.results.reply)
    sampler = user.window.results._state.live.sampler
    settled(user)
    written, workspace = user.recipe.priors, user.window.workspace
    assert written == example("shop-sales").priors and not workspace.history.can_undo
    assert user.window.results._state.live.sampler is sampler and not user.window.isWindowModified()
    user.click("Change… Priors")
    assert user.named("Prior: Slope of price").placeholderText() == written["slope[price]"]["scaled"]
    workspace.record(workspace.document.with_table(user.recipe.data.without_rows(range(30))))
    assert settled(user).rows_used == 60 and user.recipe.priors == written
    user.click("Reset the defaults")
    settled(user)
    assert user.window.isWindowModified()
    assert user.recipe.priors["sd"] != written["sd"]
    user.undo()
    assert user.recipe.priors == written


def test_a_typed_prior_moves_the_answer_and_a_wrong_one_is_kept_for_correction(open_window):
    user = open_window(example("shop-sales"))
    user.click("Change… Priors")
    user.type("Prior: Slope of price", "Normal(0,")
    assert user.error() and user.named("Prior: Slope of price").text() == "Normal(0,"
    user.type("Prior: Slope of price", "-21 to -19")
    assert settled(user).posterior.named["slope[price]"].belief.mean == pytest.approx(-20, abs=1.5)
    assert "contradict" in user.texts()
    user.type("Prior: Slope of price", "")
    assert not settled(user).warnings


def test_what_if_predicts_typed_values_and_pasted_rows_without_sampling_again(open_window, tmp_path):
    user = open_window(example("shop-sales"))
    run = user.finding().sampling
    user.tab("What if")
    user.choose("What if: shop", "Market")
    expected = []
    for price in ("3", "4"):
        user.type("What if: price", price)
        expected.append(settled(user).named_values()["expected[1]"])
    assert expected[1] - expected[0] == pytest.approx(user.belief("slope[price]").mean, abs=1.5)
    user.until(lambda: user.page.caption.startswith("For price = 4, promotion = no, "))
    assert "and shop = Market: Expected sales is" in user.page.figure.description
    user.type("What if: price", "x")
    user.until(lambda: "not a number" in user.texts())
    rows = "plan\tshop\tprice\tpromotion\ttemperature\nA\tMarket\t3,5\tno\t15\nB\tZoo\t3,5\tno\t15\n"
    QApplication.clipboard().setText(rows)
    user.click("Predict for pasted rows…")
    confirm(user, "Predict")
    assert settled(user).sampling is run and len(user.page.sheet.rows) == 2
    known, new = save_as(user, "Save the predictions as CSV…", tmp_path / "predictions.csv")
    widths = [float(row["expected_high"]) - float(row["expected_low"]) for row in (known, new)]
    assert (known["plan"], known["price"]) == ("A", "3.5") and widths[1] > 2 * widths[0] and "new" in new["remark"]
    user.click("Type values instead")
    user.until(lambda: user.page.figure)


def test_survival_goes_from_a_file_to_the_chance_of_lasting_beyond_a_dragged_time(start):
    user = start("pump-life")
    assert settled(user).headline.startswith("Half are still going after")
    user.choose("Group", "seal")
    assert settled(user).headline.startswith("New seal lasts longer") and user.named("Ended when it is")
    user.choose("Compare with", "New seal")
    assert settled(user).posterior.named["hazard_ratio[Old seal]"].belief.median > 1
    time, share, run = user.mark("beyond").position, user.mark("beyond 0").y[0], user.finding().sampling
    user.drag("beyond", 80)
    assert user.recipe.options["threshold"] > time and user.mark("beyond 0").y[0] < share
    assert user.finding().sampling is run


def test_clusters_go_from_a_file_to_the_right_number_and_to_saved_memberships(start, tmp_path):
    user = start("delivery-times")
    assert settled(user).headline.startswith("The values of minutes fall into 3 kinds")
    user.choose("Number of clusters", "2")
    assert settled(user).headline.startswith("As 2 clusters")
    user.click("Use 3 clusters")
    assert settled(user).headline.startswith("The values of minutes fall into 3") and not user.finding().warnings
    assert "gives 3" in user.tab("How many?").caption
    user.tab("Membership")
    rows = save_as(user, "Save the memberships as CSV…", tmp_path / "memberships.csv")
    assert len(rows) == 220 and {row["cluster"] for row in rows if float(row["minutes"]) < 25} == {"1"}
    assert np.allclose([sum(float(row[f"chance of cluster {k}"]) for k in (1, 2, 3)) for row in rows], 1, atol=1e-5)


def test_an_effect_goes_from_a_file_to_an_adjusted_answer(start):
    user = start("sales-training")
    user.answer("trained")
    user.answer(example("sales-training").columns["outcome"])
    raw = settled(user).posterior.named["effect"].belief.mean
    assert "Nothing is adjusted for" in user.texts()
    tick(user, "Adjust for", "experience", "area")
    adjusted = settled(user).posterior.named["effect"].belief
    assert adjusted.mean < raw - 2 and abs(adjusted.mean - 4) < 2 * adjusted.sd
    assert user.mark("raw").position == pytest.approx(raw, abs=0.2)
    assert user.tab("Balance").figure.panels[0].y.categories[0] == "experience"
    assert len(user.tab("Overlap").figure.panels) == 2


def test_what_if_reads_a_file_from_beside_the_data_and_says_which_rows_are_doubtful(start, tmp_path):
    user = start("shop-sales")
    user.answer("sales")
    user.answer("shop", "price", "promotion", "temperature")
    settled(user)
    (tmp_path / "plans.csv").write_text("shop,price,promotion,temperature\nMarket,3,no,15\nMarket,30,no,15\n")
    user.tab("What if")
    user.click("Predict for a file…")
    (dialog,) = user.visible(QFileDialog)
    assert dialog.directory().path() == tmp_path.as_posix()
    QTest.keyClicks(dialog.findChild(QLineEdit, "fileNameEdit"), "plans.csv")
    dialog.accept()
    confirm(user, "Predict")
    values = settled(user).named_values()
    assert values["expected[2]"] - values["expected[1]"] == pytest.approx(
        27 * user.belief("slope[price]").mean, rel=0.03
    )
    assert "In 1 row, “price” is beyond the data." in user.page.caption
