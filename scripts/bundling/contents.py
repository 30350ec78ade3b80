"""What goes into the bundle that PyInstaller would miss, and what stays out that it would take."""

import re
import sys
from importlib.resources import files
from pathlib import Path

from engine.mcmc.shipped import BUILDS, FOLDER
from gui.theme.glyphs import font_files
from scripts.bundling.places import KERNELS, ROOT

Entry = tuple[str, str, str]  # PyInstaller's: the name in the bundle, the source, and the kind

_COMPILER = ("llvmlite", "numba")  # the kernels come compiled
_TOOLS = ("setuptools", "pkg_resources", "pip", "pytest", "tkinter", "readline", "curses", "ssl")
_OPTIONAL = ("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingtk", "PySide6.QtNetwork", "PySide6.QtDBus")
IMPORTED_BY_LIBRARIES = ["zoneinfo"]  # from compiled code, where PyInstaller cannot see it: for Parquet's time zones
UNUSED_MODULES = [*_COMPILER, *_TOOLS, *_OPTIONAL, "lxml.objectify", "lxml.html", "lxml.isoschematron"]

_UNUSED_FILES = re.compile(
    r"""PySide6/(Qt/)?translations/ | opengl32sw | mpl-data/(sample_data|images)/
    | plugins/(egldeviceintegrations|generic|wayland-graphics-integration-client|xcbglintegrations)/
    | plugins/platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | plugins/imageformats/(lib)?q(gif|icns|pdf|tga|tiff|wbmp|webp) | virtualkeyboard
    | Qt6?(EglF[Ss]|Network|Pdf|Qml|Quick)""",
    re.VERBOSE,
)
# Of a Linux system's libraries, those that a desktop may lack. A copy of any other could clash with the desktop's own.
_CARRIED = re.compile(
    r"lib(python3|bz2|crypto|expat|ffi|lzma|mpdec|sqlite3|uuid|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)
# The large libraries that keep their debugging symbols. Stripping can break others, which wheels have patched.
_WITH_SYMBOLS = ("libpython*", "python3*/lib-dynload/*.so", "kiwisolver/*.so", "typst/*.so")


def own_modules() -> list[str]:
    """All but the kernels' sources, since analyses, editors and commands are imported by name."""
    sources = (path for package in ("engine", "gui") for path in (ROOT / package).rglob("*.py"))
    names = (".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in sources)
    return sorted(name for name in names if not name.startswith("engine.mcmc.kernels."))


def resource_files() -> list[tuple[str, str]]:
    paths = (path for path in (ROOT / "resources").rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc"))
    return [(str(path), str(path.parent.relative_to(ROOT))) for path in paths]


def folder_markers() -> list[tuple[str, str]]:
    """These read `../templates` from a folder that holds only code, and so would not exist."""
    packages = ("docx.parts", "pptx.oxml")
    return [(str(files(package) / "__init__.py"), package.replace(".", "/")) for package in packages]


def icon_font() -> list[tuple[str, str]]:
    """One of QtAwesome's, with the module by which it is found."""
    font, names = font_files()
    package = font.parent.parent
    return [
        (str(font), "qtawesome/fonts"),
        (str(names), "qtawesome/fonts"),
        (str(package / "__init__.py"), "qtawesome"),
    ]


def kernel_files() -> list[tuple[str, str]]:
    return [(str(KERNELS / build.file), str(FOLDER.resolve().relative_to(ROOT))) for build in BUILDS]


def strippable(app: Path) -> list[Path]:
    return [path for pattern in _WITH_SYMBOLS for path in (app / "_internal").glob(pattern)]


def from_system(entry: Entry) -> bool:
    return sys.platform == "linux" and entry[2] == "BINARY" and entry[1].startswith(("/lib", "/usr/lib"))


def trimmed(entries: list[Entry]) -> list[Entry]:
    def wanted(entry: Entry) -> bool:
        name, source, kind = entry
        if _UNUSED_FILES.search(Path(source if kind == "SYMLINK" else name).as_posix()):
            return False
        return not from_system(entry) or bool(_CARRIED.match(name))

    return list(filter(wanted, entries))
