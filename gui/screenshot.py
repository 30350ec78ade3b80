"""`priorwise screenshot`: saves the real window once its result is ready, with no display needed."""

import os
from argparse import Namespace

from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QFont

from engine.errors import InputError, suggestion
from engine.project.opening import open_file
from engine.running.live import Reply
from gui.app import application
from gui.theme.icons import show_icons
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


def screenshot(arguments: Namespace) -> int:
    opened = open_file(arguments.file, 1 if arguments.analysis is None else arguments.analysis, [arguments.out])
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # it remarks on having no window manager
    app = application(arguments.theme)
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
        if not window.grab().save(str(arguments.out)):
            raise InputError(f'Cannot write "{arguments.out}". Give a name that ends in .png, in a folder that exists.')
    finally:
        window.results.shut_down()
    return 0
