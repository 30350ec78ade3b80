"""The things that a person does in the window. Each says whether it could be done just now."""

import time
from unittest.mock import patch

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
)
from shiboken6 import isValid

from engine.contract.links import upstream_of
from engine.formulas.parser import quote_name
from engine.mcmc.run import Run
from engine.project.listings import examples, questions
from engine.tables.reading import read_table
from gui.results.offers import OfferButton
from gui.tables.steps.dialog import StepDialog
from tests.gui.driver import CONTROL, LEFT
from tests.gui.tables import is_working
from tests.gui.wandering.hands import Hands, Key
from tests.gui.wandering.headless import inputs_of

MOST_ANALYSES = 6
MOST_DRAWS = 8000  # a chain; a longer run is stopped
_VISITS = (f"u{row % 9},{'AB'[row % 9 % 2]},2026-01-{row + 1:02},{row % 3 // 2},{row * 7 % 11}.5" for row in range(24))
_FILES = {
    "visits.csv": "\n".join(["user_id,variant,day,bought,amount", *_VISITS]),
    "users.csv": "user_id,plan,Jan,Feb,Mar\nu0,pro,1,2,\nu1,free,3,x,5\nu2,Pro,6,7,8\nu3,,9,1,2",
}
_FORMULAS = ("{} + {}", "{} / {}", "missing({})", "where({} == {}, 1, 0)", "week({})", "mean({})", "{} (")


