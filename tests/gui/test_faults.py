import sys
import threading

from PySide6.QtWidgets import QApplication

from engine.analyses import rate
from engine.project.examples import example
from gui.window.faults import FaultDialog


def fail(*_):
    raise ZeroDivisionError("on purpose")


def test_a_fault_in_the_engine_is_shown_and_logged_and_the_inputs_survive(open_window, monkeypatch, own_folder):
    user = open_window(example("sign-ups"), expect_faults=True)
    user.finding()
    with monkeypatch.context() as patch:
        patch.setattr(rate.Rate, "present", fail)
        user.click("Sign-up")
        user.until(lambda: user.visible(FaultDialog))
    assert user.dimmed
    user.click("Copy details")
    assert "ZeroDivisionError: on purpose" in QApplication.clipboard().text()
    assert "on purpose" in (own_folder / "priorwise.log").read_text()
    user.click("Close")
    user.click("Sign-up")
    assert "39 sign-ups out of 122 visitors" in user.finding().detail


def test_a_fault_in_the_window_is_shown_too(open_window, monkeypatch):
    user = open_window(example("sign-ups"))
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    user.window.faults.catch_everything()
    monkeypatch.setattr(user.window.workspace, "edit", fail)
    user.click("Sign-up")
    user.until(lambda: user.visible(FaultDialog))
    assert "37 sign-ups" in user.finding().detail
