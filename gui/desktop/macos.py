"""What tells the Finder about the app and its files."""

import plistlib
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine import VERSION
from engine.errors import InputError
from engine.project.project import SUFFIX
from gui.desktop.icon import icon_as

IDENTIFIER = "app.priorwise.Priorwise"
_PROJECT = "app.priorwise.project"
PROPERTIES: dict[str, Any] = {
    "CFBundleName": "Priorwise",
    "CFBundlePackageType": "APPL",
    "CFBundleShortVersionString": VERSION,
    "CFBundleVersion": VERSION,
    "CFBundleIconFile": "priorwise.icns",
    "NSHighResolutionCapable": True,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Priorwise project",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [_PROJECT],
        }
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _PROJECT,
            "UTTypeDescription": "Priorwise project",
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {"public.filename-extension": [SUFFIX.removeprefix(".")]},
        }
    ],
}
_SCRIPT = "Contents/MacOS/start"


def _app() -> Path:
    app = Path.home() / "Applications" / "Priorwise.app"
    if app.exists() and not (app / _SCRIPT).exists():
        raise InputError(f'"{app}" is a full copy of Priorwise, so it was left alone. Move it away and try again.')
    return app


def add(command: Sequence[str]) -> Path:
    app = _app()
    own = {"CFBundleIdentifier": f"{IDENTIFIER}.shortcut", "CFBundleExecutable": Path(_SCRIPT).name}
    contents = {
        _SCRIPT: f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'.encode(),
        "Contents/Info.plist": plistlib.dumps(PROPERTIES | own),
        "Contents/Resources/priorwise.icns": icon_as("ICNS"),
    }
    for name, content in contents.items():
        (app / name).parent.mkdir(parents=True, exist_ok=True)
        (app / name).write_bytes(content)
    (app / _SCRIPT).chmod(0o755)
    return app


def remove() -> None:
    if _app().exists():
        shutil.rmtree(_app())
