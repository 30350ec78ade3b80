import io
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pytest
from PIL import Image

from engine.contract.finding import Page, Pick
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Points, Texts
from engine.figures.places import place_at, place_words, position_of, read_place
from engine.figures.printing.plate import Plate, Style
from engine.figures.printing.render import render
from engine.figures.retouching import PinnedNote, Retouching, point_of, retouch
from engine.project.document import Document
from engine.project.examples import example
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from engine.project.recipe_export import export_recipe
from engine.project.recipe_file import read_recipe
from engine.reports.plates import retouched, with_retouching
from engine.running.keys import fit_key, result_key
from engine.wording.numbers import PERCENT
from tests.engine.reports.reading import tidy_layout

X = np.linspace(0, 10, 11)
LINE = Panel(Axis(0, 10), Axis(0, 20), [Curve("line", X, 2 * X)])
MARCH = datetime(2026, 3, 2, tzinfo=UTC).timestamp()
DATES = Axis(MARCH - 3e6, MARCH + 3e6, dates=True, finest=86_400)
CHANGES = Retouching(
    "Belief", x_from=0.1, colours={"result": "#ff00ff"}, notes=[PinnedNote('"Launch" <b>', date(2026, 3, 2), 0.5)]
)


def retouched_panels(*panels, **changes):
    return retouch(Figure(panels, ""), Retouching("Tab", **changes)).panels


@pytest.mark.parametrize(
    ("axis", "typed", "position"),
    [
        (Axis(0, 1, unit=PERCENT), "25", 0.25),
        (Axis(0, 5000), "1200.5", 1200.5),
        (Axis(0, 4, powers=True), "1000", 3),
        (Axis(2, -1, categories=["Leeds", "York"]), "York", 1),
        (DATES, "2 Mar 2026", MARCH),
        (replace(DATES, finest=60), "2026-03-02 01:30", MARCH + 5400),
    ],
)
def test_a_place_is_typed_stored_and_shown_in_the_terms_of_its_axis(axis, typed, position):
    place = read_place(typed, axis)
    assert position_of(place, axis) == position
    assert read_place(place_words(place, axis), axis) == place
    assert position_of(place_at(position, axis), axis) == pytest.approx(position, abs=1)


def test_a_date_that_could_be_two_is_refused():
    with pytest.raises(InputError, match="not a clear date"):
        read_place("02/03/2026", DATES)


def test_a_range_moves_the_panels_that_share_the_axis_and_no_others():
    first, second, other = retouched_panels(LINE, LINE, replace(LINE, x=Axis(0, 3)), x_from=2, x_to=6)
    assert [(panel.x.low, panel.x.high) for panel in (first, second, other)] == [(2, 6), (2, 6), (0, 3)]


def test_a_range_that_the_axis_cannot_have_leaves_it_as_it_is():
    for ends in ({"x_from": 11}, {"x_from": "Leeds"}, {"x_to": float("inf")}, {"x_from": 3, "x_to": 3}):
        (panel,) = retouched_panels(LINE, **ends)
        assert (panel.x.low, panel.x.high) == (0, 10)


def test_words_beside_the_scale_keep_their_share_of_a_narrower_range():
    words = Texts("words", np.array([10.0, 3.0]), np.array([1.0, 1.0]), ["beside", "inside"])
    (panel,) = retouched_panels(Panel(Axis(0, 10, last_tick=8), LINE.y, [words]), x_to=4)
    assert (panel.x.last_tick, panel.x.high, list(panel.marks[0].x)) == (4, 5, [5, 3])


def test_a_note_follows_its_row_or_its_curve_and_is_never_moved_into_view():
    note = PinnedNote("Closed", 4, "York")
    assert point_of(note, replace(LINE, y=Axis(2, -1, categories=["York", "Leeds"]))) == (4, 0)
    assert point_of(note, replace(LINE, y=Axis(2, -1, categories=["Leeds", "York"]))) == (4, 1)
    assert point_of(PinnedNote("Riding", 4), LINE) == (4, 8)
    assert point_of(note, LINE) is point_of(PinnedNote("Gone", 11, 3), LINE) is None


def test_notes_are_printed_clear_of_each_other_and_colours_give_way_to_greyscale():
    notes = [PinnedNote(f"Note {at}", 5 + at / 10) for at in range(4)]
    figure = Figure(retouched_panels(LINE, notes=notes, colours={"result": "#f0f"}), "")
    assert {note.text for note in notes} <= {word.text for word in tidy_layout(Plate(figure), Style()).words}
    for grey in (False, True):
        picture = Image.open(io.BytesIO(render(Plate(figure), Style(dpi=100, grey=grey), "png").data))
        assert ((255, 0, 255) in {colour for _, colour in picture.convert("RGB").getcolors(10**6)}) != grey


def test_another_choice_on_the_same_tab_is_another_figure():
    recipe = with_retouching(example("sign-ups"), Retouching("Tab", {"of": "price"}, notes=[PinnedNote("Here", 1)]))
    for choice, pinned in (("price", True), ("size", False)):
        page = Page(Figure([LINE], ""), controls=[Pick("of", "Of", choice, ["price", "size"])])
        assert isinstance(retouched(page, recipe, "Tab").figure.panels[0].marks[-1], Points) == pinned


def test_the_changes_are_kept_in_a_recipe_and_a_project_and_change_no_result(tmp_path):
    plain = example("sign-ups")
    recipe = with_retouching(plain, CHANGES)
    assert (fit_key(recipe), result_key(recipe)) == (fit_key(plain), result_key(plain))
    export_recipe(recipe, tmp_path / "kept.toml")
    write_project(Project(Document().with_recipe(recipe)), tmp_path / "kept.priorwise")
    assert read_recipe(tmp_path / "kept.toml").figures == (CHANGES,)
    assert read_project(tmp_path / "kept.priorwise").document.recipes[0].figures == (CHANGES,)
    assert with_retouching(recipe, Retouching("Belief")) == plain


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('colours = { result = "reddish" }', '"reddish" is not a colour'),
        ('colours = { reslt = "#f00" }', 'Did you mean "result"'),
        ("x_from = [1, 2]", "a number, a date or a name"),
        ("xfrom = 1", "xfrom"),
    ],
)
def test_a_mistake_in_a_recipes_figure_is_named(line, message, tmp_path):
    (tmp_path / "odd.toml").write_text(f'analysis = "rate"\n[[figures]]\ntab = "Belief"\n{line}')
    with pytest.raises(InputError, match=message):
        read_recipe(tmp_path / "odd.toml")
