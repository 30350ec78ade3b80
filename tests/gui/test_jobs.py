import threading

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QProgressDialog

from engine.errors import InputError
from engine.project.opening import open_file
from gui.session.job import JobQueue, finish_jobs


@pytest.fixture
def queue(app):
    owner = QObject()
    yield JobQueue(owner)
    finish_jobs()


@pytest.fixture
def gate():
    opened = threading.Event()
    yield opened
    opened.set()


def unexpected(outcome):
    raise AssertionError(outcome)


class Endless:
    """Work that goes on reporting until it is stopped."""

    def __init__(self):
        self.started = threading.Event()
        self.stopped = threading.Event()

    def __call__(self, report):
        self.started.set()
        try:
            while not self.stopped.wait(0.002):
                report(0.25, "Counting")
        finally:
            self.stopped.set()


def test_saves_run_in_order_off_the_gui_thread_and_are_told_on_it(queue, gate, qtbot):
    written = []
    told = []

    def save(number):
        assert number > 0 or gate.wait(30)
        written.append(number)
        return threading.current_thread()

    for number in range(3):
        queue.run(lambda _, n=number: save(n), lambda on: told.append((on, threading.current_thread())), unexpected)
    assert queue.busy and not written
    gate.set()
    qtbot.waitUntil(lambda: not queue.busy)
    assert written == [0, 1, 2] and len(told) == 3
    assert all(worked is not heard and heard is threading.main_thread() for worked, heard in told)


def test_only_the_newest_answer_arrives_and_a_save_is_never_superseded(queue, gate, qtbot):
    told = []
    started = []
    queue.run(lambda _: gate.wait(30) and "saved", told.append, unexpected)
    for name in ("first", "second", "third"):
        queue.run_newest(lambda _, name=name: started.append(name) or name, told.append, unexpected)
    gate.set()
    qtbot.waitUntil(lambda: not queue.busy)
    assert told == ["saved", "third"] and started == ["third"]


@pytest.mark.parametrize("kind", ["run", "run_newest"])
def test_progress_is_shown_and_cancelling_stops_the_work_in_silence(queue, qtbot, kind):
    work = Endless()
    with qtbot.waitSignal(queue.advanced) as advanced:
        getattr(queue, kind)(work, unexpected, unexpected)
    queue.cancel()
    assert advanced.args == [0.25, "Counting"] and work.stopped.wait(30)
    qtbot.waitUntil(lambda: not queue.busy)


@pytest.mark.parametrize(("kind", "expected"), [("run", [True]), ("run_newest", [])])
def test_cancelled_too_late_a_save_is_still_told_and_an_answer_is_not(queue, gate, qtbot, kind, expected):
    started = threading.Event()
    told = []
    getattr(queue, kind)(lambda _: started.set() or gate.wait(30), told.append, unexpected)
    assert started.wait(30)
    queue.cancel()
    gate.set()
    qtbot.waitUntil(lambda: not queue.busy)
    assert told == expected


@pytest.mark.parametrize("kind", ["run", "run_newest"])
@pytest.mark.parametrize("error", [InputError("Row 3 is empty."), ZeroDivisionError()])
def test_bad_input_is_told_and_a_fault_is_also_raised(queue, qtbot, kind, error):
    def work(_):
        raise error

    told = []
    with qtbot.capture_exceptions() as raised:
        getattr(queue, kind)(work, unexpected, told.append)
        qtbot.waitUntil(lambda: not queue.busy)
    if isinstance(error, InputError):
        assert told == [error] and not raised
    else:
        assert [each.message for each in told] == ["Something went wrong in Priorwise."]
        assert [fault for _, fault, _ in raised] == [error]


def test_the_exit_stops_answers_and_waits_for_saves_even_if_their_owner_is_gone(app, qtbot):
    owner = QObject()
    queue = JobQueue(owner)
    answer = Endless()
    written = []
    queue.run_newest(answer, unexpected, unexpected)
    queue.run(lambda report: report(0.5) or written.append("file"), unexpected, unexpected)
    assert answer.started.wait(30)
    with qtbot.waitSignal(owner.destroyed):
        owner.deleteLater()
    finish_jobs()
    assert answer.stopped.is_set() and written == ["file"]


def test_a_slow_opening_can_be_cancelled_and_then_changes_nothing(user, gate, tmp_path):
    path = tmp_path / "slow.toml"
    path.write_text('analysis = "rate"')
    before = user.window.workspace.document
    user.window.files.wait_for(path, lambda: gate.wait(30) and open_file(path))
    user.until(lambda: user.visible(QProgressDialog))
    user.click("Cancel")
    gate.set()
    user.until(lambda: "job" not in {thread.name for thread in threading.enumerate()})
    assert not user.visible(QProgressDialog)
    assert not any(queue.busy for queue in user.window.findChildren(JobQueue))
    assert user.window.workspace.document is before
