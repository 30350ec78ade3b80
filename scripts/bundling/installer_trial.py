"""Installs the Windows app, works it, upgrades it with its window open and closed, and removes it again.

Usage, on a Windows machine kept for testing: python -m scripts.bundling.installer_trial
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
import winreg
from collections.abc import Callable
from pathlib import Path

from scripts.bundling.trial import EXAMPLES, try_commands
from scripts.bundling.windows import INSTALLER

_LOCAL = Path(os.environ["LOCALAPPDATA"])
_HOME = _LOCAL / "Programs" / "Priorwise"
_PROGRAM, _UNINSTALLER = _HOME / "priorwise.exe", _HOME / "uninstall.exe"
_PROJECT = _HOME / "Trial café.priorwise"  # saved beside the program, which it must outlive
_SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Priorwise.lnk")
_FONT_FOLDERS = (_LOCAL / "Microsoft/Windows/Fonts", Path(os.environ["SYSTEMROOT"], "Fonts"))
_KEYS = (
    r"Software\Classes\.priorwise",
    r"Software\Classes\Priorwise.Project",
    r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Priorwise",
)
_WM_CLOSE = 0x10
_PATIENCE = 300  # seconds
_user32 = ctypes.windll.user32


def _require(holds: object, failure: str) -> None:
    if not holds:
        sys.exit(failure)


def _await(condition: Callable[[], object], failure: str) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        _require(time.monotonic() < deadline, failure)
        time.sleep(1)


def _files(*folders: Path) -> dict[Path, int]:
    """Each with its size."""
    return {path: path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file()}


def _has_key(name: str) -> bool:
    try:
        winreg.OpenKey(winreg.HKEY_CURRENT_USER, name).Close()
    except FileNotFoundError:
        return False
    return True


def _window() -> int:
    """The handle of the project's window, or 0."""
    title = ctypes.create_unicode_buffer(200)
    window = 0
    while window := _user32.FindWindowExW(None, window, None, None):
        _user32.GetWindowTextW(window, title, len(title))
        if _user32.IsWindowVisible(window) and title.value.startswith(_PROJECT.stem):
            break
    return window


def _double_click(path: Path) -> None:
    """Follows the registry as the shell would. Wine's shell overlooks the user's own file types."""
    kind = winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{path.suffix}")
    command = winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{kind}\shell\open\command")
    subprocess.Popen(command.replace("%1", str(path)))


def _installs() -> bool:
    return subprocess.run([INSTALLER, "/S"], check=False).returncode == 0


def _install() -> None:
    print("Installing", flush=True)
    _require(_installs(), "The installer failed.")
    _require(_SHORTCUT.exists() and all(map(_has_key, _KEYS)), "The menu entry or the file type is missing.")


def _refuse_while_open() -> None:
    print("Opening a project through its file type", flush=True)
    subprocess.run([_PROGRAM, "run", EXAMPLES / "sign-ups.toml", "--save", _PROJECT], capture_output=True, check=True)
    _double_click(_PROJECT)
    _await(_window, "The window did not open.")
    before = _files(_HOME)
    print("Upgrading and removing while the window is open", flush=True)
    _require(not _installs(), "The upgrade went ahead.")
    # With _?= it runs in place, and so can be waited for. NSIS wants that argument unquoted.
    _require(subprocess.run(f'"{_UNINSTALLER}" /S _?={_HOME}', check=False).returncode, "The removal went ahead.")
    _require(_files(_HOME) == before and _window(), "The open app was damaged.")
    _user32.PostMessageW(_window(), _WM_CLOSE, 0, 0)
    _await(lambda: not _window(), "The window did not close.")


def _upgrade() -> None:
    print("Upgrading", flush=True)
    before = _files(_HOME)
    (_HOME / "_internal" / "of-an-older-version.dll").touch()
    _await(_installs, "The upgrade failed.")  # the program ends a moment after its window
    _require(_files(_HOME) == before, "The upgrade left other files than a new installation has.")


def _uninstall() -> None:
    print("Removing", flush=True)
    subprocess.run([_UNINSTALLER, "/S"], check=True)  # it hands over to a copy of itself
    _await(lambda: not any(map(_has_key, _KEYS)), "Removing left keys in the registry.")
    _require(list(_HOME.iterdir()) == [_PROJECT], f"Only the project should be left: {list(_HOME.iterdir())}")
    _require(not _SHORTCUT.exists(), "Removing left the menu entry.")
    _PROJECT.unlink()
    _HOME.rmdir()


def main() -> None:
    _require(not _HOME.exists(), "Priorwise is installed here already, and this would remove it.")
    fonts = _files(*_FONT_FOLDERS)
    _install()
    print("Trying every analysis and format", flush=True)
    try_commands(_PROGRAM)
    with tempfile.TemporaryDirectory() as settings:
        os.environ["PRIORWISE_HOME"] = settings
        _refuse_while_open()
        _upgrade()
        _require(not list(Path(settings).rglob("priorwise.log")), "The app logged an error.")
    _uninstall()
    _require(_files(*_FONT_FOLDERS) == fonts, "Fonts were left behind.")
    print("It works.")


if __name__ == "__main__":
    main()
