"""The presenting view, in which the finding has the whole window."""

from collections.abc import Sequence
from functools import cached_property, partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from gui.session.commands import Commands
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, label, row
from gui.widgets.elided import ElidedLabel


class _Bar(QFrame):
    stepped = Signal(int)
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        set_look(self, "ruled")
        self._name = ElidedLabel("group")
        self._place = label(look="muted")
        self._back = button("Previous", partial(self.stepped.emit, -1), "chevron-left", "quiet")
        self._next = button("Next", partial(self.stepped.emit, 1), "chevron-right", "quiet")
        leave = button("Show the inputs", self.left.emit, "dock-left", "quiet")
        leave.setToolTip("Stop presenting (Esc)")
        layout = row(self._name, self._back, self._place, self._next, leave)
        layout.setContentsMargins(20, 2, 20, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_place(self, names: Sequence[str], place: int) -> None:
        self._name.show_text(names[place])
        self._place.setText(f"{place + 1} of {len(names)}")
        for part in (self._back, self._place, self._next):
            part.setVisible(len(names) > 1)


class PresentationMode(QObject):
    """It ends when what is folded away is needed: for a table, a new analysis, or none."""

    def __init__(
        self, workspace: Workspace, commands: Commands, above: QBoxLayout, folded: Sequence[QWidget], tabs: QWidget
    ) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._above = above
        self._folded = folded
        self._tabs = tabs
        self._presented: set[str] = set()  # the ids of the analyses, while presenting
        commands.add("View", "Next analysis", partial(self._step, 1), "Alt+PgDown")
        commands.add("View", "Previous analysis", partial(self._step, -1), "Alt+PgUp")
        commands.menus["View"].addSeparator()
        self.action = commands.add("View", "Present", self._toggle, "Ctrl+Shift+P", "presentation")
        self.action.setCheckable(True)
        workspace.changed.connect(self._follow)
        self._follow()

    @cached_property
    def _bar(self) -> _Bar:
        self._above.insertWidget(0, bar := _Bar())
        bar.stepped.connect(self._step)
        bar.left.connect(self.end)
        return bar

    def _toggle(self) -> None:
        if self._presented:
            self.end()
        else:
            self._presented = {recipe.id for recipe in self._workspace.document.recipes}
            self._tabs.setFocus()  # so that the arrow keys turn them
            self._fold(True)
            self._follow()

    def end(self) -> None:
        if self._presented:
            self._presented = set()
            self._fold(False)

    def _fold(self, folded: bool) -> None:
        self.action.setChecked(folded)
        for part in self._folded:
            part.setVisible(not folded)
        self._bar.setVisible(folded)

    def _step(self, by: int) -> None:
        ids = [recipe.id for recipe in self._workspace.document.recipes]
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.select(ids[(ids.index(recipe.id) + by) % len(ids)])

    def _follow(self) -> None:
        recipe = None if self._workspace.table else self._workspace.recipe
        self.action.setEnabled(recipe is not None)
        if recipe is None or recipe.id not in self._presented:
            self.end()
            return
        recipes = self._workspace.document.recipes
        self._bar.show_place([each.name for each in recipes], [each.id for each in recipes].index(recipe.id))
