"""The one way in which the window does slow work off the GUI thread, other than computing a finding."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from engine.errors import InputError

T = TypeVar("T")
_POLL_MS = 10


class Report(Protocol):
    """Work calls this with the share that is done and the step under way. It raises once the work is cancelled."""

    def __call__(self, share: float, step: str = "", /) -> None: ...


class Job(Generic[T]):
    """One piece of work, started at once on a thread of its own. It touches no Qt object, so it may outlive its owner.

    A `disposable` job only works out an answer, and is dropped at exit. Any other leaves a mark, such as a file.
    """

    def __init__(self, work: Callable[[Report], T], *, disposable: bool, after: threading.Thread | None = None) -> None:
        self.disposable = disposable
        self.progress: tuple[float, str] | None = None
        self.error: Exception | None = None
        self.ended = False
        self._cancelled = False
        self.thread = threading.Thread(target=self._run, args=(work, after), name="job")
        _UNDER_WAY.add(self)
        self.thread.start()

    def cancel(self) -> None:
        """The work stops at its next report, or never starts."""
        self._cancelled = True

    def result(self) -> T:
        """Waits for the work, and raises what it raised."""
        self.thread.join()
        if self.error is not None:
            raise self.error
        return self._result

    def _run(self, work: Callable[[Report], T], after: threading.Thread | None) -> None:
        try:
            if after is not None:
                after.join()
            self._stop_if_unwanted()
            self._result = work(self._report)
        except Exception as error:
            self.error = error
        finally:
            _UNDER_WAY.discard(self)
            self.ended = True

    def _report(self, share: float, step: str = "") -> None:
        self._stop_if_unwanted()
        self.progress = (share, step)

    def _stop_if_unwanted(self) -> None:
        if self._cancelled or (self.disposable and not threading.main_thread().is_alive()):
            raise CancelledError


_UNDER_WAY: set[Job[Any]] = set()


def finish_jobs() -> None:
    """At exit, while Qt and the interpreter are still whole. Files that were asked for are written."""
    _finish(list(_UNDER_WAY))


def _finish(jobs: list[Job[Any]]) -> None:
    for job in jobs:
        if job.disposable:
            job.cancel()
    for job in jobs:
        if not job.disposable:
            job.thread.join()


Failed = Callable[[InputError], object]


class _Awaited(NamedTuple):
    job: Job[Any]
    done: Callable[[Any], object]
    failed: Failed


class JobQueue(QObject):
    """Runs jobs one at a time, in the order given, and calls each one's `done` or `failed` on the GUI thread.

    `failed` is given the `InputError`. After any other error it is given one that says only that something went
    wrong, and the fault is then raised on the GUI thread, for the window to log and show.
    """

    advanced = Signal(float, str)  # what the job under way last reported
    emptied = Signal()  # just before the last job's outcome is told

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._awaited: list[_Awaited] = []
        self._last: threading.Thread | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        """Whether an outcome is still to be told."""
        return bool(self._awaited)

    def run(self, work: Callable[[Report], T], done: Callable[[T], object], failed: Failed) -> None:
        """For work that leaves a mark, such as a save. Later jobs and the exit wait for it."""
        self._add(Job(work, disposable=False, after=self._last), done, failed)

    def run_newest(self, work: Callable[[Report], T], done: Callable[[T], object], failed: Failed) -> None:
        """For work that only gives an answer. Earlier jobs of this kind are cancelled, and theirs never arrives."""
        self._drop_disposable()
        self._add(Job(work, disposable=True, after=self._last), done, failed)

    def cancel(self) -> None:
        """A job that leaves its mark all the same, having made no further report, is still told of."""
        self._drop_disposable()
        for each in self._awaited:
            each.job.cancel()

    def finish(self) -> None:
        """As `finish_jobs`, for this queue alone."""
        self._drop_disposable()
        _finish([each.job for each in self._awaited])

    def _add(self, job: Job[T], done: Callable[[T], object], failed: Failed) -> None:
        self._last = job.thread
        self._awaited.append(_Awaited(job, done, failed))
        if not self._timer.isActive():
            self._timer.start()

    def _drop_disposable(self) -> None:
        _finish([each.job for each in self._awaited if each.job.disposable])
        self._awaited = [each for each in self._awaited if not each.job.disposable]

    def _poll(self) -> None:
        if not self._awaited:
            self._timer.stop()
        elif (job := self._awaited[0].job).ended:
            self._tell(self._awaited.pop(0))
        elif job.progress is not None:
            self.advanced.emit(*job.progress)

    def _tell(self, awaited: _Awaited) -> None:
        if not self._awaited:
            self.emptied.emit()
        error = awaited.job.error
        if error is None:
            awaited.done(awaited.job.result())
        elif isinstance(error, InputError):
            awaited.failed(error)
        elif not isinstance(error, CancelledError):
            awaited.failed(InputError("Something went wrong in Priorwise."))
            raise error
