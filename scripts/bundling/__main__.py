"""Builds the self-contained app, checks that it works, and packs this platform's installers into dist/."""

import shutil
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module

from gui.desktop.icon import icon_as
from scripts.bundling.contents import strippable
from scripts.bundling.kernels import compile_kernels
from scripts.bundling.places import APP, DIST, FROZEN, HERE, ICON, KERNELS, NOTICES, PROGRAM, WORK
from scripts.bundling.trial import try_commands

_PACKERS = {"linux": "linux", "win32": "windows", "darwin": "macos"}


def freeze() -> None:
    ICON.write_bytes(icon_as(ICON.suffix[1:].upper()))
    folders = ["--distpath", FROZEN, "--workpath", WORK / "analysis"]
    command = [sys.executable, "-m", "PyInstaller", "--log-level", "WARN", "--noconfirm", *folders]
    subprocess.run([*command, HERE / "priorwise.spec"], check=True)
    if sys.platform == "linux":
        subprocess.run(["strip", "--strip-unneeded", *strippable(APP)], check=True)
    if sys.platform != "darwin":  # a signed app must not be added to, so its copy goes beside it
        shutil.copy(NOTICES, APP)


def main() -> None:
    ArgumentParser("scripts/bundle", description=__doc__).parse_args()
    shutil.rmtree(WORK, ignore_errors=True)
    print("Compiling the kernels", flush=True)
    compile_kernels(KERNELS)
    print("Collecting the app", flush=True)
    freeze()
    print("Trying its commands", flush=True)
    try_commands(PROGRAM)
    print("Packing", flush=True)
    DIST.mkdir(exist_ok=True)
    for path in import_module(f"scripts.bundling.{_PACKERS[sys.platform]}").pack():
        print(f"{path}  {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
