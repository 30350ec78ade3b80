import io
import re
from base64 import b64decode

import pytest
from PIL import Image
from pptx import Presentation
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.figures.house import HouseStyle
from engine.reports.blocks import Paragraph, TableBlock
from engine.reports.house_file import saved_house
from engine.reports.rtf import rich_text_format
from engine.running import live
from gui.exports import clipboard, mac_pasteboard
from tests.engine.reports import templates
from tests.engine.reports.reading import text_of
from tests.engine.reports.test_house_style import LIME, PURPLE, colours_in
from tests.gui.driver import CONTROL, LEFT
from tests.gui.test_exporting import export, idle, name_the_file, saved

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture(autouse=True)
def _empty_clipboard(app):
    yield
    QApplication.clipboard().clear()


def copied(user, key):
    user.finding()
    user.press(key, CONTROL | SHIFT)
    idle(user)
    return QApplication.clipboard().mimeData()


def copied_png(user):
    return bytes(copied(user, Qt.Key.Key_C).data("image/png").data())


def copied_rtf(user):
    content = copied(user, Qt.Key.Key_F)
    return bytes(content.data(content.formats()[0]).data()).decode("ascii")


def picture_in(rtf):
    return bytes.fromhex(re.search(r"\\pichgoal\d+\s([0-9a-f\s]+)", rtf)[1])


def click_at(user, x, share_of_height):
    preview = user.named("Preview")
    plot, place = preview.page.plots[0], preview.place
    scale = place.width() / preview.page.width
    down = plot.area.bottom - share_of_height * plot.area.height
    QTest.mouseClick(preview, LEFT, pos=place.topLeft() + QPoint(round(plot.x(x) * scale), round(down * scale)))


def test_a_range_a_colour_and_a_pinned_note_stay_with_the_analysis(user, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "sampler_for", None)  # which a refit would call
    export(user, "Export figure…")
    idle(user)
    click_at(user, 0.4, 0.8)
    QTest.keyClicks(user.named("Note").window().focusWidget(), "Best <b>month</b>\r")
    user.type("Horizontal axis from", "10")
    user.type("Horizontal axis to", "45%")
    user.type("Colour of Result", "609")
    user.click("Keep changes")
    user.refocus()
    (kept,) = user.recipe.figures
    (note,) = kept.notes
    assert (kept.tab, kept.x_from, kept.x_to, kept.colours) == ("Belief", 0.1, 0.45, {"result": "#660099"})
    assert (note.text, note.x) == ("Best <b>month</b>", pytest.approx(0.4, abs=0.002))
    assert PURPLE in colours_in(copied_png(user)) and PURPLE in colours_in(picture_in(copied_rtf(user)))
    for choice in ("Report…", "Web page"):
        user.click(choice)
    idle(user)
    user.click("Save…")
    page = saved(user, tmp_path / "report.html")
    assert "Best<b>month</b>" in text_of(b64decode(re.search(rb'svg\+xml;base64,([^"]+)', page)[1]), "svg")
    user.undo()
    assert user.recipe.figures == () and PURPLE not in colours_in(copied_png(user))


def test_a_wrong_range_is_explained_and_cancel_keeps_nothing(user):
    export(user, "Export figure…")
    user.click("Range, colours, notes")
    user.click("Add a note")
    user.type("Note", "Here")
    user.type("Horizontal axis from", "soon")
    assert '"soon' in user.texts() and not user.button("Save…").isEnabled()
    user.type("Horizontal axis from", "90")
    assert "from a lower value" in user.texts()
    user.type("Horizontal axis from", "40")
    assert "not in view" in user.texts() and user.button("Save…").isEnabled()
    user.click("Cancel")
    idle(user)
    assert user.recipe.figures == ()


