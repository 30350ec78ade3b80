"""The list of open analyses, and the commands that rename, duplicate and delete them."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.contract.recipe import new_id
from engine.running.catalogue import analysis_named
from gui.session.commands import Commands
from gui.session.workspace import Workspace
from gui.theme.icons import icon
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, row, tip
from gui.window.notes import Notes


class Sidebar(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: list[tuple[str, str]] = []
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.list = QListWidget()
        self.list.setAccessibleName("Analyses")
        self.list.setIconSize(QSize(20, 20))
        self.list.setEditTriggers(QListWidget.EditTrigger.DoubleClicked)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.currentRowChanged.connect(self._select)
        self.list.itemChanged.connect(self._renamed, Qt.ConnectionType.QueuedConnection)
        for widget in (self, self.list):
            set_look(widget, "side")
        self._actions = [
            commands.add("Analysis", "Rename", self._rename, "F2", "pencil-outline"),
            commands.add("Analysis", "Duplicate", self._duplicate, "Ctrl+D", "content-duplicate"),
            commands.add("Analysis", "Delete", self._delete, "Del", "trash-can-outline"),  # X11's standard has Ctrl+D
        ]
        self._actions[-1].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.addActions(self._actions)
        self._buttons = [button("", action.trigger, look="quiet") for action in self._actions]
        for pressed, action in zip(self._buttons, self._actions, strict=True):
            pressed.setIcon(action.icon())
            pressed.setAccessibleName(action.text())
            pressed.setToolTip(f"{action.text()} this analysis")
        self.notes = Notes(workspace)
        noting = column(label("Notes", "muted"), self.notes, spacing=4, margin=8)
        layout = column(self.list, row(*self._buttons, None, margin=6), noting, spacing=0)
        layout.setStretchFactor(self.list, 2)
        layout.setStretchFactor(noting, 1)
        self.setLayout(layout)
        self.setMinimumWidth(130)

    def refresh(self) -> None:
        recipes = self._workspace.document.recipes
        selected = self._workspace.recipe
        with QSignalBlocker(self.list):
            if (listed := [(recipe.id, recipe.name) for recipe in recipes]) != self._listed:
                self._listed = listed
                self.list.clear()
                for recipe in recipes:
                    item = QListWidgetItem(icon(analysis_named(recipe.analysis).icon, "accent"), recipe.name)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setToolTip(tip(recipe.name))
                    self.list.addItem(item)
            self.list.setCurrentRow(next((at for at, recipe in enumerate(recipes) if recipe is selected), -1))
        self.notes.refresh()
        for action, pressed in zip(self._actions, self._buttons, strict=True):
            action.setEnabled(selected is not None)
            pressed.setEnabled(selected is not None)

    def _select(self, index: int) -> None:
        if index >= 0:
            self._workspace.select(self._listed[index][0])

    def _rename(self) -> None:
        self.list.editItem(self.list.currentItem())

    def _renamed(self) -> None:
        names = {key: self.list.item(at).text().strip() for at, (key, _) in enumerate(self._listed)}
        document = self._workspace.document
        self._listed = []
        for recipe in document.recipes:
            if names.get(recipe.id) not in (None, "", recipe.name):
                self._workspace.record(document.with_recipe(replace(recipe, name=names[recipe.id])))
        self.refresh()

    def _duplicate(self) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(replace(recipe, id=new_id()))

    def _delete(self) -> None:
        if (recipe := self._workspace.recipe) is not None:
            self._workspace.record(self._workspace.document.without_recipe(recipe.id))