class Person(Hands):
    def __init__(self, window, chance, path):
        super().__init__(window, chance)
        self._path = path
        self._unseen = []

    @property
    def run(self):
        finding = self.window.results.finding
        return finding.sampling if finding else None

    @property
    def recipes(self):
        return self.window.workspace.document.recipes

    @property
    def is_waiting(self):
        """For slow work, whose dialog will block the window if that has not appeared yet."""
        return any(isinstance(each, QProgressDialog) for each in self.window.children())

    def rest(self):
        """Waits for the window to finish, and stops a run that takes long."""
        results, started = self.window.results, time.process_time()
        offers = self.controls(self.window.pane, OfferButton)

        def finished():
            run = self.run
            if self.is_waiting:
                return False
            if self.window.workspace.table is not None and is_working(self.window.stage.table_page):
                return False
            if run is None or run.final or results.replaying:
                return results.settled and all(each.text() != "Working…" for each in offers)
            if run.state == "paused" or run.target > MOST_DRAWS or time.process_time() - started > 2:
                self._push_if_offered("Stop and keep")
            return False

        self.until(finished)

    def _push_if_offered(self, text):
        offered = [each for each in self.controls(self.window.pane, QAbstractButton) if each.text() == text]
        if offered:
            self.push(offered[0])
        return bool(offered)

    def leave_dialogs(self):
        """Works a little in whatever has opened, and then confirms or cancels it."""
        for turn in range(40):
            self.until(lambda: True)
            if popup := QApplication.activePopupWidget():
                popup.close()
            others = [each for each in QApplication.topLevelWidgets() if each.isVisible() and each is not self.window]
            others = [each for each in others if each.windowType() in (Qt.WindowType.Dialog, Qt.WindowType.Window)]
            if not others:
                return self.refocus()
            dialog = QApplication.activeModalWidget() or others[0]
            dialog.activateWindow()
            self.until(lambda: True)
            if QApplication.activeModalWidget() not in (None, dialog) or not isValid(dialog):
                continue
            self.until(
                lambda dialog=dialog: not (isValid(dialog) and isinstance(dialog, StepDialog) and dialog.jobs.busy)
            )
            if not isValid(dialog) or not dialog.isVisible():
                continue
            roll = 1 if turn > 8 or isinstance(dialog, QFileDialog | QMessageBox) else self.chance.random()
            primary = [each for each in self.controls(dialog, QAbstractButton) if each.property("look") == "primary"]
            if roll < 0.65:
                self.use_one(dialog)
            elif roll < 0.95 and primary:
                self.push(primary[0])
            else:
                dialog.close()
        raise AssertionError("a dialog would not close")

    def edit(self):
        return self.use_one(self.window.cards)

    def use_the_tab(self):
        return self.use_one(self.window.pane.page)

    def open_a_table(self):
        """One of the project's, or else a new one."""
        workspace = self.window.workspace
        tables = workspace.document.tables
        if tables and self.chance.random() < 0.6:
            self.select_table(self.chance.choice(tables).name)
        else:
            path = self._path.with_name(name := self.chance.choice(sorted(_FILES)))
            path.write_text(_FILES[name])
            workspace.add_table(workspace.document.imported(read_table(path)))
        return True

    def use_the_table(self):
        return self.window.workspace.table is not None and self.use_one(self.window.stage.table_page)

    def use_the_steps(self):
        return self.window.workspace.table is not None and self.use_one(self.window.stage.table_page.side)

    def add_a_step(self):
        if self.window.workspace.table is None:
            return False
        buttons = self.controls(self.window.stage.table_page.side, QAbstractButton)
        if adding := [each for each in buttons if each.accessibleName() == "Add step"]:
            self.push(adding[0])
        return bool(adding)

    def enter_a_formula(self):
        if (table := self.window.workspace.table) is None or not table.reached.names:
            return False
        fields = self.controls(self.window.stage.table_page.formula_bar, QLineEdit)
        columns = [quote_name(self.chance.choice(table.reached.names)) for _ in range(2)]
        texts = [self.chance.choice(["x", "y", "amount"]), self.chance.choice(_FORMULAS).format(*columns)]
        for field, text in zip(fields, texts, strict=False):
            field.setFocus()
            self.press(Key.Key_A, CONTROL)
            self._enter(text)
        self.press(Key.Key_Return)
        return True

    def take_an_offer(self):
        offers = self.controls(self.window.pane, OfferButton)
        if offers and len(self.recipes) < MOST_ANALYSES:
            self.push(self.chance.choice(offers))
            return True
        return False

    def drag_a_handle(self):
        if grips := self.plot.isVisible() and self.plot.grips():
            start = grips[self.chance.choice(sorted(grips))][1].toPoint()
            reach = self.chance.choice([40, 150, 900])
            self.pull(self.plot.viewport(), start, start + QPoint(self.chance.randint(-reach, reach), 0))
        return bool(grips)

    def hover(self):
        viewport = self.plot.viewport()
        for _ in range(3):
            x, y = self.chance.randrange(viewport.width()), self.chance.randrange(viewport.height())
            QTest.mouseMove(viewport, QPoint(x, y))
        return self.plot.isVisible()

    def go_back(self):
        possible = self.window.workspace.history.can_undo
        self.undo()
        return possible

    def go_forward(self):
        possible = self.window.workspace.history.can_redo
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(QKeySequence.StandardKey.Redo))
        return possible

    def switch_analysis(self):
        showing = None if self.window.workspace.table else self.recipe
        if others := [recipe.name for recipe in self.recipes if recipe is not showing]:
            self.select(self.chance.choice(others))
        return bool(others)

    def switch_tab(self):
        tabs = self.window.pane.tabs
        if not tabs.names or not tabs.isVisible():
            return False
        place = self.chance.randrange(len(tabs.names))
        if place < tabs.bar.count():
            self.trail.append(f"tab {tabs.bar.tabText(place)!r}")
            QTest.mouseClick(tabs.bar, LEFT, pos=tabs.bar.tabRect(place).center())
        else:
            self.push(tabs.more)
        return True

    def add(self):
        """Every tile of the gallery comes up once before any comes up again."""
        if len(self.recipes) >= MOST_ANALYSES:
            return False
        self.until(lambda: not self.is_waiting)
        self.refocus()
        self.press(Key.Key_N, CONTROL)
        gallery = QApplication.activeModalWidget()
        self._unseen = self._unseen or self._shuffled_tiles()
        page, title = self._unseen.pop()
        for text in (page, title):
            buttons = self.controls(gallery, QAbstractButton)
            self.push(next(each for each in buttons if text in (each.text(), each.accessibleName())))
        return True

    def _shuffled_tiles(self):
        tiles = [("Examples", each.title) for each in examples()]
        tiles += [("Questions", each.title) for each in questions()]
        return self.chance.sample(tiles, len(tiles))

    def duplicate(self):
        if possible := 0 < len(self.recipes) < MOST_ANALYSES:
            self.press(Key.Key_D, CONTROL)
        return possible

    def delete(self):
        if possible := bool(self.recipes) and self.window.workspace.table is None:
            self.window.sidebar.list.setFocus()
            self.press(Key.Key_Delete)
            if self.visible(QMessageBox):  # another analysis rests on it
                count = len(self.recipes)
                self.click("Delete")
                self.until(lambda: len(self.recipes) < count)
        return possible

    def link(self):
        """Sends a quantity on to another analysis, of the project's or a new one."""
        if self.window.results.finding is None or len(self.recipes) >= MOST_ANALYSES:
            return False
        if not (offers := [each for each in self.controls(self.window.pane) if each.accessibleName() == "Use in…"]):
            return False
        self.push(offers[0])
        dialog = QApplication.activeModalWidget()
        for box in self.controls(dialog, QComboBox):
            self._choose(box)
        self.click("Link")
        return True

    def edit_a_source(self):
        """And then comes back to what rests on it."""
        user = None if self.window.workspace.table else self.recipe
        if user is None or not (sources := list(upstream_of(user).values())):
            return False
        self.select(self.chance.choice(sources).name)
        self.edit()
        self.leave_dialogs()
        if (user := self.window.workspace.document.find(user.id)) is not None:
            self.select(user.name)
        return True

    def rename(self):
        if self.recipes:
            self.window.sidebar.list.setFocus()
            self.press(Key.Key_F2)
            self._retype(QApplication.focusWidget())
            self.window.sidebar.list.setFocus()
        return bool(self.recipes)

    def choose_a_sampler(self):
        for fold in self.controls(self.window.cards, QAbstractButton):
            if fold.accessibleName() == "Change… Method":
                self.push(fold)
        if boxes := [each for each in self.controls(self.window.cards) if each.accessibleName() == "Method"]:
            self._choose(boxes[0])
        return bool(boxes)

    def draw_more(self):
        return bool(self.run and 2 * self.run.count <= MOST_DRAWS) and self._push_if_offered("Draw more")

    def interrupt(self):
        """Pauses a run and then resumes or stops it. The chains are slowed meanwhile, as a large model's would be."""
        step = Run.step
        with patch.object(Run, "step", lambda *given: (time.sleep(0.05), step(*given))):
            if not self.draw_more():
                return False
            self.until(lambda: self.window.results.settled)
            if self._push_if_offered("Pause"):
                self.until(lambda: self.run is None or self.run.final or self.run.state == "paused")
                if self._push_if_offered(self.chance.choice(["Resume", "Stop and keep"])):
                    self.until(lambda: self.run is None or self.run.state != "paused")
        return True

    def replay(self):
        if possible := self._push_if_offered("Replay"):
            self.until(lambda: self.window.results.settled)
            self._push_if_offered("End replay")
        return possible

    def save(self):
        self.press(Key.Key_S, CONTROL)
        if self.window.saving.origin is None:
            self._name_the_file()
        self.until(lambda: self.window.saving.origin and not self.window.saving.jobs.busy)
        self.refocus()
        return True

    def reopen(self):
        self.rest()
        self.save()
        saved, history = [(each.name, inputs_of(each)) for each in self.recipes], self.window.workspace.history
        self.press(Key.Key_O, CONTROL)
        self._name_the_file()
        self.until(lambda: self.window.workspace.history is not history or self.visible(QMessageBox))
        if self.visible(QMessageBox):  # a run in the background has finished since
            self.click("Don't save")
        assert [(each.name, inputs_of(each)) for each in self.recipes] == saved
        return True

    def _name_the_file(self):
        field = QApplication.activeModalWidget().findChild(QLineEdit, "fileNameEdit")
        QApplication.clipboard().setText(str(self._path))
        for key in (Key.Key_A, Key.Key_V):
            QTest.keyClick(field, key, CONTROL)
        QTest.keyClick(field, Key.Key_Return)
