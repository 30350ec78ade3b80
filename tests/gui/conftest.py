import gc

import pytest

from engine.project.document import Document
from engine.project.examples import example
from gui.app import application
from gui.theme.offscreen import supply_fonts
from gui.theme.theme import THEME
from gui.window.main_window import MainWindow
from tests.gui.driver import Driver


@pytest.fixture(scope="session")
def app(qapp):
    supply_fonts(qapp)
    return application("light")


@pytest.fixture
def open_window(app, qtbot, tmp_path, monkeypatch):
    """Opens the window on some recipes, or on three examples. A fault that it reports fails the test."""
    for folder in ("XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(folder, str(tmp_path / "home"))
    windows, faults = [], []

    def opened(*recipes, expect_faults=False):
        document = Document()
        for recipe in recipes or map(example, ("sign-ups", "support-tickets", "text-messages")):
            document = document.with_recipe(recipe)
        window = MainWindow(document)
        windows.append(window)
        if not expect_faults:
            window.results.failed.connect(faults.append)
        window.resize(1280, 720)
        window.show()
        driver = Driver(window, qtbot)
        driver.refocus()
        return driver

    yield opened
    for window in windows:
        window.autosave.stop()
        window.results.shut_down()
        window.hide()
        window.deleteLater()
    qtbot.wait(1)
    gc.collect(1)
    THEME.set_zoom(100)
    if faults:
        raise faults[0]


@pytest.fixture
def user(open_window):
    """At the first example: a prior of 10% to 30%, and 37 sign-ups out of 120 visitors."""
    driver = open_window()
    driver.finding()
    return driver
