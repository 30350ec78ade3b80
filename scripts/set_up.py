"""Install whatever Priorwise lacks into `.venv`, then do one task: `start`, `test`, `lint` or `bundle`.

Usage: python set_up.py TASK [ARGUMENT ...]. It needs only the standard library.
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV_NAME = "build/venv" if sys.argv[1:2] == ["bundle"] else ".venv"  # no test tool may find its way into a bundle
VENV = ROOT / VENV_NAME
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
EXTRAS = {"start": [], "test": ["test"], "lint": ["test", "lint"], "bundle": ["bundle"]}
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])

# The Debian packages that Qt needs, each with a library that shows it is there.
QT_LIBRARIES = {
    "libgl1": "libGL.so.1",
    "libegl1": "libEGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libfontconfig1": "libfontconfig.so.1",
    "libdbus-1-3": "libdbus-1.so.3",
    "libxkbcommon0": "libxkbcommon.so.0",
}
WINDOW_LIBRARIES = {
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(command: list[str | Path]) -> bool:
    """Run a set-up command. Its output goes to standard error, leaving standard output to Priorwise."""
    return subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode == 0


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_system_packages(task: str) -> list[str]:
    libraries = QT_LIBRARIES | (WINDOW_LIBRARIES if task in ("start", "bundle") else {})
    missing = [package for package, library in libraries.items() if not loads(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing += ["fonts-inter", "fonts-noto-cjk"]  # not a desktop, which would bring fonts for every script
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python3.{sys.version_info.minor}-venv")
    return missing


def install_system_packages(packages: list[str]) -> None:
    """Without the rights to install them, say how and go on: commands with no window work anyway."""
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if not sudo or shutil.which("sudo"):
        say(f"Installing system packages: {' '.join(packages)}")
        unattended = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive"]
        if not sudo or succeeds([*sudo, "true"]):
            succeeds([*unattended, "apt-get", "update"])  # one broken source fails this, yet the install may work
            if succeeds([*unattended, *install]):
                return
    say(f"Priorwise needs system packages. Install them with:\n\n  sudo apt-get update && sudo {shlex.join(install)}\n")


def refuse_unsupported_python() -> None:
    """Otherwise pip would try to build LLVM, and fail obscurely."""
    if sys.platform == "darwin" and platform.machine() == "x86_64" and sys.version_info >= (3, 14):
        sys.exit(
            "On an Intel Mac, Priorwise needs Python 3.11 to 3.13. Get 3.13 from https://www.python.org/downloads/"
        )


def environment_works() -> bool:
    check = "import sys, pip; sys.exit(sys.version_info < (3, 11))"
    return PYTHON.exists() and subprocess.run([PYTHON, "-c", check], capture_output=True, check=False).returncode == 0


def install_project(extras: list[str]) -> None:
    """Run pip only if pyproject.toml or the folder changed, or these extras are new."""
    stamp = VENV / "installed.txt"
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    installed = stamp.read_text().split() if stamp.exists() and PYTHON.exists() else []
    if {state, *extras} <= set(installed):
        return
    refuse_unsupported_python()
    say(f"Installing Priorwise and its libraries in {VENV_NAME}. The first time, this takes a few minutes.")
    if not environment_works() and not succeeds([sys.executable, "-m", "venv", "--clear", VENV]):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit(f"Could not make {VENV_NAME}. Follow the message above, then try again.")
    project = f".[{','.join(extras)}]" if extras else "."
    if not succeeds([PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--quiet", "--editable", project]):
        sys.exit("Could not install the libraries. Check the network connection and the message above, then try again.")
    stamp.write_text(" ".join([state, *extras]))


def become(command: list[str | Path]) -> None:
    """Hand this process over, so that Ctrl+C and the exit status are the command's own."""
    if os.name == "nt":  # exec would return to the console at once
        sys.exit(subprocess.run(command, check=False).returncode)
    os.execv(command[0], tuple(command))


def main(task: str = "start", *arguments: str) -> None:
    if task not in EXTRAS:
        sys.exit(__doc__)
    if shutil.which("apt-get") and sys.platform == "linux" and (packages := missing_system_packages(task)):
        install_system_packages(packages)
    install_project(EXTRAS[task])
    if task == "start":
        become([PYTHON, ROOT / "main.py", *arguments])
    os.chdir(ROOT)
    if task == "bundle":
        become([PYTHON, "-m", "scripts.bundling", *arguments])
    if task == "test":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        become([PYTHON, "-m", "pytest", "-n", "2", *arguments])
    results = [succeeds([PROGRAMS / program, *options]) for program, *options in LINTERS]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
