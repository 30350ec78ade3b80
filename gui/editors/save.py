"""Saves a table that a tab has worked out."""

from pathlib import Path

from engine.contract.cards import Input
from engine.errors import InputError
from engine.files import write_file
from engine.inputs.saving import SaveInput
from engine.tables.writing import to_csv
from gui.editors.editor import Editor
from gui.session.job import JobQueue
from gui.session.workspace import Workspace
from gui.widgets.basics import button, label, row
from gui.widgets.file_dialogs import choose_to_save
from gui.widgets.messages import tell


class SaveEditor(Editor[SaveInput]):
    def __init__(self, workspace: Workspace, given: SaveInput) -> None:
        super().__init__(workspace, given)
        self._jobs = JobQueue(self)
        self._outcome = label(look="muted", wrap=True)
        self._button = button(f"Save the {given.what} as CSV…", self._choose, "download")
        line = row(self._button, self._outcome)
        line.setStretch(1, 1)
        self.setLayout(line)

    def _choose(self) -> None:
        given = self.input
        data = self.recipe.data
        if given.recipe != self.recipe or not given.ready:
            tell(self, f"The {given.what} cannot be saved yet", "Wait until the result is finished, or stop it.")
            return

        def write(path: Path) -> str:
            write_file(path, to_csv(given.table()).data)
            return f"Saved as {path}"

        def start(path: Path) -> None:
            self._outcome.setText("Saving…")
            self._jobs.run(lambda _: write(path), self._outcome.setText, self._refuse)

        folder = data.source.path.parent if data and data.source and data.source.path else Path.home()
        inputs = self.workspace.document.input_files()
        choose_to_save(self.window(), f"Save the {given.what}", folder / f"{given.what}.csv", "CSV file", start, inputs)

    def _refuse(self, error: InputError) -> None:
        self._outcome.setText("")
        tell(self, f"The {self.input.what} could not be saved", error.message)

    def suits(self, given: Input) -> bool:
        return isinstance(given, SaveInput) and given.what == self.input.what

    def refresh(self) -> None:
        self._button.setEnabled(self.input.ready)


EDITOR = SaveEditor
