"""The table of actions. Each payoff is a gain for each unit less a fixed cost, or a formula."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QWidget

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.actions import MOST_ACTIONS, ActionsInput, written_name
from engine.wording.nouns import listed
from gui.editors.editor import Editor
from gui.editors.worksheet import WorksheetEditor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, discard, holder, label, row, show_text, tip
from gui.widgets.fields import ChoiceBox, NumberField, TextField

_LINES_IN_SIGHT = 7  # of text
_SPACING = 4
_PARTS = {
    "gain": ("Gain each", "What one unit of the quantity brings, such as one sale. Make it negative for a harm."),
    "times": ("How many", "How many cases the action applies to, such as next year's visitors. Left empty, it is 1."),
    "cost": ("Fixed cost", "What the action costs whatever happens."),
}


class _RowsArea(QScrollArea):
    """As high as its rows, until they would crowd the plot."""

    def __init__(self, name: str, rows: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._rows = rows
        self.setWidget(rows)
        self.setFixedHeight(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and watched is self._rows:
            self.fit()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def fit(self) -> None:
        wrapped = self._rows.heightForWidth(self.width())
        needed = wrapped if wrapped >= 0 else self._rows.sizeHint().height()
        if self._rows.minimumSizeHint().width() > self.width():
            needed += self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(max(min(needed, self.fontMetrics().height() * _LINES_IN_SIGHT), 0))


class _ActionRow(QWidget):
    def __init__(self, editor: "ActionsEditor", place: int) -> None:
        super().__init__()
        self._editor, self._place, of = editor, place, f"of action {place + 1}"
        self.name = TextField(f"Name {of}", "Name")
        self.name.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 12)
        self.name.edited.connect(lambda name, typing: self._edit(editor.input.renamed, name or "", gesture=typing))
        self.numbers = {
            part: NumberField(f"{words} {of}", placeholder=words, characters=8) for part, (words, _) in _PARTS.items()
        }
        for part, field in self.numbers.items():
            field.setToolTip(tip(_PARTS[part][1]))
            field.edited.connect(partial(self._set_part, part))
        self._per = ChoiceBox(f"Quantity {of}")
        self._per.chosen.connect(partial(self._set_part, "per"))
        self.formula = TextField(f"Formula {of}", "A formula, such as 1000 * rate - 50")
        self.formula.setToolTip(tip("Use + - * / ^, comparisons, min, max, abs, exp, log and where(if, then, else)."))
        self.formula.edited.connect(
            lambda text, typing: self._edit(editor.input.with_formula, text or "", gesture=typing)
        )
        self._as_formula = QCheckBox("Formula")
        self._as_formula.setAccessibleName(f"Write the payoff {of} as a formula")
        self._as_formula.clicked.connect(lambda wanted: self._edit(editor.input.in_form, wanted))
        remove = button("", lambda: self._edit(editor.input.removed), "close", "quiet")
        remove.setAccessibleName(f"Remove action {place + 1}")
        gain, times, cost = self.numbers.values()
        parts = row(gain, label("×"), times, label("×"), self._per, label("−"), cost, spacing=_SPACING)
        parts.setStretchFactor(self._per, 1)
        self.simple = holder(parts)
        line = row(self.name, label("pays"), self.simple, self.formula, self._as_formula, remove, spacing=_SPACING)
        line.setStretchFactor(self.simple, 1)
        line.setStretchFactor(self.formula, 1)
        self.setLayout(line)

    def _edit(self, change: Callable[..., Recipe], *values: Any, gesture: object = None) -> None:
        if self._place < len(self._editor.recipe.actions):  # an undo may have removed it since it was shown
            self._editor.change(change(self._editor.recipe, self._place, *values), gesture)

    def _set_part(self, part: str, value: Any, gesture: object = None) -> None:
        self._edit(self._editor.input.with_part, part, value, gesture=gesture)

    def show_action(self, name: str, stated: Any) -> None:
        typed, given = self.name.text(), self._editor.input
        self.name.show_value(typed if typed.strip() == name.strip() else name.strip())
        parts = given.parts(stated)
        self._as_formula.setChecked(parts is None)
        self.simple.setVisible(parts is not None)
        self.formula.setVisible(parts is None)
        if parts is None:
            self.formula.show_value(stated)
            return
        for part, field in self.numbers.items():
            field.show_value(parts.get(part))
        per = str(parts["per"])
        self._per.show_choices({**given.quantities, per: given.quantities.get(per, per)}, per)


class ActionsEditor(Editor[ActionsInput]):
    def __init__(self, workspace: Workspace, given: ActionsInput) -> None:
        super().__init__(workspace, given)
        self._rows: list[_ActionRow] = []
        self._lines = column(spacing=_SPACING)
        self._area = _RowsArea("Actions", holder(self._lines))
        self._add = button("Add an action", self._add_action, "plus", "quiet")
        self._names = label(look="muted", wrap=True)
        below = row(self._add, self._names, None)
        below.setStretchFactor(self._names, 100)
        layout = column(self._area, below, spacing=2)
        self._figures = WorksheetEditor(workspace, given.figures) if given.figures else None
        if self._figures:
            below.insertWidget(1, self._figures.buttons)
            layout.insertWidget(1, _RowsArea("Figures for payoffs", self._figures))
        self.setLayout(layout)

    def suits(self, given: Input) -> bool:
        return isinstance(given, ActionsInput) and (given.figures is None) == (self._figures is None)

    def change(self, recipe: Recipe, gesture: object = None) -> None:
        """Shows the edit at once. Inside a tab, `refresh` would otherwise wait for the result."""
        self.edit(recipe, gesture)
        self.refresh()

    def _add_action(self) -> None:
        place = len(self.recipe.actions)
        self.change(self.input.added(self.recipe))
        self._rows[place].name.setFocus()
        self._rows[place].name.selectAll()
        self._lines.activate()
        self._area.ensureWidgetVisible(self._rows[place])

    def refresh(self) -> None:
        actions = list(self.recipe.actions.items())[: MOST_ACTIONS + 1]
        while len(self._rows) > len(actions):
            discard(self._rows.pop())
        while len(self._rows) < len(actions):
            self._rows.append(_ActionRow(self, len(self._rows)))
            self._lines.addWidget(self._rows[-1])
            self._rows[-1].show()
        for line, (name, stated) in zip(self._rows, actions, strict=True):
            line.show_action(name, stated)
        self._area.setVisible(bool(actions))
        self._area.fit()
        if self._figures and self.input.figures:
            self._figures.input = self.input.figures
            self._figures.refresh()
            self._figures.show_glances(self.input.glances())
        self._names.setToolTip(tip(listed([written_name(name) for name in self.input.quantities], 60)))
        self._add.setEnabled(len(actions) < MOST_ACTIONS)
        names = listed([written_name(name) for name in self.input.quantities], 3)
        formulas = any(self.input.parts(stated) is None for _, stated in actions)
        show_text(self._names, f"Formulas can use {names}." if formulas and names else "")

    def show_error(self, error: InputError | None) -> bool:
        self.explains_errors = self._figures is not None and self._figures.show_error(error)
        return super().show_error(error) or self.explains_errors

    def fields(self) -> Mapping[str, QWidget]:
        fields: dict[str, QWidget] = {"actions": self._area}
        for line, name in zip(self._rows, self.recipe.actions, strict=False):
            fields[f"actions.{name.strip()}"] = line.simple if line.formula.isHidden() else line.formula
            fields |= {f"actions.{name.strip()}.{part}": field for part, field in line.numbers.items()}
        return fields


EDITOR = ActionsEditor
