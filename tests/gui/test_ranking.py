import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats

from engine.analyses.ranking.inputs import observations_input
from engine.project.examples import example, starter
from engine.tables.table import Table
from tests.gui.cells import click_cell, type_cells
from tests.gui.driver import CONTROL, LEFT

GRID = "Table with a row for each group"


def shown(user, column=1):
    model = user.named("Table of results").model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def click_heading(user, column):
    header = user.named("Table of results").horizontalHeader()
    middle = header.sectionViewportPosition(column) + header.sectionSize(column) // 2
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(middle, header.height() // 2))


def curves(user):
    user.until(lambda: user.window.results.settled)
    return [mark.label for mark in user.page.figure.panels[0].marks if mark.key.startswith("belief")]


@pytest.fixture
def hotels(open_window):
    user = open_window(example("hotel-complaints"))
    user.finding()
    return user


def test_from_an_empty_ranking_to_a_finding(open_window):
    user = open_window(starter("ranking"))
    assert "Enter at least two groups" in user.prompt()
    type_cells(user.named(GRID), 0, 0, "small", "1", "10")
    assert 'only one group, "small"' in user.error()
    type_cells(user.named(GRID), 1, 0, "large", "12", "100")
    user.choose("Small groups", "Each on its own")
    assert user.finding().named_values()["score[small]"] == pytest.approx(stats.beta.ppf(0.95, 2, 10))
    assert user.headline == "No group clearly stands out. Small ranks first: its success rate could be as high as 36%."
    user.type("Percentile", "5")
    user.finding()
    assert shown(user) == ["large", "small"]


def test_changing_the_kind_keeps_what_was_typed(hotels):
    hotels.choose("Each group has", "A count of events")
    assert hotels.finding().model.startswith("Poisson")
    assert hotels.recipe.table.names == ("group", "count", "exposure")
    hotels.undo()
    assert hotels.finding().model.startswith("Binomial")


def test_the_table_can_be_searched_and_sorted(hotels):
    ranked = shown(hotels)
    click_heading(hotels, 1)
    assert shown(hotels) == sorted(ranked)
    click_heading(hotels, 1)
    assert shown(hotels) == sorted(ranked, reverse=True)
    hotels.type("Search the table", "THE ")
    assert shown(hotels) == ["The Granary", "The Foundry", "The Anchor"]
    click_cell(hotels.named("Table of results"), 0, 6)
    hotels.press(Qt.Key.Key_Return)
    assert shown(hotels, 6) == ["* 0 of 1", "5 of 52", "7 of 145"]
    hotels.type("Search the table", "no such hotel")
    assert shown(hotels) == []
    assert len(hotels.tab("Table").sheet.rows) == len(shown(hotels)) == 20


def test_selected_rows_show_their_beliefs_and_stay_selected_as_they_move(hotels):
    table, names = hotels.named("Table of results"), shown(hotels)
    assert curves(hotels) == names[:3]
    click_cell(table, 1, 1)
    assert curves(hotels) == [names[1]]
    QTest.mouseClick(table.viewport(), LEFT, CONTROL, table.visualRect(table.model().index(3, 1)).center())
    assert curves(hotels) == [names[1], names[3]]
    click_heading(hotels, 1)
    hotels.choose("First place goes to", "The lowest")
    hotels.finding()
    hotels.tab("Forest")
    hotels.tab("Ranking")
    assert {shown(hotels)[index.row()] for index in table.selectionModel().selectedRows()} == {names[1], names[3]}
    assert curves(hotels) == [names[1], names[3]]


def test_each_row_draws_its_interval(hotels):
    table = hotels.named("Table of results")
    picture, intervals = table.viewport().grab().toImage(), hotels.page.sheet.intervals
    for row in range(3):
        box = table.visualRect(table.model().index(row, intervals.column)).adjusted(10, 0, -10, 0)
        middle = box.top() + box.height() // 2
        line = [picture.pixelColor(x, middle).lightness() for x in range(box.left(), box.right())]
        inked = [at / box.width() for at, lightness in enumerate(line) if lightness < 200]
        assert (inked[0], inked[-1]) == pytest.approx((intervals.low[row], intervals.high[row]), abs=0.05)


def test_a_table_of_hotels_is_ranked_by_name_in_its_own_words_with_every_column_in_view(open_window):
    columns = {
        "Hotel ID": [f"H{number}" for number in range(40)],
        "Hotel name": [f"The Grand Harbour Hotel, Newcastle upon Tyne {number}" for number in range(40)],
        "Region": ["North", "South"] * 20,
        "Stays": [1200] * 40,
        "Complaints": list(range(100, 140)),
    }
    empty = starter("ranking")
    user = open_window(observations_input(empty).attach(empty, Table.from_columns(columns, "hotels")))
    assert user.finding().detail.startswith("The 40 hotels are ranked by how high their rate could be.")
    assert "Tyne 39” ranks first: its complaint rate" in user.headline
    user.until(lambda: user.named("Table of results").horizontalScrollBar().maximum() == 0)


def test_ratings_are_ranked_by_the_score_that_is_chosen(open_window):
    user = open_window(example("restaurant-ratings"))
    assert "It is surely above the typical restaurant" in user.finding().headline
    user.choose("Judge by", "Share in the top two")
    assert 0.8 < user.belief("mean[Little Saigon]").median < 1


def test_measurements_are_pasted_and_ranked(open_window):
    user = open_window(starter("ranking"))
    user.choose("Each group has", "Measurements")
    rows = [f"{name}\t{level + k}" for name, level in (("north", 10), ("south", 11), ("east", 30)) for k in range(4)]
    QApplication.clipboard().setText("\n".join(rows))
    user.click("Paste")
    assert user.finding().headline.startswith("East ranks first: its average value")
