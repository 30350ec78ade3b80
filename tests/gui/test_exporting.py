import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from engine.figures.printing import render
from engine.project.examples import example
from gui.exports.progress_dialog import ProgressDialog
from tests.engine.reports.reading import squeezed, text_of
from tests.gui.driver import CONTROL, LEFT


def idle(user):
    user.until(lambda: not user.window.exports.jobs.busy)


def name_the_file(user, path):
    user.until(lambda: user.visible(QFileDialog))
    field = user.visible(QFileDialog)[0].findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))
    QTest.keyClick(field, Qt.Key.Key_Return)


def saved(user, path):
    name_the_file(user, path)
    idle(user)
    user.refocus()
    return path.read_bytes()


def export(user, text):
    bar = user.window.menuBar()
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(user.window.commands.menus["Export"].menuAction()).center())
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(next(a for a in menu.actions() if a.text() == text)).center())


def test_the_preview_follows_edits_and_the_file_has_them(user, tmp_path):
    user.press(Qt.Key.Key_E, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    idle(user)
    before = user.named("Preview").image
    user.type("Title", "<b>A</b> costs $5 & $6")
    user.type("Label of the horizontal axis", "Share who join")
    user.click("Footnote")
    user.click("SVG")
    idle(user)
    assert user.named("Preview").image != before
    user.click("Save…")
    text = text_of(saved(user, tmp_path / "figure.svg"), "svg")
    assert squeezed("<b>A</b> costs $5 & $6") in text and "Sharewhojoin" in text and "Method:" not in text


def test_a_png_has_the_size_and_look_that_were_chosen(user, tmp_path):
    export(user, "Export figure…")
    user.named("Size").setFocus()
    QTest.keyClick(user.named("Size"), Qt.Key.Key_Down)
    QTest.keyClick(user.named("Resolution"), Qt.Key.Key_Home)
    user.click("Greyscale")
    user.click("Transparent background")
    idle(user)
    assert "1,280 × 720 pixels" in user.texts()
    user.click("Save…")
    image = QImage.fromData(saved(user, tmp_path / "figure.png"))
    assert image.size().toTuple() == (1280, 720) and image.pixelColor(0, 0).alpha() == 0 and image.allGray()


def test_a_report_of_all_analyses_computes_those_not_yet_shown(open_window, tmp_path):
    user = open_window(replace(example("sign-ups"), notes="Ask Finance."), example("support-tickets"))
    headline = user.finding().headline
    user.click("Report…")
    for choice in ("Full", "Tick all", "Belief", "Web page", "Save…"):
        user.click(choice)
    text = text_of(saved(user, tmp_path / "all.html"), "html")
    user.select(example("support-tickets").name)
    assert all(squeezed(words) in text for words in (headline, user.finding().headline, "Ask Finance.", "Estimates"))
    assert text.count("BeliefFigure") == 1


def test_a_wrong_analysis_is_named_and_nothing_is_written(open_window, tmp_path):
    user = open_window(example("sign-ups"), replace(example("support-tickets"), name="Odd", options={"interval": 7}))
    user.finding()
    for choice in ("Report…", "Tick all", "Save…"):
        user.click(choice)
    name_the_file(user, tmp_path / "all.pdf")
    idle(user)
    assert '"Odd"' in user.visible(QMessageBox)[0].text() and not (tmp_path / "all.pdf").exists()


def test_a_slow_report_shows_progress_leaves_the_window_working_and_can_be_cancelled(user, tmp_path, monkeypatch):
    go_on, draw = threading.Event(), render.render
    monkeypatch.setattr(render, "render", lambda *parts: go_on.wait(60) and draw(*parts))
    user.click("Report…")
    user.click("Save…")
    name_the_file(user, tmp_path / "slow.pdf")
    try:
        user.until(lambda: user.visible(ProgressDialog) and "Belief" in user.texts(user.visible(ProgressDialog)[0]))
        assert user.tab("Table").sheet
        user.click("Cancel")
    finally:
        go_on.set()
    idle(user)
    assert not (tmp_path / "slow.pdf").exists() and not user.visible(QMessageBox)


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("Summaries as CSV…", "s.csv", "\ufeffname,label,median".encode()),
        ("Draws as CSV…", "d.csv", b"chain,draw,rate"),
        ("Picture of the window…", "w.png", b"\x89PNG"),
    ],
)
def test_numbers_and_the_window_are_saved_from_the_menu(user, tmp_path, command, name, start):
    export(user, command)
    assert saved(user, tmp_path / name).startswith(start)
    assert name in user.window.statusBar().currentMessage()


def test_a_stopped_run_is_reported_as_it_stands_and_says_so(open_window, tmp_path, kernels):
    user = open_window(example("text-messages").with_value("options", "draws", 500_000))
    results = user.window.results
    user.until(lambda: results.finding and results.finding.sampling.count > 10)
    user.click("Stop and keep")
    count = user.finding().sampling.count
    for choice in ("Report…", "Web page", "Save…"):
        user.click(choice)
    assert squeezed(f"stopped early, at {count:,} draws") in text_of(saved(user, tmp_path / "r.html"), "html")


def test_a_typed_title_is_kept_for_the_next_report_of_that_analysis(user):
    def title():
        user.refocus()
        user.click("Report…")
        return user.named("Title of the report").text()

    title()
    user.type("Title of the report", "Spring trial")
    user.click("Cancel")
    assert title() == "Spring trial"
    user.click("Cancel")
    user.select("Support tickets")
    user.finding()
    assert title() == "Support tickets"
