"""What every analysis gets from the frame of the window."""

from dataclasses import replace

import pytest
from PySide6.QtTest import QTest

from engine.contract.finding import Finding, KeyFigure
from engine.project.examples import example
from gui.widgets.abridging import abridged
from gui.widgets.fields import ChoiceBox, NumberField
from tests.gui.blemishes import blemishes, field_edges

LOW, HIGH = "Low end of the range", "High end of the range"
LONG = "the redesigned checkout page with express delivery and a free gift " * 5


def test_fields_start_on_one_edge_across_the_cards(open_window):
    user = open_window(example("checkout-test"))
    user.finding()
    names = ("Compare", "Outcome", "Compare with", "Intended split", "Ranges cover")
    edges = {(field := user.named(name)).mapTo(user.window, field.rect().topLeft()).x() for name in names}
    assert len(edges) == 1 == len(field_edges(user.window.cards))


def test_the_status_bar_speaks_plainly_and_keeps_the_method_for_its_tooltip(user):
    assert user.window.status.text() == "37 sign-ups out of 120 visitors"
    assert "closed form" in user.window.status.toolTip()


def test_emptying_a_range_returns_to_the_default_and_leaves_the_fields_clear_for_another(user):
    user.type(LOW, "")
    high = user.type(HIGH, "")
    assert user.belief().mean == pytest.approx(38 / 122)  # Beta(1, 1) and 37 out of 120
    assert not user.recipe.priors and (high.text(), high.placeholderText()) == ("", "95%")
    QTest.keyClicks(high, "40")
    user.type(LOW, "20")
    assert user.recipe.priors["rate"] == {"low": 0.2, "high": 0.4, "sure": 0.9}


def test_emptying_a_range_returns_to_a_default_that_is_scaled_to_the_data(open_window):
    user = open_window(example("pilot-sites"))
    before = user.finding().priors
    user.click("Change… Prior: the spread")
    names = [field.accessibleName() for field in user.visible(NumberField)]
    low, high = (next(name for name in names if name.startswith(end)) for end in (LOW, HIGH))
    user.type(low, "1")
    assert user.finding().priors != before
    user.type(low, "")
    field = user.type(high, "")
    assert user.finding().priors == before and not field.text()


@pytest.mark.parametrize("name", [LONG, "x" * 400], ids=["words", "one word"])
def test_long_labels_leave_the_figures_in_the_headline_and_room_for_the_plot(user, name):
    headline = f"{name} beats {name} by 14%, very likely between £2,100 and 26.5%."
    view = user.window.pane.finding_view
    view.show_finding(Finding(headline, key_figures=[KeyFigure(f"Chance {name} is best", "93%")] * 3))
    user.qtbot.wait(20)
    assert all(figure in user.headline for figure in ("14%", "£2,100", "26.5%"))
    assert headline in view.headline.toolTip()
    assert view.height() < 240 and blemishes(user.window) == []


def test_a_sentence_that_fits_is_left_alone():
    assert abridged("Sales fall by about 64.", 30) == "Sales fall by about 64."
    assert len(abridged("1 " * 500, 100)) == 100


def test_the_bar_goes_when_a_run_has_ended(open_window, kernels):
    recipe = example("sign-ups")
    user = open_window(replace(recipe, options={**recipe.options, "sampler": "nuts"}))
    assert user.finding().sampling.final
    assert not user.window.pane.run_bar.isVisible() and user.button("Draw more").isEnabled()
    assert "MCMC" not in user.window.status.text()


def test_a_narrow_window_moves_tabs_under_more_and_never_only_one(open_window):
    user = open_window(example("one-click-checkout"))
    tabs, total = user.window.pane.tabs, len(user.finding().views)
    counts = set()
    for width in range(1280, 930, -35):
        user.window.resize(width, 720)
        user.qtbot.wait(5)
        counts.add(tabs.bar.count())
        assert tabs.bar.sizeHint().width() <= tabs.bar.width() and tabs.more.isVisible() == (tabs.bar.count() < total)
    assert total in counts and total - 1 not in counts and min(counts) < total
    assert user.tab("Table").sheet


def test_long_choices_that_start_and_end_alike_show_what_differs(app):
    box = ChoiceBox("Quantity")
    choices = {name: f"Difference in revenue, {name} vs Current" for name in ("Express", "One page")}
    box.show_choices(choices, "Express")
    box.resize(140, 30)
    assert box.in_view(box.currentText()).startswith("…Express")


def test_a_headline_is_set_smaller_where_that_saves_a_line(user):
    headline = user.window.pane.finding_view.headline
    user.window.resize(1900, 720)
    user.qtbot.wait(10)
    large = headline.font().pointSizeF()
    spare = headline.width() - headline.fontMetrics().horizontalAdvance(headline.text())
    user.window.resize(1900 - spare - 20, 720)
    user.qtbot.wait(10)
    assert headline.font().pointSizeF() < large
    assert headline.heightForWidth(headline.width()) < 2 * headline.fontMetrics().height()
