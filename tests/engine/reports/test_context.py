"""Nothing leaves the window without the rows, columns, warnings and checks that it rests on."""

import pytest
from pypdf import PdfReader

from main import main

RECIPE = """
analysis = "counts"
data = "crashes by day.csv"
[columns]
count = "crashes"
[select]
where = [{ column = "device", test = "is", value = "Android" }]
"""
SAID = [
    "device is Android",
    "count “crashes”, in crashes by day.csv",
    "Left out 1 row",
    "allows for extra variation between rows",
]


@pytest.fixture
def recipe(tmp_path):
    rows = [f"{device},{count}" for device in ("Android", "iOS") for count in (2, 45, 9, 67, 16, "NA")]
    (tmp_path / "crashes by day.csv").write_text("\n".join(["device,crashes", *rows]))
    (tmp_path / "crashes.toml").write_text(RECIPE)
    return tmp_path / "crashes.toml"


@pytest.mark.parametrize(("command", "flags"), [("figure", ["--tab", "History"]), ("report", ["--tab", "Belief"])])
def test_a_figure_and_a_report_say_what_they_rest_on(recipe, command, flags):
    out = recipe.with_suffix(".pdf")
    assert main([command, str(recipe), str(out), *flags]) == 0
    text = "".join("".join(page.extract_text() for page in PdfReader(out).pages).split())
    assert [words for words in SAID if "".join(words.split()) not in text] == []
    assert recipe.parent.name not in text
