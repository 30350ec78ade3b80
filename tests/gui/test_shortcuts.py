"""A key does one thing at a time, and only where it belongs."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence

from engine.project.examples import example


def test_the_keys_of_the_log_work_only_in_the_log(open_window):
    user = open_window(example("conversion-rate"))
    user.finding()
    user.tab("History")
    log, before = user.named("Evidence log"), user.recipe
    log.selectRow(0)
    user.named("Views").setFocus()
    user.press(Qt.Key.Key_Delete)
    assert user.recipe is before
    log.setFocus()
    user.press(Qt.Key.Key_Delete)
    assert user.recipe.table.rows == before.table.rows - 1
    user.named("Analyses").setFocus()
    user.press(Qt.Key.Key_Delete)
    assert user.recipe is None


def test_no_two_commands_share_a_key_on_x11(open_window, monkeypatch):
    """There, Ctrl+D is a second standard key for Delete."""
    bindings = QKeySequence.keyBindings
    x11 = {QKeySequence.StandardKey.Delete: [QKeySequence("Ctrl+D")]}
    monkeypatch.setattr(QKeySequence, "keyBindings", lambda key: bindings(key) + x11.get(key, []))
    actions = open_window().window.findChildren(QAction)
    keys = Counter(key.toString() for action in actions for key in action.shortcuts() if key.toString())
    assert keys["Ctrl+D"] == 1 == max(keys.values())
