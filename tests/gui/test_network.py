from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from engine.analyses.network.formats.files import read_nodes
from engine.contract.recipe import Recipe
from engine.project.examples import example, starter
from engine.tables.table import Table
from gui.editors.network.board import Board
from tests.gui.blemishes import blemishes
from tests.gui.driver import CONTROL, LEFT
from tests.gui.wandering.actions import Person
from tests.gui.wandering.walk import Walk
from tests.networks import as_recipe, random_network

Key = Qt.Key
SHIFT, PLAIN = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.NoModifier


class Drawing:
    """Works the canvas by the names of its nodes."""

    def __init__(self, user):
        self.user = user
        self.rest()

    def rest(self):
        self.user.until(lambda: self.user.window.results.settled)

    @property
    def board(self):
        return self.user.named("Network canvas")

    def at(self, rect):
        return self.board.viewport.on_screen(rect).center()

    def title(self, name):
        return self.at(self.board.cards[name].title)

    def state(self, name, state):
        card = self.board.cards[name]
        return self.at(card.row(card.states.index(state)))

    def click(self, point, modifier=PLAIN):
        QTest.mouseClick(self.board, LEFT, modifier, point)
        self.rest()

    def drag(self, start, end):
        board = self.board
        QTest.mousePress(board, LEFT, pos=start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(board, point)
        QTest.mouseRelease(board, LEFT, pos=end)
        self.rest()

    def arrow(self, cause, effect):
        self.drag(self.at(self.board.handle(self.board.cards[cause])), self.title(effect))

    def enter(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.keys(Key.Key_Return)

    def keys(self, *keys, modifier=PLAIN):
        for key in keys:
            self.user.press(key, modifier)
            self.rest()

    def fill(self, name, column, *texts):
        self.click(self.title(name))
        table = self.user.named(f"Chances of {name}")
        QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(0, column)).center())
        table.setFocus()
        for text in texts:
            self.user.press(text[0])
            self.enter(text[1:])

    def chance(self, event):
        return self.user.finding().named_values()[f"p[{event}]"]


def tick(user, name, *choices):
    box = user.named(name)
    QTest.mouseClick(box, LEFT)
    for choice in choices:
        (item,) = box.ticks.findItems(choice, Qt.MatchFlag.MatchExactly)
        QTest.mouseClick(box.ticks.viewport(), LEFT, pos=box.ticks.visualItemRect(item).center())
    QTest.keyClick(box.ticks, Key.Key_Escape)
    user.refocus()


def differing(one, other):
    """The share of the bytes of two pictures that are far apart."""
    first, second = (np.frombuffer(image.constBits(), np.uint8).astype(int) for image in (one, other))
    return np.mean(abs(first - second) > 40)


@pytest.fixture
def website(open_window):
    return Drawing(open_window(example("slow-website")))


def test_pearls_burglar_alarm_is_built_from_nothing(open_window):
    user = open_window(Recipe("network", "Alarm"))
    canvas = Drawing(user)
    assert user.headline == "The network is empty."
    for name in ("Burglary", "Earthquake", "Alarm", "John calls", "Mary calls"):
        user.click("Add node")
        canvas.enter(name)
    for pair in (("Burglary", "Alarm"), ("Earthquake", "Alarm"), ("Alarm", "John calls"), ("Alarm", "Mary calls")):
        canvas.arrow(*pair)
    canvas.fill("Burglary", 0, "0.1")
    canvas.fill("Earthquake", 0, "0.2")
    canvas.fill("Alarm", 2, "95", "94", "29", "0.1")
    canvas.fill("John calls", 1, "90", "5")
    canvas.fill("Mary calls", 1, "70", "1")
    user.type("Can be", "Calls, No call")
    canvas.keys(Key.Key_Return)
    canvas.click(canvas.state("John calls", "Yes"))
    canvas.click(canvas.state("Mary calls", "Calls"))
    assert canvas.chance("Burglary=Yes") == pytest.approx(0.284172, abs=1e-6)  # as in Russell and Norvig
    assert user.headline == "Burglary is the likeliest cause, at 28%."
    card = canvas.board.cards["Burglary"]
    assert (card.chances[0], card.before[0]) == pytest.approx((0.284172, 0.001), abs=1e-6)
    while user.window.workspace.history.can_undo:
        user.undo()
    assert not user.recipe.nodes and not canvas.board.cards


