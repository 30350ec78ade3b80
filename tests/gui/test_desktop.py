import plistlib
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtGui import QFileOpenEvent

import resources
from engine.errors import InputError
from gui.desktop import linux, macos, shortcut
from gui.desktop.icon import icon_as
from gui.desktop.opened_files import OpenedFiles
from main import main

EXAMPLES = Path(resources.__file__).parent / "examples"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it starts a Linux program")


@pytest.fixture
def share(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share"


@on_linux
def test_the_shortcut_is_added_and_removed(share):
    assert main(["shortcut"]) == 0
    entry = (share / "applications/priorwise.desktop").read_text()
    assert sys.executable in entry
    assert "application/x-priorwise" in entry
    assert "*.priorwise" in (share / "mime/packages/priorwise.xml").read_text()
    assert main(["shortcut", "--remove"]) == 0
    assert list(share.rglob("priorwise.*")) == []


@on_linux
def test_a_menu_that_cannot_be_written_gets_a_message(share, capsys):
    share.touch()
    assert main(["shortcut"]) == 2
    assert "Your menu could not be changed" in capsys.readouterr().err


def test_the_shortcuts_command_starts_priorwise_from_any_folder(tmp_path):
    assert subprocess.check_output([*shortcut.window_command(), "--version"], cwd=tmp_path).startswith(b"Priorwise")


@pytest.mark.skipif(not shutil.which("gio"), reason="GLib's own launcher is the judge")
def test_any_folder_name_survives_the_desktop_entry(share):
    words = ["My café/100% $HOME", 'it\'s "a" `b` \\c;']
    linux.write_entry(share, ["/usr/bin/printf", "%s|", *words])
    launch = ["gio", "launch", share / "applications/priorwise.desktop"]
    assert subprocess.check_output(launch, encoding="utf-8").split("|")[:-1] == words


@pytest.mark.parametrize(("name", "windowed"), [("python.exe", "pythonw.exe"), ("pythonw.exe", "pythonw.exe")])
def test_on_windows_the_shortcut_starts_the_program_with_no_console(monkeypatch, name, windowed):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "executable", name)
    assert shortcut.window_command()[0] == windowed


def test_commands_work_with_no_console(monkeypatch, tmp_path, kernels):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["run", str(EXAMPLES / "text-messages.toml"), "--summaries", str(tmp_path / "out.csv")]) == 0
    assert "switch" in (tmp_path / "out.csv").read_text("utf-8")


@on_linux
def test_the_macos_shortcut_is_an_app_that_never_replaces_a_full_one(share):
    app = macos.add(["/bin/echo", "it's $here"])
    program = plistlib.loads((app / "Contents/Info.plist").read_bytes())["CFBundleExecutable"]
    assert subprocess.check_output([app / "Contents/MacOS" / program, "a b"]) == b"it's $here a b\n"
    macos.remove()
    app.mkdir()
    with pytest.raises(InputError, match="left alone"):
        macos.remove()
    assert app.exists()


def test_the_windows_icon_has_small_and_large_sizes_with_clear_corners():
    icon = Image.open(BytesIO(icon_as("ICO")))
    assert {(16, 16), (256, 256)} < icon.info["sizes"]
    assert icon.getpixel((0, 0))[3] == 0
    assert icon.getpixel((128, 10)) == (0x1F, 0x6D, 0xD0, 255)


def test_a_file_that_the_finder_hands_over_is_opened(app, user):
    listener = OpenedFiles(app, user.window, user.window.files.open)
    app.sendEvent(app, QFileOpenEvent(str(EXAMPLES / "die.toml")))
    app.removeEventFilter(listener)
    user.until(lambda: user.recipe.analysis == "categories")
