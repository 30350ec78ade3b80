"""Buttons that each add one observation, with their keys."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.inputs.entries import AddRow
from gui.widgets.basics import button, literal, row, tip

_LONGEST = 22  # characters on a button


class StepButtons(QWidget):
    """The keys work while a button has the focus or, with `anywhere`, in all the window except in a field.

    That is only for a page which names the keys and lists what they add: a number typed beside its field must not
    change the data unseen.
    """

    stepped = Signal(object)

    def __init__(self, steps: Sequence[AddRow], anywhere: bool = False) -> None:
        super().__init__()
        self._steps = steps
        self._buttons = [button("", partial(self._step, at), "plus") for at in range(len(steps))]
        context = Qt.ShortcutContext.WindowShortcut if anywhere else Qt.ShortcutContext.WidgetWithChildrenShortcut
        for pressed, step in zip(self._buttons, steps, strict=True):
            pressed.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            for key in step.keys:
                shortcut = QShortcut(QKeySequence(key), self, context=context)
                shortcut.activated.connect(pressed.click)
        self.setLayout(row(*self._buttons, spacing=4))

    def _step(self, index: int) -> None:
        self.stepped.emit(self._steps[index].row)

    def show_steps(self, steps: Sequence[AddRow]) -> None:
        self._steps = steps
        for pressed, step in zip(self._buttons, steps, strict=True):
            pressed.setText(literal(step.label if len(step.label) <= _LONGEST else f"{step.label[: _LONGEST - 1]}…"))
            pressed.setToolTip(tip(f"Add one: {step.label}. Then {' or '.join(step.keys)} adds another."))
