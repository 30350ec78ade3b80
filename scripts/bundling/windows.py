"""Packs the app as a Windows installer, with NSIS."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from engine import VERSION
from scripts.bundling.places import APP, HERE, ICON, WORK, download


def pack(app: Path = APP) -> list[Path]:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (compiler := shutil.which("makensis") or shutil.which("makensis", path=usual)):
        sys.exit("The installer needs NSIS. Install it with: winget install NSIS.NSIS")
    path, removals = download("windows", "-setup.exe"), WORK / "removals.nsh"
    removals.write_text("\n".join(map(_removal, sorted(app.iterdir()))), "utf-8-sig")
    given = {"VERSION": VERSION, "APP": app, "ICON": ICON, "REMOVALS": removals, "OUT": path}
    definitions = [f"-D{name}={value}" for name, value in given.items()]
    subprocess.run([compiler, "-V2", "-WX", *definitions, HERE / "installer.nsi"], check=True)
    return [path]


def _removal(path: Path) -> str:
    """By name, so that a project which someone saved beside the program outlives it."""
    return f'{"RMDir /r" if path.is_dir() else "Delete"} "$INSTDIR\\{path.name}"'
