"""Uses any control at random, with real mouse and key events. It knows kinds of controls, and no analysis."""

import re
import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QWidget,
)

from gui.widgets.fields import NumberField
from gui.widgets.range_slider import RangeSlider
from tests.gui.driver import CONTROL, LEFT, Driver

Key = Qt.Key
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider, RangeSlider, QAbstractItemView)
_PATIENCE_SECONDS = 120
_NUMBERS = ("1", "2", "3", "5", "12", "40", "75", "0.5", "2.5", "250")
_WORDS = ("A", "B", "yes", "no", "Week 3", "a & <b>", "2026-02-01", "rate", "x")
_BAD = ("", " ", "0", "-1", "100", "1e-9", "1e15", "1e300", "1e-300", "abc", "1,5", "5%", "NaN", "1/0", "(", '"', "=1")
_PASTED = ("3\t10\n4\t12", "1\n2\n3\n5\n8", "A\t4\nB\t9", "x\ty\n1\t2\n3\t", "", "some words")
_FEW = {"Draws per chain": ("1", "5", "300", "500", "700", "1500", "0", ""), "Chains": ("1", "2", "3", "99")}
_NUMBER = re.compile(r"\d+(\.\d+)?")


class Hands(Driver):
    """`trail` says what was done, for a report of a fault."""

    def __init__(self, window, chance):
        super().__init__(window, None)
        self.chance, self.trail = chance, []
        self._decline = QTimer(window, interval=50)  # a file dialog may hold up the click that opened it
        self._decline.timeout.connect(self._decline_file)

    def until(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            assert time.monotonic() < deadline, "the window never came to rest"
            time.sleep(0.005)

    @contextmanager
    def _declining_files(self):
        self._decline.start()
        try:
            yield
        finally:
            self._decline.stop()

    def _decline_file(self):
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            dialog.reject()

    def controls(self, within, kinds=CONTROLS):
        """Not by `findChildren`, whose wrappers would pile up and pass for a leak in the window."""
        found = []
        for each in within.children():
            if isinstance(each, QWidget) and each.isVisible() and each.isEnabled() and not each.isWindow():
                found += [each] if isinstance(each, kinds) else []
                if isinstance(each, QAbstractButton) or not isinstance(each, kinds):  # a step's line holds buttons
                    found += self.controls(each, kinds)
        return found

    def use_one(self, within, kinds=CONTROLS):
        """Says whether there was any to use."""
        if not (found := self.controls(within, kinds)):
            return False
        control = self.chance.choice(found)
        self.trail.append(f"{type(control).__name__} {control.accessibleName()!r}")
        uses = (self.push, self._choose, self._retype, self._reword, self._slide, self._slide, self._fill_cell)
        next(use for kind, use in zip(CONTROLS, uses, strict=True) if isinstance(control, kind))(control)
        return True

    def push(self, button):
        self.trail.append(f"push {button.text() or button.accessibleName()!r}")
        QApplication.clipboard().setText(self.chance.choice(_PASTED))
        button.setFocus()
        with self._declining_files():
            QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            self.pick_any(menu)

    def pick_any(self, menu):
        if actions := [each for each in menu.actions() if each.isEnabled() and each.text() and not each.menu()]:
            action = self.chance.choice(actions)
            self.trail.append(f"pick {action.text()!r}")
            with self._declining_files():
                QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def _choose(self, box):
        QTest.mouseClick(box, LEFT)
        if (popup := QApplication.activePopupWidget()) is None:
            return
        ticks = isinstance(popup, QAbstractItemView)
        view = popup if ticks else box.view()
        place = self.chance.randrange(view.model().rowCount() or 1)
        self.trail.append(f"choose {view.model().index(place, 0).data()!r}")
        with self._declining_files():
            for key in (Key.Key_Home, *[Key.Key_Down] * place, *[Key.Key_Space] * ticks, Key.Key_Return):
                QTest.keyClick(view, key)

    def _value(self, held, numeric):
        """Mostly one that suits, so that the walk spends its time among results rather than refusals."""
        roll = self.chance.random()
        if roll < 0.2:
            return self.chance.choice(_BAD)
        if roll < 0.75 and (numbers := list(_NUMBER.finditer(held))):
            old = self.chance.choice(numbers)
            new = round(float(old[0]) * self.chance.uniform(0.6, 1.4), 2 if old[1] else None)
            return f"{held[: old.start()]}{new}{held[old.end() :]}"
        return self.chance.choice(_NUMBERS if numeric or _NUMBER.fullmatch(held) else _WORDS + _NUMBERS[:3])

    def _enter(self, text):
        """Key by key if it is short, as each key is an edit."""
        self.trail.append(f"enter {text!r}")
        if not text:
            self.press(Key.Key_Delete)
        elif len(text) > 3 or not text.isascii():
            QApplication.clipboard().setText(text)
            self.press(Key.Key_V, CONTROL)
        else:
            for letter in text:
                self.press(letter)

    def _retype(self, field):
        field.setFocus()
        few = _FEW.get(field.accessibleName())
        text = self.chance.choice(few) if few else self._value(field.text(), isinstance(field, NumberField))
        self.press(Key.Key_A, CONTROL)
        self._enter(text)
        if key := self.chance.choice([None, Key.Key_Return, Key.Key_Tab]):
            self.press(key)

    def _reword(self, area):
        area.setFocus()
        lines = area.toPlainText().split("\n")
        place = self.chance.randrange(len(lines))
        lines[place] = self._value(lines[place], numeric=False)
        self.press(Key.Key_A, CONTROL)
        self._enter("\n".join(lines))

    def _slide(self, slider):
        start, end = (QPoint(self.chance.randrange(slider.width()), slider.height() // 2) for _ in range(2))
        self.pull(slider, start, end)

    def pull(self, widget, start, end):
        self.trail.append(f"pull from {start.x()} to {end.x()}")
        QTest.mousePress(widget, LEFT, pos=start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(widget, point)
            QApplication.processEvents()
        QTest.mouseRelease(widget, LEFT, pos=end)

    def _fill_cell(self, view):
        model, chance = view.model(), self.chance
        columns = view.horizontalHeader().count() if hasattr(view, "horizontalHeader") else 1
        index = model.index(chance.randrange(model.rowCount() or 1), chance.randrange(columns or 1))
        self.trail.append(f"cell {index.row()}, {index.column()}")
        held = str(index.data() or "")
        view.scrollTo(index)
        view.setFocus()
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        if chance.random() < 0.15:
            self._enter(chance.choice(_PASTED))
            return
        self.press(Key.Key_F2)
        if isinstance(field := QApplication.focusWidget(), QLineEdit):
            self.press(Key.Key_A, CONTROL)
            self._enter(self._value(held, isinstance(field, NumberField)))
            self.press(chance.choice([Key.Key_Return, Key.Key_Return, Key.Key_Tab, Key.Key_Escape]))
