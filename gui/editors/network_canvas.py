"""The canvas of a belief network, under its row of tools."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from engine.analyses.network.compiling import digest
from engine.analyses.network.editing import with_columns_as_nodes
from engine.analyses.network.graph import NodeError
from engine.analyses.network.inputs import CanvasInput
from engine.errors import InputError
from engine.tables.notation import folded
from gui.editors.editor import Editor
from gui.editors.network.board import Board
from gui.editors.network.files import NetworkFiles
from gui.editors.network.keys import ZOOM_STEP
from gui.session.workspace import Workspace
from gui.theme.theme import set_look
from gui.widgets.basics import button, column, label, line_edit, menu_button, row, show_text, tip


class CanvasEditor(Editor[CanvasInput]):
    explains_errors = True

    def __init__(self, workspace: Workspace, given: CanvasInput) -> None:
        super().__init__(workspace, given)
        self.board = board = Board(workspace)
        self._wrong: tuple[str, ...] = ()
        self._files = NetworkFiles(self, workspace)
        self._files.saved.connect(self._tell)
        self._note = label(wrap=True)
        self._note.setContentsMargins(10, 0, 10, 4)
        self._search = line_edit("Find a node", placeholder="Find a node")
        self._search.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 15)
        self._search.textEdited.connect(lambda: self._find(onward=False))
        self._search.returnPressed.connect(partial(self._find, onward=True))
        self._search.installEventFilter(self)
        tools = row(
            button("Add node", board.commands.add, "plus", "quiet"),
            button("Tidy up", board.commands.tidy, "auto-fix", "quiet"),
            menu_button("File", self._fill_file_menu),
            None,
            self._search,
            _tool("Zoom out", "magnify-minus-outline", partial(board.zoom, 1 / ZOOM_STEP)),
            _tool("Zoom in", "magnify-plus-outline", partial(board.zoom, ZOOM_STEP)),
            _tool("Show the whole network", "fit-to-screen-outline", board.fit),
            spacing=2,
            margin=2,
        )
        frame = QFrame()
        set_look(frame, "canvas")
        frame.setLayout(column(tools, board, self._note, spacing=0, margin=2))
        self.setLayout(column(frame))
        self._note.hide()
        board.commands.told.connect(self._tell)
        board.search_wanted.connect(self._start_search)
        workspace.changed.connect(self._follow_edit)

    def _tell(self, text: str, wrong: bool = False) -> None:
        set_look(self._note, "wrong" if wrong else "muted")
        show_text(self._note, text)

    def _start_search(self) -> None:
        self._search.setFocus()
        self._search.selectAll()

    def _find(self, onward: bool) -> None:
        """Nodes with those letters in their name come before those that have them in a state."""
        wanted = folded(self._search.text())
        cards = self.board.diagram.cards
        found = [card.name for card in cards if wanted in folded(card.name)]
        found += [card.name for card in cards if card.name not in found and wanted in folded(" ".join(card.states))]
        set_look(self._search, "" if found or not wanted else "wrong")
        if found and wanted:
            current = self.board.card
            place = found.index(current.name) + 1 if onward and current and current.name in found else 0
            self.board.go_to(found[place % len(found)])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Escape and Down lead from the search back to the canvas."""
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key()
        if leaves := pressed in (Qt.Key.Key_Escape, Qt.Key.Key_Down):
            self.board.setFocus()
        return leaves

    def _fill_file_menu(self, menu: QMenu) -> None:
        compiled = self.input.compiled
        menu.addAction("Open a BIF or NET file…", self._files.open)
        save = menu.addAction("Save as BIF…")
        save.setEnabled(compiled is not None and compiled.digest == digest(self.recipe.nodes))
        if compiled is not None:
            save.triggered.connect(lambda: self._files.save(self.recipe, compiled))
        columns = partial(self.board.commands.change, with_columns_as_nodes)
        menu.addAction("Add the table's columns as nodes", columns).setEnabled(self.recipe.data is not None)

    def _follow_edit(self) -> None:
        """Nodes and arrows show at once, without waiting for the chances."""
        recipe = self.workspace.recipe
        if recipe is not None and recipe.nodes is not self.board.nodes and not self.isHidden():
            self.board.show_recipe(recipe)

    def refresh(self) -> None:
        self._wrong = ()
        self.board.show_result(self.recipe, self.input.shown, ())

    def show_error(self, error: InputError | None) -> bool:
        if (wrong := error.nodes if isinstance(error, NodeError) else ()) != self._wrong:
            self._wrong = wrong
            self.board.show_result(self.recipe, self.input.shown, set(wrong))
        return error is not None


def _tool(name: str, glyph: str, action: Callable[[], object]) -> QPushButton:
    made = button("", action, glyph, "quiet")
    made.setAccessibleName(name)
    made.setToolTip(tip(name))
    return made


EDITOR = CanvasEditor
