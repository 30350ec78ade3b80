import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMessageBox

from engine.contract.recipe import Recipe
from engine.mcmc.sampler import Sampler
from engine.project.examples import example
from engine.project.opening import open_file
from engine.project.project_file import read_project, write_project
from engine.project.recipe_file import read_recipe
from engine.project.recovery import abandoned
from gui.app import show_window
from gui.project import autosave
from tests.engine.project.samples import noted, project_of
from tests.gui.driver import CONTROL, LEFT


@pytest.fixture
def start(open_window, monkeypatch):
    """Opens the user's own window, which autosaves and remembers."""
    monkeypatch.setattr(autosave, "_DELAY_MS", 20)

    def started(*recipes):
        user = open_window(*recipes or [example("sign-ups")])
        user.window.resume()
        return user

    return started


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Q1 & Q2.priorwise"


def dialog(user, kind):
    user.until(lambda: user.visible(kind))
    return user.visible(kind)[-1]


def answer(user, text):
    """Returns the question."""
    question = dialog(user, QMessageBox).text()
    user.click(text)
    return question


def pick(user, path):
    field = dialog(user, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    field.selectAll()
    QTest.keyClicks(field, str(path))
    QTest.keyClick(field, Qt.Key.Key_Return)


def from_file_menu(user, *texts):
    user.refocus()
    bar, menu = user.window.menuBar(), user.window.commands.menus["File"]
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(menu.menuAction()).center())
    for text in texts:
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text().startswith(text))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        user.until(lambda action=action: not action.menu() or QApplication.activePopupWidget() is action.menu())


def save(user, path=None):
    user.refocus()
    user.press(Qt.Key.Key_S, CONTROL)
    if path:
        pick(user, path)
    user.until(lambda: user.window.saved_status.text() == "All changes saved")
    user.refocus()


def notes_in(path):
    return read_project(path).document.recipes[0].notes


def autosaved(folder):
    return list(folder.glob("recovery/*/work.zip"))


def test_the_modified_mark_follows_edits_saves_and_undo(start, path):
    user = start()
    assert not user.window.isWindowModified()
    user.type("Notes", "From the spring survey")
    assert user.window.isWindowModified() and user.window.saved_status.text() == "Unsaved changes"
    save(user, path.with_suffix(""))
    assert notes_in(path) == "From the spring survey" and user.window.windowTitle().startswith("Q1 & Q2")
    user.click("Sign-up")
    assert user.window.isWindowModified()
    user.undo()
    assert not user.window.isWindowModified()


def test_notes_belong_to_their_analysis_and_undo_in_one_step(start):
    user = start(Recipe("rate", "One"), Recipe("rate", "Two", notes="kept"))
    notes = user.type("Notes", "why this prior")
    user.select("Two")
    assert notes.toPlainText() == "kept"
    user.undo()
    assert (user.recipe.name, notes.toPlainText()) == ("One", "")


def test_closing_asks_and_cancel_keeps_the_window(start, path, own_folder):
    user = start()
    user.type("Notes", "keep me")
    user.until(lambda: autosaved(own_folder))
    user.window.close()
    assert "Untitled" in answer(user, "Cancel") and user.window.isVisible()
    user.window.close()
    answer(user, "Save")
    pick(user, path)
    user.until(lambda: not user.window.isVisible())
    assert notes_in(path) == "keep me" and not autosaved(own_folder)


def test_giving_up_the_changes_leaves_nothing_to_recover(start, own_folder):
    user = start()
    user.type("Notes", "never mind")
    user.until(lambda: autosaved(own_folder))
    user.window.close()
    answer(user, "Don't save")
    assert not user.window.isVisible() and not autosaved(own_folder)


def test_a_failed_save_is_told_and_the_window_stays_open(start, tmp_path):
    user, folder = start(), tmp_path / "stick"
    folder.mkdir()
    save(user, folder / "a.priorwise")
    folder.rename(tmp_path / "unplugged")
    user.type("Notes", "later")
    user.window.close()
    answer(user, "Save")
    assert "was not saved" in answer(user, "OK")
    assert user.window.isVisible() and user.window.isWindowModified()


