"""The Start menu's entry and the file type, for the current user."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from engine.files import remove_file, write_file
from engine.project.folders import own_folder
from engine.project.project import SUFFIX
from gui.desktop.icon import icon_as

_TYPE = "Priorwise.Project"
# The paths reach PowerShell as variables, so that no letter in them is read as code.
_MAKE_LINK = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:PROGRAM; "
    "$link.Arguments = $env:ARGUMENTS; $link.IconLocation = $env:ICON; $link.Save()"
)


def _link() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation), "Priorwise.lnk")


def _classes() -> QSettings:
    return QSettings(r"HKEY_CURRENT_USER\Software\Classes", QSettings.Format.NativeFormat)


def add(command: Sequence[str]) -> Path:
    icon = own_folder() / "priorwise.ico"
    icon.parent.mkdir(parents=True, exist_ok=True)
    write_file(icon, icon_as("ICO"))
    program, *arguments = command
    given = {"LINK": str(_link()), "PROGRAM": program, "ARGUMENTS": subprocess.list2cmdline(arguments)}
    given["ICON"] = str(icon)
    subprocess.run(["powershell", "-NoProfile", "-Command", _MAKE_LINK], env=os.environ | given, check=True)
    classes = _classes()
    classes.setValue(f"{SUFFIX}/Default", _TYPE)
    classes.setValue(f"{_TYPE}/Default", "Priorwise project")
    classes.setValue(f"{_TYPE}/DefaultIcon/Default", str(icon))
    classes.setValue(f"{_TYPE}/shell/open/command/Default", " ".join(f'"{word}"' for word in (*command, "%1")))
    classes.sync()
    return _link()


def remove() -> None:
    remove_file(_link())
    remove_file(own_folder() / "priorwise.ico")
    classes = _classes()
    classes.remove(SUFFIX)
    classes.remove(_TYPE)
    classes.sync()
