"""Keeps a copy of unsaved work, and offers the copy that a crash left behind."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.wording.nouns import listed
from gui.project.drafts import Drafts
from gui.project.saving import Saving
from gui.session.job import JobQueue
from gui.session.workspace import Workspace
from gui.widgets.file_dialogs import DialogAnswer, Role, ask
from gui.widgets.messages import tell

if TYPE_CHECKING:  # imported on the worker, as it is not needed for the first plot
    from engine.project.recovery import Recovery, Work

_DELAY_MS = 1000  # from the first edit, so that steady typing does not put it off
_RETRY_MS = 10_000
_NAMED = 3


class Autosave(QObject):
    """It does nothing until `start`. Its jobs alone touch this copy's recovery folder."""

    changed = Signal()

    def __init__(self, window: QWidget, workspace: Workspace, saving: Saving) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._saving = saving
        self.trouble = ""
        self.jobs = JobQueue(self)
        self._drafts = Drafts(window, workspace)
        self._recovery: Recovery | None = None
        self._running = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._keep)
        saving.changed.connect(self._schedule)
        self._drafts.changed.connect(self._schedule)

    def start(self) -> None:
        self._running = True

    def stop(self) -> None:
        """At an orderly close, when the work has been saved or given up."""
        self._running = False
        self._timer.stop()
        self.jobs.finish()
        self._discard()

    def offer_recovery(self, *, asked: bool = False) -> None:
        """`asked` is whether the user wants to hear that there is nothing, too."""

        def failed(error: InputError) -> None:
            tell(self._window, "Autosaved work could not be recovered", error.message)

        self.jobs.run(lambda _: _newest_abandoned(), partial(self._offer, asked), failed)

    def _schedule(self) -> None:
        if self._running and not self._timer.isActive():
            self._timer.start(_DELAY_MS)

    def _keep(self) -> None:
        if self.jobs.busy:
            self._schedule()
            return
        project = self._workspace.project
        origin = self._saving.origin
        drafts = self._drafts.current()

        def write() -> None:
            from engine.project.recovery import Draft, Recovery, Work

            self._recovery = self._recovery or Recovery()
            self._recovery.write(Work(project, origin, tuple(Draft(*draft) for draft in drafts)))

        work = write if self._saving.modified or drafts else self._discard
        self.jobs.run(lambda _: work(), lambda _: self._report(""), self._failed)

    def _discard(self, successor: "Recovery | None" = None) -> None:
        if self._recovery is not None:
            self._recovery.discard()
        self._recovery = successor

    def _failed(self, error: InputError) -> None:
        self._report(error.message)

    def _report(self, trouble: str) -> None:
        self.trouble = trouble
        if trouble and self._running and not self._timer.isActive():
            self._timer.start(_RETRY_MS)
        self.changed.emit()

    def _offer(self, asked: bool, found: "tuple[Recovery, Work | str] | None") -> None:
        if found is None:
            if asked:
                tell(self._window, "There is no unsaved work to recover", "Work that is open elsewhere is not offered.")
            return
        recovery, work = found
        later = DialogAnswer("Later", recovery.release, Role.RejectRole)
        discard = DialogAnswer("Discard", partial(self._give_up, recovery), Role.DestructiveRole)
        if isinstance(work, str):
            where = f"{work}\n\nIt is in {recovery.folder}."
            ask(self._window, "Some autosaved work cannot be read.", where, later, discard)
            return
        recover = DialogAnswer("Recover", partial(self._recover, recovery, work))
        saved = recovery.saved_at
        when = f"It was autosaved on {saved.day} {saved:%b %Y at %H:%M}, and Priorwise was not closed properly."
        ask(self._window, f"Recover your unsaved work on {_described(work)}?", when, recover, discard, later)

    def _give_up(self, recovery: "Recovery") -> None:
        self.jobs.run(lambda _: recovery.discard(), lambda _: self.offer_recovery(), self._failed)

    def _recover(self, recovery: "Recovery", work: "Work") -> None:
        def adopt() -> None:
            self._saving.adopt(work.project, work.origin, saved=False)
            for draft in work.drafts:
                QTimer.singleShot(0, self, partial(self._drafts.restore, *draft))  # once the editors are showing
            if recovery.claim():  # the folder becomes this copy's own, so the work is on disk at every moment
                self.jobs.run(lambda _: self._discard(recovery), lambda _: None, self._failed)

        recovery.release()  # the user may yet cancel
        self._saving.before_leaving(adopt)


def _newest_abandoned() -> "tuple[Recovery, Work | str] | None":
    """With the work, or with the reason that it cannot be read if no other can be."""
    from engine.project.recovery import abandoned

    unreadable = None
    for recovery in abandoned():
        try:
            return recovery, recovery.read()
        except InputError as error:
            recovery.release()
            unreadable = unreadable or (recovery, error.message)
    return unreadable if unreadable and unreadable[0].claim() else None


def _described(work: "Work") -> str:
    if work.origin:
        return f'"{work.origin.path.name}"'
    names = [f'"{recipe.name}"' for recipe in work.project.document.recipes]
    return listed([*names[:_NAMED], *(["more"] if len(names) > _NAMED else [])]) if names else "a new project"
