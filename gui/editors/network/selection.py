"""Which node is selected, and what part of the canvas is in view. Neither is an edit, so neither is undone."""

from collections import defaultdict

from PySide6.QtCore import QObject, Signal

from engine.analyses.network.graph import Graph, NetworkNode, graph_of
from gui.editors.network.viewport import Viewport
from gui.session.workspace import Workspace


class NodeSelection(QObject):
    """One for each workspace, which the canvas and the card of chances share."""

    changed = Signal()
    chances_wanted = Signal()  # the keyboard is to go to the table of chances
    canvas_wanted = Signal()  # or back from it

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._chosen: dict[str, tuple[str, int]] = {}
        self._viewports: dict[str, Viewport] = defaultdict(Viewport)

    @classmethod
    def of(cls, workspace: Workspace) -> "NodeSelection":
        return workspace.findChild(cls) or cls(workspace)

    @property
    def _id(self) -> str:
        return recipe.id if (recipe := self._workspace.recipe) else ""

    @property
    def graph(self) -> Graph:
        return graph_of(recipe.nodes) if (recipe := self._workspace.recipe) else {}

    @property
    def viewport(self) -> Viewport:
        return self._viewports[self._id]

    @property
    def node(self) -> NetworkNode | None:
        """One that was renamed or removed gives way to whichever now has its place."""
        graph = self.graph
        name, place = self._chosen.get(self._id, ("", 0))
        return graph.get(name) or (list(graph.values())[min(place, len(graph) - 1)] if graph else None)

    def choose(self, name: str) -> None:
        before = self.node
        if name in self.graph:
            self._chosen[self._id] = name, list(self.graph).index(name)
        if self.node is not before:
            self.changed.emit()
