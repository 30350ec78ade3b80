"""What was seen or set in a network, a line for each node."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from engine.analyses.network.evidence import (
    EVIDENCE,
    SET,
    EvidencePiece,
    pieces_of,
    with_piece,
    with_pieces,
    without_piece,
)
from engine.analyses.network.graph import NetworkNode, graph_of, state_named
from engine.analyses.network.inputs import PiecesInput
from engine.wording.numbers import PERCENT
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, holder, label, literal, menu_button, row, settle, tip
from gui.widgets.elided import ElidedLabel
from gui.widgets.fields import ChoiceBox, NumberField
from gui.widgets.tab_order import order_tabs, tab_stops

_HOWS = {"seen": "Seen", "probable": "Probably", "set": "Set"}
_HOW_TIP = (
    "Seeing something is a clue to its causes. Setting it yourself says nothing of them, and moves only its effects."
)
_SURE_TIP = "A report can be wrong, so the bar also weighs how rare this state is."


class _Line(QWidget):
    edited = Signal(object, object)  # the piece, and the gesture
    removed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.piece = EvidencePiece("", "")
        self._node: NetworkNode | None = None
        self._name = ElidedLabel()
        self.state = ChoiceBox("", narrow=True)
        self._how = ChoiceBox("")
        self._how.setToolTip(tip(_HOW_TIP))
        self.sure = NumberField("", PERCENT, characters=5)
        self.sure.setToolTip(tip(_SURE_TIP))
        self._remove = button("", lambda: self.removed.emit(self.piece.node), "close", "quiet")
        self._sure_line = holder(row(None, label("Such a report is right", "muted"), self.sure))
        top = row(self._name, self.state, self._how, self._remove, spacing=4)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        self.setLayout(column(top, self._sure_line, spacing=3))
        self.state.chosen.connect(lambda state: self._change(None, state=state))
        self._how.chosen.connect(lambda how: self._change(None, how=how))
        self.sure.edited.connect(lambda sure, gesture: self._change(gesture, sure="" if sure is None else sure))

    def _change(self, gesture: object, **parts: Any) -> None:
        self.edited.emit(self.piece._replace(**parts), gesture)

    def show_piece(self, piece: EvidencePiece, node: NetworkNode | None) -> None:
        if (piece, node) == (self.piece, self._node):
            return
        self.piece = piece
        self._node = node
        states: Sequence[str] = node.states if node else ()
        state = state_named(node, piece.state) if node else None
        shown = piece.state if state is None else states[state]
        self._name.show_text(piece.node)
        self.state.show_choices({each: each for each in (*states, shown)}, shown)
        self._how.show_choices(_HOWS, piece.how)
        self.sure.show_value(piece.sure)
        self._sure_line.setVisible(piece.how == "probable")
        self.state.setAccessibleName(f"State of {piece.node}")
        self._how.setAccessibleName(f"How {piece.node} is known")
        self.sure.setAccessibleName(f"How often the report of {piece.node} is right")
        self._remove.setAccessibleName(f"Take back {piece.node}")


class PiecesEditor(Editor[PiecesInput]):
    def __init__(self, workspace: Workspace, given: PiecesInput) -> None:
        super().__init__(workspace, given)
        self._lines: list[_Line] = []
        self._submenus: list[QMenu] = []
        self._count = 0
        self._list = column(spacing=4)
        self._empty = label("Click a state in the network to say that you saw it.", "muted", wrap=True)
        self._add = menu_button("Add evidence", self._fill_menu, "plus")
        self._clear = button("Clear all", lambda: self.edit(with_pieces(self.recipe, [])), look="quiet")
        self.setLayout(column(self._empty, self._list, row(self._add, None, self._clear), spacing=4))

    def _fill_menu(self, menu: QMenu) -> None:
        while self._submenus:
            self._submenus.pop().deleteLater()
        known = {piece.node for piece in pieces_of(self.recipe)}
        for node in graph_of(self.recipe.nodes).values():
            if node.name not in known:
                states = menu.addMenu(literal(node.name))
                self._submenus.append(states)
                for state in node.states:
                    states.addAction(literal(state), partial(self._put, EvidencePiece(node.name, state), None))

    def _put(self, piece: EvidencePiece, gesture: object) -> None:
        self.edit(with_piece(self.recipe, piece), gesture)

    def _add_line(self) -> None:
        self._lines.append(line := _Line())
        line.edited.connect(self._put)
        line.removed.connect(lambda node: self.edit(without_piece(self.recipe, node)))
        self._list.addWidget(line)

    def refresh(self) -> None:
        """Lines are hidden rather than deleted, as making one is much of the cost of a click."""
        pieces = pieces_of(self.recipe)
        graph = graph_of(self.recipe.nodes)
        grown = len(pieces) > len(self._lines)
        while len(self._lines) < len(pieces):
            self._add_line()
        for line, piece in zip(self._lines, pieces, strict=False):
            line.show_piece(piece, graph.get(piece.node))
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(pieces))
        if grown:
            order_tabs([self._add, *tab_stops(*self._lines), self._add])
        self._count = len(pieces)
        self._empty.setVisible(not pieces)
        self._add.setEnabled(len(pieces) < len(graph))
        self._clear.setVisible(EVIDENCE.key in self.recipe.options or SET.key in self.recipe.options)
        settle(self)

    def fields(self) -> Mapping[str, QWidget]:
        lines = self._lines[: self._count]
        marked = {line.piece.field: line.sure if line.piece.how == "probable" else line.state for line in lines}
        return {EVIDENCE.field: self, SET.field: self, **marked}


EDITOR = PiecesEditor
