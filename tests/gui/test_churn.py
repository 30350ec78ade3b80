"""Churn in the window, from a table of two dates to its drivers."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.project.examples import starter
from tests.gui.tables import focus, import_file, tick

pytestmark = pytest.mark.usefixtures("kernels")
LEFT = Qt.MouseButton.LeftButton


def export(rows=700):
    """Monthly plans end at twice the rate of yearly ones, and so does shop 2 against the others."""
    random = np.random.default_rng(0)
    last = np.datetime64("2026-12-31")
    start = last - random.integers(360, size=rows)
    monthly, shop, seats = np.arange(rows) % 2, 1 + np.arange(rows) % 3, random.integers(1, 9, rows)
    end = start + np.ceil(random.exponential(400 / (1 + monthly) / (1 + (shop == 2)))).astype(int)
    cancelled = np.where(end > last, "", end.astype(str))
    cells = zip(
        range(1001, 1001 + rows), start, cancelled, np.where(monthly, "Monthly", "Yearly"), shop, seats, strict=True
    )
    return "\n".join(
        ["customer_id,signup_date,cancel_date,plan,shop,seats", *(",".join(map(str, row)) for row in cells)]
    )


@pytest.fixture
def user(open_window, tmp_path):
    user = open_window(starter("survival"))
    (tmp_path / "subscriptions.csv").write_text(export())
    import_file(user, tmp_path / "subscriptions.csv")
    return user


def settled(user):
    user.until(lambda: user.window.results.settled)
    return user.finding()


def open_list(user):
    box = user.named("Predictors")
    QTest.mouseClick(box, LEFT)
    return box.ticks


def close_list(user, listing):
    QTest.keyClick(listing, Qt.Key.Key_Escape)
    focus(user, user.window)


def test_churn_goes_from_two_dates_to_its_drivers(user):
    assert settled(user).rows_used == 700 and "days" in user.headline
    assert user.named("Ended").currentText() == "cancel_date"
    assert user.tab("Retention").figure.panels[0].y.categories[0].startswith("Jan 2026")
    user.type("Observed until", "2026-11-30")
    assert "On 30 Nov 2026" in settled(user).detail and user.finding().rows_skipped
    tick(user, "Predictors", "plan", "seats")
    assert "plan is Monthly rather than Yearly" in settled(user).headline
    slope = user.belief("slope[plan=Monthly]")
    assert abs(slope.mean - np.log(2)) < 3 * slope.sd and "no clear link with seats" in user.finding().detail
    assert user.tab("Drivers").figure.panels[0].y.categories[0] == "plan: Monthly vs Yearly"
    user.tab("Survival")
    assert {user.mark(f"beyond {k}").label.partition(":")[0] for k in (0, 1)} == {"Monthly", "Yearly"}


def test_one_click_treats_a_number_as_labels_and_the_keyboard_takes_that_back(user):
    settled(user)
    listing = open_list(user)
    (shop,) = listing.findItems("shop", Qt.MatchFlag.MatchExactly)
    QTest.mouseClick(listing.viewport(), LEFT, pos=listing.parts(listing.visualItemRect(shop))[1].center())
    assert {"slope[shop=2]", "slope[shop=3]"} <= set(settled(user).posterior.named)
    assert shop.data(Qt.ItemDataRole.AccessibleDescriptionRole) == "Labels"
    QTest.keyClick(listing, Qt.Key.Key_Right)
    close_list(user, listing)
    assert "slope[shop]" in settled(user).posterior.named and "as_labels" not in user.recipe.options


def test_typing_searches_the_columns_and_enter_ticks_the_match(user):
    settled(user)
    listing = open_list(user)
    QTest.keyClicks(listing, "SEA")
    assert [listing.item(at).text() for at in range(listing.count()) if not listing.isRowHidden(at)] == ["seats"]
    QTest.keyClick(listing, Qt.Key.Key_Return)
    assert user.recipe.columns["predictors"] == ["seats"] and not listing.isRowHidden(0)
    close_list(user, listing)
