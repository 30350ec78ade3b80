"""`priorwise shortcut`: puts this copy of Priorwise in the user's menu, and has it open project files."""

import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path
from subprocess import CalledProcessError

from engine.errors import InputError

_DESKTOPS = {"win32": "windows", "darwin": "macos"}


def window_command() -> list[str]:
    """On Windows, the program whose name ends in w is the one that opens no console."""
    program = Path(sys.executable)
    if sys.platform == "win32" and not program.stem.endswith("w"):
        program = program.with_stem(f"{program.stem}w")
    script = [] if getattr(sys, "frozen", False) else [Path(__file__).resolve().parents[2] / "main.py"]
    return [str(part) for part in (program, *script)]


def shortcut(arguments: Namespace) -> int:
    desktop = import_module(f"gui.desktop.{_DESKTOPS.get(sys.platform, 'linux')}")
    try:
        if arguments.remove:
            desktop.remove()
            print("Priorwise is no longer in your menu.")
        else:
            print(f"Priorwise is now in your menu, as {desktop.add(window_command())}")
    except (OSError, CalledProcessError) as error:
        raise InputError(f"Your menu could not be changed. {error}") from error
    return 0
