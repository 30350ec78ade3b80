import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.contract.recipe import Recipe
from engine.project.examples import example
from engine.tables.table import Table
from tests.gui.driver import CONTROL

pytestmark = pytest.mark.usefixtures("kernels")
Key = Qt.Key


@pytest.fixture
def user(open_window):
    driver = open_window(example("text-messages"))
    driver.finding()
    return driver


def at_end(user):
    editor = user.named("Model")
    editor.setFocus()
    QTest.keyClick(editor, Key.Key_End, CONTROL)
    return editor


def press(editor, *keys):
    """Keys go to an open list of completions, as they do from a keyboard."""
    for key in keys:
        for each in key if isinstance(key, str) else [key]:
            QTest.keyClick(QApplication.activePopupWidget() or editor, each)


def settle(user):
    user.until(lambda: user.window.results.settled)
    return user.page


def test_the_editor_says_what_it_understood_and_plots_each_prior(user):
    assert "Three unknowns; texts is observed." in user.texts(user.window.cards)
    plots = user.named("The prior of each unknown.")
    assert [panel.title for panel in plots.figure.panels] == ["before", "after", "switch"]


def test_distributions_and_columns_are_completed(user):
    editor = at_end(user)
    press(editor, "extra ~ halfn", Key.Key_Return)
    assert "HalfNormal(sd)" in user.texts(user.window.cards)
    press(editor, "sd(te", Key.Key_Tab, "))", Key.Key_Return)
    assert editor.toPlainText().endswith("\nextra ~ HalfNormal(sd(texts))\n")
    assert "extra" in user.finding().posterior.named and "Four unknowns" in user.texts(user.window.cards)


def test_completions_can_be_asked_for_chosen_among_and_dismissed(user):
    editor = at_end(user)
    QTest.keyClick(editor, Key.Key_Space, CONTROL)
    press(editor, Key.Key_Down, Key.Key_Return, " ~ Po", Key.Key_Escape)
    assert editor.toPlainText().endswith("\ntexts ~ Po") and QApplication.activePopupWidget() is None


def test_a_misspelt_name_is_underlined_until_it_is_mended(user):
    editor = at_end(user)
    editor.insertPlainText("`😀` = after - ")
    press(editor, "bfore")
    assert 'Did you mean "before"' in user.error()
    assert [mark.cursor.selectedText() for mark in editor.extraSelections()] == ["bfore"]
    press(editor, *[Key.Key_Left] * 4, "e")
    assert "😀" in user.finding().posterior.named and not editor.extraSelections()


def test_a_template_is_written_for_the_table_and_undoes_in_one_step(user):
    before = user.named("Model").toPlainText()
    user.click("Templates…")
    disabled = [action.text() for action in QApplication.activePopupWidget().actions() if not action.isEnabled()]
    assert "The chance of a yes (needs a yes/no column)" in disabled
    user.pick_from_menu("A straight line")
    assert user.belief("slope").sf(0.0) > 0.99
    user.undo()
    assert user.named("Model").toPlainText() == before


def test_a_lag_is_completed_and_explained(user):
    press(at_end(user), "last = prev", Key.Key_Tab)
    assert "previous(x, start, back=1, by=column)" in user.texts(user.window.cards)


def test_a_template_for_a_series_forecasts_its_empty_rows(open_window):
    table = Table.from_columns(
        {"week": range(1, 15), "sales": [10, 11, 13, 12, 15, 16, 15, 18, 19, 21, 20, 22, None, None]}
    )
    user = open_window(Recipe("custom", data=table, options={"model": "m ~ Normal(0, 9)\nsales ~ Normal(m, 4)"}))
    user.finding()
    user.tab("Predictions")
    assert [row[0] for row in settle(user).sheet.rows] == ["13", "14"]
    user.click("Templates…")
    user.pick_from_menu("A level that drifts")
    assert 19 < user.belief("sales[14]").median < 24
    assert "sales is expected to be about" in user.finding().headline
    user.tab("By row")
    assert len(user.mark("estimate 0").x) == 14


def test_traces_have_room_in_the_smallest_window_and_show_warm_up_on_request(user):
    user.tab("Traces")
    assert min(items.area.height() for items in user.plot.panels.values()) >= 80
    assert user.mark("chain 0", panel=1).x.min() == 1
    user.click("Show warm-up")
    settle(user)
    assert user.mark("chain 0", panel=1).x.min() < -100


