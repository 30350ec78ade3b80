"""Packs the app as a disk image, from which it is dragged to Applications."""

import shutil
import subprocess
import time
from pathlib import Path

from scripts.bundling.places import APP, NOTICES, WORK, download

OLDEST = "14.0"  # the first macOS that PySide6 6.12 runs on
_RETRIES, _PAUSE = 5, 10  # seconds


def pack() -> list[Path]:
    folder, path = WORK / "image", download("macos", ".dmg")
    subprocess.run(["ditto", APP, folder / APP.name], check=True)  # it keeps the signature whole
    shutil.copy(NOTICES, folder)
    (folder / "Applications").symlink_to("/Applications")
    options = ["-volname", "Priorwise", "-format", "ULMO", "-ov"]
    _run_patiently(["hdiutil", "create", "-srcfolder", folder, *options, path])
    return [path]


def _run_patiently(command: list[str | Path]) -> None:
    """hdiutil fails with "Resource busy" while the system scans the new volume."""
    for _ in range(_RETRIES):
        if subprocess.run(command, check=False).returncode == 0:
            return
        time.sleep(_PAUSE)
    subprocess.run(command, check=True)
