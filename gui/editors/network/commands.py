"""What can be done on the canvas, whether by mouse, key or menu. Each is one step to undo."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QRect, Signal
from PySide6.QtWidgets import QMenu

from engine.analyses.network import editing
from engine.analyses.network.evidence import EvidencePiece, How, pieces_of, toggled, without_piece
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.diagram import card_size
from engine.figures.rect import Point
from engine.wording.chances import quoted
from gui.editors.network.name_field import NameField
from gui.editors.network.surface import Hit, Surface
from gui.session.workspace import Workspace
from gui.widgets.basics import literal

_SAYINGS: dict[How, str] = {
    "seen": "I saw {}\tSpace",
    "probable": "I probably saw {}\tP",
    "set": "Suppose we set it to {}\tS",
}


class CanvasCommands(QObject):
    told = Signal(str, bool)  # a line for the user, and whether it is a refusal

    def __init__(self, workspace: Workspace, surface: Surface) -> None:
        super().__init__(surface)
        self._workspace = workspace
        self._surface = surface
        self._renaming = ""
        self._name = NameField("Name of the node")
        self._name.setParent(surface)
        self._name.hide()
        self._name.entered.connect(self._rename)
        self._name.left.connect(self._stop_renaming)
        workspace.typing_ends.connect(self._name.finish)

    @property
    def recipe(self) -> Recipe:
        assert self._workspace.recipe is not None
        return self._workspace.recipe

    def change(self, changed: Callable[[Recipe], Recipe], gesture: object = None) -> bool:
        """Says whether it could be done."""
        self.told.emit("", False)
        try:
            self._workspace.edit(changed(self.recipe), gesture)
        except InputError as error:
            self.told.emit(error.message, True)
            return False
        return True

    def say(self, name: str, state: int, how: How) -> None:
        self.change(partial(toggled, piece=EvidencePiece(name, self._surface.cards[name].states[state], how)))

    def add(self, middle: Point | None = None, cause: str = "") -> None:
        """And asks for its name. With no place given, it is laid out with the rest."""
        name = editing.free_name(self.recipe)
        width, height = card_size(name, ("Yes", "No"))
        at = None if middle is None else (middle[0] - width / 2, middle[1] - height / 2)

        def added(recipe: Recipe) -> Recipe:
            recipe = editing.with_node(recipe, name, at)
            return editing.with_arrow(recipe, cause, name) if cause else recipe

        self._surface.viewport.follows &= middle is None
        if self.change(added):
            self.ask_name(name)

    def ask_name(self, name: str) -> None:
        surface = self._surface
        surface.go_to(name)
        self._renaming = name
        self._name.reset(name)
        title = surface.viewport.on_screen(surface.cards[name].title.grown(-3, -2))
        self._name.setGeometry(QRect(title.topLeft(), title.size().expandedTo(self._name.sizeHint())))
        self._name.show()
        self._name.setFocus()
        self._name.selectAll()

    def _rename(self, new: str) -> None:
        if self._renaming in self._surface.selection.graph:
            self.change(partial(editing.renamed, old=self._renaming, typed=new))

    def _stop_renaming(self) -> None:
        if self._renaming:
            self._renaming = ""
            if self._name.hasFocus():
                self._surface.setFocus()
            self._name.hide()

    def join(self, cause: str, effect: str, drawn: bool = True) -> None:
        graph = self._surface.selection.graph
        arrow = partial(editing.with_arrow, cause=cause, effect=effect, drawn=drawn)
        if cause != effect and cause in graph and effect in graph and self.change(arrow):
            self._surface.selection.choose(effect)

    def move(self, name: str, to: Point, gesture: object = None) -> None:
        self._surface.viewport.follows = False
        self.change(partial(editing.moved, name=name, to=to), gesture)

    def delete(self) -> None:
        """The selected arrow, or else the selected node."""
        if self._surface.arrow:
            self.join(*self._surface.arrow, drawn=False)
        elif card := self._surface.card:
            self.change(partial(editing.without_node, name=card.name))

    def tidy(self) -> None:
        self.change(editing.tidied)
        self._surface.fit()

    def start_arrow(self, cause: str) -> None:
        surface = self._surface
        surface.drawing = cause, surface.cards[cause].box.middle
        surface.setFocus()
        surface.update()
        self.told.emit("Go to its effect and press Enter, or click it.", False)

    def end_arrow(self, effect: str = "") -> None:
        """With no effect, it is given up."""
        drawing = self._surface.drawing
        self._surface.drawing = None
        self._surface.update()
        self.told.emit("", False)
        if drawing and effect:
            self.join(drawing[0], effect)

    def fill_menu(self, menu: QMenu, hit: Hit, place: Point) -> None:
        if hit.arrow:
            menu.addAction("Remove this arrow\tDel", partial(self.join, *hit.arrow, drawn=False))
        elif not hit.node:
            menu.addAction("Add a node here\tN", partial(self.add, place))
            menu.addAction("Tidy up\tT", self.tidy)
        else:
            self._fill_for_node(menu, hit.node, hit.state)

    def _fill_for_node(self, menu: QMenu, name: str, state: int | None) -> None:
        states = self._surface.cards[name].states
        if state is not None and state < len(states):
            for how, words in _SAYINGS.items():
                menu.addAction(literal(words.format(quoted(states[state], 30))), partial(self.say, name, state, how))
        if any(piece.node == name for piece in pieces_of(self.recipe)):
            menu.addAction("Take the evidence back", partial(self.change, partial(without_piece, node=name)))
        menu.addSeparator()
        menu.addAction("Rename\tF2", partial(self.ask_name, name))
        menu.addAction("Type its chances\tC", self._surface.selection.chances_wanted.emit)
        menu.addAction("Draw an arrow from here\tA", partial(self.start_arrow, name))
        menu.addAction("Add an effect\tE", partial(self.add, None, name))
        menu.addAction("Delete\tDel", self.delete)