def test_the_samplers_checks_are_together_under_diagnostics(user):
    assert user.tab("Diagnostics").sheet and user.window.pane.tabs.bar.count() <= 6
    for check, key in (("Rank plots", "chain 3"), ("Autocorrelation", "chain 3"), ("Pair plots", "draws")):
        user.choose("Check", check)
        settle(user)
        assert user.mark(key) and not user.window.grab().isNull()
    user.choose("Of", "switch")
    assert [panel.x.label for panel in settle(user).figure.panels] == ["before", "after"]


def test_watching_steps_plays_and_follows_the_proposal_width(user):
    run = user.finding().sampling

    def title(panel):
        return user.page.figure.panels[panel].title

    user.tab("Watch it sample")
    user.click("Step")
    assert "a ratio of" in settle(user).caption and title(0).startswith("Step 2:")
    user.click("100 more")
    settle(user)
    assert user.mark("histogram", panel=2).lengths.sum() == 102
    shares = []
    for key in (Key.Key_Home, Key.Key_End):
        QTest.keyClick(user.named("Proposal width"), key)
        settle(user)
        shares.append(int(title(3).split()[2].rstrip("%")))
    assert shares[0] > 90 and shares[1] < 15
    user.click("Play")
    user.until(lambda: title(0).startswith("Step 104:"))
    user.choose("Unknown", "switch")
    settle(user)
    assert title(0) == "Step 1: a proposal for switch"
    user.click("Step")
    user.click("Start again")
    settle(user)
    assert title(0).startswith("Step 1:") and user.button("Play")
    assert user.finding().sampling is run


def test_the_box_grows_to_show_lines_that_wrap(user):
    text = "".join(f"unknown_{at} ~ Normal(mean(texts) + 1000000, 2 * sd(texts) + 1)\n" for at in range(4))
    user.window.workspace.edit(user.recipe.with_value("options", "model", text + "texts ~ Poisson(20)"))
    editor = user.named("Model")
    user.finding()
    assert editor.document().lineCount() > 8 and editor.verticalScrollBar().maximum() == 0


def test_a_finished_run_shows_its_beliefs_with_the_chosen_quantity_first(user):
    run = user.finding().sampling
    assert user.window.results.reply.view == "Belief" and "switch is about" in user.headline
    user.choose("Headline", "after")
    assert user.finding().sampling is run and "after is about" in user.headline
    assert user.page.figure.panels[0].title.startswith("after:")


def test_every_fault_is_underlined(user):
    editor = at_end(user)
    editor.insertPlainText("a = bfore\nb ~ Norml(0, 1)\nc = Normal(0, 10)\n")
    assert user.error().count("Model line") == 3
    assert [mark.cursor.selectedText() for mark in editor.extraSelections()] == ["bfore", "Norml", "Normal"]


def test_pasted_stan_is_rewritten_in_one_click(user):
    editor = at_end(user)
    QApplication.clipboard().setText("parameters { real<lower=0> m; }\nmodel { m ~ gamma(2, 1); texts ~ poisson(m); }")
    QTest.keyClick(editor, Key.Key_A, CONTROL)
    QTest.keyClick(editor, Key.Key_V, CONTROL)
    assert "looks like Stan" in user.error()
    user.click("Rewrite it for me")
    texts = user.recipe.observations.column("texts").numbers()
    assert user.belief("m").mean == pytest.approx((2 + texts.sum()) / (1 + len(texts)), abs=0.1)


def test_what_a_rewrite_leaves_in_doubt_is_underlined_and_explained(user):
    editor = at_end(user)
    QApplication.clipboard().setText("brm(texts ~ s(day), family = poisson())")
    QTest.keyClick(editor, Key.Key_A, CONTROL)
    QTest.keyClick(editor, Key.Key_V, CONTROL)
    assert "looks like brms" in user.error()
    user.click("Rewrite it for me")
    assert "GaussianProcess" in user.error()
    assert [mark.cursor.selectedText()[:9] for mark in editor.extraSelections()] == ["s(day)  ?"]


def test_the_editor_widens_and_narrows_again(user):
    editor = user.named("Model")
    width = editor.width()
    user.click("Widen")
    user.until(lambda: editor.width() > 1.4 * width)
    assert user.window.width() == 1280
    user.click("Narrow")
    user.until(lambda: editor.width() == width)