def test_saving_over_a_file_that_changed_on_disk_asks_first(start, path):
    user = start()
    save(user, path)
    write_project(noted(read_project(path), "theirs"), path)
    user.type("Notes", "mine")
    user.press(Qt.Key.Key_S, CONTROL)
    assert "was changed" in answer(user, "Cancel") and notes_in(path) == "theirs"
    from_file_menu(user, "Save")
    answer(user, "Replace")
    user.until(lambda: not user.window.isWindowModified())
    assert notes_in(path) == "mine"


def test_a_project_opens_from_the_dialog_and_then_from_recent_files(start, path):
    write_project(project_of(Recipe("rate", "First"), example("support-tickets")), path)
    user = start()
    user.type("Notes", "unsaved")
    user.click("Open")
    pick(user, path)
    answer(user, "Don't save")
    assert user.recipe.name == example("support-tickets").name and not user.window.isWindowModified()
    assert not user.window.workspace.history.can_undo
    later = start()
    from_file_menu(later, "Open recent", "Q1 && Q2")
    later.until(lambda: later.window.sidebar.list.count() == 2)
    from_file_menu(later, "New project")
    assert later.recipe is None and later.window.windowTitle().startswith("Untitled")


def test_a_dropped_project_opens_and_a_data_file_given_to_open_is_imported(start, path, tmp_path):
    write_project(project_of(Recipe("rate", "Dropped")), path)
    user, files = start(), QMimeData()
    files.setUrls([QUrl.fromLocalFile(path)])
    where = QPointF(9, 9), Qt.DropAction.CopyAction, files, LEFT, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.window, kind(*where))
    user.until(lambda: user.recipe.name == "Dropped")
    (tmp_path / "visits.csv").write_text("outcome\nyes\nno\n")
    user.click("Open")
    pick(user, tmp_path / "visits.csv")
    user.until(lambda: any("visits.csv" in each.windowTitle() for each in user.visible(QDialog)))


def test_a_damaged_project_is_reported_and_changes_nothing(start, path):
    path.write_bytes(b"PK\x03\x04 and no more")
    user = start()
    before = user.recipe
    user.click("Open")
    pick(user, path)
    assert "is damaged" in answer(user, "OK")
    assert user.recipe is before and path.read_bytes() == b"PK\x03\x04 and no more"


def test_an_exported_recipe_opens_beside_the_analyses_already_there(start, tmp_path):
    user, path = start(), tmp_path / "out.toml"
    median = user.belief().quantile(0.5)
    from_file_menu(user, "Export as recipe")
    pick(user, path)
    user.until(lambda: "out.toml" in user.window.statusBar().currentMessage())
    assert read_recipe(path).name == user.recipe.name
    from_file_menu(user, "Open…")
    pick(user, path)
    user.until(lambda: user.window.sidebar.list.count() == 2)
    assert user.belief().quantile(0.5) == median


def test_finished_draws_reopen_without_sampling_and_can_be_added_to(start, path, kernels, monkeypatch):
    user = start(replace(example("sign-ups"), options={"sampler": "nuts"}))
    drawn = user.finding().sampling
    save(user, path)
    later = start()
    with monkeypatch.context() as patched:
        patched.delattr(Sampler, "sample")
        later.click("Open")
        pick(later, path)
        later.until(lambda: later.window.saving.origin)
        assert (later.finding().sampling.values == drawn.values).all()
        later.refocus()
        later.type("Ranges cover", "80")
        assert later.finding().interval == 0.8
    later.click("Draw more")
    later.until(lambda: later.finding().sampling.count == 2 * drawn.count)
    assert (later.finding().sampling.values[..., : drawn.count] == drawn.values).all()


def test_layout_and_panes_are_remembered(start):
    user = start()
    user.window.resize(user.window.width(), 610)
    user.window.splitter.moveSplitter(150, 1)
    user.window.close()
    later = start()
    assert later.window.height() == 610
    later.window.resize(1280, 610)  # the offscreen display is too narrow for it to have come back that wide
    assert later.window.splitter.sizes()[0] == 150


def test_an_autosave_that_fails_is_shown(start, own_folder):
    own_folder.mkdir()
    (own_folder / "recovery").write_text("a file where the folder should be")
    user = start()
    user.type("Notes", "x")
    user.until(lambda: "Autosave is failing" in user.window.saved_status.text())


