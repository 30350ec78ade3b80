"""The menu entry, icon and file type, as freedesktop.org specifies them."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from platformdirs import user_data_path

_ENTRY, _TYPE = "applications/priorwise.desktop", "mime/packages/priorwise.xml"
_ICON = "icons/hicolor/scalable/apps/priorwise.svg"


def _quoted(word: str) -> str:
    """A word of an Exec key. It is unescaped twice: as a string, then as a command line."""
    if re.fullmatch(r"[\w/.-]+", word):
        return word
    quoted = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")


def write_entry(share: Path, command: Sequence[str]) -> None:
    resources = files("resources")
    entry = Template((resources / "desktop" / "priorwise.desktop").read_text("utf-8"))
    contents = {
        _ENTRY: entry.substitute(command=" ".join(map(_quoted, command))).encode(),
        _TYPE: (resources / "desktop" / "priorwise.xml").read_bytes(),
        _ICON: (resources / "icon.svg").read_bytes(),
    }
    for name, content in contents.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_bytes(content)


def add(command: Sequence[str]) -> Path:
    write_entry(user_data_path(), command)
    _announce()
    return user_data_path() / _ENTRY


def remove() -> None:
    for name in (_ENTRY, _TYPE, _ICON):
        (user_data_path() / name).unlink(missing_ok=True)
    _announce()


def _announce() -> None:
    for program, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(program):  # every full desktop has both
            subprocess.run([program, user_data_path() / folder], capture_output=True, check=False)
