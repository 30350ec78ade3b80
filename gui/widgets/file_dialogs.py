"""Questions about files, in dialogs that do not hold up the event loop."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.errors import InputError
from engine.files import check_outputs
from gui.widgets.messages import tell

Role = QMessageBox.ButtonRole


class DialogAnswer(NamedTuple):
    text: str
    then: Callable[[], object] = lambda: None
    role: Role = Role.AcceptRole


CANCEL = DialogAnswer("Cancel", role=Role.RejectRole)


def ask(parent: QWidget, question: str, detail: str, *answers: DialogAnswer) -> None:
    """Enter gives the first answer, and Escape the one that rejects."""
    box = QMessageBox(QMessageBox.Icon.Question, "Priorwise", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = [box.addButton(answer.text, answer.role) for answer in answers]
    box.setDefaultButton(buttons[0])
    chosen: dict[object, DialogAnswer] = dict(zip(buttons, answers, strict=True))
    box.finished.connect(lambda: chosen.get(box.clickedButton(), CANCEL).then())
    box.open()


def choose_to_open(parent: QWidget, folder: Path, kinds: str, then: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, "Open", str(folder), f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _show(dialog, then)


def choose_folder(parent: QWidget, title: str, start: Path, then: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(start))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _show(dialog, then)


def choose_to_save(
    parent: QWidget, title: str, suggested: Path, kind: str, then: Callable[[Path], object], inputs: Sequence[Path]
) -> None:
    """The path that `then` gets always has the ending of `suggested`, and is none of the `inputs`."""
    suffix = suggested.suffix

    def complete(path: Path) -> None:
        named = path if path.suffix.lower() == suffix else path.with_name(path.name + suffix)
        try:
            check_outputs([named], inputs)
        except InputError as error:
            tell(parent, "Nothing was saved", error.message)
            return
        if named != path and named.exists():  # the dialog has asked only about the name as it was typed
            replace = DialogAnswer("Replace", lambda: then(named), Role.DestructiveRole)
            ask(parent, f'Replace "{named.name}"?', "A file of that name already exists.", replace, CANCEL)
        else:
            then(named)

    dialog = QFileDialog(parent, title, str(suggested.parent), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggested.name)
    _show(dialog, complete)


def _show(dialog: QFileDialog, then: Callable[[Path], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    dialog.open()
