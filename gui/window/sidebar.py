"""The lists of tables and analyses, and the commands that rename, duplicate and delete the one that is showing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.contract.links import linked_to
from engine.contract.recipe import Recipe, new_id
from engine.errors import InputError
from engine.project.document import Document
from engine.running.catalogue import analysis_named
from engine.tables.table import Table
from engine.wording.nouns import listed
from gui.session.commands import Commands
from gui.session.freezing import frozen_then
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, holder, label, row
from gui.widgets.file_dialogs import CANCEL, DialogAnswer, Role, ask
from gui.widgets.messages import tell
from gui.window.notes import Notes
from gui.window.side_list import SideEntry, SideList

_TABLES_IN_VIEW = 5


def _heading(title: str, adding: str, add: Callable[[], object]) -> QWidget:
    plus = button("", add, "plus", "quiet")
    plus.setAccessibleName(adding)
    plus.setToolTip(adding)
    line = row(label(title, "group"), None, plus)
    line.setContentsMargins(14, 6, 8, 0)
    return holder(line)


def _entry(recipe: Recipe) -> SideEntry:
    sources = listed([source.name for source in linked_to(recipe).values()], 3)
    return SideEntry(recipe.id, recipe.name, analysis_named(recipe.analysis).icon, note=sources and f"uses {sources}")


class Sidebar(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        commands: Commands,
        add_table: Callable[[], object],
        add_analysis: Callable[[], object],
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        set_look(self, "side")
        self.tables = SideList("Tables", _TABLES_IN_VIEW)
        self.list = SideList("Analyses")
        self.tables.chosen.connect(workspace.show_table)
        self.list.chosen.connect(workspace.select)
        self.tables.renamed.connect(self._rename_table)
        self.list.renamed.connect(self._rename_analysis)
        self.tables.passed.connect(self.list.enter_from_above)
        self.list.passed.connect(self.tables.enter_from_below)
        self._actions = [
            commands.add("Analysis", "Rename", self._rename, "F2", "pencil-outline"),
            commands.add("Analysis", "Duplicate", self._duplicate, "Ctrl+D", "content-duplicate"),
            commands.add("Analysis", "Delete", self._delete, "Del", "trash-can-outline"),  # X11's standard has Ctrl+D
        ]
        self._actions[-1].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._buttons = [button("", action.trigger, look="quiet") for action in self._actions]
        for pressed, action in zip(self._buttons, self._actions, strict=True):
            pressed.setIcon(action.icon())
            pressed.setAccessibleName(action.text())
        for listing in (self.tables, self.list):
            listing.addActions(self._actions)
        self.notes = Notes(workspace)
        self._noting = holder(column(label("Notes", "muted"), self.notes, spacing=4, margin=8))
        layout = column(
            _heading("Tables", "Add a table", add_table),
            self.tables,
            _heading("Analyses", "Add an analysis", add_analysis),
            self.list,
            row(*self._buttons, None, margin=6),
            self._noting,
            spacing=0,
        )
        layout.setStretchFactor(self.list, 2)
        layout.setStretchFactor(self._noting, 1)
        self.setLayout(layout)
        self.setMinimumWidth(130)

    def refresh(self) -> None:
        document = self._workspace.document
        table = self._workspace.table
        recipe = None if table else self._workspace.recipe
        self.tables.show_entries([SideEntry(each.id, each.name, "table", "muted") for each in document.tables], table)
        analyses = [_entry(each) for each in document.recipes]
        self.list.show_entries(analyses, recipe)
        self.notes.refresh()
        self._noting.setVisible(table is None)
        for action, pressed in zip(self._actions, self._buttons, strict=True):
            action.setEnabled(bool(table or recipe))
            pressed.setEnabled(bool(table or recipe))
            pressed.setToolTip(f"{action.text()} this {'table' if table else 'analysis'}")

    def _rename(self) -> None:
        listing = self.tables if self._workspace.table else self.list
        listing.editItem(listing.currentItem())

    def _rename_table(self, table_id: str, name: str) -> None:
        document = self._workspace.document
        if (table := document.table(table_id)) is not None:
            self._workspace.record(document.with_table(replace(table, name=name)))

    def _rename_analysis(self, recipe_id: str, name: str) -> None:
        document = self._workspace.document
        if (recipe := document.find(recipe_id)) is not None:
            self._workspace.record(document.with_recipe(replace(recipe, name=name)))

    def _duplicate(self) -> None:
        if (table := self._workspace.table) is not None:
            self._workspace.add_table(replace(table, id=new_id(), name=f"Copy of {table.name}"))
        elif (recipe := self._workspace.recipe) is not None:
            self._workspace.edit(replace(recipe, id=new_id()))

    def _delete(self) -> None:
        if (table := self._workspace.table) is not None:
            self._ask_to_delete(table)
        elif (recipe := self._workspace.recipe) is not None:
            self._ask_to_delete_analysis(recipe)

    def _ask_to_delete_analysis(self, recipe: Recipe) -> None:
        delete = partial(self._delete_analyses, [recipe.id], self._workspace.record)
        if users := [f'"{each.name}"' for each in self._workspace.document.resting_on(recipe.id)]:
            detail = f"It is used in {listed(users, 4)}, which will keep a frozen copy of its result."
            answer = DialogAnswer("Delete", delete, Role.DestructiveRole)
            ask(self.window(), f'Delete "{recipe.name}"?', detail, CANCEL, answer)
        else:
            delete()

    def _delete_analyses(self, ids: list[str], then: Callable[[Document], object]) -> None:
        """`then` is given the document without them, in which what rested on them has frozen copies."""

        def without_them(document: Document) -> None:
            then(reduce(Document.without_recipe, ids, document))

        frozen_then(self.window(), self._workspace, ids, without_them)

    def _ask_to_delete(self, table: Table) -> None:
        delete = partial(self._delete_table, table.id)
        if users := [f'"{recipe.name}"' for recipe in self._workspace.analyses_of(table.id)]:
            question = f'Delete "{table.name}" and the analyses that use it?'
            detail = f"It is used in {listed(users, 4)}. Its file is not touched, and Undo brings everything back."
            ask(self.window(), question, detail, CANCEL, DialogAnswer("Delete them all", delete, Role.DestructiveRole))
        else:
            delete()

    def _delete_table(self, table_id: str) -> None:
        users = [recipe.id for recipe in self._workspace.analyses_of(table_id)]
        self._delete_analyses(users, partial(self._drop_table, table_id))

    def _drop_table(self, table_id: str, document: Document) -> None:
        try:
            self._workspace.record(document.without_table(table_id))
        except InputError as error:  # another table looks it up
            tell(self, "The table was not deleted", error.message)
