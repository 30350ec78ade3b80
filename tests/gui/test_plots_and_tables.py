"""Words, bars and tables fit the room that they have."""

import random

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, HeatMap, Points, Texts
from engine.figures.sheet import Heading, Sheet
from engine.project.examples import example
from gui.plots.figure_view import FigureView
from gui.results.sheet_view import SheetView
from tests.gui.driver import LEFT


@pytest.fixture
def plot(app, qtbot):
    def shown(panel, width, height):
        view = FigureView()
        qtbot.addWidget(view)
        view.resize(width, height)
        view.show()
        view.show_figure(Figure([panel], "A plot"))
        return view

    return shown


def words(view):
    return view.panels[0, 0]._lettering.words


def test_dense_bars_are_painted_in_one_even_colour(plot):
    bars = Bars("bars", np.arange(130) + 0.5, np.ones(130))
    view = plot(Panel(Axis(0, 130), Axis(0, 1, hidden=True), [bars]), 360, 120)
    image, area = view.grab().toImage(), view.panels[0, 0].area.toRect()
    colours = {image.pixelColor(x, area.center().y()).name() for x in range(area.left() + 1, area.right())}
    assert len(colours) == 1 and colours != {"#ffffff"}


def test_a_side_title_longer_than_its_plot_takes_two_lines(plot):
    view = plot(Panel(Axis(0, 1), Axis(0, 1, "Average temperature at noon"), []), 400, 170)
    assert [word.text.count("\n") for word in words(view) if word.upright] == [1]
    assert not any("…" in word.text for word in words(view))


def test_tight_rows_keep_their_names_and_numbers_in_smaller_letters(plot):
    names = [f"Month {k}" for k in range(12)]
    cells = HeatMap("cells", np.zeros((12, 1)), [[f"{k}%"] for k in range(12)])
    panel = Panel(Axis(-0.5, 0.5, hidden=True), Axis(11.5, -0.5, categories=names), [cells])
    line = plot(panel, 300, 300).fontMetrics().height()
    written = {word.text for word in words(plot(panel, 300, 11 * line))}
    assert written >= {*names, *(text for (text,) in cells.texts)}


def test_the_rare_disease_has_bars_to_see(open_window):
    user = open_window(example("rare-disease"))
    user.finding()
    items = user.plot.panels[0, 0]
    assert (items.panel.title, items.panel.y.categories) == ("Magnified 300 times", ["sick"])
    assert user.mark("After").lengths == pytest.approx([0.95 / (0.95 + 4999 * 0.1)])
    assert items.frame.x(user.mark("Before").lengths)[0] > 20
    assert items.panel.x.high * 300 == pytest.approx(user.plot.panels[1, 0].panel.x.high)


def test_a_short_table_ends_with_its_last_row(open_window):
    user = open_window(example("rare-disease"))
    user.finding()
    user.tab("Table")
    table = user.window.pane.page.sheet_view
    user.until(lambda: table.viewport().height() == table.rowHeight(0) + table.rowHeight(1))
    assert table.y() == 0


def test_a_name_too_long_for_its_column_takes_a_second_line_until_there_is_room(app, qtbot):
    table = SheetView()
    qtbot.addWidget(table)
    table.resize(260, 300)
    table.show()
    rows = [["Short", "1"], ["The slope of the monthly plan, in log odds", "2"]]
    table.show_sheet(Sheet([Heading("Name", numeric=False), Heading("Value")], rows))
    assert table.rowHeight(1) == table.rowHeight(0) + table.fontMetrics().height()
    table.resize(700, table.height())
    qtbot.waitUntil(lambda: table.rowHeight(1) == table.rowHeight(0))