def test_a_network_is_drawn_and_asked_by_keyboard_alone(open_window):
    user = open_window(starter("network"))
    canvas = Drawing(user)
    canvas.board.setFocus()
    canvas.keys(Key.Key_F2)
    canvas.enter("Flu")
    canvas.keys(Key.Key_N)
    canvas.enter("Cold")
    canvas.keys(Key.Key_A, Key.Key_Up, Key.Key_Return)
    assert user.recipe.nodes["Symptom"]["parents"] == ["Flu", "Cold"] and user.recipe.name == "New network"
    canvas.keys(Key.Key_Space)
    assert canvas.chance("Flu=Yes") == pytest.approx(0.08 / 0.17)
    canvas.keys(Key.Key_P)
    assert canvas.chance("Flu=Yes") == pytest.approx(0.068 / (0.068 + 0.9 * 0.26))
    canvas.keys(Key.Key_Down, Key.Key_S)
    assert user.recipe.options == {"set": {"Symptom": "No"}} and canvas.chance("Flu=Yes") == pytest.approx(0.1)
    left = canvas.board.card.box.left
    canvas.keys(Key.Key_Right, Key.Key_Right, modifier=SHIFT)
    assert canvas.board.card.box.left == left + 32
    canvas.keys(Key.Key_T, Key.Key_Delete)
    assert list(user.recipe.nodes) == ["Flu", "Cold"] and not user.recipe.options
    user.undo()
    assert "Symptom" in canvas.board.cards


def test_pearls_burglar_alarm_is_built_by_keyboard_alone(open_window):
    user = open_window(Recipe("network", "Alarm"))
    canvas = Drawing(user)
    for _ in range(40):
        if not canvas.board.hasFocus():
            user.press(Key.Key_Tab)

    def add(key, name):
        canvas.keys(key)
        canvas.enter(name)

    def go_to(name):
        canvas.keys(Key.Key_Slash)
        QTest.keyClicks(QApplication.focusWidget(), name)
        canvas.keys(Key.Key_Escape)

    def fill(*chances):
        canvas.keys(Key.Key_C)
        for text in chances:
            user.press(text[0])
            canvas.enter(text[1:])
        canvas.keys(Key.Key_Escape)

    add(Key.Key_N, "Burglary")
    fill("0.1")
    add(Key.Key_E, "Alarm")
    add(Key.Key_N, "Earthquake")
    fill("0.2")
    canvas.keys(Key.Key_A)
    go_to("Alarm")
    canvas.keys(Key.Key_Return)
    fill("95", "94", "29", "0.1")
    for name, chances in (("John calls", ("90", "5")), ("Mary calls", ("70", "1"))):
        go_to("Alarm")
        add(Key.Key_E, name)
        fill(*chances)
        canvas.keys(Key.Key_Space)
    assert canvas.chance("Burglary=Yes") == pytest.approx(0.284172, abs=1e-6)
    assert "against the data" not in user.texts()


def test_tabbing_into_a_table_of_chances_lands_on_a_chance(website):
    website.click(website.title("Error rate"))
    website.user.named("Given as").setFocus()
    website.keys(Key.Key_Tab, "7")
    website.enter("7")
    assert website.user.recipe.nodes["Error rate"]["chances"][0][0] == 0.77


