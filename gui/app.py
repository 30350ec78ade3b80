"""Starts the application and opens its window."""

import signal
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import resources
from engine import startup
from engine.project.document import Document
from engine.project.examples import example
from engine.project.opening import Opened, is_data, open_file
from gui.session.job import Job, finish_jobs
from gui.session.remembered import remember_file, remembered_theme, remembered_zoom
from gui.theme.icons import show_icons
from gui.theme.theme import THEME
from gui.window.main_window import MainWindow

_COLLECT_MS = 500
_SETTLE_MS = 30
_BRIEF_SECONDS = 0.5


def application(theme: str | None = None, zoom: int = 100) -> QApplication:
    app = QApplication.instance() or QApplication(sys.argv)  # so that Qt drops macOS's echo of a file named there
    assert isinstance(app, QApplication)
    app.setApplicationName("Priorwise")
    app.setDesktopFileName("priorwise")
    app.setStyle("Fusion")
    THEME.apply(theme)
    THEME.set_zoom(zoom)
    app.styleHints().colorSchemeChanged.connect(THEME.follow_system)
    startup.switch_threads_often()
    if startup.take_over_collection():
        collector = QTimer(app, interval=_COLLECT_MS)
        collector.timeout.connect(startup.collect_if_due)
        collector.start()
    return app


def example_document() -> Document:
    return Document().with_recipe(example("sign-ups"))


def _after_first_plot(window: MainWindow, file: Path | None) -> None:
    from engine.mcmc.compiling import start_compiling

    show_icons()
    if file is None:
        window.guidance.welcome()
    window.setWindowIcon(QIcon(str(Path(resources.__file__).parent / "icon.svg")))
    startup.exempt_from_collection()
    start_compiling()
    window.autosave.offer_recovery()


def _read_briefly(file: Path, analysis: int | None) -> Job[Opened]:
    """Most files are read by the time that this returns. The window does not wait for a large one."""
    reading = Job(lambda _: open_file(file, analysis), disposable=True)
    reading.thread.join(_BRIEF_SECONDS)
    return reading


def show_window(file: Path | None, analysis: int | None = None) -> MainWindow:
    """A file that cannot be opened is reported in the window, as a double-click leaves no terminal to read."""
    reading = None if file is None or is_data(file) else _read_briefly(file, analysis)
    opened = reading.result() if reading and reading.ended and reading.error is None else None
    slow = reading is not None and not reading.ended
    window = MainWindow(*opened) if opened else MainWindow(Document() if slow else example_document())
    window.resume()
    window.faults.catch_everything()
    window.show()
    if file and opened:
        remember_file(file)
    elif file and reading:
        window.files.wait_for(file, reading.result)
    elif file:
        window.files.open(file)
    return window


def open_window(arguments: Namespace) -> int:
    from engine.mcmc.compiling import cancel_compiling

    app = application(remembered_theme(), remembered_zoom())
    window = show_window(arguments.file, arguments.analysis)
    if sys.platform == "darwin":
        from gui.desktop.opened_files import OpenedFiles

        OpenedFiles(app, window, window.files.open)
    signal.signal(signal.SIGINT, lambda *_: window.close())

    def settle() -> None:
        window.results.changed.disconnect(settle)
        later = partial(QTimer.singleShot, _SETTLE_MS, window, lambda: _after_first_plot(window, arguments.file))
        QTimer.singleShot(0, window, later)  # the wait starts once the plot has been painted

    window.results.changed.connect(settle)
    if window.workspace.recipe is None:  # no plot is on its way
        settle()
    status = app.exec()
    finish_jobs()
    window.results.shut_down()
    cancel_compiling()
    return status
