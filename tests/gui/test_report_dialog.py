import io
import threading

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

from engine.contract.recipe import Recipe
from engine.figures.house import HouseStyle
from engine.figures.printing import render
from engine.project.examples import example
from engine.reports.house_file import save_house
from engine.reports.looks import PANEL
from engine.tables.table import Table
from gui.exports.house_dialog import HouseDialog
from tests.engine.reports.reading import squeezed, text_of
from tests.gui.driver import LEFT
from tests.gui.test_exporting import saved

NAMES = ("sign-ups", "support-tickets", "die")


@pytest.fixture
def user(open_window):
    user = open_window(*map(example, NAMES))
    user.select("Trial sign-ups")
    user.finding()
    user.click("Report…")
    return user


def pages(user):
    preview = user.named("Preview of the pages")
    user.until(lambda: not preview.stale)
    return list(preview.pages)


def tick(user, row):
    listing = user.named("Analyses in the report")
    box = listing.visualItemRect(listing.item(row))
    QTest.mouseClick(listing.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y()))


def test_it_opens_on_a_one_page_brief_of_the_analysis_in_view(user, tmp_path):
    assert len(pages(user)) == 1 and "1 page" in user.texts()
    user.click("Save…")
    data = saved(user, tmp_path / "brief.pdf")
    assert len(PdfReader(io.BytesIO(data)).pages) == 1
    assert all(squeezed(words) in text_of(data, "pdf") for words in (user.finding().headline, "What to do"))


def test_analyses_are_ticked_and_ordered_by_mouse_and_keyboard(user, tmp_path):
    listing = user.named("Analyses in the report")
    tick(user, 2)
    assert len(pages(user)) == 2
    user.click("Move up")
    user.click("Move up")
    listing.setFocus()
    QTest.keyClick(listing, Qt.Key.Key_End)
    QTest.keyClick(listing, Qt.Key.Key_Space)
    QTest.keyClick(listing, Qt.Key.Key_Up, Qt.KeyboardModifier.AltModifier)
    tick(user, 2)
    assert len(pages(user)) == 2
    user.click("Save…")
    first, second = (page.extract_text() for page in PdfReader(io.BytesIO(saved(user, tmp_path / "r.pdf"))).pages)
    assert "Is this die fair?" in first and "Support tickets" in second


@pytest.mark.parametrize("across", [10, 80], ids=["by its box", "by its name"])
def test_an_analysis_is_dragged_to_the_front_and_keeps_its_tick(user, tmp_path, across):
    listing = user.named("Analyses in the report")
    tick(user, 2)
    last, middle, first = (QPoint(across, listing.visualItemRect(listing.item(row)).center().y()) for row in (2, 1, 0))
    QTest.mousePress(listing.viewport(), LEFT, pos=last)
    for place in (middle, first):
        QTest.mouseMove(listing.viewport(), place)
    QTest.mouseRelease(listing.viewport(), LEFT, pos=first)
    assert len(pages(user)) == 2
    user.click("Save…")
    one, two = (page.extract_text() for page in PdfReader(io.BytesIO(saved(user, tmp_path / "r.pdf"))).pages)
    assert "Is this die fair?" in one and "Trial sign-ups" in two


def test_nothing_can_be_saved_with_no_analysis_ticked(user):
    tick(user, 0)
    assert not pages(user) and "Tick at least one" in user.named("Preview of the pages").message
    assert not user.button("Save…").isEnabled()


def test_the_preview_follows_the_figure_title_paper_and_form(user):
    seen = [pages(user)]
    user.named("Figure").setFocus()
    QTest.keyClicks(user.named("Figure"), "Sens")
    seen.append(pages(user))
    user.type("Title of the report", "Spring")
    seen.append(pages(user))
    for choice in ("Include my notes", "Paper"):
        user.click(choice)
        seen.append(pages(user))
    assert len({each[0] for each in seen}) == len(seen)
    for paper, shape in (("Letter", 11 / 8.5), ("A4", 297 / 210)):
        user.click(paper)
        size = QImage.fromData(pages(user)[0]).size()
        assert size.height() / size.width() == pytest.approx(shape, abs=0.003)


def test_the_preview_is_drawn_off_the_gui_thread_and_a_new_title_draws_no_figure_again(user, monkeypatch):
    pages(user)
    threads, draw = [], render.render
    monkeypatch.setattr(render, "render", lambda *parts: threads.append(threading.current_thread()) or draw(*parts))
    user.type("Title of the report", "Spring")
    assert pages(user) and not threads
    tick(user, 1)
    assert pages(user) and threads and threading.main_thread() not in threads


def test_the_preview_takes_on_a_house_style_as_soon_as_it_is_saved(user):
    before = pages(user)
    user.click("House style…")
    (dialog,) = user.visible(HouseDialog)
    assert isinstance(dialog.parent(), QDialog)
    save_house(HouseStyle(("#aa2255",)))
    dialog.saved.emit()
    assert pages(user) != before


def test_the_choices_are_remembered_by_the_next_window(user, open_window):
    for choice in ("Paper", "Word", "Letter", "Cancel"):
        user.click(choice)
    later = open_window(example("die"))
    later.finding()
    later.click("Report…")
    assert all(later.button(choice).isChecked() for choice in ("Paper", "Word", "Letter"))


def test_a_tab_with_nothing_to_draw_is_not_offered_as_the_figure(open_window):
    table = Table.from_columns({"arm": ["A", "B"] * 100, "bought": [0, 1, 1, 0, 0] * 40})
    columns = {"group": "arm"}
    user = open_window(
        Recipe(
            "experiment", data=table, columns=columns, options={"metrics": [{"column": "bought", "role": "primary"}]}
        )
    )
    assert {"Decide", "Segments"} <= {view.name for view in user.finding().views}
    user.click("Report…")
    box = user.named("Figure")
    user.until(lambda: box.findText("Segments") < 0)
    assert box.findText("Decide") < 0 and box.count() > 1


def test_powerpoint_is_previewed_as_slides_with_a_cover_for_several(user):
    user.click("PowerPoint")
    (slide,) = map(QImage.fromData, pages(user))
    assert slide.width() / slide.height() == pytest.approx(16 / 9, abs=0.003) and "1 slide" in user.texts()
    assert slide.pixelColor(slide.width() * 93 // 100, slide.height() // 2).name() == PANEL  # behind the key figures
    tick(user, 2)
    assert len(pages(user)) == 3 and "3 slides" in user.texts()