def test_evidence_is_changed_on_its_card_and_from_the_menu(website):
    user = website.user
    user.choose("How Page speed is known", "Probably")
    user.type("How often the report of Page speed is right", "120")
    assert "Enter 0% to 100%" in user.error()
    user.type("How often the report of Page speed is right", "50")
    user.click("Take back Error rate")
    assert website.chance("Bad release=Yes") == pytest.approx(0.1)
    user.click("Clear all")
    user.click("Add evidence")
    user.pick_from_menu("Query speed")
    user.until(lambda: QApplication.activePopupWidget().title() == "Query speed")
    user.pick_from_menu("Slow")
    assert website.chance("Database fault=Yes") == pytest.approx(0.5)
    point = website.state("Query speed", "Slow")
    QApplication.sendEvent(website.board, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    user.pick_from_menu("Suppose we set it to “Slow”\tS")
    assert website.chance("Database fault=Yes") == pytest.approx(0.05) and "Only seeing" in user.finding().detail


def test_a_circle_is_marked_on_a_canvas_that_still_works(website):
    user = website.user
    website.arrow("Server load", "Traffic surge")
    assert "circle" in user.error() and user.dimmed
    assert {name for name, card in website.board.cards.items() if card.wrong} == {"Server load", "Traffic surge"}
    pane = user.window.pane
    assert pane.veil.geometry().bottom() < website.board.mapTo(pane, QPoint()).y()
    upward = next(each for each in website.board.diagram.arrows if each.effect == 0)
    view = website.board.viewport
    website.click((QPointF(*upward.path[-1]) * view.zoom + QPointF(view.x, view.y + 3)).toPoint())
    website.keys(Key.Key_Delete)
    assert user.finding() and not user.dimmed and len(website.board.diagram.arrows) == 7


def test_a_network_that_is_wrong_when_opened_is_drawn_with_its_fault(open_window):
    start = example("slow-website")
    wrong = {**start.nodes["Query speed"], "chances": [[0.95, 0.05], [0.5, 0.4]]}
    user = open_window(replace(start, nodes={**start.nodes, "Query speed": wrong}))
    canvas = Drawing(user)
    assert "add up to 90%" in user.error() and canvas.board.card.wrong and blemishes(user.window) == []
    canvas.fill("Query speed", 1, "95", "5")
    assert user.finding().headline.startswith("Bad release")


def test_nodes_are_moved_and_made_by_hand_and_tidied(website):
    user = website.user
    laid_out = {name: card.box for name, card in website.board.cards.items()}
    start = website.title("Traffic surge")
    website.drag(start, start + QPoint(-40, -10))
    assert (website.title("Traffic surge") - start - QPoint(-40, -10)).manhattanLength() <= 2
    assert website.board.cards["Bad release"].box == laid_out["Bad release"]
    QTest.mouseDClick(website.board, LEFT, pos=QPoint(website.board.width() - 30, 50))
    website.enter("Bad release")
    assert "already a node" in user.texts() and "Node 8" in user.recipe.nodes
    user.undo()
    user.click("Tidy up")
    assert {name: card.box for name, card in website.board.cards.items()} == laid_out


def test_a_large_network_is_searched_zoomed_and_panned_without_an_edit(open_window):
    user = open_window(as_recipe(random_network(np.random.default_rng(1), 120, reach=10)))
    canvas = Drawing(user)
    board = canvas.board
    assert all(board.rect().contains(canvas.title(name)) for name in board.cards)
    board.setFocus()
    canvas.keys(Key.Key_F, modifier=CONTROL)
    canvas.enter("n11")
    assert board.card.name == "n110" and board.viewport.zoom >= 0.8 and board.rect().contains(canvas.title("n110"))
    assert user.named("Node").currentText() == "n110"
    before = canvas.title("n110")
    empty = next(QPoint(x, 3) for x in range(0, 600, 9) if not board.hit(QPointF(x, 3)).node)
    canvas.drag(empty, empty + QPoint(30, 20))
    assert canvas.title("n110") - before == QPoint(30, 20)
    scrolled = board.screen().grabWindow(user.window.winId()).toImage()
    board.repaint()
    assert differing(scrolled, board.screen().grabWindow(user.window.winId()).toImage()) < 0.001
    canvas.keys(Key.Key_Minus)
    assert board.viewport.zoom == pytest.approx(0.64) and not user.window.workspace.history.can_undo


def test_strengths_are_typed_and_chances_are_learned(open_window):
    table = Table.from_columns({"Cause": ["yes"] * 3 + ["no"] * 5, "Symptom": ["yes"] * 4 + ["no"] * 4}, "Cases")
    user = open_window(replace(starter("network"), data=table))
    canvas = Drawing(user)
    canvas.click(canvas.title("Symptom"))
    user.choose("Given as", "One strength per cause")
    canvas.fill("Symptom", 1, "50", "20")
    assert canvas.chance("Symptom=Yes") == pytest.approx(1 - 0.8 * 0.95)
    user.choose("Given as", "Learned from a table")
    assert canvas.chance("Symptom=Yes") == pytest.approx(0.1 * 4 / 5 + 0.9 * 2 / 7)
    cells = user.named("Chances of Symptom").cells
    assert [cells.text(0, column) for column in range(4)] == ["Yes", "80%", "20%", "3"]
    assert "learned from 3 rows" in user.texts() and blemishes(user.window) == []
    tick(user, "Depends on", "Cause")
    assert canvas.chance("Symptom=Yes") == pytest.approx(0.5)


def test_a_table_is_offered_as_nodes_and_to_nodes_that_were_never_filled_in(open_window):
    table = Table.from_columns({"Flu": ["yes"] * 2 + ["no"] * 6}, "Cases")
    user = open_window(Recipe("network", "Cases", data=table))
    canvas = Drawing(user)
    user.click("Add them")
    user.until(lambda: user.recipe.nodes)
    assert canvas.chance("Flu=yes") == pytest.approx(0.3)
    user.undo()
    user.click("Add node")
    canvas.enter("Flu")
    user.click("Learn them")
    user.until(lambda: "chances" not in user.recipe.nodes["Flu"])
    assert canvas.chance("Flu=Yes") == pytest.approx(0.3)


def test_a_chance_is_linked_frozen_and_unlinked(open_window):
    user = open_window(starter("network"), example("sign-ups"))
    canvas = Drawing(user)
    user.click("From another analysis…")
    user.until(lambda: user.button("Link").isEnabled())
    user.click("Link")
    user.refocus()
    mean = user.finding().linked["nodes.Cause.chances.0"].quantity.belief.mean
    assert canvas.chance("Cause=Yes") == pytest.approx(mean)
    user.click("Freeze")
    user.until(lambda: "frozen" in user.recipe.nodes["Cause"]["chances"][0])
    assert canvas.chance("Cause=Yes") == pytest.approx(mean)
    user.click("Remove the link of this chance")
    assert user.recipe.nodes["Cause"]["chances"] == [pytest.approx(mean, abs=1e-3), ""]


def test_a_network_is_saved_as_bif_and_opened_again(website, tmp_path):
    user = website.user
    path = tmp_path / "site.bif"
    for entry, done in (("Save as BIF…", path.exists), ("Open a BIF or NET file…", lambda: user.recipe.name == "site")):
        user.click("File ▾")
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if each.text() == entry)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        field = QApplication.activeModalWidget().findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Key.Key_Return)
        user.until(done)
        user.refocus()
    assert user.recipe.nodes == read_nodes(path) and list(user.recipe.nodes) == list(example("slow-website").nodes)
    assert website.chance("Server load=High") == pytest.approx(0.22)