def test_a_house_style_is_set_once_and_used_for_copies_and_slides(user, tmp_path):
    Image.new("RGB", (90, 30), LIME).save(tmp_path / "logo.png")
    (tmp_path / "broken.potx").write_text("nothing")
    ours = templates.template(tmp_path / "ours.potx", templates.dark)

    def choose(what, path):
        user.click(f"Choose a {what}")
        name_the_file(user, path)
        idle(user)

    export(user, "House style…")
    user.type("Main colour", "purplish")
    assert "is not a colour" in user.texts() and not user.button("Save").isEnabled()
    user.type("Main colour", "#660099")
    choose("template", tmp_path / "broken.potx")
    assert '"broken.potx" is damaged' in user.texts()
    choose("template", ours)
    choose("logo", tmp_path / "logo.png")
    assert user.named("Preview").image.pixelColor(1240, 45).getRgb()[:3] == LIME
    user.click("Save")
    user.refocus()
    assert (saved_house().colours, saved_house().template) == (("#660099",), str(ours))
    assert {PURPLE, LIME} <= colours_in(copied_png(user))
    for choice in ("Report…", "PowerPoint"):
        user.click(choice)
    idle(user)
    user.click("Save…")
    (slide,) = Presentation(io.BytesIO(saved(user, tmp_path / "deck.pptx"))).slides
    assert slide.shapes.title.text == user.headline and slide.slide_layout.name.startswith("Folie")


def test_the_finding_is_offered_first_as_rich_text_format_with_its_picture_at_its_print_size(user):
    rtf = copied_rtf(user)
    assert rtf.startswith("{\\rtf1") and rtf.count("{") == rtf.count("}") and user.headline in rtf
    picture = Image.open(io.BytesIO(picture_in(rtf)))
    twips = int(re.search(r"\\picwgoal(\d+)", rtf)[1])
    assert twips / 1440 == pytest.approx(picture.width / picture.info["dpi"][0], abs=0.01)


def test_no_text_becomes_a_command_of_rich_text_format():
    rtf = rich_text_format([Paragraph("{\\b é😀}")], HouseStyle(font="A};")).decode("ascii")
    assert r"\u123\'3f\u92\'3fb \u233\'3f\u-10179\'3f\u-8704\'3f\u125\'3f" in rtf
    assert rtf.count("{") == rtf.count("}")


def test_long_names_get_the_room_in_a_table_of_rich_text_format():
    block = TableBlock("", ["Name", "Mean"], [False, True], [["Purchases, difference between A and B", "9.5%"]])
    first, last = map(int, re.findall(r"\\cellx(\d+)", rich_text_format([block], HouseStyle()).decode())[:2])
    assert first > 0.75 * last


class Pasteboard:
    """Stands in for the C functions of macOS, and keeps count of what must be released."""

    def __init__(self, status):
        self.status, self.objects, self.released, self.flavours = status, [None], [], {}

    def _made(self, value):
        self.objects.append(value)
        return len(self.objects) - 1

    def CFStringCreateWithCString(self, allocator, text, encoding):
        return self._made(text.decode())

    def CFDataCreate(self, allocator, data, length):
        return self._made(data[:length])

    def CFRelease(self, reference):
        self.released.append(reference)

    def PasteboardCreate(self, name, board):
        board[0] = self._made(self.objects[name])
        return 0

    def PasteboardClear(self, board):
        self.flavours.clear()
        return 0

    def PasteboardSynchronize(self, board):
        return 0

    def PasteboardPutItemFlavor(self, board, item, kind, data, flags):
        self.flavours[self.objects[kind]] = self.objects[data]
        return self.status


def on_a_mac(monkeypatch, status=0):
    system = Pasteboard(status)
    monkeypatch.setattr(clipboard, "_on_a_mac", lambda: True)
    monkeypatch.setattr(mac_pasteboard, "_system", lambda: system)
    return system


def test_a_mac_gets_pictures_that_know_their_print_size_and_rich_text_under_its_own_names(user, monkeypatch):
    system = on_a_mac(monkeypatch)
    copied(user, Qt.Key.Key_C)
    for kind in ("public.png", "public.tiff"):
        picture = Image.open(io.BytesIO(system.flavours[kind]))
        assert picture.width / picture.info["dpi"][0] == pytest.approx(6.5, abs=0.01)
    copied(user, Qt.Key.Key_F)
    assert list(system.flavours) == ["public.rtf", "public.html", "public.utf8-plain-text"]
    assert sorted(system.released) == list(range(1, len(system.objects)))


def test_a_mac_that_refuses_gets_the_picture_from_qt(user, monkeypatch):
    on_a_mac(monkeypatch, status=-25130)
    assert copied(user, Qt.Key.Key_C).hasImage()
