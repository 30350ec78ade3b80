"""Packs the app as a Windows installer, with NSIS. After a build under Wine, Linux runs this module by itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from engine import VERSION
from scripts.bundling.places import APP, DIST, HERE, ICON, WORK

INSTALLER = DIST / f"priorwise-{VERSION}-windows-amd64-setup.exe"


def pack() -> list[Path]:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (compiler := shutil.which("makensis") or shutil.which("makensis", path=usual)):
        sys.exit("The installer needs NSIS. Install it with: winget install NSIS.NSIS")
    removals = WORK / "removals.nsh"
    removals.write_text("\n".join(map(_removal, sorted(APP.iterdir()))), "utf-8-sig")
    given = {"VERSION": VERSION, "APP": APP, "ICON": ICON, "REMOVALS": removals, "OUT": INSTALLER}
    if sys.platform != "win32":  # a 64-bit Wine cannot run the usual 32-bit installer, and Debian's NSIS has both
        given["TARGET"] = "amd64-unicode"
    definitions = [f"-D{name}={value}" for name, value in given.items()]
    subprocess.run([compiler, "-V2", "-WX", *definitions, HERE / "installer.nsi"], check=True)
    return [INSTALLER]


def _removal(path: Path) -> str:
    """By name, so that a project which someone saved beside the program outlives it."""
    return f'{"RMDir /r" if path.is_dir() else "Delete"} "$INSTDIR\\{path.name}"'


if __name__ == "__main__":
    DIST.mkdir(exist_ok=True)
    print(*pack())