def test_a_table_survives_changes_of_shape_that_bring_and_take_its_scroll_bars(app, qtbot):
    holder, view = QWidget(), SheetView()
    qtbot.addWidget(holder)
    QVBoxLayout(holder).addWidget(view)
    holder.resize(600, 300)
    holder.show()
    chance = random.Random(0)
    for _ in range(150):
        columns, rows = chance.choice([1, 3, 8, 14]), chance.choice([0, 1, 3, 9, 40])
        cells = [["name " * chance.choice([1, 20]), *["12,345"] * (columns - 1)] for _ in range(rows)]
        headings = [Heading("head " * chance.randint(1, 4), numeric=bool(at)) for at in range(columns)]
        view.show_sheet(Sheet(headings, cells), whole=chance.random() < 0.3)
        app.processEvents()
        assert (view.horizontalHeader().count(), view.verticalHeader().count()) == (columns, rows)


def test_a_title_below_a_narrow_plot_uses_the_room_under_its_names(plot):
    title = "Difference between One page and Current"
    panel = Panel(Axis(0, 1, title), Axis(1.5, -0.5, categories=["An optimistic view", "Yours"]), [])
    width = plot(panel, 300, 200).fontMetrics().horizontalAdvance(title)
    view = plot(panel, width + 20, 200)
    assert view.panels[0, 0].area.width() < width
    assert title in [word.text for word in words(view)]


def test_a_title_stands_under_the_scale_and_not_under_the_numbers_beside_it(plot):
    panel = Panel(Axis(0, 1, "Lift"), Axis(0.5, -0.5, categories=["Leeds"]), [], numbers=["6.9% (5.7% to 8.1%)"])
    view = plot(panel, 500, 200)
    (title,) = (word for word in words(view) if word.text == "Lift")
    assert title.x == pytest.approx(view.panels[0, 0].frame.x(0.5))


@pytest.mark.parametrize(("height", "breaks"), [(300, 1), (80, 0)])
def test_a_long_name_keeps_its_end_and_takes_two_lines_where_rows_are_tall(plot, height, breaks):
    names = ["Promotion in the window of the shop on the day: yes vs no", "Price"]
    view = plot(Panel(Axis(0, 1), Axis(1.5, -0.5, categories=names), []), 500, height)
    (name,) = (word.text for word in words(view) if word.text.startswith("Promotion"))
    assert name.endswith("yes vs no") and name.count("\n") == breaks


def test_a_dot_at_the_foot_of_a_bar_is_whole(plot):
    marks = [Bars("bars", np.zeros(1), np.ones(1)), Points("dots", np.ones(1), np.zeros(1), 10)]
    view = plot(Panel(Axis(-1, 2, hidden=True), Axis(0, 1), marks), 300, 200)
    items, image = view.panels[0, 0], view.grab().toImage()
    x, y = round(items.area.left() + items.frame.x(1)), round(items.area.bottom())
    assert image.pixelColor(x, y + 2) == image.pixelColor(x, y - 3) != image.pixelColor(x, y - 20)


def test_a_line_of_the_grid_breaks_for_words(plot):
    note = Texts("note", np.array([0.5]), np.array([0.5]), ["a          b"])
    view = plot(Panel(Axis(0, 1, zooms=True), Axis(0, 1), [note]), 400, 130)
    items, image = view.panels[0, 0], view.grab().toImage()
    y = int(items.area.top() + round(items.frame.y(0.5)))
    beside, between = (image.pixelColor(int(items.area.left() + items.frame.x(x)), y).name() for x in (0.1, 0.5))
    assert between == "#ffffff" != beside


def test_a_ranking_has_the_whole_tab_until_a_row_is_selected_and_that_row_stays_in_view(open_window):
    user = open_window(example("restaurant-ratings"))
    user.finding()
    table = user.window.pane.page.sheet_view

    def last_row():
        return table.visualRect(table.model().index(7, 1))

    user.until(lambda: table.viewport().rect().contains(last_row()))
    assert not user.plot.isVisible()
    QTest.mouseClick(table.viewport(), LEFT, pos=last_row().center())
    user.until(lambda: user.plot.isVisible() and user.window.results.settled)
    assert table.viewport().rect().contains(last_row())
