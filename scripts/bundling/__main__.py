"""Builds the self-contained app, checks that it works, and packs this platform's installers into dist/."""

import shutil
import subprocess
import sys
from argparse import ArgumentParser
from functools import partial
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


def pack() -> None:
    DIST.mkdir(exist_ok=True)
    for path in import_module(f"scripts.bundling.{_PACKERS[sys.platform]}").pack():
        print(f"{path}  {path.stat().st_size / 1e6:.0f} MB")


_STEPS = {
    "kernels": ("Compiling the kernels", partial(compile_kernels, KERNELS)),
    "collect": ("Collecting the app", freeze),
    "try": ("Trying its commands", partial(try_commands, PROGRAM)),
    "pack": ("Packing", pack),
}


def main() -> None:
    parser = ArgumentParser("scripts/bundle", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_STEPS, help="do these steps, on what the last build left")
    only = parser.parse_args().only
    if not only:
        shutil.rmtree(WORK, ignore_errors=True)
    for name in only or _STEPS:
        title, step = _STEPS[name]
        print(title, flush=True)
        step()


if __name__ == "__main__":
    main()
