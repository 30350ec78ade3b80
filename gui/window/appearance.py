"""The commands that choose the size of text and the theme."""

from functools import partial

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow

from gui.session.commands import Commands
from gui.session.remembered import remember_theme, remember_zoom
from gui.theme.theme import THEME, ZOOMS

_THEMES = {"Light theme": "light", "Dark theme": "dark", "Follow the system": None}
_MESSAGE_MS = 2000


def add_zoom_commands(window: QMainWindow, commands: Commands) -> None:
    def choose(zoom: int) -> None:
        THEME.set_zoom(zoom)
        remember_zoom(zoom)
        window.statusBar().showMessage(f"Text is at {zoom}%", _MESSAGE_MS)

    def step(by: int) -> None:
        place = ZOOMS.index(THEME.zoom) + by
        choose(ZOOMS[min(max(place, 0), len(ZOOMS) - 1)])

    larger = commands.add("View", "Larger text", partial(step, 1))
    larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])  # on many keyboards + needs Shift
    commands.add("View", "Smaller text", partial(step, -1), "Ctrl+-")
    commands.add("View", "Usual text size", partial(choose, 100), "Ctrl+0")


def add_theme_commands(window: QMainWindow, commands: Commands) -> None:
    group = QActionGroup(window)
    for text, name in _THEMES.items():
        action = commands.add("View", text, partial(_choose_theme, name))
        action.setCheckable(True)
        action.setChecked(name == THEME.chosen)
        group.addAction(action)


def _choose_theme(name: str | None) -> None:
    THEME.apply(name)
    remember_theme(name)
