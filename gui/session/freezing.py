"""Freezes links and frees them again, each as one step to undo."""

from collections.abc import Callable, Mapping
from functools import partial, reduce

from PySide6.QtWidgets import QWidget

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.project.document import Document
from gui.session.waiting import wait_for
from gui.session.workspace import Workspace
from gui.widgets.messages import tell


def freeze(window: QWidget, workspace: Workspace, source_id: str) -> None:
    """All of the selected analysis's links to one source, so that they stay in step."""
    if workspace.recipe is not None:
        _frozen(window, workspace, {source_id: [workspace.recipe]}, workspace.record, strictly=True)


def frozen_then(window: QWidget, workspace: Workspace, going: list[str], done: Callable[[Document], object]) -> None:
    """`done` is given the document with all links frozen that lead to the analyses that are `going` from any other.

    A link to one that has no result stays as it is.
    """
    document = workspace.document
    users = {key: [each for each in document.resting_on(key) if each.id not in going] for key in going}
    if any(users.values()):
        _frozen(window, workspace, users, done, strictly=False)
    else:
        done(document)


def _frozen(
    window: QWidget,
    workspace: Workspace,
    users: Mapping[str, list[Recipe]],
    done: Callable[[Document], object],
    *,
    strictly: bool,
) -> None:
    """`users` are by the id of their source. If the document changes meanwhile, it starts again.

    After an undo it gives up, since a further step would lose what can be redone.
    """
    from engine.running.freezing import with_frozen  # not needed for the first plot

    project = workspace.project

    def work(report: Callable[[float], object]) -> list[Recipe]:
        return with_frozen(users, project.finished, report, strictly=strictly)

    def apply(frozen: list[Recipe]) -> None:
        document = workspace.document
        if document is project.document:
            done(reduce(Document.with_recipe, frozen, document))
        elif not workspace.history.can_redo:
            now = {key: [*filter(None, (document.find(each.id) for each in group))] for key, group in users.items()}
            _frozen(window, workspace, now, done, strictly=strictly)

    wait_for(window, "Freezing…", work, apply, partial(_refuse, window, "The link was not frozen"))


def thaw(window: QWidget, workspace: Workspace, source_id: str) -> None:
    from engine.running.freezing import with_thawed  # not needed for the first plot

    if workspace.recipe is None:
        return
    try:
        workspace.edit(with_thawed(workspace.recipe, source_id))
    except InputError as error:
        _refuse(window, "The link stays frozen", error)


def _refuse(window: QWidget, title: str, error: InputError) -> None:
    tell(window, title, error.message)
