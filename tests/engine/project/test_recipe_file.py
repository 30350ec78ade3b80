import codecs

import pytest

from engine.project.recipe_file import read_recipe

RECIPE = 'analysis = "rate"\nname = "Café €5"\nnotes = """\nGröße\nzwei"""\n[table]\nsuccesses = [3]\ntrials = [10]\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")],
)
def test_a_recipe_saved_on_windows_reads_like_a_clean_one(tmp_path, mark, encoding, line_end):
    (path := tmp_path / "a.toml").write_bytes(mark + RECIPE.replace("\n", line_end).encode(encoding))
    recipe = read_recipe(path)
    assert (recipe.name, recipe.notes) == ("Café €5", "Größe\nzwei")
    assert recipe.table.to_columns() == {"successes": [3], "trials": [10]}
