"""Impact in the window, from a file to a finding and on to next week's rows."""

import numpy as np
from PySide6.QtWidgets import QFileDialog

from engine.contract.recipe import Recipe
from engine.project.examples import example, starter
from engine.reports.chapter import usual_title
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.wording.dates import spelt_date
from tests.campaigns import START, regional_sales, weeks
from tests.gui.blemishes import blemishes
from tests.gui.tables import import_file

SALES = regional_sales(0, lift=0.1, count=41)


def lines(wanted):
    rows = zip(SALES["week"], SALES["region"], np.round(SALES["sales"]).astype(int), strict=True)
    return "\n".join(["week,region,sales", *(",".join(map(str, row)) for row in rows if row[0] in wanted)])


def test_from_a_file_to_a_finding_and_then_next_weeks_rows(open_window, tmp_path, monkeypatch):
    user = open_window(starter("impact"))
    import_file(user, tmp_path / "sales.csv", lines(weeks(40)))
    user.candidates()
    assert user.asked == "Which “region” got it?"
    user.answer("North", "South")
    assert "When did it start?" in user.prompt() and "from 17 Feb 2025" in user.prompt()
    user.type("It started", START)
    low, high = user.belief("lift").eti(0.95)
    assert low < 0.1 < high
    assert user.headline.startswith("From 4 Aug 2025, sales in North and South were about")
    assert "Total over 10 weeks" in user.texts()
    assert blemishes(user.window) == []

    (later := tmp_path / "next week.csv").write_text(lines(weeks(41)[-1:]))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(later), ""))
    user.click("Show table")
    user.click("Add rows from a file")
    user.until(lambda: "Added 6 rows" in user.window.statusBar().currentMessage())
    user.click("Back to the analysis")
    assert user.finding().rows_used == 246
    user.until(lambda: "With 6 new rows" in user.texts())
    assert "Total over 11 weeks" in user.texts()


def test_the_start_is_dragged_and_the_answer_on_release_is_the_exact_one(open_window):
    user = open_window(example("radio-campaign"))
    user.finding()
    user.drag("start", -120)
    assert "2026-05-01" < user.recipe.options["start"] < "2026-08-15"
    assert user.named("It started").text() == spelt_date(user.recipe.options["start"])
    assert result_object(user.finding()) == result_object(compute(user.recipe))
    user.undo()
    assert user.recipe.options["start"] == "2026-09-07"


def test_a_start_outside_the_data_is_explained_beside_its_field(open_window):
    user = open_window(example("radio-campaign"))
    user.finding()
    user.type("It started", "2028-01-01")
    assert "after the last row" in user.error()


def test_a_table_that_marks_its_campaign_needs_one_answer(user, tmp_path):
    rows = ["week,region,group,campaign,sales"]
    for week, region, sales in zip(SALES["week"], SALES["region"], SALES["sales"], strict=True):
        treated = region in ("North", "South")
        running = treated and START <= week <= weeks(39)[-1]
        rows.append(f"{week},{region},{'test' if treated else 'control'},{running:d},{sales:.0f}")
    import_file(user, tmp_path / "export_2.csv", "\n".join(rows))
    user.candidates()
    assert user.asked == "When did it start?"
    assert "campaign changes in the week of 4 Aug 2025" in user.texts() and "Any other column" not in user.texts()
    user.until(lambda: user.named("Got it").currentText() == "test")
    user.answer("campaign")
    assert (user.recipe.options["start"], user.recipe.options["end"]) == (START, weeks(39)[-1])
    low, high = user.belief("lift").eti(0.95)
    assert low < 0.1 < high
    assert user.headline.startswith("From 4 Aug 2025, sales in the test group were about")
    assert user.headline.endswith("higher than without the campaign.")
    assert usual_title(Recipe("rate", "New rate 2")) == "How often does it happen?"
    assert usual_title(user.recipe) == usual_title(starter("impact")) == "Did it make a difference from this date?"
