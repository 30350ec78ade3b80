"""Which file the project is in, whether it has changed since, and the steps of saving it."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.project.document import Document
from engine.project.origin import Origin
from engine.project.project import SUFFIX, Project
from gui.session.job import JobQueue
from gui.session.remembered import recent_files, remember_file
from gui.session.workspace import Workspace
from gui.widgets.file_dialogs import CANCEL, DialogAnswer, Role, ask, choose_to_save
from gui.widgets.messages import tell

Then = Callable[[], object]


def _nothing() -> None:
    pass


def _written(project: Project, path: Path, expected: Origin | None) -> Origin | None:
    """None, with nothing written, if the file is no longer as expected."""
    from engine.project.project_file import write_project  # not needed for the first plot

    return None if expected and expected.changed_on_disk() else write_project(project, path)


class Saving(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, workspace: Workspace, origin: Origin | None) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self.origin = origin
        self.jobs = JobQueue(self)
        self._saved: Project | None = workspace.project
        self._waiting: Then = _nothing  # what was asked for while a save was under way
        workspace.changed.connect(self.changed)
        workspace.run_kept.connect(self.changed)
        workspace.amending.connect(self._follow_amendment)

    def _follow_amendment(self, document: Document) -> None:
        """Defaults that the engine writes in are no work of the user's, and come out the same at the next opening."""
        if self._saved is not None and self._saved.document is self._workspace.document:
            self._saved = replace(self._saved, document=document)

    @property
    def name(self) -> str:
        return self.origin.path.stem if self.origin else "Untitled"

    @property
    def modified(self) -> bool:
        """Draws that finished after a save count too, as the file would not reopen with them."""
        now = self._workspace.project
        saved = self._saved
        if saved is None or now.document is not saved.document:
            return True
        fresh = (now.run_of(recipe) and not saved.run_of(recipe) for recipe in now.document.recipes)
        return self.origin is not None and any(fresh)

    @property
    def status(self) -> str:
        if self.jobs.busy:
            return "Saving…"
        return "Unsaved changes" if self.modified else "All changes saved" if self.origin else ""

    def adopt(self, project: Project, origin: Origin | None, *, saved: bool = True) -> None:
        """Shows another project in place of this one, without asking."""
        self.origin = origin
        self._saved = project if saved else None
        self._workspace.open(project)

    def folder(self) -> Path:
        """Where a file dialog starts."""
        data = [table.source.path for table in self._workspace.document.tables if table.source and table.source.path]
        if known := [self.origin.path] if self.origin else data[::-1] or recent_files():
            return known[0].parent
        return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))

    def inputs(self) -> list[Path]:
        """The files that no export may replace."""
        own = [self.origin.path] if self.origin else []
        return own + self._workspace.document.input_files()

    def suggested(self, suffix: str, name: str = "") -> Path:
        """Named after the selected analysis, unless a name is given."""
        recipe = self._workspace.recipe
        name = re.sub(r'[\x00-\x1f<>:"/\\|?*]+', " ", name or (recipe.name if recipe else ""))[:60].strip(" .")
        return self.folder() / f"{name or 'Untitled'}{suffix}"

    def before_leaving(self, then: Then) -> None:
        """Goes on once the changes are saved or given up. After Cancel or a failed save, it does not."""
        self._workspace.typing_ends.emit()
        if self.jobs.busy:
            self._waiting = partial(self.before_leaving, then)
        elif self.modified:
            answers = (
                DialogAnswer("Save", partial(self.save, then)),
                DialogAnswer("Don't save", then, Role.DestructiveRole),
                CANCEL,
            )
            ask(self._window, f'Save the changes to "{self.name}"?', "If you do not, they will be lost.", *answers)
        else:
            then()

    def save(self, then: Then = _nothing) -> None:
        self._workspace.typing_ends.emit()
        if self.jobs.busy:
            self._waiting = partial(self.save, then)
        elif self.origin is None:
            self.save_as(then)
        else:
            self._write(self.origin.path, then, self.origin)

    def save_as(self, then: Then = _nothing) -> None:
        def write(path: Path) -> None:
            self._write(path, then, self.origin if self.origin and self.origin.path == path else None)

        suggested = self.origin.path if self.origin else self.suggested(SUFFIX)
        inputs = self._workspace.document.input_files()
        choose_to_save(
            self._window, "Save the project", suggested.with_suffix(SUFFIX), "Priorwise project", write, inputs
        )

    def _write(self, path: Path, then: Then, expected: Origin | None = None) -> None:
        project = self._workspace.project
        done = partial(self._wrote, project, path, then)
        self.jobs.run(lambda _: _written(project, path, expected), done, self._failed)
        self.changed.emit()

    def _wrote(self, project: Project, path: Path, then: Then, origin: Origin | None) -> None:
        waiting = self._waiting
        self._waiting = _nothing
        if origin is not None:
            self.origin = origin
            self._saved = project
            remember_file(path)
        self.changed.emit()
        if origin is None:
            self._ask_to_replace(path, then)
        elif then is _nothing:
            waiting()
        else:
            self.before_leaving(then)  # the user may have gone on typing during a long save

    def _ask_to_replace(self, path: Path, then: Then) -> None:
        ask(
            self._window,
            f'"{path.name}" was changed by someone or something else since you last opened or saved it.',
            "Replacing it would lose those changes. Saving under another name keeps both versions.",
            DialogAnswer("Save as…", partial(self.save_as, then)),
            DialogAnswer("Replace", partial(self._write, path, then), Role.DestructiveRole),
            CANCEL,
        )

    def _failed(self, error: InputError) -> None:
        self._waiting = _nothing
        self.changed.emit()
        kept = "Your work is still open, and any earlier file is as it was."
        tell(self._window, "The project was not saved", f"{error.message}\n\n{kept}")
