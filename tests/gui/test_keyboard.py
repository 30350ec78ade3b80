"""Work with no mouse: every key goes to whatever has the focus."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog
from scipy import optimize, stats

from engine.project.examples import example
from engine.project.opening import open_file
from gui.window.gallery import Gallery
from tests.gui.driver import CONTROL

Key = Qt.Key
_MOST_STOPS = 60


def focused():
    widget = QApplication.focusWidget()
    return widget.accessibleName() or widget.text()


def tab_to(user, name):
    """Returns the stops on the way."""
    passed = []
    while focused() != name:
        assert len(passed) < _MOST_STOPS, f"Tab never reaches {name!r}, only {passed}"
        passed.append(focused())
        user.press(Key.Key_Tab)
    return passed


def fill(user, name, text):
    tab_to(user, name)
    QTest.keyClicks(QApplication.focusWidget(), text)


def wait_for_dialog(user, kind):
    user.until(lambda: isinstance(QApplication.activeWindow(), kind))


def test_a_whole_job_by_keyboard_alone(user, tmp_path):
    user.press(Key.Key_N, CONTROL)
    wait_for_dialog(user, Gallery)
    user.press(Key.Key_Return)
    user.refocus()
    fill(user, "Low end of the range", "2")
    fill(user, "High end of the range", "8")
    before = user.belief()
    assert before.eti(0.9) == pytest.approx((0.02, 0.08), abs=1e-4)
    fill(user, "Total successes", "14")
    fill(user, "Total trials", "200")
    a, b = optimize.fsolve(lambda shape: stats.beta.cdf([0.02, 0.08], *shape) - [0.05, 0.95], [6, 120])
    assert user.belief().median == pytest.approx(stats.beta.median(a + 14, b + 186), abs=1e-4)

    names = [view.name for view in user.finding().views]
    for name in [*names[1:], names[0]]:
        user.press(Key.Key_PageDown, CONTROL)
        user.until(lambda name=name: user.window.results.settled and user.window.results.reply.view == name)

    QApplication.clipboard().clear()
    user.press(Key.Key_C, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    user.until(lambda: not QApplication.clipboard().image().isNull())
    QApplication.clipboard().clear()

    user.press(Key.Key_S, CONTROL)
    wait_for_dialog(user, QFileDialog)
    QTest.keyClicks(QApplication.focusWidget(), str(tmp_path / "job"))
    user.press(Key.Key_Return)
    user.until(lambda: not user.window.saving.modified)
    saved = open_file(tmp_path / "job.priorwise", None)[0].document.recipes[-1]
    assert (saved.priors, saved.table.column("trials").numbers().sum()) == (user.recipe.priors, 200)


def test_tab_goes_through_a_page_from_top_to_bottom(open_window):
    user = open_window(example("conversion-rate"))
    user.finding()
    user.press(Key.Key_PageDown, CONTROL)
    user.until(lambda: user.window.results.reply.view == "History")
    tab_to(user, "Views")
    stops = tab_to(user, "Open as model")
    assert stops[:4] == ["Views", "More", "Evidence log", "Add a batch"]
    assert stops[-3:] == ["Overlay earlier beliefs", user.plot.accessibleName(), "Use this posterior as the prior"]