def test_text_typed_in_a_dialog_is_recovered_for_copying(start, own_folder):
    user = start()
    user.click("One by one")
    user.click("Paste a list…")
    user.until(lambda: QApplication.focusWidget() and QApplication.focusWidget().window() is not user.window)
    QTest.keyClicks(QApplication.focusWidget(), "yes no yes")
    kept = user.window.autosave
    user.until(lambda: autosaved(own_folder) and not kept.jobs.busy and kept._recovery.read().drafts)
    kept._running = False
    kept._recovery.release()  # as its death would
    user.window.hide()
    later = start()
    from_file_menu(later, "Recover unsaved work")
    answer(later, "Recover")
    later.until(lambda: "not yet entered" in later.texts())
    assert later.named("Recovered text").toPlainText() == "yes no yes"


EDITS_AND_WAITS = """
import sys, gui.app, main
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot
from PySide6.QtCore import QTimer
from tests.gui.driver import Driver
qt_api.set_qt_api("pyside6")
show = gui.app.show_window
def edit(user):
    user.refocus()
    user.type("Notes", "half a thou")
    user.type("Ranges cover", "9x")
    user.click("One by one")
    user.type("Next observation", "3")
    user.click("Add")
    user.type("Next observation", "17")
    kept = user.window.autosave
    user.until(lambda: kept._recovery and not kept.jobs.busy and kept._recovery.read().drafts)
    print("autosaved", flush=True)
def shown(*given):
    window = show(*given)
    window.faults.report = lambda error: print(repr(error), flush=True)
    QTimer.singleShot(0, lambda: edit(Driver(window, QtBot(None))))
    return window
gui.app.show_window = shown
gui.app._after_first_plot = lambda *_: None  # it would start compiling the sampler
main.main(sys.argv[1:])
"""


def test_work_is_recovered_after_a_kill_but_not_from_a_copy_that_lives(start, path, pytestconfig, own_folder):
    write_project(project_of(example("support-tickets")), path)
    command = [sys.executable, "-c", EDITS_AND_WAITS, str(path)]
    user = start()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=pytestconfig.rootpath) as other:
        try:
            assert other.stdout.readline().strip() == "autosaved"
            from_file_menu(user, "Recover unsaved work")
            assert "no unsaved work" in answer(user, "OK")
        finally:
            other.kill()
    user.window.autosave.offer_recovery()
    assert path.name in answer(user, "Later")
    user.window.autosave.offer_recovery()
    answer(user, "Recover")
    user.until(lambda: "17" in [field.text() for field in user.visible(QLineEdit)])
    assert user.named("Next observation").text() == "17" and not user.visible(QDialog)
    assert (user.recipe.notes, user.named("Ranges cover").text()) == ("half a thou", "9x")
    assert user.window.isWindowModified() and list(abandoned()) == []
    save(user)
    assert notes_in(path) == "half a thou"
    user.window.close()
    assert not autosaved(own_folder)


@pytest.mark.parametrize("slow", [False, True])
def test_the_window_does_not_wait_for_a_slow_file_named_at_the_start(app, qtbot, path, monkeypatch, slow):
    write_project(project_of(example("support-tickets"), example("sign-ups")), path)
    shown = threading.Event()

    def read(*given):
        assert not slow or shown.wait(30)
        return open_file(*given)

    monkeypatch.setattr("gui.app.open_file", read)
    monkeypatch.setattr("gui.app._BRIEF_SECONDS", 0 if slow else 30)
    monkeypatch.setattr("gui.window.faults.FaultReporter.catch_everything", lambda _: None)
    window = show_window(path, 2)
    assert window.isVisible() and (window.workspace.recipe is None) == slow
    shown.set()
    qtbot.waitUntil(lambda: window.saving.origin is not None, timeout=30_000)
    assert window.workspace.recipe.name == "Trial sign-ups" and not window.saving.modified
    window.close()
    window.deleteLater()


def test_a_recipe_opened_into_an_empty_window_is_no_unsaved_change(start, tmp_path):
    (path := tmp_path / "a.toml").write_text('analysis = "rate"')
    user = start()
    from_file_menu(user, "New project")
    user.window.files.open(path)
    user.until(lambda: user.recipe)
    assert user.recipe.name == "a" and not user.window.isWindowModified()
