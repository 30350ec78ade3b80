"""Works the window as a person would: by what its controls say, with real mouse and key events."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QMenu, QWidget

PATIENCE_MS = 60_000
LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot

    @property
    def recipe(self):
        return self.window.workspace.recipe

    @property
    def headline(self):
        return self.window.pane.finding_view.headline.text()

    @property
    def page(self):
        return self.window.results.reply.page

    @property
    def plot(self):
        return self.window.pane.page.figure_view

    @property
    def dimmed(self):
        return self.window.pane.veil.isVisible()

    @property
    def asked(self):
        """The question that stands in place of the finding, if any."""
        pane = self.window.pane
        return pane.question_view.text.text() if pane.asking else None

    def candidates(self):
        """Waits for a question, and returns the columns or labels that it offers."""
        self.until(lambda: self.window.results.settled)
        assert self.asked, self.window.results.error or "there is a finding"
        return [tile.name for tile in self.window.pane.question_view.tiles]

    def answer(self, *names):
        """Clicks the candidates, and then confirms them if several could be ticked."""
        offered = self.candidates()
        tiles = [self.window.pane.question_view.tiles[offered.index(name)] for name in names]
        for tile in tiles:
            QTest.mouseClick(tile, LEFT)
        if tiles[0].isCheckable():
            self.click("Use these")
        self.until(lambda: self.window.results.settled)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
        QApplication.processEvents()

    def finding(self):
        """Waits for the finished result of the inputs as they are."""
        results = self.window.results

        def ready():
            finding = results.finding
            return finding and (finding.sampling is None or finding.sampling.final)

        self.until(lambda: ready() or (results.settled and results.error))
        assert results.error is None, results.error
        return results.finding

    def belief(self, name="rate"):
        return self.finding().posterior.named[name].belief

    def error(self):
        """Waits for the inputs to be refused, and returns the message shown among them."""
        self.until(lambda: self.window.results.settled and self.window.results.error)
        labels = self.visible(QLabel, self.window.cards)
        return " ".join(label.text() for label in labels if label.property("look") == "wrong")

    def prompt(self):
        """Waits for the window to ask for what is missing, and returns its words. No input may be marked as wrong."""
        assert self.error() == ""
        assert not [each for each in self.visible(QWidget) if each.property("look") == "wrong"]
        assert self.window.pane.veil.message.isVisible()
        return self.window.pane.veil.message.text()

    def visible(self, kind, within=None):
        return [widget for widget in (within or self.window).findChildren(kind) if widget.isVisible()]

    def texts(self, within=None):
        return " | ".join(label.text() for label in self.visible(QLabel, within))

    def named(self, name):
        found = [widget for widget in self.visible(QWidget) if widget.accessibleName() == name]
        assert found, f"nothing visible is called {name!r}"
        return found[0]

    def button(self, text):
        buttons = self.visible(QAbstractButton)
        found = [each for each in buttons if text in (each.text().replace("&&", "&"), each.accessibleName())]
        assert found, f"no button {text!r} among {[each.text() for each in buttons]}"
        return found[-1]

    def click(self, text):
        button = self.button(text)
        assert button.isEnabled(), f"{text!r} is disabled"
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        QApplication.processEvents()

    def type(self, name, text):
        """Replaces what a field holds."""
        field = self.named(name)
        QTest.mouseClick(field, LEFT)
        field.setFocus()
        QTest.keyClick(field, Qt.Key.Key_A, CONTROL)
        if text:
            QTest.keyClicks(field, text)
        else:
            QTest.keyClick(field, Qt.Key.Key_Delete)
        return field

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        QApplication.processEvents()

    def undo(self):
        self.press(Qt.Key.Key_Z, CONTROL)

    def choose(self, name, text):
        box = self.named(name)
        assert isinstance(box, QComboBox)
        index, view = box.findText(text), box.view()
        assert index >= 0, f"no {text!r} among {[box.itemText(at) for at in range(box.count())]}"
        QTest.mouseClick(box, LEFT)
        QTest.keyClick(view, Qt.Key.Key_Home)
        for _ in range(index):
            QTest.keyClick(view, Qt.Key.Key_Down)
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.refocus()

    def refocus(self):
        """With no window manager, nothing gives the focus back after a dialog or a menu."""
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def pick_from_menu(self, text):
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        action = next(action for action in menu.actions() if action.text() == text)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if action.menu() is None:
            self.refocus()

    def select(self, name):
        self._click_in(self.window.sidebar.list, name)

    def select_table(self, name):
        self._click_in(self.window.sidebar.tables, name)

    def _click_in(self, listing, name):
        item = listing.findItems(name, Qt.MatchFlag.MatchExactly)[0]
        listing.scrollToItem(item)
        QTest.mouseClick(listing.viewport(), LEFT, pos=listing.visualItemRect(item).center())
        QApplication.processEvents()

    def tab(self, name):
        tabs = self.window.pane.tabs
        shown = [tabs.bar.tabText(index) for index in range(tabs.bar.count())]
        if name in shown:
            QTest.mouseClick(tabs.bar, LEFT, pos=tabs.bar.tabRect(shown.index(name)).center())
        else:
            QTest.mouseClick(tabs.more, LEFT)
            self.pick_from_menu(name)
        self.until(lambda: self.window.results.settled and self.window.results.reply.view == name)
        return self.page

    def drag(self, key, pixels, up=0):
        """Drags a handle or a rule to the right, or up, in several moves."""
        start, viewport = self.plot.grips()[key][1].toPoint(), self.plot.viewport()
        QTest.mousePress(viewport, LEFT, pos=start)
        for step in range(1, 6):
            QTest.mouseMove(viewport, start + QPoint(pixels * step // 5, -up * step // 5))
            self.until(lambda: self.window.results.settled)
        QTest.mouseRelease(viewport, LEFT, pos=start + QPoint(pixels, -up))
        self.until(lambda: self.window.results.settled)

    def mark(self, key, panel=0):
        return next(mark for mark in self.page.figure.panels[panel].marks if mark.key == key)
