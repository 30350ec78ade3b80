"""Where a build keeps things."""

import platform
import sys
from pathlib import Path

from engine import VERSION

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
KERNELS, NOTICES = WORK / "kernels", WORK / "THIRD-PARTY-NOTICES.txt"
ICON = WORK / ("priorwise.icns" if sys.platform == "darwin" else "priorwise.ico")
FROZEN = WORK / "frozen"
APP = FROZEN / ("Priorwise.app" if sys.platform == "darwin" else "priorwise")
PROGRAM = APP / {"darwin": "Contents/MacOS/priorwise", "win32": "priorwise.exe"}.get(sys.platform, "priorwise")


def download(system: str, ending: str) -> Path:
    return DIST / f"priorwise-{VERSION}-{system}-{platform.machine().lower()}{ending}"
