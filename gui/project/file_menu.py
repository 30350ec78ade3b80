"""The commands that start, open, save and export a project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.project.document import Document
from engine.project.opening import Opened, is_data, open_file
from engine.project.project import SUFFIX, Project
from engine.wording.nouns import listed
from gui.project.saving import Saving
from gui.session.commands import Commands
from gui.session.job import JobQueue, Report
from gui.session.remembered import recent_files, remember_file, set_recent_files
from gui.session.waiting import wait_for
from gui.session.workspace import Workspace
from gui.widgets.basics import literal
from gui.widgets.file_dialogs import choose_to_open, choose_to_save
from gui.widgets.messages import tell

_KINDS = f"Projects, recipes and networks (*{SUFFIX} *.toml *.bif *.net)"
_NOTICE_MS = 8000


def _exported(recipe: Recipe, path: Path) -> list[Path]:
    from engine.project.recipe_export import export_recipe  # not needed for the first plot

    return export_recipe(recipe, path)


def _copy_for_sharing(project: Project, report: Report) -> Project:
    from engine.project.sharing_copy import copy_for_sharing

    return copy_for_sharing(project, report)


def _written(project: Project, path: Path) -> None:
    from engine.project.project_file import write_project

    write_project(project, path)


class FileMenu:
    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        commands: Commands,
        saving: Saving,
        import_data: Callable[[Path], None],
    ) -> None:
        self._import_data = import_data
        self._window = window
        self._workspace = workspace
        self._saving = saving
        self._exports = JobQueue(window)
        menu = commands.menus["File"]
        keys = QKeySequence.StandardKey
        menu.addSeparator()
        commands.add("File", "New project", self._start_afresh, "Ctrl+Shift+N")
        opening = commands.add("File", "Open…", self._choose, keys.Open, "folder-open-outline")
        opening.setIconText("Open")
        commands.put_on_toolbar(opening)
        self._recent = menu.addMenu("Open recent")
        self._recent.aboutToShow.connect(self._list_recent)
        commands.put_on_toolbar(commands.add("File", "Save", saving.save, keys.Save, "content-save-outline"))
        commands.add("File", "Save as…", saving.save_as, "Ctrl+Shift+S")
        share = commands.add("File", "Save a copy for sharing…", self._share)
        menu.aboutToShow.connect(lambda: share.setEnabled(bool(workspace.document.recipes)))
        export = commands.add("File", "Export as recipe…", self._export)
        menu.aboutToShow.connect(lambda: export.setEnabled(workspace.recipe is not None))

    def open(self, path: Path) -> None:
        """A project takes the place of this one. A recipe is added to it, and a data file imported."""
        if is_data(path):
            self._import_data(path)
        else:
            self.wait_for(path, partial(open_file, path))

    def wait_for(self, path: Path, read: Callable[[], Opened]) -> None:
        failed = partial(self._refuse, "The file could not be opened")
        wait_for(self._window, "Opening…", lambda _: read(), partial(self._show, path), failed)

    def _refuse(self, title: str, error: InputError) -> None:
        tell(self._window, title, error.message)

    def _show(self, path: Path, opened: Opened) -> None:
        remember_file(path)
        if opened.origin is None and (self._saving.origin or self._saving.modified or self._workspace.recipe):
            self._workspace.edit(opened.project.document.recipes[0])
        else:
            self._saving.before_leaving(partial(self._replace, opened, self._saving.origin))

    def _replace(self, opened: Opened, origin_before: object) -> None:
        origin = self._saving.origin
        if origin and opened.origin and origin is not origin_before and origin.path == opened.origin.path:
            return  # the user has just saved over the file that was read, so it is the one now showing
        self._saving.adopt(*opened)

    def _start_afresh(self) -> None:
        self._saving.before_leaving(partial(self._saving.adopt, Project(Document()), None))

    def _choose(self) -> None:
        choose_to_open(self._window, self._saving.folder(), _KINDS, self.open)

    def _list_recent(self) -> None:
        self._recent.clear()
        paths = recent_files()
        for path in paths:
            self._recent.addAction(literal(f"{path.name}  ({path.parent})"), partial(self.open, path))
        self._recent.addSeparator()
        self._recent.addAction("Clear this list", partial(set_recent_files, [])).setEnabled(bool(paths))

    def _export(self) -> None:
        if (recipe := self._workspace.recipe) is None:
            return

        def write(path: Path) -> None:
            failed = partial(self._refuse, "The recipe was not exported")
            self._exports.run(lambda _: _exported(recipe, path), self._announce, failed)

        choose_to_save(
            self._window, "Export as recipe", self._saving.suggested(".toml"), "Recipe", write, self._saving.inputs()
        )

    def _share(self) -> None:
        """The copy has only the rows and columns in use. This project stays open, under its own name."""
        project = self._workspace.project
        failed = partial(self._refuse, "The copy was not saved")

        def make(path: Path) -> None:
            work = partial(_copy_for_sharing, project)
            wait_for(self._window, "Finding the rows and columns in use…", work, partial(write, path), failed)

        def write(path: Path, copy: Project) -> None:
            self._exports.run(lambda _: _written(copy, path), lambda _: self._announce_copy(copy, path), failed)

        suggested = self._saving.suggested(SUFFIX, f"{self._saving.name} for sharing")
        choose_to_save(
            self._window, "Save a copy for sharing", suggested, "Priorwise project", make, self._saving.inputs()
        )

    def _announce_copy(self, copy: Project, path: Path) -> None:
        columns = list(dict.fromkeys(f'"{name}"' for table in copy.document.tables for name in table.names))
        held = f", with only the rows in use of {listed(columns)}" if columns else ""
        self._window.statusBar().showMessage(f'Saved "{path.name}"{held}.', _NOTICE_MS)

    def _announce(self, files: list[Path]) -> None:
        names = " and its data, ".join(f'"{path.name}"' for path in files)
        self._window.statusBar().showMessage(f"Exported {names}.", _NOTICE_MS)
