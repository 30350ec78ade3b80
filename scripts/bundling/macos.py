"""Packs the app as a disk image, from which it is dragged to Applications."""

import shutil
import subprocess
from pathlib import Path

from scripts.bundling.places import APP, NOTICES, WORK, download


def pack() -> list[Path]:
    folder, path = WORK / "image", download("macos", ".dmg")
    subprocess.run(["ditto", APP, folder / APP.name], check=True)  # it keeps the signature whole
    shutil.copy(NOTICES, folder)
    (folder / "Applications").symlink_to("/Applications")
    options = ["-volname", "Priorwise", "-format", "ULMO", "-ov"]
    subprocess.run(["hdiutil", "create", "-srcfolder", folder, *options, path], check=True)
    return [path]
