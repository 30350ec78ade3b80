"""`priorwise screenshot`: saves the real window once its result is ready, with no display needed."""

import os
from argparse import Namespace
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop
from PySide6.QtGui import QFont, QPixmap

from engine.errors import InputError, suggestion
from engine.files import write_file
from engine.project.opening import open_file
from engine.running.live import Reply
from gui.app import application
from gui.theme.icons import show_icons
from gui.theme.offscreen import go_offscreen, supply_fonts
from gui.theme.theme import THEME
from gui.window.main_window import MainWindow

_LAYOUT_PASSES = 5


def _finished(window: MainWindow) -> Reply:
    results, loop = window.results, QEventLoop()
    results.changed.connect(loop.quit)
    while True:
        if results.error is not None:
            raise results.error
        reply = results.current
        if reply and results.settled and (reply.finding.sampling is None or reply.finding.sampling.final):
            return reply
        loop.exec()


def _save(picture: QPixmap, path: Path) -> None:
    encoded = QBuffer()
    if not picture.save(encoded, path.suffix[1:].upper()):
        raise InputError(f'Cannot write "{path}". Give a name that ends in .png.')
    write_file(path, bytes(encoded.data().data()))


def screenshot(arguments: Namespace) -> int:
    opened = open_file(arguments.file, 1 if arguments.analysis is None else arguments.analysis, [arguments.out])
    go_offscreen()
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # it remarks on having no window manager
    app = application(arguments.theme)
    supply_fonts(app)
    app.setFont(QFont(["Inter", app.font().family()], 10))  # with no display there is no desktop to give its font
    THEME.apply(arguments.theme)
    show_icons()
    window = MainWindow(*opened)
    try:
        window.resize(*arguments.size)
        window.show()
        reply = _finished(window)
        if arguments.tab:
            names = [view.name for view in reply.finding.views]
            if arguments.tab.casefold() not in map(str.casefold, names):
                raise InputError(f'This analysis has no tab "{arguments.tab}". {suggestion(arguments.tab, names)}')
            window.results.show_view(arguments.tab)
            _finished(window)
        for _ in range(_LAYOUT_PASSES):
            app.processEvents()
        _save(window.grab(), arguments.out)
    finally:
        window.results.shut_down()
    return 0
