"""What the window remembers from one start to the next: recent files, layout, theme, size of text and the welcome."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QMainWindow, QSplitter

from engine.project.folders import own_folder
from gui.theme.theme import ZOOMS

_MOST_RECENT = 10


def _settings() -> QSettings:
    """Read afresh and merged on writing, so that running copies do not undo each other's."""
    return QSettings(str(own_folder() / "settings.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    settings = _settings()
    names = (settings.value(f"recent/{place}") for place in range(_MOST_RECENT))
    return [Path(name) for name in names if name and isinstance(name, str)]


def set_recent_files(paths: list[Path]) -> None:
    settings = _settings()
    settings.remove("recent")
    for place, path in enumerate(list(dict.fromkeys(paths))[:_MOST_RECENT]):
        settings.setValue(f"recent/{place}", str(path))
    settings.sync()


def remember_file(path: Path) -> None:
    set_recent_files([path.absolute(), *recent_files()])


def remembered_theme() -> str | None:
    name = _settings().value("theme")
    return str(name) if name in ("light", "dark") else None


def remember_theme(name: str | None) -> None:
    settings = _settings()
    settings.setValue("theme", name or "")
    settings.sync()


def remembered_choice(name: str, choices: Sequence[str], default: str) -> str:
    value = _settings().value(name)
    return str(value) if value in choices else default


def remember_choices(choices: Mapping[str, str]) -> None:
    settings = _settings()
    for name, value in choices.items():
        settings.setValue(name, value)
    settings.sync()


def remembered_zoom() -> int:
    stored = str(_settings().value("zoom"))
    return next((zoom for zoom in ZOOMS if str(zoom) == stored), 100)


def remember_zoom(zoom: int) -> None:
    settings = _settings()
    settings.setValue("zoom", zoom)
    settings.sync()


def was_welcomed() -> bool:
    return _settings().contains("welcomed")


def remember_welcome() -> None:
    settings = _settings()
    settings.setValue("welcomed", True)
    settings.sync()


def remember_layout(window: QMainWindow, splitter: QSplitter) -> None:
    settings = _settings()
    settings.setValue("geometry", window.saveGeometry())
    settings.setValue("panes", splitter.saveState())
    settings.sync()


def restore_layout(window: QMainWindow, splitter: QSplitter) -> None:
    """Qt moves the window back into view if its screen is gone."""
    settings = _settings()
    for key, restore in (("geometry", window.restoreGeometry), ("panes", splitter.restoreState)):
        if isinstance(state := settings.value(key), QByteArray):
            restore(state)
