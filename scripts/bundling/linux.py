"""Packs the app as a portable archive and as a Debian package."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from engine import VERSION
from gui.desktop.linux import write_entry
from scripts.bundling.places import APP, DIST, NOTICES, WORK, download

_HOME = Path("/opt/priorwise")
_DEPENDS = (
    "libstdc++6, libgcc-s1, zlib1g, libzstd1, libgl1, libegl1, libglib2.0-0, libdbus-1-3, libfontconfig1, libfreetype6,"
    " libx11-6, libx11-xcb1, libxcb1, libxcb-randr0, libxcb-render0, libxcb-shape0, libxcb-shm0, libxcb-sync1,"
    " libxcb-xfixes0, libxcb-xkb1, libxkbcommon0, libxkbcommon-x11-0, libwayland-client0, libwayland-cursor0,"
    " shared-mime-info, desktop-file-utils, hicolor-icon-theme"
)
_CONTROL = """\
Package: priorwise
Version: {version}
Architecture: {architecture}
Maintainer: The Priorwise project
Installed-Size: {kibibytes}
Depends: libc6 (>= 2.{glibc}), {depends}
Section: science
Priority: optional
Description: desktop app for belief updating
 State a prior, add observations, watch the posterior move, and paste the
 finding into a report.
"""


def pack() -> list[Path]:
    return [_archive(), _package()]


def _archive() -> Path:
    path = download("linux", ".tar.gz")
    anyone = ["--owner=0", "--group=0", "--mode=a+rX,go-w"]
    subprocess.run(
        ["tar", "--create", "--use-compress-program=gzip -9", *anyone, "--file", path, "-C", APP.parent, APP.name],
        check=True,
    )
    return path


def _package() -> Path:
    tree = WORK / "debian"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(APP, tree / _HOME.relative_to("/"), symlinks=True, copy_function=os.link)
    write_entry(tree / "usr/share", [str(_HOME / "priorwise")])
    for folder in ("usr/bin", "usr/share/doc/priorwise", "DEBIAN"):
        (tree / folder).mkdir(parents=True)
    (tree / "usr/bin/priorwise").symlink_to(_HOME / "priorwise")
    shutil.copy(NOTICES, tree / "usr/share/doc/priorwise/copyright")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    size = sum(file.stat().st_size for file in _files(tree)) // 1024
    facts = {"architecture": architecture, "kibibytes": size, "glibc": _glibc_needed()}
    (tree / "DEBIAN/control").write_text(_CONTROL.format(version=VERSION, depends=_DEPENDS, **facts))
    subprocess.run(["chmod", "-R", "a+rX,go-w", tree], check=True)  # whatever the builder's umask
    path = DIST / f"priorwise_{VERSION}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", tree, path], check=True)
    return path


def _files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def _glibc_needed() -> int:
    """The newest minor version that any library names, which depends on the system that built it."""
    libraries = (path.read_bytes() for path in _files(APP) if ".so" in path.suffixes)
    return max(int(minor) for code in libraries for minor in re.findall(rb"\0GLIBC_2\.(\d+)", code))
