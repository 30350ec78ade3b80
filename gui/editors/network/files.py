"""Opens a network's file, and saves a network as BIF."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.analyses.network.compiling import Compiled
from engine.analyses.network.formats.bif import write_bif
from engine.analyses.network.graph import graph_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.files import write_file
from engine.project.recipe_file import NETWORK_SUFFIXES, read_recipe
from gui.session.job import JobQueue
from gui.session.waiting import wait_for
from gui.session.workspace import Workspace
from gui.widgets.file_dialogs import choose_to_open, choose_to_save
from gui.widgets.messages import tell

_KINDS = f"Networks ({' '.join(f'*{suffix}' for suffix in NETWORK_SUFFIXES)})"


class NetworkFiles(QObject):
    saved = Signal(str)

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._parent = parent
        self._workspace = workspace
        self._jobs = JobQueue(self)

    def _folder(self) -> Path:
        recipe = self._workspace.recipe
        return Path(recipe.nodes_file).parent if recipe and recipe.nodes_file else Path.home()

    def open(self) -> None:
        """As an analysis of its own, so that nothing drawn is lost."""
        window = self._parent.window()
        edit = self._workspace.edit

        def refuse(error: InputError) -> None:
            tell(window, "The file could not be opened", error.message)

        def read(path: Path) -> None:
            wait_for(window, "Opening…", lambda _: read_recipe(path), edit, refuse)

        choose_to_open(window, self._folder(), _KINDS, read)

    def save(self, recipe: Recipe, compiled: Compiled) -> None:
        window = self._parent.window()
        places = [node.at for node in graph_of(recipe.nodes).values()]

        def write(path: Path) -> str:
            write_file(path, write_bif(compiled, recipe.name, places).encode())
            return f"Saved “{path.name}”."

        def refuse(error: InputError) -> None:
            tell(window, "The network was not saved", error.message)

        def start(path: Path) -> None:
            self._jobs.run(lambda _: write(path), self.saved.emit, refuse)

        inputs = self._workspace.document.input_files()
        choose_to_save(window, "Save as BIF", self._folder() / "network.bif", "BIF file", start, inputs)