def use_the_canvas(person):
    for board in person.controls(person.window.pane, Board):
        chance = person.chance
        spots = [part for card in board.diagram.cards for part in (card.title, card.row(0), board.handle(card))]
        points = [QPoint(5, 5), *(board.viewport.on_screen(each).center() for each in spots)]
        start = chance.choice(points)
        person.pull(board, start, chance.choice([start, chance.choice(points)]))
        for key in chance.choices([*"NEAPST+- ", Key.Key_Delete, Key.Key_Up, Key.Key_Left, Key.Key_Return], k=3):
            person.trail.append(f"press {key!r}")
            person.press(key)
        board.setFocus()
    return True


def test_a_random_walk_over_the_canvas_and_the_cards(open_window, tmp_path):
    with Walk(open_window(example("slow-website")).window, 1, tmp_path) as walk:
        for action in (use_the_canvas, Person.edit, Person.go_back, use_the_canvas, Person.edit) * 5:
            walk.step(action)
    assert walk.tally["exact"] and walk.tally["use_the_canvas"]


def test_hypotheses_count_a_shared_source_once_and_open_as_a_network(open_window):
    clue = [0.8, 0.1]
    table = Table.from_columns({"hypothesis": ["so", "not"], "prior": [1, 99], "a": clue, "b": clue, "c": clue})
    user = open_window(Recipe("hypotheses", "Rumour", table=table))
    assert "83.8%" in user.finding().headline
    tick(user, "Clues from source 1", "a", "b", "c")
    assert "7.5%" in user.finding().headline
    user.click("Open as network")
    canvas = Drawing(user)
    assert canvas.chance("Hypothesis=so") == pytest.approx(8 / 107)
    assert list(canvas.board.cards) == ["Hypothesis", "Source", "a", "b", "c"]
