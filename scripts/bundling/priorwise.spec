# PyInstaller runs this file, and gives it Analysis, PYZ, EXE, COLLECT and BUNDLE.
import sys

from gui.desktop.macos import IDENTIFIER, PROPERTIES
from scripts.bundling import contents, macos, notices
from scripts.bundling.places import HERE, ICON, NOTICES, ROOT

found = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT)],
    hiddenimports=contents.own_modules() + contents.IMPORTED_BY_LIBRARIES,
    excludes=contents.UNUSED_MODULES,
    datas=contents.resource_files() + contents.folder_markers() + contents.icon_font(),
    binaries=contents.kernel_files(),
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
)
files = contents.trimmed(found.binaries + found.datas)
NOTICES.write_text(notices.notices(found.pure + files), "utf-8")

# Windows gives a program either a console or none, so the window has a program of its own there.
consoles = {"priorwise": sys.platform != "darwin"} | ({"priorwisew": False} if sys.platform == "win32" else {})
modules, icon = PYZ(found.pure), None if sys.platform == "linux" else str(ICON)
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name="priorwise", upx=False)
if sys.platform == "darwin":
    properties = PROPERTIES | {"LSMinimumSystemVersion": macos.OLDEST}
    BUNDLE(folder, name="Priorwise.app", icon=icon, bundle_identifier=IDENTIFIER, info_plist=properties)
