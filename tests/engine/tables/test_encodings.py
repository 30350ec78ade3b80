import json

import pytest

from engine.errors import InputError
from engine.project.recipe_export import export_recipe
from engine.project.recipe_file import read_recipe
from engine.tables.account import encoding_in_words
from engine.tables.arrays import from_arrays, to_arrays
from engine.tables.reading import Reading, read_table, reloaded

CITIES = ("東京", "福岡", "札幌")


def saved(folder, cities, encoding):
    (path := folder / "cities.csv").write_bytes("\n".join(["city", *cities, *cities]).encode(encoding))
    return path


@pytest.mark.parametrize(
    ("written", "stated"), [("cp932", None), ("cp932", "utf-8"), ("cp932", "ascii"), ("cp932", "no such")]
)
def test_an_encoding_that_loses_letters_is_refused(tmp_path, capfd, written, stated):
    with pytest.raises(InputError, match="encoding") as caught:
        read_table(saved(tmp_path, ["東京", "高松"], written), Reading(encoding=stated))
    assert (caught.value.field, capfd.readouterr().err) == ("encoding", "")


def test_a_stated_encoding_never_gives_way_to_a_western_one(tmp_path):
    with pytest.raises(InputError, match="encoding"):
        read_table(saved(tmp_path, ["Köln"], "cp1252"), Reading(encoding="utf-8"))


def test_a_stated_encoding_lasts_through_a_project_a_reload_and_an_export(tmp_path):
    saved(tmp_path, CITIES, "cp932")
    (tmp_path / "a.toml").write_text('analysis = "categories"\ndata = "cities.csv"\nencoding = "shift_jis"')
    recipe = read_recipe(tmp_path / "a.toml")
    about, arrays = to_arrays(recipe.data)
    reopened = from_arrays(json.loads(json.dumps(about)), arrays)
    export_recipe(recipe, tmp_path / "b.toml")
    for table in (reopened, reloaded(reopened), read_recipe(tmp_path / "b.toml").data):
        assert table.column("city").labels().names == CITIES
    assert "shift_jis" in encoding_in_words(reopened)


def test_only_an_encoding_other_than_unicode_is_mentioned(tmp_path):
    assert "Windows-1252" in encoding_in_words(read_table(saved(tmp_path, ["Köln"], "cp1252")))
    for encoding in ("utf-8", "utf-16"):
        assert encoding_in_words(read_table(saved(tmp_path, CITIES, encoding))) == ""


def test_utf16_with_no_mark_must_be_stated(tmp_path):
    path = saved(tmp_path, ["Rome", "Łódź"], "utf-16-le")
    with pytest.raises(InputError, match="encoding"):
        read_table(path)
    assert read_table(path, Reading(encoding="utf-16-le")).column("city").labels().names == ("Rome", "Łódź")
